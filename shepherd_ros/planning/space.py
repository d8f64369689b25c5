"""All the states of a scenario: their numbers, their successors, and which are starts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from shepherd_ros.planning import index
from shepherd_ros.planning.index import Index, flocks_on, new_index
from shepherd_ros.planning.limits import check_size
from shepherd_ros.support import compiled, cores
from shepherd_ros.support.arrays import Array
from shepherd_ros.world import Scenario
from shepherd_ros.world.grid.batch import GridBatch, States
from shepherd_ros.world.grid.board import Board
from shepherd_ros.world.grid.features import MOVES, split_joint
from shepherd_ros.world.grid.starts import are_apart, is_inner

compiled.share(index)

NO_START, OUTER, INNER = range(3)
_MOVES_AT_ONCE = 1 << 17
_STATES_AT_ONCE = 1 << 14
_MANY_STATES = 100_000  # from which the rules are compiled for the scenario


class Space:
    """The numbered states of a scenario, which it works through in at most so many `threads`.

    Any thread may use it, but not to move agents on its `board`.
    """

    def __init__(self, scenario: Scenario, threads: int | None = None) -> None:
        self.scenario, self.threads = scenario, cores.thread_count(threads)
        self.count = check_size(scenario, 1)
        self.joint_actions: int = MOVES**scenario.dog_count
        self.rows_at_once = 1 + _MOVES_AT_ONCE // self.joint_actions
        self.board, self._starts = scenario.arrays()
        self.index = new_index(scenario)

    def states(self, numbers: Array) -> States:
        states = States.empty(self.scenario, len(numbers))
        _states(self.index, np.ascontiguousarray(numbers, np.int64), *states)
        return states

    def numbers(self, states: States) -> Array:
        numbers = np.empty(len(states.dogs), np.int64)
        _numbers(self.index, *states, numbers)
        return numbers

    def chunks(self) -> Iterator[tuple[slice, States]]:
        """Every state, in batches whose successors take little memory."""
        for part in cores.slices(self.count, self.rows_at_once):
            yield part, self.states(np.arange(part.start, part.stop))

    def for_all(self, work: Callable[[slice, States], object], bar: Any = None) -> None:
        """Hand every state to `work`, in batches, in any order and in any thread."""

        def do(part: slice) -> None:
            work(part, self.states(np.arange(part.start, part.stop)))
            if bar is not None:
                bar.update(part.stop - part.start)

        cores.for_each(do, cores.slices(self.count, _STATES_AT_ONCE), self.threads)

    def successors(self, states: States) -> Array:
        """[row, joint action]: the number of the next state, without noise."""
        rows, width = len(states.dogs), self.joint_actions
        each, joints = np.divmod(np.arange(rows * width), width)
        return self.following(states.take(each), self.actions_of(joints)).reshape(rows, width)

    def following(self, states: States, actions: Array) -> Array:
        """Play a round without noise, in place, and give the new states' numbers."""
        episodes = GridBatch(self.scenario, states)
        episodes.noise = 0.0
        if self.count >= _MANY_STATES:
            episodes.specialise()
        episodes.advance(actions)
        return self.numbers(states)

    def actions_of(self, joints: Array) -> Array:
        """[row, dog]"""
        return self._actions.take(joints, axis=0)

    @cached_property
    def _actions(self) -> Array:
        actions = np.empty((self.joint_actions, self.scenario.dog_count), np.int64)
        for joint, row in enumerate(actions):
            split_joint(joint, row)
        return actions

    def solved(self) -> Array:
        """The numbers of the states with every sheep on a target, in rising order."""
        places = np.asarray(self.index.places)[self.scenario.spots(self.scenario.targets)]
        flocks = flocks_on(self.index, np.sort(places)).astype(np.int32)
        each = self.count // int(self.index.binomials[-1, -1])
        return (each * flocks[:, None] + np.arange(each, dtype=np.int32)).ravel()

    def start_kinds(self) -> Array:
        """NO_START, OUTER or INNER for every state. Each start is as likely as any other."""
        dog_pool, sheep_pool, dogs, sheep = map(np.asarray, self._starts)
        # Bit i + 1 lets dog i stand on a spot, and bit 0 a sheep.
        allowed = np.zeros(len(self.board.grid), np.int64)
        allowed[sheep_pool if len(sheep_pool) else sheep] = 1
        for i, spot in enumerate(dogs):
            allowed[dog_pool if len(dog_pool) else spot] |= 2 << i
        listed = not len(dog_pool) and not len(sheep_pool)
        kinds = np.empty(self.count, np.uint8)
        self.for_all(
            lambda part, states: _start_kinds(self.board, allowed, listed, *states, kinds[part])
        )
        return kinds


@compiled.lean_kernel
@compiled.short_loops
def _states(numbering: Index, numbers: Array, dogs: Array, sheep: Array) -> None:
    for row in range(len(numbers)):
        index.state_of(numbering, numbers[row], dogs[row], sheep[row])


@compiled.lean_kernel
@compiled.short_loops
def _numbers(numbering: Index, dogs: Array, sheep: Array, numbers: Array) -> None:
    for row in range(len(numbers)):
        numbers[row] = index.number_of(numbering, dogs[row], sheep[row])


@compiled.lean_kernel
@compiled.short_loops
def _start_kinds(
    board: Board, allowed: Array, listed: bool, dogs: Array, sheep: Array, kinds: Array
) -> None:
    for row in range(len(kinds)):
        placed = 1
        for i in range(sheep.shape[1]):
            placed &= allowed[sheep[row, i]]
        for i in range(dogs.shape[1]):
            placed &= allowed[dogs[row, i]] >> (i + 1)
        kinds[row] = NO_START
        if placed and (listed or are_apart(board, dogs[row], sheep[row])):
            kinds[row] = INNER if is_inner(board, sheep[row]) else OUTER
