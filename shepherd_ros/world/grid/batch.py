"""The grid's rules for many episodes at once, compiled. Needs numba."""

from __future__ import annotations

from collections.abc import Hashable, Sized
from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.chance import round_key
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import endings
from shepherd_ros.world import features as any_features
from shepherd_ros.world.batch import EPISODE, OUTCOME, ROUND, SEED, Batch
from shepherd_ros.world.grid import board, features, rules, starts
from shepherd_ros.world.grid.board import Board, x_of, y_of
from shepherd_ros.world.grid.scenario import Scenario
from shepherd_ros.world.grid.starts import Starts, draw_start
from shepherd_ros.world.grid.state import State

compiled.share(any_features, board, endings, features, rules, starts)

NO_NEGATIVE_INDICES = True  # see `support.compiled`

# A call into compiled code costs more for each argument, and far more for a tuple. So `_advance`
# gets the scenario's numbers in one array. After the board's steps comes room for the next spots.
_WIDTH, _HEIGHT, _SHEEP_RANGE, _SHIFT, _MAX_ROUNDS, _STEPS = range(6)
_SCRATCH = _STEPS + rules.STAND + 1
_BAD_ACTION = -1
CACHE_LINE = 8  # int64s. Left free after scratch room, or two threads would fight over a line.
_FEW_AGENTS = 32  # up to which loops of a known length are much quicker


class States(NamedTuple):
    """States without their episodes, as int64 spots: `dogs[row, dog]` and `sheep[row, sheep]`."""

    dogs: Array
    sheep: Array

    @classmethod
    def empty(cls, scenario: Scenario, rows: int) -> States:
        counts = scenario.dog_count, scenario.sheep_count
        return cls(*(np.empty((rows, count), np.int64) for count in counts))

    @classmethod
    def of(cls, scenario: Scenario, state: State) -> States:
        agents = state.dogs, state.sheep
        return cls(*(np.array([scenario.spots(cells)], np.int64) for cells in agents))

    def take(self, rows: Array) -> States:
        return States(self.dogs.take(rows, axis=0), self.sheep.take(rows, axis=0))


class GridBatch(Batch):
    """Of so many `rows`, or of states that it then plays in place. One thread at a time."""

    def __init__(self, scenario: Scenario, rows: int | States) -> None:
        super().__init__(*rows if isinstance(rows, States) else States.empty(scenario, rows))
        self.scenario, self.noise = scenario, scenario.sheep_noise
        self.board, self._starts = scenario.arrays()
        scratch = [0] * (scenario.dog_count + scenario.sheep_count + CACHE_LINE)
        facts = [*self.board[:4], scenario.max_rounds, *self.board.steps, *scratch]
        self.facts: Array = np.array(facts, np.int64)
        # Only their lengths matter, which a kernel knows beforehand if they are tuples.
        self.counts: Any = np.empty(scenario.dog_count), np.empty(scenario.sheep_count)
        self.grid: Any = self.board.grid
        self.sightings: Any = self.board.sightings

    def start_next(self, rows: Array) -> None:
        _start(self.board, self._starts, rows, self.clock, self.dogs, self.sheep)

    def place(self, rows: Array, state: State) -> None:
        self.dogs[rows], self.sheep[rows] = States.of(self.scenario, state)

    def advance(self, actions: Array) -> int:
        fixed, (n, m) = (self.facts, self.grid, self.sightings, self.noise), self.counts
        ended = _advance(*fixed, n, m, self.clock, self.dogs, self.sheep, actions)
        if ended == _BAD_ACTION:
            self.check(actions)
        return ended

    def check(self, actions: Array) -> None:
        if actions.shape != self.dogs.shape:
            raise InputError(f"expected actions of shape {self.dogs.shape}, not {actions.shape}.")
        if actions.min(initial=0) < 0 or actions.max(initial=0) > rules.STAND:
            wrong = actions[(actions < 0) | (actions > rules.STAND)]
            raise InputError(
                f"an action is from 0 to 4 (NORTH, EAST, SOUTH, WEST, STAND), not {wrong[0]}."
            )

    def specialise(self) -> Hashable:
        if sum(map(len, self.counts)) > _FEW_AGENTS:
            return None
        self.counts = counts = tuple((0,) * len(each) for each in self.counts)
        return counts

    def show(self, whole: GridBatch, rows: slice) -> None:
        super().show(whole, rows)
        self.counts = whole.counts

    def state(self, row: int) -> State:
        return self.scenario.state_at(self.dogs[row].tolist(), self.sheep[row].tolist())

    def positions(self, agents: Any) -> Array:
        return np.stack([x_of(self.board, agents), y_of(self.board, agents)], axis=-1)


