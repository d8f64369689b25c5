"""Read the episodes in bags, state by state, in the same memory however long they are."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Any

from shepherd_ros.messages.codec import Codec
from shepherd_ros.recording.bag import INVALID, Bag, DamageError, find_bags
from shepherd_ros.recording.message_types import MOVES, READERS, SCENARIOS, STATES, own_store
from shepherd_ros.runtime.steps import Episode, Setup, Step
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Cause, Outcome, Snapshot

_MAX_CLAIMS = 1_000  # messages kept while the state that they belong to has not come
_ONE_DOG = re.compile(r"/dog_\d+/(view|moves)$")  # of the same types as a whole state and answer
_HALF = int(Cause.DOGS_MOVED)

Takes = Counter[int]


def read_steps(
    path: str | os.PathLike[str],
    episode: int | None = None,
    take: int | None = None,
    run_by_run: bool = False,
) -> Iterator[Step]:
    """The steps of a bag or a folder of bags; with `episode`, of that episode alone.

    Runs that were recorded at the same time come mixed, unless `run_by_run` is set. Raises
    InputError if there is no such episode, and DamageError where a bag is damaged.
    """
    if episode is None and take is not None:
        raise InputError("a take is one of the episodes with the same number. Name the episode.")
    takes: Takes = Counter()
    bags = map(Bag, find_bags(path))
    if episode is not None:
        steps = _one_episode(bags, takes, (episode, 1 if take is None else take))
    else:
        read = _run_by_run if run_by_run else bag_steps
        steps = chain.from_iterable(read(bag, takes) for bag in bags)
    if (first := next(steps, None)) is None:
        raise InputError(f"{path}: {_absence(takes, episode, take)}")
    yield first
    yield from steps


def bag_steps(bag: Bag, takes: Takes, cross_check: bool = False) -> Iterator[Step]:
    """One bag's steps, without repeats. `cross_check` also reads the moves and the half rounds."""
    decode = own_store().deserialize_cdr
    setups: dict[str, Setup] = {}
    runs: dict[str, _Run] = {}
    types = READERS.keys() if cross_check else READERS.keys() - MOVES
    for (topic, kind), nanoseconds, data in bag.messages(types):
        if (name := _name(topic)) is None or (name == "dogs_moved" and not cross_check):
            continue
        try:
            if kind in SCENARIOS:
                setups.update([_setup(kind, data)])
                continue
            message = decode(data, kind)
            if (run := runs.get(message.turn.run)) is None:
                run = runs[message.turn.run] = _Run(bag, READERS[kind], setups, takes)
            if kind in MOVES or message.cause == _HALF:
                run.note(name, message)
            elif message.turn.serial > run.serial:
                yield run.step(message, nanoseconds)
        except _NoScenarioError:
            raise
        except INVALID as error:
            raise bag.invalid(topic, error) from None


def is_state(topic: str, kind: str) -> bool:
    """Whether these messages are a run's states or half rounds."""
    return kind in STATES and _name(topic) is not None


@lru_cache(maxsize=1024)
def _name(topic: str) -> str | None:
    """A topic without its namespace; None if it is one dog's."""
    return None if _ONE_DOG.search(topic) else topic.rpartition("/")[2]


def _one_episode(bags: Iterable[Bag], takes: Takes, wanted: tuple[int, int]) -> Iterator[Step]:
    for bag in bags:
        found = False
        try:
            for step in bag_steps(bag, takes):
                if (step.episode.number, step.episode.take) == wanted:
                    found = True
                    yield step
                    if step.snapshot.outcome is not Outcome.RUNNING:
                        return
        except DamageError:
            if found:  # another episode's damage is no obstacle
                raise
        if found:
            return


def _run_by_run(bag: Bag, takes: Takes) -> Iterator[Step]:
    """Reads the bag once for each run in it. The first pass finds them, and counts the takes."""
    before = takes.copy()
    runs: dict[str, int] = {}
    for step in bag_steps(bag, takes):
        if runs.setdefault(step.episode.run, len(runs)) == 0:
            yield step
    for run in list(runs)[1:]:
        yield from (step for step in bag_steps(bag, before.copy()) if step.episode.run == run)


