"""The planner's guess at the work left: each dog fetches its sheep one after another.

`agents` holds the dogs' spots and then the sheep's. A *tour* lists indices into it: a dog, the
sheep that it is to fetch, the next dog, and so on. Sheep after those in the tour are *bystanders*.
Scores are integers, in sixteenths of a round, so that every machine ranks states alike.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from shepherd_ros.planning.planner.fetch_times import NEVER, FetchTimes, fetch_time, walk
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.world.grid.board import Board, distance

NO_NEGATIVE_INDICES = True  # see `support.compiled`

ROUND = 16
_RUTS = 1 << 14
_MEMOS = 1 << 10
_HALF_JAMMED = 11  # sheep yet to enter at the busiest place, for which `jamming` counts by half


class Weights(NamedTuple):
    """What a score adds to the dogs' total time, in sixteenths of a round."""

    longest: int = 13  # each round of the busiest dog
    far_out: int = 12  # each step of the farthest possible sheep; nearer ones by the square
    jamming: int = 200  # a sheep on the target's rim, for each that must enter there
    join: int = 26  # picking up a sheep on the way in with the one before
    detour: int = 11  # each step out of the way for that
    escort: int = 17  # each step that the two then take together
    helping: int = 2  # each step between where a dog ends up and the last sheep to come in
    rut: int = 13  # each round in which the best state had this dog and sheep on these cells
    crowding: int = 5  # each earlier child in the beam that has its sheep on the same cells
    cautious: int = 1  # 0: no dread of cells that one dog cannot get a sheep out of


class Guide(NamedTuple):
    """All that a score needs, apart from the state and its tour."""

    board: Board
    times: FetchTimes
    weights: Weights
    burdens: Array  # by spot: what a sheep there costs, whoever fetches it
    bystanding: Array  # by spot: what a bystander there costs
    exposure: Array  # by spot: how much a sheep there is in the way of those to come
    half_jammed: int  # the number of sheep still out at which half of that counts
    ruts: Array  # by a hash of a dog's spot and its sheep's
    memos: Array  # by sheep: the last fetch that was worked out for it, and its time
    finishes: Array  # by dog: where its tour ends


def new_guide(board: Board, times: FetchTimes, weights: Weights, dogs: int, sheep: int) -> Guide:
    if not weights.cautious:
        times = times._replace(work=np.where(times.work < NEVER, times.work, times.gaps))
    gaps = np.where(times.gaps < NEVER, times.gaps, 0).astype(np.int64)
    farthest = max(int(gaps.max()), 1)
    burdens = weights.far_out * gaps**2 // farthest
    # Freeing a sheep that one dog cannot move must be worth more than all that it then takes.
    burdens[times.work == NEVER] += 8 * ROUND * (board.width + board.height + farthest)
    entries = np.bincount(times.ends[(gaps > 0) & (times.work < NEVER)], minlength=1)
    share = max(entries.max(), 1) / max(entries.sum(), 1)
    queue = min(share * sheep, 8)
    exposure = _exposure(board, times, int(weights.jamming * queue), 2 + int(queue))
    scratch = (np.zeros(shape, np.int64) for shape in (_RUTS, (_MEMOS, 2), dogs))
    half_jammed = int(_HALF_JAMMED / share)
    return Guide(board, times, weights, burdens, burdens, exposure, half_jammed, *scratch)


