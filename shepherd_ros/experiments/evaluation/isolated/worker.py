"""Inside a worker's process: play episodes, and write down how each went."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

import numpy as np

from shepherd_ros.controllers import lookup
from shepherd_ros.controllers.protocol import Handler
from shepherd_ros.experiments.evaluation.evaluator import analysis_for
from shepherd_ros.experiments.evaluation.faults import ERROR, HANG, START, printable, users_line
from shepherd_ros.experiments.evaluation.isolated import journal
from shepherd_ros.experiments.evaluation.isolated.timer import (
    DOG,
    PID,
    ROUNDS,
    SHEEP,
    START_UP,
    WHO,
    CallTimer,
    OverdueError,
)
from shepherd_ros.experiments.evaluation.refereed import Ending, EpisodeSource
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import InputError, ShepherdError
from shepherd_ros.support.user_code import CodeError
from shepherd_ros.world import Actions, AnyState, Referee
from shepherd_ros.world.flock import sheep_of
from shepherd_ros.world.lookup import world_from_dict
from shepherd_ros.world.sheep_file import SheepFolder

TIMER, JOURNAL, LAST_STACK = "timer", "journal", "stack"  # the files in a worker's folder
_ROUNDS_AT_ONCE = 4096


class Job(NamedTuple):
    """With `tapes`, each episode's actions are played in place of a controller's."""

    source: EpisodeSource
    controller: str
    arguments: Mapping[str, Any]
    patience: float  # seconds for one call of a user's code
    tapes: Mapping[int, Array] | None = None

    @property
    def is_trusted(self) -> bool:
        """Whether the process runs no user's controller, so that its referee can be believed."""
        return not lookup.is_own_class(self.controller)


def order(job: Job, episodes: Sequence[int], is_first: bool) -> dict[str, Any]:
    """Plain data for `work`. The episodes are a range, unless there are tapes of them."""
    world, seed, starts, in_goal = job.source
    folder = world.sheep_folder and str(world.sheep_folder.path)
    source = world.to_dict(), world.name, folder, seed, starts, bool(in_goal) and job.is_trusted
    plain = {**job._asdict(), "source": source, "is_first": is_first}
    if isinstance(episodes, range):
        return plain | {"range": (episodes.start, episodes.stop, episodes.step)}
    assert job.tapes
    return plain | {"tapes": [(episode, job.tapes[episode]) for episode in episodes]}


def work(order: dict[str, Any], own_folder: str) -> None:
    """Play the episodes, after reporting START if this is the first process to play them."""
    folder, source = Path(own_folder), _source(*order["source"])
    tapes = order["tapes"] and dict(order["tapes"])
    job = Job(source, order["controller"], order["arguments"], order["patience"], tapes)
    with (folder / JOURNAL).open("ab") as file, (folder / LAST_STACK).open("w") as stack:
        _tell_last_stack(stack)
        worker = _Worker(job, CallTimer(folder / TIMER), file)
        if not order["is_first"] or worker.attempt(START):
            for episode in tapes or range(*order["range"]):
                worker.attempt(episode)


def _source(
    keys: dict[str, Any], name: str, folder: str | None, seed: int, starts: Any, measures: bool
) -> EpisodeSource:
    world = world_from_dict(keys, name, SheepFolder(Path(folder)) if folder else None)
    in_goal = analysis_for(world).sample(1, seed).in_goal if measures else None
    return EpisodeSource(world, seed, starts, in_goal)


def _tell_last_stack(file: TextIO) -> None:
    """However the process ends, have it write where it was."""
    faulthandler.enable(file)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, file, chain=True)
    usual, number, own = os._exit, os.dup(file.fileno()), os.getpid()

    def leave(status: int) -> None:
        if os.getpid() == own:  # as `multiprocessing` ends its children this way
            faulthandler.dump_traceback(number)
        usual(status)

    os._exit = leave  # type: ignore[assignment]


