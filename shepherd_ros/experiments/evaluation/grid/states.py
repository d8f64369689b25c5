"""Evaluation over the numbered states: every start, and every state's fate."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from shepherd_ros.experiments.evaluation.rollouts import Chooser
from shepherd_ros.experiments.evaluation.selection import Results, Selection
from shepherd_ros.planning.space import INNER, NO_START, OUTER, Space
from shepherd_ros.support import compiled, cores
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import InputError
from shepherd_ros.world.batch import EPISODE, OUTCOME, SEED
from shepherd_ros.world.endings import RUNNING, with_clock
from shepherd_ros.world.grid.batch import GridBatch, States, judge_all

_FOR_EVER = 2**31 - 1  # rounds, and more than any `max_rounds`


@dataclass(frozen=True, kw_only=True)
class AllStarts(Selection):
    """Episode i begins in the state `numbers[i]`."""

    space: Space
    numbers: Array

    @classmethod
    def of(cls, space: Space, kind: str, seed: int) -> AllStarts:
        kinds, scenario = space.start_kinds(), space.scenario
        wanted = kinds != NO_START if kind == "all" else kinds == (OUTER, INNER)[kind == "inner"]
        if not wanted.any():
            raise InputError(f"starts: scenario {scenario.name} has no {kind} start. Use 'all'.")
        numbers = np.flatnonzero(wanted).astype(np.int32)
        return cls(scenario, seed, len(numbers), kind, space=space, numbers=numbers)

    def begin(self, episodes: Array) -> GridBatch:
        batch = GridBatch(self.space.scenario, self.space.states(self.numbers[episodes]))
        batch.clock[:, SEED], batch.clock[:, EPISODE] = self.seed, episodes
        batch.clock[:, OUTCOME] = judge_all(batch.board, batch.sheep)
        return batch

    def listed_starts(self) -> tuple[Array, Array]:
        batch = self.begin(np.arange(self.count))
        return batch.positions(batch.dogs), batch.positions(batch.sheep)

    def groups(self) -> dict[str, Array]:
        kinds = self.space.start_kinds()[self.numbers]
        return {"inner": kinds == INNER, "outer": kinds == OUTER}


def start_numbers(episodes: Selection, space: Space) -> Array:
    """The state number of every episode's start."""
    if isinstance(episodes, AllStarts):
        return episodes.numbers
    numbers = np.empty(episodes.count, np.int64)

    def number(run: Array) -> None:
        batch = episodes.begin(run)
        numbers[run] = space.numbers(States(batch.dogs, batch.sheep))

    cores.for_each(number, episodes.chunks(), space.threads)
    return numbers


def fates_of(space: Space, choose: Chooser, bar: Any = None) -> Results:
    """How play without noise ends from every state. Each state's round is played only once."""
    fates, following = Results.empty(space.count), np.empty(space.count, np.int32)

    def play(part: slice, states: States) -> None:
        fates.outcomes[part] = judge_all(space.board, states.sheep)
        live = np.flatnonzero(fates.outcomes[part] == RUNNING)
        states = states.take(live)
        following[part][live] = space.following(states, choose(*states))

    space.for_all(play, bar)
    _follow(following, *fates[:2], np.empty(space.count, np.int32), space.scenario.max_rounds)
    return fates


@compiled.lean_kernel
@compiled.short_loops
def _follow(following: Array, outcomes: Array, rounds: Array, path: Array, max_rounds: int) -> None:
    """Walk from each state to one whose fate is known, and hand that fate back along the path."""
    for first in range(len(following)):
        state, length = first, 0
        while outcomes[state] == RUNNING and rounds[state] != _FOR_EVER:
            rounds[state], path[length] = _FOR_EVER, state  # which is right if the path loops
            state, length = following[state], length + 1
        outcome, left = outcomes[state], int(rounds[state])
        for step in range(length):
            needed = left + length - step
            played = min(needed, max_rounds)
            verdict = outcome if needed == played else RUNNING
            outcomes[path[step]], rounds[path[step]] = (
                with_clock(verdict, played, max_rounds),
                played,
            )
