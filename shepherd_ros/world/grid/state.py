"""What agents can do, and where they stand."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

Cell = tuple[int, int]


class Action(IntEnum):
    """One agent's move. `x` grows east and `y` north."""

    NORTH = 0
    EAST = 1
    SOUTH = 2
    WEST = 3
    STAND = 4


ACTIONS = tuple(Action)


def as_cells(cells: Iterable[Iterable[int]]) -> tuple[Cell, ...]:
    """Pairs of any integer type as a tuple of plain `(x, y)` tuples."""
    return tuple([(operator.index(x), operator.index(y)) for x, y in cells])


def as_actions(answer: Any, count: int) -> tuple[Action, ...]:
    """`answer` as `count` actions. Raises ValueError if it is anything else."""
    try:
        listed = not isinstance(answer, (str, dict, set, frozenset))
        numbers = [-1 if isinstance(each, bool) else operator.index(each) for each in answer]
    except TypeError:
        listed = False
    if not listed or len(numbers) != count or not all(0 <= n < len(ACTIONS) for n in numbers):
        raise ValueError(
            f"expected a list of {count} action{'s' * (count != 1)} "
            f"(NORTH, EAST, SOUTH, WEST, STAND, or 0 to 4), not {answer!r:.200}"
        )
    return tuple([ACTIONS[number] for number in numbers])


@dataclass(frozen=True, eq=False, init=False)
class State:
    """The cells of all agents. Sheep keep their order, but equality and hashing ignore it."""

    dogs: tuple[Cell, ...]
    sheep: tuple[Cell, ...]

    def __init__(self, dogs: Iterable[Iterable[int]], sheep: Iterable[Iterable[int]]) -> None:
        object.__setattr__(self, "dogs", as_cells(dogs))
        object.__setattr__(self, "sheep", as_cells(sheep))

    @classmethod
    def of_cells(cls, dogs: Iterable[Cell], sheep: Iterable[Cell]) -> State:
        """For cells that are known to be tuples of plain integers, which spares checking them."""
        state = object.__new__(cls)
        vars(state).update(dogs=tuple(dogs), sheep=tuple(sheep))
        return state

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State):
            return NotImplemented
        return self.dogs == other.dogs and sorted(self.sheep) == sorted(other.sheep)

    def __hash__(self) -> int:
        return hash((self.dogs, frozenset(self.sheep)))
