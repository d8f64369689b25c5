"""The field in the form that the rules work on, in plain Python or compiled.

A *spot* is a cell as one integer: its index in a flat grid that has a blocked rim around it,
so that no move needs a bounds check. Every function here is in numba's subset.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

NO_NEGATIVE_INDICES = True  # see `support.compiled`

# What a spot of the grid is.
BLOCKED = 1  # an obstacle, or off the field
TARGET = 2
DOOMED = 4  # a sheep here can never reach a target
BY_REFLEX = 64  # beside DOOMED: no wall holds the sheep here, but only the way in which it flees
# Marks that the rules set while they work, and clear before they return.
TAKEN = 8
CLAIMED = 16
CONTESTED = 32


class Ints(Protocol):
    """A buffer that the caller owns: a list in plain Python, an array in compiled code."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    def __getitem__(self, index: int, /) -> Any: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


class Board(NamedTuple):
    """A scenario's field. The rules write marks on `grid`, so each thread needs its own."""

    width: int
    height: int
    sheep_range: int
    shift: int  # a row of the grid is 2 ** shift spots long
    grid: Ints
    steps: Ints  # what each action adds to a spot
    sightings: Ints  # `rules.sighting`, at len(grid) + the sheep's spot - the dog's


def spot_at(board: Board, x: int, y: int) -> int:
    return ((y + 1) << board.shift) + x + 1


def x_of(board: Board, spot: int) -> int:
    return (spot & ((1 << board.shift) - 1)) - 1


def y_of(board: Board, spot: int) -> int:
    return (spot >> board.shift) - 1


def distance(board: Board, a: int, b: int) -> int:
    """The Manhattan distance between two spots."""
    return abs(x_of(board, a) - x_of(board, b)) + abs(y_of(board, a) - y_of(board, b))


def mark(board: Board, spots: Ints, flag: int) -> None:
    for i in range(len(spots)):
        board.grid[spots[i]] |= flag


def unmark(board: Board, spots: Ints, flag: int) -> None:
    for i in range(len(spots)):
        board.grid[spots[i]] &= 255 - flag
