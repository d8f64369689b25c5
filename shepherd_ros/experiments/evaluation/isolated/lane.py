"""Some of a controller's episodes, and the process that plays them in order."""

from __future__ import annotations

import os
import signal
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.experiments.evaluation.faults import EXIT, HANG, START, Fault, users_line
from shepherd_ros.experiments.evaluation.isolated import journal, timer, worker
from shepherd_ros.experiments.evaluation.refereed import Ending
from shepherd_ros.experiments.workers import Pool, WorkerError
from shepherd_ros.support.arrays import Array

_LAST_WORDS_SECONDS = 2.0  # for a process that is told to end, to write where it was
_SPOILT = "wrote into the record of its episodes, and spoilt it"


class EpisodeReport(NamedTuple):
    """How an episode, or START, went. It has an `ending` or a `tape` of actions, by the job."""

    episode: int
    seconds: float
    tape: Array
    ending: Ending = ()
    fault: Fault | None = None
    blames_sheep: bool = False
    status: int = 1  # that the fault would end a command with


class Lane:
    """`go` starts a process, also in place of one that is lost. `poll` tells what has happened."""

    def __init__(self, job: worker.Job, episodes: Sequence[int], env: Mapping[str, str]) -> None:
        self._job, self._episodes, self._env = job, episodes, env
        self.done = START  # how many episodes have been reported
        self.is_over = False
        self.future: Future[Any] | None = None  # while there is a process
        self._stack, self._pieces = ExitStack(), list[Array]()
        self._going_since: float | None = None
        self._gone, self._held_at = 0.0, 0.0

    @property
    def episode(self) -> int:
        """The next to be reported."""
        return START if self.done == START else self._episodes[self.done]

    @property
    def is_going(self) -> bool:
        return self._going_since is not None

    @property
    def turn_seconds(self) -> float:
        """How long it has been let go, in all."""
        since = self._going_since
        return self._gone + (0 if since is None else time.monotonic() - since)

    def go(self) -> None:
        if self.future is None:
            self._start()
        if not self.is_going:
            self._timer.slots[timer.HOLD], self._going_since = 0, time.monotonic()

    def hold(self) -> None:
        """Have the process wait, as soon as it is between two calls."""
        if self.is_going:
            self._gone, self._going_since = self.turn_seconds, None
            self._timer.slots[timer.HOLD], self._held_at = 1, time.monotonic()

    def is_stopping(self, seconds: float) -> bool:
        """Whether it was held within so many seconds, and is still in a call."""
        is_held = self.future is not None and not self.is_going
        is_recent = time.monotonic() - self._held_at < seconds
        return is_held and is_recent and not self._timer.slots[timer.PARKED]

    def seconds(self) -> float:
        """What the controller has used of `episode` so far."""
        if self.future is None or self._timer.slots[timer.EPISODE] != self.episode:
            return 0.0
        return self._timer.seconds()

    def poll(self) -> list[EpisodeReport]:
        if (future := self.future) is None:
            return []
        clock, hung_in, seconds = self._timer, None, 0.0
        if not future.done() and clock.is_overdue():
            hung_in, seconds = clock.slots[timer.EPISODE], clock.seconds()
            with suppress(ProcessLookupError):
                os.kill(int(clock.slots[timer.PID]), signal.SIGTERM)
            wait([future], _LAST_WORDS_SECONDS)
        is_gone = future.done() or hung_in is not None
        reports: list[EpisodeReport] = []
        try:
            self._read(reports)
        except (TypeError, ValueError):  # as when a class writes to files that it has not opened
            if not self.is_over:
                reports.append(self._lost(EXIT, _SPOILT, clock.seconds()))
            self._end_process()
            return reports
        if is_gone and not self.is_over:
            if hung_in is None:
                if not isinstance(error := future.exception(), WorkerError | None):
                    raise error
                reports.append(self._lost(EXIT, str(error or "left its work"), clock.seconds()))
            elif hung_in == self.episode:  # or else it has answered after all, and told so itself
                reports.append(self._lost(HANG, clock.complaint(), seconds))
        if is_gone or self.is_over:
            self._end_process()
        return reports

    def close(self) -> None:
        self.is_over = True
        self._end_process()

    def _start(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="shepherd-", ignore_cleanup_errors=True)
        self._folder = folder = Path(self._stack.enter_context(scratch))
        self._timer = timer.CallTimer(folder / worker.TIMER, is_new=True)
        self._journal, self._pieces = journal.JournalReader(folder / worker.JOURNAL), []
        order = worker.order(self._job, self._episodes[max(self.done, 0) :], self.done == START)
        pool = self._stack.enter_context(closing(Pool(1, env=self._env)))
        self.future = pool.submit(worker.work, order, str(folder))

    def _end_process(self) -> None:
        self.hold()
        self.future = None
        vars(self).pop("_timer", None)  # its mapping keeps a file open
        self._stack.close()

    def _read(self, reports: list[EpisodeReport]) -> None:
        for kind, *values in self._journal.news():
            if self.is_over:
                return
            if kind == journal.ACTIONS:
                self._pieces += values
            elif kind == journal.ENDED:
                seconds, ending, actions = values
                self._pieces += [actions] if len(actions) else []
                reports.append(self._report(seconds, tuple(ending)))
            else:
                seconds, told, who, status = values
                fault = Fault(self.episode, *told)
                reports.append(self._report(seconds, (), fault, who == timer.SHEEP, status))

    def _lost(self, kind: str, reason: str, seconds: float) -> EpisodeReport:
        slots, stack = self._timer.slots, ""
        with suppress(FileNotFoundError):
            stack = (self._folder / worker.LAST_STACK).read_text(errors="replace")
        file, line = users_line(stack, innermost_first=True)
        fault = Fault(self.episode, int(slots[timer.ROUNDS]), kind, reason, file, line)
        return self._report(seconds, (), fault, slots[timer.WHO] == timer.SHEEP)

    def _report(self, seconds: float, *rest: Any) -> EpisodeReport:
        pieces, self._pieces = self._pieces, []
        report = EpisodeReport(self.episode, seconds, _joined(pieces), *rest)
        self.done += 1
        self.is_over = self.done == len(self._episodes) or (not self.done and bool(report.fault))
        return report


def _joined(pieces: list[Array]) -> Array:
    if len(pieces) == 1:
        return pieces[0]
    try:
        return np.concatenate(pieces)
    except (TypeError, ValueError):  # there are none, or they are not all actions
        return np.empty(0)