class _NoScenarioError(InputError):
    """States mean nothing without their scenario."""


@dataclass
class _Run:
    """Sorts one run's states into episodes."""

    bag: Bag
    codec: Codec
    setups: dict[str, Setup]
    takes: Takes
    serial: int = -1
    last: Step | None = None
    claims: dict[tuple[str, int], list[Any]] = field(default_factory=dict)

    def note(self, topic: str, message: Any) -> None:
        """Keep an answer or a half round, for the state that follows from it."""
        claims, key = self.claims, (topic, message.turn.serial)
        if key not in claims:
            claims[key] = [message]
            if len(claims) > _MAX_CLAIMS:
                del claims[next(iter(claims))]
        elif len(claims[key]) < _MAX_CLAIMS:
            claims[key].append(message)

    def step(self, message: Any, nanoseconds: int) -> Step:
        serial, now, last = message.turn.serial, self.codec.read_snapshot(message), self.last
        if last and _continues(last.snapshot, now, serial - last.serial):
            episode = last.episode
        else:
            self.takes[now.episode] += 1
            run, take = message.turn.run, self.takes[now.episode]
            others = bool(self.bag.metadata and self.bag.metadata.other_sheep)
            setup = self._setup(run)
            episode = Episode(self.bag.path, run, setup, now.seed, now.episode, take, others)
        is_claimed = self.claims and now.cause is Cause.ROUND
        disputed = self._dispute(message, now.state.dogs, last) if is_claimed else ""
        self.serial, self.last = serial, Step(episode, serial, nanoseconds, now, disputed)
        return self.last

    def _dispute(self, state: Any, dogs: Any, last: Step | None) -> str:
        """The environment ignores late answers, so one that agrees is enough."""
        serial, dog_actions = state.turn.serial, state.dog_actions.tobytes()
        for topic, lag, actions in (
            ("dog_moves", 2, dog_actions),
            ("sheep_moves", 1, state.sheep_actions.tobytes()),
        ):
            answers = self.claims.pop((topic, serial - lag), None)
            if answers and actions not in [each.actions.tobytes() for each in answers]:
                return topic
        for half in self.claims.pop(("dogs_moved", serial - 1), ()):
            middle = self.codec.read_state(half)
            if middle.dogs != dogs or half.dog_actions.tobytes() != dog_actions:
                return "dogs_moved"
            # Field by field, since states are equal whatever the order of their sheep.
            before = last.snapshot.state if last and last.serial == serial - 2 else middle
            if vars(middle) != vars(before) | {"dogs": dogs}:
                return "dogs_moved"
        return ""

    def _setup(self, run: str) -> Setup:
        if run not in self.setups:  # `ros2 bag record` may have heard the scenario later
            with suppress(DamageError):
                for (_, kind), _, data in Bag(self.bag.path).messages(SCENARIOS):
                    self.setups.update([_setup(kind, data)])
        if run not in self.setups:
            raise _NoScenarioError(
                f"{self.bag.path}: holds states but not their scenario. Record the `scenario` "
                "topic too; of a split bag, name the folder and not one file."
            )
        return self.setups[run]


def _continues(last: Snapshot, now: Snapshot, serials: int) -> bool:
    """Whether two states belong to one episode. After a gap, its ending may be among the missed."""
    if now.cause is Cause.START or last.outcome is not Outcome.RUNNING:
        return False
    return serials <= 2 or (now[:2] == last[:2] and now.round >= last.round)


@lru_cache(maxsize=4)
def _setup(kind: str, data: bytes) -> tuple[str, Setup]:
    about = own_store().deserialize_cdr(data, kind)
    scenario = READERS[kind].read_scenario(about)
    version = about.version.partition(" ")[0]
    return about.run, Setup(scenario, about.controller, about.controller_args, version)


def _absence(takes: Takes, episode: int | None, take: int | None) -> str:
    if not takes or episode is None:
        return "holds no episode that can be read. `shepherd inspect` tells what it holds."
    if takes[episode]:
        return f"has no take {take} of episode {episode}. Its last take is {takes[episode]}."
    return (
        f"has no episode {episode} that can be read. Its episodes are numbered from {min(takes)} "
        f"to {max(takes)}, and `shepherd inspect` lists them."
    )
