"""Number the states of a scenario from 0, with no gaps. In numba's subset, but for the first two.

A *place* is a free cell's rank in the order of the spots. The sheep's places give the high part
of a number, by the combinatorial number system, so their order does not matter. Each dog then
adds a digit: its rank among the places that are still empty.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.support.arrays import Array
from shepherd_ros.world import Scenario
from shepherd_ros.world.grid.board import BLOCKED, Ints

NO_NEGATIVE_INDICES = True  # see `support.compiled`


class Index(NamedTuple):
    spots: Ints  # of each place
    places: Ints  # of each spot; -1 where it is blocked
    binomials: Any  # [k, n] is n choose k


def new_index(scenario: Scenario) -> Index:
    """The index of a scenario that has fewer than 2 ** 63 states."""
    grid = np.asarray(scenario.arrays()[0].grid)
    spots = np.flatnonzero((grid & BLOCKED) == 0).astype(np.int64)
    places = np.full(len(grid), -1, np.int64)
    places[spots] = np.arange(len(spots))
    binomials = np.zeros((scenario.sheep_count + 1, len(spots) + 1), np.int64)
    binomials[0] = 1
    for k in range(1, len(binomials)):
        binomials[k, 1:] = np.cumsum(binomials[k - 1, :-1])
    return Index(spots, places, binomials)


def flocks_on(index: Index, places: Array) -> Array:
    """The `flock_number` of every flock that stands on some of these rising places."""
    numbers = np.zeros(1, np.int64)
    spare = len(places) - (len(index.binomials) - 1)
    for k in range(1, len(index.binomials)):
        # The flocks of k - 1 sheep that leave place i and all above it free are the first ones.
        highest = range(k - 1, k + spare)
        parts = [numbers[: math.comb(i, k - 1)] + index.binomials[k, places[i]] for i in highest]
        numbers = np.concatenate([numbers[:0], *parts])
    return numbers


def number_of(index: Index, dogs: Ints, sheep: Ints) -> int:
    """The number of a state."""
    return add_dogs(index, flock_number(index, sheep), dogs, sheep)


def flock_number(index: Index, sheep: Ints) -> int:
    number = 0
    for i in range(len(sheep)):
        number += index.binomials[1 + _count_below(sheep, sheep[i]), index.places[sheep[i]]]
    return number


def add_dogs(index: Index, number: int, dogs: Ints, sheep: Ints) -> int:
    """The number of the state, given its `flock_number`."""
    for i in range(len(dogs)):
        digit = index.places[dogs[i]] - _count_below(sheep, dogs[i])
        for j in range(i):
            digit -= dogs[j] < dogs[i]
        number = number * (len(index.spots) - len(sheep) - i) + digit
    return number


def state_of(index: Index, number: int, dogs: Ints, sheep: Ints) -> None:
    """Write the spots of state `number`, the sheep in rising order."""
    for i in range(len(dogs) - 1, -1, -1):
        base = len(index.spots) - len(sheep) - i
        rest = number // base
        dogs[i], number = number - rest * base, rest
    for k in range(len(sheep), 0, -1):
        sheep[k - 1] = _highest_place(index, k, number)
        number -= index.binomials[k, sheep[k - 1]]
    for i in range(len(dogs) - 1, -1, -1):
        for later in range(i + 1, len(dogs)):
            dogs[later] += dogs[later] >= dogs[i]
    for i in range(len(dogs)):
        for k in range(len(sheep)):
            dogs[i] += dogs[i] >= sheep[k]
        dogs[i] = index.spots[dogs[i]]
    for k in range(len(sheep)):
        sheep[k] = index.spots[sheep[k]]


def _count_below(spots: Ints, spot: int) -> int:
    count = 0
    for i in range(len(spots)):
        count += spots[i] < spot
    return count


def _highest_place(index: Index, k: int, number: int) -> int:
    """The largest n for which n choose k is at most `number`."""
    if k == 1:
        return number
    low, size = 0, len(index.spots)
    while size > 1:
        half = size >> 1
        low += half * (index.binomials[k, low + half] <= number)
        size -= half
    return low
