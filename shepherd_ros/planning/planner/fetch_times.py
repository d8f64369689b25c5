"""How long one dog takes to fetch one sheep: what the planner's tours are made of.

A time comes from the exact table for one dog and one sheep. Where that table would be too large,
it is estimated from the pushes and turns that the sheep needs.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.planning.limits import UNSOLVABLE
from shepherd_ros.planning.solver import fewest_rounds
from shepherd_ros.planning.space import Space
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.world import Scenario
from shepherd_ros.world.grid.board import BLOCKED, TARGET, Board, distance, x_of, y_of

NO_NEGATIVE_INDICES = True  # see `support.compiled`

TABLE_CELLS = 4_096  # free cells up to which the table is built
_NO_TABLE = np.zeros((0, 0), np.uint16)
_TURN = 2  # rounds that a dog needs to push in a new direction
NEVER = 1 << 24  # the cost of what cannot be done
_LANDMARK_ENTRIES = 4_000_000
_CELLS_PER_LANDMARK = 8


class FetchTimes(NamedTuple):
    """What is known of a field. Every array is indexed by spot, unless it says otherwise."""

    gaps: Array  # steps to the nearest target
    ends: Array  # where the dog stands once it has brought in a sheep from here
    work: Array  # the rounds that this takes beyond the walk out; NEVER if one dog cannot do it
    pushes: Array  # [spot, action]: estimated rounds left for a dog that is ready to push that way
    places: Array  # the row and column in `table`
    table: Array  # [sheep, dog]: exact rounds; empty if too large
    landmarks: Array  # the nearest row of `walks`
    walks: Array  # [landmark, spot]: steps between the two; empty without obstacles


def measure(scenario: Scenario) -> FetchTimes:
    """Survey the field."""
    board = scenario.arrays()[0]
    grid = np.asarray(board.grid)
    targets = np.flatnonzero(grid & TARGET)
    reached = np.flatnonzero(flood(board, targets) < NEVER)
    landmarks = _landmarks(board, reached, bool(scenario.obstacles))
    return _survey(board, targets, np.zeros(len(grid), np.int32), _table(scenario), *landmarks)


def _table(scenario: Scenario) -> Array:
    """The solver's rounds for one dog and one sheep, by the places of the sheep and the dog."""
    free = _free_places(scenario.arrays()[0])[0]
    if len(free) > TABLE_CELLS:
        return _NO_TABLE
    dog, sheep = scenario.cells(free[:2].tolist())  # listed, as there may be no random start
    rounds = fewest_rounds(Space(replace(scenario, dogs=[dog], sheep=[sheep])))
    table = np.full((len(free), len(free)), UNSOLVABLE, np.uint16)
    table[~np.eye(len(free), dtype=bool)] = rounds
    return table


def _free_places(board: Board) -> tuple[Array, Array]:
    """The free spots, and by spot its place among them."""
    is_free = (np.asarray(board.grid) & BLOCKED) == 0
    return np.flatnonzero(is_free), np.maximum(is_free.cumsum(dtype=np.int32) - 1, 0)


def redirect(board: Board, times: FetchTimes, goals: Array, tolls: Array) -> FetchTimes:
    """Estimates for other goals, if a push onto each spot takes `tolls` more rounds."""
    return _survey(board, goals, tolls, _NO_TABLE, times.landmarks, times.walks)


def _survey(
    board: Board, goals: Array, tolls: Array, table: Array, landmarks: Array, walks: Array
) -> FetchTimes:
    spots, (free, places) = len(tolls), _free_places(board)
    gaps, ends = flood(board, goals), np.arange(spots, dtype=np.int32)
    work, pushes = np.full(spots, NEVER, np.int32), np.full((spots, 4), NEVER, np.int32)
    pushes[goals] = 0
    queue = np.resize(goals, len(free))
    _spread_pushes(board, pushes, ends, gaps, tolls, np.zeros(spots, np.bool_), queue, len(goals))
    times = FetchTimes(gaps, ends, work, pushes, places, table, landmarks, walks)
    easiest = table.min(axis=1) if len(table) else pushes[free].min(axis=1)
    possible = easiest < (UNSOLVABLE if len(table) else NEVER)
    sheep, easiest = free[possible], easiest[possible].astype(np.int64)
    steps = walks_between(board, times, ends[sheep], sheep)
    rounds = np.where(steps < spots, _fetch_times(board, times, ends[sheep], sheep) - steps, NEVER)
    work[sheep] = np.minimum(rounds, easiest + 2 * board.sheep_range + 2)
    return times


def _fetch_times(board: Board, times: FetchTimes, dogs: Array, sheep: Array) -> Array:
    """`fetch_time` for many pairs. A small field does without the kernel, and its compiling."""
    if len(times.table):
        rounds = times.table[times.places[sheep], times.places[dogs]].astype(np.int64)
        return np.where(rounds == UNSOLVABLE, NEVER, rounds)
    rounds = np.empty(len(sheep), np.int64)
    _estimate(board, times, dogs.astype(np.int64), sheep, rounds)
    return rounds


def distances(board: Board, a: Any, b: Any) -> Array:
    """`distance`, for arrays of spots."""
    return np.asarray(distance(board, a, b))


def walks_between(board: Board, times: FetchTimes, a: Any, b: Any) -> Array:
    """`walk`, for arrays of spots."""
    steps = distances(board, a, b)
    if len(times.walks):
        landmarks = times.landmarks[b]
        steps = np.maximum(steps, abs(times.walks[landmarks, a] - times.walks[landmarks, b]))
    return np.asarray(np.minimum(steps, len(times.gaps)))