def judge_all(field: Board, sheep: Array) -> Array:
    """`rules.judge` of each row."""
    outcomes = np.empty(len(sheep), np.uint8)
    _judge_all(field, sheep, outcomes)
    return outcomes


@compiled.lean_kernel
def _judge_all(field: Board, sheep: Array, outcomes: Array) -> None:
    for row in range(len(sheep)):
        outcomes[row] = rules.judge(field, sheep[row])


@compiled.lean_kernel
def _start(
    field: Board, pools: Starts, rows: Array, clock: Array, dogs: Array, sheep: Array
) -> None:
    for row in rows:
        clock[row, EPISODE] += 1
        draw_start(field, pools, clock[row, SEED], clock[row, EPISODE], dogs[row], sheep[row])
        clock[row, ROUND], clock[row, OUTCOME] = 0, rules.judge(field, sheep[row])


@compiled.lean_kernel
def _advance(
    facts: Array,
    grid: Array,
    sightings: Array,
    noise: float,
    per_dog: Sized,
    per_sheep: Sized,
    clock: Array,
    dogs: Array,
    sheep: Array,
    actions: Array,
) -> int:
    field, n, m = board_of(facts, grid, sightings), len(per_dog), len(per_sheep)
    return play(facts, field, noise, (clock, dogs, sheep), actions, n, m)


@compiled.inlined
def board_of(facts: Array, grid: Array, sightings: Array) -> Board:
    """Not for a `kernel`, unless lean: it would release the view, which was never counted."""
    width, height, reach, shift = facts[_WIDTH], facts[_HEIGHT], facts[_SHEEP_RANGE], facts[_SHIFT]
    return Board(width, height, reach, shift, grid, facts[_STEPS:], sightings)


@compiled.inlined
def play(
    facts: Array, field: Board, noise: float, episodes: Any, actions: Array, n: int, m: int
) -> int:
    """`GridBatch.advance` with n dogs and m sheep, for kernels. Negative for a bad action."""
    clocks, all_dogs, all_sheep = episodes
    next_dogs, next_sheep = facts[_SCRATCH : _SCRATCH + n], facts[_SCRATCH + n : _SCRATCH + n + m]
    # Where n and m are constants, this also tells the compiler how long every loop is.
    if (all_dogs.shape[1], len(next_dogs), all_sheep.shape[1], len(next_sheep)) != (n, n, m, m):
        return _BAD_ACTION
    is_bad = actions.shape != all_dogs.shape
    for action in actions.flat:
        is_bad |= (action < 0) | (action > rules.STAND)
    if is_bad:
        return _BAD_ACTION
    ended, max_rounds = 0, facts[_MAX_ROUNDS]
    for row in range(len(clocks)):
        clock, dogs, sheep = clocks[row], all_dogs[row], all_sheep[row]
        if clock[OUTCOME] != endings.RUNNING:
            continue
        clock[ROUND] = played = clock[ROUND] + 1
        key = round_key(clock[SEED], clock[EPISODE], played) if noise > 0 else 0
        verdict = endings.RUNNING
        if rules.play_noisy_round(
            field, dogs, sheep, actions[row], next_dogs, next_sheep, noise, key
        ):
            for i in range(m):
                sheep[i] = next_sheep[i]
            verdict = rules.judge(field, sheep)
        for i in range(n):
            dogs[i] = next_dogs[i]
        clock[OUTCOME] = outcome = endings.with_clock(verdict, played, max_rounds)
        ended += outcome != endings.RUNNING
    return ended


PART = GridBatch
