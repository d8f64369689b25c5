"""Work out a scenario's board and the pools that its starts are drawn from."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import InputError
from shepherd_ros.world.grid.board import BLOCKED, BY_REFLEX, DOOMED, TARGET, Board
from shepherd_ros.world.grid.rules import sighting
from shepherd_ros.world.grid.spec import Spec
from shepherd_ros.world.grid.starts import Starts
from shepherd_ros.world.grid.state import Cell


def lay_out(scenario: Spec) -> tuple[Board, Starts]:
    """The board and the starts, as arrays. Raises InputError if there is no start."""
    width, height = scenario.size
    # Rows are so long that no sheep seems to be in range of a dog by way of the next row.
    shift = (width + max(min(scenario.sheep_range, width) - 1, 1)).bit_length()
    row = 1 << shift
    rows = np.full((height + 2, row), BLOCKED, np.uint8)
    field, grid = rows[1:-1, 1 : width + 1], rows.reshape(-1)
    field[:] = 0
    grid[_spots(scenario.obstacles, shift)] = BLOCKED
    grid[_spots(scenario.targets, shift)] = TARGET
    if scenario.obstacles:
        grid[_cut_off(grid, row)] |= DOOMED
    border = np.zeros(rows.shape, bool)
    border[[1, height], 1 : width + 1] = border[1:-1, [1, width]] = True
    sheep_pool = np.flatnonzero((rows == 0) & ~border)
    # One dog turns a sheep off the border only where something there blocks its way forward.
    alone = scenario.dog_count == scenario.sheep_count == 1 and not scenario.is_noisy
    if alone and not (rows[border] & (TARGET | BLOCKED)).any():
        rows[border & (rows == 0)] = DOOMED | BY_REFLEX
    steps = np.array([row, 1, -row, -1, 0], np.int64)
    board = Board(
        width, height, scenario.sheep_range, shift, grid, steps, _sightings(scenario, row)
    )
    return board, _pools(scenario, board, np.flatnonzero((grid & BLOCKED) == 0), sheep_pool)


def _sightings(scenario: Spec, row: int) -> Array:
    (width, height), reach = scenario.size, scenario.sheep_range
    table = np.zeros(2 * (height + 2) * row, np.uint16)
    across, up = min(reach, width - 1), min(reach, height - 1)
    ox = np.arange(-across, across + 1)
    for oy in range(-up, up + 1):
        table[len(table) // 2 + oy * row + ox] = sighting(ox, oy, reach)
    return table


def _spots(cells: Sequence[Cell], shift: int) -> Array:
    xy = np.array(cells, np.int64).reshape(-1, 2) + 1
    return (xy[:, 1] << shift) + xy[:, 0]


def _cut_off(grid: Array, row: int) -> Array:
    """A mask of the free spots that have no path to a target."""
    unreached = bytearray((grid == 0).tobytes())
    queue = np.flatnonzero(grid == TARGET).tolist()
    for spot in queue:
        for neighbour in (spot + 1, spot - 1, spot + row, spot - row):
            if unreached[neighbour]:
                unreached[neighbour] = 0
                queue.append(neighbour)
    return np.frombuffer(unreached, bool)


def _gaps(board: Board, pool: Array, spot: int) -> Array:
    (ys, xs), (y, x) = np.divmod(pool, 1 << board.shift), divmod(spot, 1 << board.shift)
    return np.asarray(abs(xs - x) + abs(ys - y), np.int16)  # which sorts in linear time


def _out_of_sight(board: Board, pool: Array, others: Array) -> Array:
    """The spots of `pool` that are beyond the sheep's range from all of `others`."""
    gaps = np.full((board.height + 2, 1 << board.shift), board.sheep_range + 1, np.int16)
    gaps.reshape(-1)[others] = 0
    # The distance to the nearest of them spreads along the rows and then the columns, both ways.
    for lines in (gaps, gaps[:, ::-1], gaps.T, gaps.T[:, ::-1]):
        places = np.arange(lines.shape[1], dtype=np.int16)
        lines[:] = np.minimum.accumulate(lines - places, axis=1) + places
    return np.asarray(pool[gaps.reshape(-1)[pool] > board.sheep_range])


def _pools(scenario: Spec, board: Board, dog_pool: Array, sheep_pool: Array) -> Starts:
    dogs, sheep, nothing = scenario.dogs, scenario.sheep, np.zeros(0, np.int64)
    if not isinstance(sheep, int):
        listed = _spots(sheep, board.shift)
        if not isinstance(dogs, int):
            return Starts(nothing, nothing, _spots(dogs, board.shift), listed)
        room = _out_of_sight(board, dog_pool, listed)
        if len(room) >= dogs:
            return Starts(room, nothing, room[:dogs], listed)
    elif not isinstance(dogs, int):
        listed = _spots(dogs, board.shift)
        room = _out_of_sight(board, sheep_pool, listed)
        if len(room) >= sheep:
            return Starts(nothing, room, listed, room[:sheep])
    elif len(dog_pool) >= dogs:
        # Dogs huddled in a corner leave the most room for the sheep.
        for corner in _spots(scenario.corners, board.shift).tolist():
            huddle = dog_pool[np.argsort(_gaps(board, dog_pool, corner), kind="stable")[:dogs]]
            room = _out_of_sight(board, sheep_pool, huddle)
            if len(room) >= sheep:
                return Starts(dog_pool, sheep_pool, huddle, room[:sheep])
    raise InputError(
        "dogs, sheep: there is no room for a random start, in which each sheep is off the "
        "border and the targets, has a path to a target, and sees no dog. Use fewer agents, "
        "a larger field or a smaller sheep_range, or list the agents' cells."
    )