@compiled.inlined
def walk(board: Board, times: FetchTimes, a: int, b: int) -> int:
    """A lower bound on the steps between two spots, which is tight unless they are close.

    Where a wall parts them for good, it is the number of spots.
    """
    steps = distance(board, a, b)
    if len(times.walks):
        landmark = times.landmarks[b]
        steps = max(steps, abs(times.walks[landmark, a] - times.walks[landmark, b]))
    return min(steps, len(times.gaps))


@compiled.inlined
def fetch_time(board: Board, times: FetchTimes, dog: int, sheep: int) -> int:
    """The rounds in which the dog alone brings in the sheep alone; NEVER or more if it cannot."""
    if len(times.table):
        rounds: int = times.table[times.places[sheep], times.places[dog]]
        return NEVER if rounds == UNSOLVABLE else rounds
    ring = board.sheep_range + 1
    east, north = x_of(board, sheep) - x_of(board, dog), y_of(board, sheep) - y_of(board, dog)
    detours = walk(board, times, dog, sheep) - abs(east) - abs(north)
    rounds = NEVER
    for push in range(4):
        rounds = min(rounds, _approach(north, -east, ring) + times.pushes[sheep, push])
        east, north = -north, east  # as seen along the next push
    return rounds + detours


@compiled.inlined
def _approach(behind: int, right: int, ring: int) -> int:
    """The steps until a dog that is so far behind a sheep, and to its right, can push it.

    By the rule for ties, a dog can push from anywhere on that quarter of the ring.
    """
    if behind > 0 and right >= 0:
        return abs(behind + right - ring)
    around = 2 * max(ring - abs(right), 0) * (behind < 0)
    straight_behind = abs(behind - ring) + abs(right)
    far_right = abs(behind - 1) + abs(right - ring + 1) + 2 * ring * (right < 0)
    return min(straight_behind, far_right) + around


def _landmarks(board: Board, free: Array, needed: bool) -> tuple[Array, Array]:
    """Each new landmark is the cell farthest from those so far."""
    spots = len(board.grid)
    count = max(4, min(len(free) // _CELLS_PER_LANDMARK, _LANDMARK_ENTRIES // spots)) * needed
    nearest, walks = np.zeros(spots, np.int32), np.empty((count, spots), np.int32)
    least = np.full(spots, NEVER, np.int32)
    for landmark in range(count):
        walks[landmark] = flood(board, free[[least[free].argmax()]])
        nearest[walks[landmark] < least] = landmark
        np.minimum(least, walks[landmark], out=least)
    return nearest, walks


def flood(board: Board, sources: Array) -> Array:
    """The steps from the nearest of `sources` to each spot."""
    steps, queue = np.full(len(board.grid), NEVER, np.int32), np.empty(len(board.grid), np.int64)
    steps[sources], queue[: len(sources)] = 0, sources
    _spread_steps(board, steps, queue, len(sources))
    return steps


@compiled.lean_kernel
@compiled.short_loops
def _spread_steps(board: Board, steps: Array, queue: Array, tail: int) -> None:
    head = 0
    while head < tail:
        spot = queue[head]
        head += 1
        for action in range(4):
            beside = spot + board.steps[action]
            if steps[beside] == NEVER and not board.grid[beside] & BLOCKED:
                steps[beside], queue[tail] = steps[spot] + 1, beside
                tail += 1


@compiled.lean_kernel
@compiled.short_loops
def _spread_pushes(
    board: Board,
    pushes: Array,
    ends: Array,
    gaps: Array,
    tolls: Array,
    waiting: Array,
    ring: Array,
    tail: int,
) -> None:
    """Fill in `pushes` and `ends`, outward from the goals, which begin the circular queue."""
    head = 0
    while head < tail:
        spot = ring[head % len(ring)]
        head, waiting[spot] = head + 1, False
        turned = _fewest(pushes, spot) + _TURN
        for push in range(4):
            origin = spot - board.steps[push]
            rounds = 1 + tolls[spot] + min(pushes[spot, push], turned)
            if rounds < pushes[origin, push] and _can_push(board, origin, push):
                if rounds < _fewest(pushes, origin):
                    ends[origin] = ends[spot] if gaps[spot] else _behind(board, origin, push)
                pushes[origin, push] = rounds
                if not waiting[origin]:
                    ring[tail % len(ring)], waiting[origin] = origin, True
                    tail += 1


@compiled.inlined
def _fewest(pushes: Array, spot: int) -> int:
    rounds: int = min(pushes[spot, 0], pushes[spot, 1], pushes[spot, 2], pushes[spot, 3])
    return rounds


@compiled.inlined
def _can_push(board: Board, spot: int, push: int) -> bool:
    """Whether a dog has room behind the sheep, or can drive it at a wall that turns it aside."""
    if board.grid[spot] & BLOCKED:
        return False
    left = board.grid[spot + board.steps[(push + 3) & 3]] & BLOCKED
    right = board.grid[spot + board.steps[(push + 1) & 3]] & BLOCKED
    return left != right or _behind(board, spot, push) != spot


@compiled.inlined
def _behind(board: Board, spot: int, push: int) -> int:
    """The farthest free spot straight behind a sheep that it sees; its own if there is none."""
    x, y = x_of(board, spot), y_of(board, spot)
    room = (y, x, board.height - 1 - y, board.width - 1 - x)[push]
    for back in range(min(room, board.sheep_range), 0, -1):
        behind: int = spot - back * board.steps[push]
        if not board.grid[behind] & BLOCKED:
            return behind
    return spot


@compiled.lean_kernel
@compiled.short_loops
def _estimate(board: Board, times: FetchTimes, dogs: Array, sheep: Array, rounds: Array) -> None:
    for i in range(len(sheep)):
        rounds[i] = fetch_time(board, times, dogs[i], sheep[i])
