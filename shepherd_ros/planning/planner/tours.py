"""Which dog fetches which sheep, and in what order.

Each state of the search carries its own tour and tries small changes to it. A good change
spreads through the beam with its state, so the tours improve as the plan grows.
"""

from __future__ import annotations

import numpy as np

from shepherd_ros.planning.planner.heuristic import ROUND, Guide, score
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.chance import absorb, draw

NO_NEGATIVE_INDICES = True  # see `support.compiled`

_UNKNOWN = 1 << 60  # in place of a score
_HEAT = 4 * ROUND
_ANNEALING_WORK = 20_000_000  # tries times agents
# The kinds of change, each as likely as the others.
_FETCH_NEXT, _REVERSE_FROM_NEXT, _MOVE, _MOVE_TOO, _REVERSE, _MOVE_BLOCK, _SWAP = range(7)


def first_tour(guide: Guide, agents: Array) -> Array:
    """Give each dog an equal slice of the flock, as seen from its middle, then anneal."""
    dogs = len(guide.finishes)
    ys, xs = (side - int(side[dogs:].mean()) for side in np.divmod(agents, 1 << guide.board.shift))
    # Rises with the angle, and is the same on every machine, which arctan2 is not.
    bearings = np.where(ys < 0, -1, 1) * (1 - xs / np.maximum(abs(xs) + abs(ys), 1))
    slices = np.array_split(dogs + np.argsort(bearings[dogs:], kind="stable"), dogs)
    owners = np.argsort(bearings[:dogs], kind="stable")
    parts = [[dog, *sheep] for dog, sheep in zip(owners, slices, strict=True)]
    tour = np.concatenate(parts).astype(np.int64)
    tries = min(20 * len(tour) ** 2, _ANNEALING_WORK // len(tour))
    _improve(guide, agents, tour, tour.copy(), tries, _HEAT, 0)
    return tour


def rate(guide: Guide, agents: Array, tour: Array) -> int:
    """`score`, for Python."""
    return _improve(guide, agents, tour, tour, 0, 0, 0)


@compiled.inlined
def improve(
    guide: Guide,
    agents: Array,
    tour: Array,
    trial: Array,
    now: int,
    tries: int,
    heat: int,
    key: int,
) -> int:
    """Try random changes to a tour that scores `now`, and return its score after them.

    A change may cost up to `heat` at first, and must gain at the end. `trial` is scratch.
    """
    for left in range(tries + (now == _UNKNOWN), 0, -1):
        for i in range(len(tour)):
            trial[i] = tour[i]
        if now == _UNKNOWN or _change(
            guide.times.gaps, len(guide.finishes), agents, trial, absorb(key, left)
        ):
            changed = score(guide, agents, trial)
            if changed < now + heat * (left - 1) // (tries + 1):
                now = changed
                for i in range(len(tour)):
                    tour[i] = trial[i]
    return now


@compiled.lean_kernel
@compiled.short_loops
def _improve(
    guide: Guide, agents: Array, tour: Array, trial: Array, tries: int, heat: int, key: int
) -> int:
    return improve(guide, agents, tour, trial, _UNKNOWN, tries, heat, key)


@compiled.inlined
def _change(gaps: Array, dogs: int, agents: Array, tour: Array, key: int) -> bool:
    """Change a tour at random. False if that gives no new tour."""
    kind = draw(key, 0, _SWAP + 1)
    source, place = draw(key, 1, len(tour)), draw(key, 2, len(tour))
    while kind < _MOVE_BLOCK and source + 1 < len(tour):
        if gaps[agents[tour[source]]] > 0:
            break
        source += 1  # the order of the sheep that are in does not matter
    if kind <= _REVERSE_FROM_NEXT:
        while tour[place] >= dogs:
            place -= 1
        place += place < source
    low, high = min(source, place), max(source, place)
    if kind == _SWAP:
        tour[low], tour[high] = tour[high], tour[low]
    else:
        _reverse(tour, low, high)
        if kind != _REVERSE and kind != _REVERSE_FROM_NEXT:
            # Two more reversals leave a block moved from one end to the other.
            block = 1 + draw(key, 3, high - low + 1) * (kind == _MOVE_BLOCK)
            cut = low + block if place < source else high + 1 - block
            _reverse(tour, low, cut - 1)
            _reverse(tour, cut, high)
    return bool(low < high and tour[0] < dogs)


@compiled.inlined
def _reverse(tour: Array, low: int, high: int) -> None:
    while low < high:
        tour[low], tour[high] = tour[high], tour[low]
        low, high = low + 1, high - 1