def _exposure(board: Board, times: FetchTimes, outside: int, reach: int) -> Array:
    """`outside` off the target and on its most open cell, fading over `reach` steps inward."""
    inside = np.flatnonzero(times.gaps == 0)
    beside = inside + np.asarray(board.steps)[:, None]
    beside = np.where(times.gaps[beside] < NEVER, beside, inside)
    exposure = np.where(times.gaps == 0, 0, 4096).astype(np.int64)
    for _ in range(reach):
        exposure[inside] = exposure[beside].sum(axis=0) // len(beside)
    return np.asarray(np.minimum(exposure * outside // max(exposure[inside].max(), 1), outside))


@compiled.inlined
def score(guide: Guide, agents: Array, tour: Array) -> int:
    """Lower is nearer to solved."""
    times, memos, dogs = guide.times, guide.memos, len(guide.finishes)
    total = longest = time = exposed = out = dog = previous = last = stuck = 0
    for i in range(len(tour)):
        spot = agents[tour[i]]
        if tour[i] < dogs:
            dog, time, previous = tour[i], 0, 0
            guide.finishes[dog] = spot
            continue
        exposed += guide.exposure[spot]
        if times.gaps[spot] == 0:
            continue
        total += guide.burdens[spot]
        if times.work[spot] == NEVER:
            stuck = spot
            continue
        if previous == 0:
            total += guide.ruts[_rut(agents[dog], spot)]
        # For most sheep, the fetch is the same as in the last state scored.
        start, memo = guide.finishes[dog], tour[i] & (_MEMOS - 1)
        question = ((previous or -start) << 32) + spot
        if memos[memo, 0] != question:
            memos[memo, 0] = question
            memos[memo, 1] = _fetch(guide.board, times, guide.weights, start, previous, spot)
        fetch = memos[memo, 1]
        total, time, out = total + fetch, time + fetch, out + 1
        guide.finishes[dog], previous = times.ends[spot], spot
        if time > longest:
            longest, last = time, spot
    total += exposed * out // (out + guide.half_jammed) + longest * guide.weights.longest // ROUND
    goal, pull = (stuck, ROUND // 2) if stuck else (last, guide.weights.helping)
    for dog in range(dogs if goal else 0):
        total += pull * walk(guide.board, times, guide.finishes[dog], goal)
    for i in range(len(tour), len(agents)):
        total += guide.bystanding[agents[i]]
    return total


@compiled.inlined
def is_done(gaps: Array, dogs: int, agents: Array, toured: int) -> bool:
    """Whether all the sheep of the tour have arrived."""
    sheep = dogs
    while sheep < toured and gaps[agents[sheep]] == 0:
        sheep += 1
    return sheep == toured


@compiled.inlined
def least_rounds(board: Board, gaps: Array, dogs: int, agents: Array) -> int:
    """No play is shorter: a sheep moves a step a round, and only once it sees a dog."""
    rounds = 0
    for sheep in range(dogs, len(agents)):
        gap, nearest = gaps[agents[sheep]], NEVER
        for dog in range(dogs):
            nearest = min(nearest, distance(board, agents[dog], agents[sheep]))
        if gap:
            rounds = max(rounds, gap + max(nearest - board.sheep_range - 1, 0))
    return rounds


@compiled.inlined
def deepen_ruts(guide: Guide, agents: Array, tour: Array) -> None:
    """Make it dearer for each dog to be where it is.

    While other dogs make progress every state is new, so nothing else would drive one dog out of
    a place from which each step looks worse.
    """
    dog = 0
    for i in range(len(tour)):
        spot = agents[tour[i]]
        if tour[i] < len(guide.finishes):
            dog = spot
        elif dog and guide.times.gaps[spot] > 0 and guide.times.work[spot] < NEVER:
            guide.ruts[_rut(dog, spot)] += guide.weights.rut
            dog = 0


@compiled.inlined
def _rut(dog: int, sheep: int) -> int:
    return (dog + 40503 * sheep) & (_RUTS - 1)


@compiled.inlined
def _fetch(
    board: Board, times: FetchTimes, weights: Weights, dog: int, previous: int, sheep: int
) -> int:
    """The time that a sheep adds to a tour. `previous` is the sheep before it, or 0."""
    rounds = fetch_time(board, times, dog, sheep)
    if rounds >= NEVER:  # from this cell, which the dog may yet avoid if it is not there now
        rounds = walk(board, times, dog, sheep) + times.work[sheep]
        rounds += 0 if previous else weights.cautious * (board.width + board.height)
    if previous == 0:
        return ROUND * rounds
    detour = walk(board, times, previous, sheep) + times.gaps[sheep] - times.gaps[previous]
    together: int = weights.join + weights.detour * detour + weights.escort * times.gaps[sheep]
    return min(ROUND * rounds, together)
