"""What the dogs see, written once. In numba's subset, like the rules.

`reach` is the dogs' range, or EVERYTHING. `watcher` is the one dog that looks, or ALL_DOGS.
"""

from __future__ import annotations

from shepherd_ros.world.grid.board import Board, Ints, distance, x_of, y_of

NO_NEGATIVE_INDICES = True  # see `support.compiled`

EVERYTHING = ALL_DOGS = UNSEEN = -1
# The channels of a grid image. SEEN comes with a range, and then one for the watcher itself.
DOGS, SHEEP, TARGETS, OBSTACLES, SEEN = range(5)
ON = 255


def write_coordinates(
    board: Board, dogs: Ints, sheep: Ints, reach: int, watcher: int, out: Ints
) -> None:
    """x and y of each dog, starting from the watcher, and then of each sheep."""
    n, first = len(dogs), max(watcher, 0)
    for i in range(n):
        _put(board, dogs[i], i - first if i >= first else i - first + n, out)
    for i in range(len(sheep)):
        _put(board, sheep[i], n + i, out)
    for i in range(n + len(sheep) if reach != EVERYTHING else 0):
        spot = sheep[i - n] if i >= n else dogs[(i + first) % n]
        if not _is_seen(board, dogs, reach, watcher, spot):
            out[2 * i] = out[2 * i + 1] = UNSEEN


def write_view(
    board: Board, dogs: Ints, sheep: Ints, reach: int, watcher: int, dog_count: int, out: Ints
) -> None:
    """Those who are in view, in the order of `World.view`, over an `out` that is all UNSEEN.

    `dog_count` is the scenario's, which is more than there are in some views.
    """
    slot = 0 if watcher == ALL_DOGS else _put(board, dogs[watcher], 0, out)
    for i in range(len(dogs)):
        if i != watcher and _is_seen(board, dogs, reach, watcher, dogs[i]):
            slot = _put(board, dogs[i], slot, out)
    slot = dog_count
    for i in range(len(sheep)):
        if _is_seen(board, dogs, reach, watcher, sheep[i]):
            slot = _put(board, sheep[i], slot, out)


def write_grid(board: Board, dogs: Ints, sheep: Ints, reach: int, watcher: int, out: Ints) -> None:
    """Add the agents to a flat image that holds the targets and the obstacles already."""
    depth = channel_count(reach, watcher)
    for i in range(len(dogs) + len(sheep)):
        spot = dogs[i] if i < len(dogs) else sheep[i - len(dogs)]
        if _is_seen(board, dogs, reach, watcher, spot):
            pixel = _pixel(board, x_of(board, spot), y_of(board, spot)) * depth
            out[pixel + (DOGS if i < len(dogs) else SHEEP)] = ON
            if i == watcher:
                out[pixel + depth - 1] = ON
    for i in range(len(dogs) if reach != EVERYTHING else 0):
        if watcher in (ALL_DOGS, i):
            _light(board, dogs[i], reach, depth, out)


def channel_count(reach: int, watcher: int) -> int:
    return SEEN + int(reach != EVERYTHING) + int(watcher != ALL_DOGS)


def _put(board: Board, spot: int, slot: int, out: Ints) -> int:
    out[2 * slot], out[2 * slot + 1] = x_of(board, spot), y_of(board, spot)
    return slot + 1


def _is_seen(board: Board, dogs: Ints, reach: int, watcher: int, spot: int) -> bool:
    if reach == EVERYTHING:
        return True
    for i in range(len(dogs)):
        if watcher in (ALL_DOGS, i) and distance(board, dogs[i], spot) <= reach:
            return True
    return False


def _light(board: Board, dog: int, reach: int, depth: int, out: Ints) -> None:
    x, y = x_of(board, dog), y_of(board, dog)
    for row in range(max(y - reach, 0), min(y + reach + 1, board.height)):
        half = reach - abs(row - y)
        for column in range(max(x - half, 0), min(x + half + 1, board.width)):
            out[_pixel(board, column, row) * depth + SEEN] = ON


def _pixel(board: Board, x: int, y: int) -> int:
    return (board.height - 1 - y) * board.width + x
