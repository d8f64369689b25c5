"""A grid scenario as a `World`: its starts, and its rules on states."""

from __future__ import annotations

import math
import threading
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from shepherd_ros.support.chance import round_key
from shepherd_ros.support.errors import InputError
from shepherd_ros.world.endings import RUNNING
from shepherd_ros.world.flock import refuse_own_sheep, step_own_sheep
from shepherd_ros.world.grid import rules, scenario_file
from shepherd_ros.world.grid.board import BLOCKED, BY_REFLEX, Board, Ints, spot_at, x_of, y_of
from shepherd_ros.world.grid.spec import Spec, repeated
from shepherd_ros.world.grid.starts import Starts, draw_start
from shepherd_ros.world.grid.state import ACTIONS, Cell, State, as_actions
from shepherd_ros.world.grid.terrain import lay_out
from shepherd_ros.world.snapshot import Actions, Cause, Outcome, Snapshot


class Scenario(Spec):
    """Everything that decides an episode on the grid, apart from the seed and the controller."""

    kind: ClassVar[str] = "grid"
    usual_rate: ClassVar[float] = 6.0
    read_keys = staticmethod(scenario_file.read)
    check_actions = staticmethod(as_actions)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._terrain  # noqa: B018 - a scenario with no start is refused here, not mid-run

    def is_free(self, cell: Sequence[int]) -> bool:
        """Whether the cell is on the field and holds no obstacle."""
        (x, y), board = cell, self._terrain[0]
        inside = 0 <= x < board.width and 0 <= y < board.height
        return inside and not board.grid[spot_at(board, x, y)] & BLOCKED

    def check(self, state: State) -> None:
        """Raise InputError unless the state's agents stand on free cells, one to a cell."""
        if not isinstance(state, State):
            raise InputError(f"expected a State, not {state!r:.200}.")
        agents = state.dogs + state.sheep
        for cell in agents:
            if not self.is_free(cell):
                raise InputError(f"state: {list(cell)} is off the field or on an obstacle.")
        if len(set(agents)) < len(agents):
            raise InputError(f"state: two agents stand on {list(repeated(agents))}.")

    def start(self, seed: int = 0, episode: int = 0) -> State:
        """The start of an episode, which is the same wherever it is played."""
        dogs, sheep = [0] * self.dog_count, [0] * self.sheep_count
        # A memoryview yields plain ints.
        starts = Starts(*(np.asarray(spots).data for spots in self._terrain[1]))
        draw_start(self.board(), starts, int(seed), int(episode), dogs, sheep)
        return self.state_at(dogs, sheep)

    def view(self, state: State, dog: int) -> State:
        """Distances are Manhattan ones, as for the sheep, and obstacles hide nothing."""
        (x, y), reach = state.dogs[dog], math.inf if self.dog_range is None else self.dog_range
        dogs, sheep = (
            [cell for cell in cells if abs(cell[0] - x) + abs(cell[1] - y) <= reach]
            for cells in (state.dogs[:dog] + state.dogs[dog + 1 :], state.sheep)
        )
        return State.of_cells([(x, y), *dogs], sheep)

    def move_dogs(self, now: Snapshot, actions: Actions) -> State:
        dogs, sheep = self.spots(now.state.dogs), self.spots(now.state.sheep)
        moved = dogs.copy()
        rules.move_dogs(self._own_board(), dogs, sheep, list(actions), moved)
        return State.of_cells(self.cells(moved), now.state.sheep)

    def sheep_reflex(self, half: Snapshot) -> Actions:
        refuse_own_sheep(self)
        dogs, sheep = self.spots(half.state.dogs), self.spots(half.state.sheep)
        noise, chosen = self.sheep_noise, [0] * len(sheep)
        key = _noise_key(*half[:3]) if noise else 0
        rules.choose_sheep_actions(self._own_board(), dogs, sheep, noise, key, chosen)
        return tuple([ACTIONS[action] for action in chosen])

    def move_sheep(self, half: Snapshot, actions: Actions) -> State:
        dogs, sheep = self.spots(half.state.dogs), self.spots(half.state.sheep)
        moved = sheep.copy()
        rules.move_sheep(self._own_board(), dogs, sheep, list(actions), moved)
        return State.of_cells(half.state.dogs, self.cells(moved))

    def judge(self, state: State, keeps_reflex: Callable[[], bool]) -> int:
        board, sheep = self._own_board(), self.spots(state.sheep)
        if board.grid[sheep[0]] & BY_REFLEX and not keeps_reflex():  # it is the only one
            return RUNNING
        return rules.judge(board, sheep)

    def rounds_between(self, one: Sequence[int], other: Sequence[int]) -> int:
        return abs(one[0] - other[0]) + abs(one[1] - other[1])

    def board(self) -> Board:
        """A new board for running the rules as plain Python."""
        return self._plain_board._replace(grid=bytearray(self._terrain[0].grid))

    def arrays(self) -> tuple[Board, Starts]:
        """A new board, and the starts, as arrays for compiled code. Spots are int64."""
        board, starts = self._terrain
        return board._replace(grid=np.array(board.grid)), starts

    def spots(self, cells: Iterable[Cell]) -> list[int]:
        """Cells in the form that the rules take."""
        board = self._terrain[0]
        return [spot_at(board, x, y) for x, y in cells]

    def cells(self, spots: Ints) -> list[Cell]:
        """The inverse of `spots`."""
        board = self._terrain[0]
        return [(x_of(board, spot), y_of(board, spot)) for spot in spots]

    def state_at(self, dogs: Ints, sheep: Ints) -> State:
        """The state with agents on these spots."""
        return State.of_cells(self.cells(dogs), self.cells(sheep))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(getattr(self, key) for key in scenario_file.KEYS))

    @cached_property
    def _terrain(self) -> tuple[Board, Starts]:
        return lay_out(self)

    @cached_property
    def _plain_board(self) -> Board:
        board = self._terrain[0]
        sightings = array("H", np.asarray(board.sightings).tobytes())
        return board._replace(steps=np.asarray(board.steps).tolist(), sightings=sightings)

    @cached_property
    def _boards(self) -> dict[int, Board]:
        return {}

    def _own_board(self) -> Board:
        """The rules write marks on a board, so each thread has its own."""
        thread = threading.get_ident()
        return self._boards.get(thread) or self._boards.setdefault(thread, self.board())


def step(
    scenario: Scenario,
    state: State,
    actions: Sequence[int],
    *,
    seed: int = 0,
    episode: int = 0,
    round: int = 0,
) -> State:
    """The state after one round in which the dogs take `actions`.

    The keywords matter only with `sheep_noise` or your own sheep: they say which round's noise to
    draw, `round` being the number of rounds played so far.
    """
    scenario.check(state)
    moves: list[int] = list(as_actions(actions, len(state.dogs)))
    if scenario.has_own_sheep:
        now = Snapshot(seed, episode, round, Cause.ROUND, Outcome.RUNNING, state)
        after: State = step_own_sheep(scenario, now, tuple(moves))
        return after
    dogs, sheep = scenario.spots(state.dogs), scenario.spots(state.sheep)
    next_dogs, next_sheep, noise = dogs.copy(), sheep.copy(), scenario.sheep_noise
    board, key = scenario._own_board(), _noise_key(seed, episode, round) if noise else 0
    rules.play_noisy_round(board, dogs, sheep, moves, next_dogs, next_sheep, noise, key)
    return scenario.state_at(next_dogs, next_sheep)


def _noise_key(seed: int, episode: int, played: int) -> int:
    return round_key(int(seed), int(episode), int(played) + 1)