class _Worker(Handler):
    """Stands between the referee and the controller's handler, to time it and note its moves."""

    def __init__(self, job: Job, timer: CallTimer, file: BinaryIO) -> None:
        self._job, self._timer, self._file = job, timer, file
        timer.slots[PID], world = os.getpid(), job.source.scenario
        self._is_trusted, self._source = job.is_trusted, job.source
        self._patience = float("inf") if self._is_trusted else job.patience
        timed = partial(_TimedReferee, partial(timer.call, SHEEP, job.patience))
        self._referee_of = self._source.referees(timed if world.has_own_sheep else Referee)
        # If own sheep end the process, the moves so far are needed to see whether they do it again.
        self._rounds_at_once = 1 if world.has_own_sheep else _ROUNDS_AT_ONCE
        self._tape: list[Actions] = []
        self._build: Callable[[], Any] | None = None
        self._handler: Any = None

    def attempt(self, episode: int) -> bool:
        """Play the episode, or for START only get ready. Returns whether that went well."""
        timer = self._timer
        timer.begin(episode)
        try:
            ending = self._play(episode)
        except BaseException as error:
            self._handler, self._tape = None, []
            fault = int(timer.slots[ROUNDS]), *_describe(error)
            status = error.status if isinstance(error, InputError) else 1
            journal.write(
                self._file, journal.FAILED, timer.seconds(), fault, int(timer.slots[WHO]), status
            )
            return False
        journal.write(self._file, journal.ENDED, timer.seconds(), ending, self._take_tape())
        return True

    def reset(self, seed: int, episode: int) -> None:
        self._timer.call(DOG, self._patience, self._handler.reset, seed, episode)

    def act(self, state: AnyState) -> Actions:
        actions: Actions = self._timer.call(DOG, self._patience, self._handler.act, state)
        self._timer.slots[ROUNDS] += 1
        if not self._is_trusted:
            self._tape.append(actions)
            if len(self._tape) >= self._rounds_at_once:
                journal.write(self._file, journal.ACTIONS, self._take_tape())
        return actions

    def _play(self, episode: int) -> Ending:
        if self._handler is None:
            world = self._source.scenario
            if world.has_own_sheep and world.sheep_folder:  # before a controller can be in the way
                limit = START_UP * self._job.patience
                self._timer.call(SHEEP, limit, world.sheep_folder.find, world.sheep_model)
            self._handler = self._timer.call(DOG, START_UP * self._patience, self._new_handler)
        if episode == START:
            return ()
        ending = self._source.play(self, self._referee_of(episode))
        return ending if self._is_trusted else ()

    def _new_handler(self) -> Any:
        job = self._job
        if job.tapes is not None:
            return _Tapes(job.tapes)
        world = job.source.scenario
        self._build = self._build or lookup.builder(job.controller, world, job.arguments)
        return self._build()

    def _take_tape(self) -> Array:
        """The actions that have yet to be written down."""
        tape: Array = np.array(self._tape)
        self._tape = []
        return tape.astype(np.int8 if tape.dtype.kind == "i" else float)


class _TimedReferee(Referee):
    def __init__(self, timed: Callable[..., Actions], *episode: Any) -> None:
        super().__init__(*episode)
        self._sheep = partial(timed, sheep_of(self.scenario))


class _Tapes:
    def __init__(self, tapes: Mapping[int, Array]) -> None:
        self._tapes = tapes

    def reset(self, seed: int, episode: int) -> None:
        self._actions, self._trail = iter(self._tapes[episode].tolist()), 0

    def act(self, state: AnyState) -> Any:
        self._trail = hash((self._trail, state.sheep))
        if (actions := next(self._actions, None)) is None:  # two replays are compared by this
            raise ShepherdError(f"the actions end, after the sheep's path {self._trail:x}.")
        return actions


def _describe(error: BaseException) -> tuple[Any, ...]:
    """A `Fault`'s fields from `kind` on."""
    if isinstance(error, OverdueError):
        return HANG, str(error)
    cause = error.__cause__ if isinstance(error, CodeError) and error.__cause__ else error
    if isinstance(cause, ShepherdError):  # without the controller's name, which its row has
        reason = getattr(cause, "summary", str(cause))
        reason = reason[max(reason.find("answered wrongly: "), 0) :]
    else:
        reason = traceback.format_exception_only(cause)[-1].strip()
    if isinstance(error, CodeError):
        trace = str(error).removeprefix(error.summary).strip("\n")
    else:
        trace = "".join(traceback.format_tb(error.__traceback__))
    if isinstance(cause, SyntaxError) and cause.filename:
        trace += "\n" * bool(trace) + "".join(traceback.format_exception_only(cause)[:-1])
    file, line = users_line(trace)
    return ERROR, reason, file, line, "\n".join(map(printable, trace.splitlines())) if file else ""
