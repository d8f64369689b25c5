"""The exact solver: a breadth-first search backward from the solved states.

No transitions are stored. For each state that it reaches, the search tries every nearby state
as its predecessor, one half of the round at a time, and the rules themselves say which are.

Threads share out each level of the search. Two may find the same state, but both write the same
number for it, so they need no lock, and the table does not depend on how many there are.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.planning import index
from shepherd_ros.planning.index import Index
from shepherd_ros.planning.limits import (
    BYTES_PER_STATE,
    SMALLER,
    UNSOLVABLE,
    check_size,
    check_solvable,
)
from shepherd_ros.planning.space import Space
from shepherd_ros.support import compiled, cores
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.support.progress import progress
from shepherd_ros.world import Scenario, State
from shepherd_ros.world.grid import rules
from shepherd_ros.world.grid.batch import CACHE_LINE, States
from shepherd_ros.world.grid.board import BLOCKED, Board
from shepherd_ros.world.grid.features import MOVES, split_joint
from shepherd_ros.world.grid.rules import STAND

NO_NEGATIVE_INDICES = True  # see `support.compiled`

# Joint actions that a thread tries in one go: enough to be worth waking it, and few enough for
# Ctrl-C to be heard.
_LEAST_STRIDE, _MOST_STRIDE = 20_000, 500_000
_STRIDES_A_THREAD = 4  # in a level, so that none is left alone with much to do
_TOO_MANY = UNSOLVABLE - 1  # rounds


@dataclass(frozen=True)
class Solution:
    """`rounds[number]` is the fewest rounds that solve a state if the sheep make no noise."""

    space: Space
    rounds: Array

    def rounds_from(self, state: State) -> float | None:
        """The fewest rounds from a state, or None if no play solves it."""
        scenario = self.space.scenario
        scenario.check(state)
        rounds: float = self.rounds[self.space.numbers(States.of(scenario, state))[0]].item()
        return None if rounds == UNSOLVABLE else rounds

    def choose(self, dogs: Array, sheep: Array) -> Array:
        """The first optimal actions of each state. Where there is none, all dogs stand."""
        space, joints = self.space, np.empty(len(dogs), np.int64)
        for first in range(0, len(joints), space.rows_at_once):
            part = slice(first, first + space.rows_at_once)
            after = self.rounds[space.successors(States(dogs[part], sheep[part]))]
            # The last joint action, in which all stand, wins among hopeless ones.
            np.minimum(after[:, -1], UNSOLVABLE - 1, out=after[:, -1])
            joints[part] = after.argmin(axis=1)
        return space.actions_of(joints)


class _Scratch(NamedTuple):
    """A state, a guess at the one before it with the actions between, and where those lead."""

    dogs: Array
    sheep: Array
    earlier_dogs: Array
    earlier_sheep: Array
    dog_actions: Array
    sheep_actions: Array
    moved_dogs: Array
    moved_sheep: Array


def solve(scenario: Scenario, threads: int | None = None) -> Solution:
    """Ignores `sheep_noise`. Raises TooLargeError at once if the states do not fit in memory."""
    check_solvable(scenario)
    count = check_size(scenario, BYTES_PER_STATE, SMALLER)
    with progress("solving", count, "states") as bar:
        space = Space(scenario, threads)
        rounds = fewest_rounds(space, bar.update)
    if (rounds == _TOO_MANY).any():
        raise ShepherdError(f"{scenario.name} takes more than {_TOO_MANY - 1:,} rounds to solve.")
    return Solution(space, rounds)


def fewest_rounds(space: Space, report: Callable[[int], object] = int) -> Array:
    """Of each state, counting no further than `_TOO_MANY`. `report` is told of states done."""
    rounds, front = np.full(space.count, UNSOLVABLE, np.uint16), space.solved()
    rounds[front], found = 0, list[Array]()
    searchers = [_Searcher(space, rounds, found, report) for _ in range(space.threads)]
    searchers[0](front[:0])  # compiles, in the thread that hears Ctrl-C
    while len(front):
        work = len(front) * space.joint_actions // (_STRIDES_A_THREAD * space.threads)
        stride = 1 + min(max(work, _LEAST_STRIDE), _MOST_STRIDE) // space.joint_actions
        cores.spread(searchers, [front[part] for part in cores.slices(len(front), stride)])
        front = np.concatenate(found)
        found.clear()
        # In order, each thread works on a stretch of the table that is its own.
        front.sort()
    return rounds


class _Searcher:
    """One thread's part of the search. It adds arrays of the states that it reaches to `found`."""

    def __init__(
        self, space: Space, rounds: Array, found: list[Array], report: Callable[[int], object]
    ) -> None:
        scenario, self._found, self._report = space.scenario, found, report
        ends = np.cumsum([scenario.dog_count, scenario.sheep_count] * 4)
        *parts, _ = np.split(np.zeros(ends[-1] + CACHE_LINE, np.int64), ends)
        self._fixed = scenario.arrays()[0], space.index, _Scratch(*parts), rounds
        most_at_once = min(MOVES ** (scenario.dog_count + scenario.sheep_count), space.count)
        self._full = min(_MOST_STRIDE // MOVES, space.count)
        self._queue = np.empty(self._full + most_at_once, np.int32)

    def __call__(self, front: Array) -> None:
        while True:
            done, tail = _search(*self._fixed, front, self._queue, self._full)
            self._found.append(self._queue[:tail].copy())
            self._report(done)
            if not len(front := front[done:]):
                return


@compiled.lean_kernel
@compiled.short_loops
def _search(
    board: Board,
    numbering: Index,
    scratch: _Scratch,
    rounds: Array,
    front: Array,
    queue: Array,
    full: int,
) -> tuple[int, int]:
    """Expand states of `front` until the queue is `full`. Returns how many, and its length."""
    done = tail = 0
    while done < len(front) and tail < full:
        number: Any = np.int64(front[done])  # as other kernels have it, which saves compiling
        index.state_of(numbering, number, scratch.dogs, scratch.sheep)
        level = rounds[number] + (rounds[number] < _TOO_MANY)
        tail = _expand(board, numbering, scratch, rounds, queue, tail, level)
        done += 1
    return done, tail


@compiled.inlined
def _expand(
    board: Board,
    numbering: Index,
    scratch: _Scratch,
    rounds: Array,
    queue: Array,
    tail: int,
    level: int,
) -> int:
    """Queue the unreached predecessors of the state in `scratch`, and return the new tail."""
    dogs, sheep = scratch.earlier_dogs, scratch.earlier_sheep
    for i in range(len(sheep)):
        scratch.sheep_actions[i], sheep[i] = STAND, scratch.sheep[i]
    more, joints = True, 1
    for _ in range(len(dogs)):
        joints *= MOVES
    while more:
        if _sheep_get_here(board, scratch):
            flock = index.flock_number(numbering, sheep)
            for joint in range(joints):
                if _place_dogs(board, scratch, joint):
                    number = index.add_dogs(numbering, flock, dogs, sheep)
                    if rounds[number] == UNSOLVABLE and _dogs_get_here(board, scratch):
                        rounds[number], queue[tail] = level, number
                        tail += 1
        more = _next_flock(board, scratch)
    return tail


@compiled.inlined
def _next_flock(board: Board, scratch: _Scratch) -> bool:
    """Count through the spots that the sheep may have come from: those in sight of a dog."""
    actions = scratch.sheep_actions
    for i in range(len(actions)):
        while actions[i] > 0:
            actions[i] -= 1
            spot = scratch.sheep[i] - board.steps[actions[i]]
            for j in range(len(scratch.dogs)):
                seen = board.sightings[len(board.grid) + spot - scratch.dogs[j]]
                if seen and not board.grid[spot] & BLOCKED:
                    scratch.earlier_sheep[i] = spot
                    return True
        actions[i], scratch.earlier_sheep[i] = STAND, scratch.sheep[i]
    return False


@compiled.inlined
def _sheep_get_here(board: Board, scratch: _Scratch) -> bool:
    dogs, sheep, moved = scratch.dogs, scratch.earlier_sheep, scratch.moved_sheep
    if _overlap(sheep, dogs):
        return False
    rules.play_sheep(board, dogs, sheep, moved, 0.0, 0)
    return _same(moved, scratch.sheep)


@compiled.inlined
def _place_dogs(board: Board, scratch: _Scratch, joint: int) -> bool:
    """Take a joint action back. False if that gives no state."""
    split_joint(joint, scratch.dog_actions)
    for i in range(len(scratch.dogs)):
        scratch.earlier_dogs[i] = spot = scratch.dogs[i] - board.steps[scratch.dog_actions[i]]
        if board.grid[spot] & BLOCKED:
            return False
    return not _overlap(scratch.earlier_dogs, scratch.earlier_sheep)


@compiled.inlined
def _dogs_get_here(board: Board, scratch: _Scratch) -> bool:
    dogs, sheep, moved = scratch.earlier_dogs, scratch.earlier_sheep, scratch.moved_dogs
    rules.move_dogs(board, dogs, sheep, scratch.dog_actions, moved)
    return _same(moved, scratch.dogs)


@compiled.inlined
def _overlap(agents: Array, others: Array) -> bool:
    """Whether one of `agents` shares its spot with another, or with one of `others`."""
    shared = False
    for i in range(len(agents)):
        for j in range(i):
            shared |= agents[i] == agents[j]
        for j in range(len(others)):
            shared |= agents[i] == others[j]
    return shared


@compiled.inlined
def _same(first: Array, second: Array) -> bool:
    same = True
    for i in range(len(first)):
        same &= first[i] == second[i]
    return same
