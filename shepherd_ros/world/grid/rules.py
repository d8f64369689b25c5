"""The rules of one round, written once.

These functions are in numba's subset and allocate nothing. The nodes run them as plain Python
on lists, and `support.compiled` lets kernels call the very same code on arrays. Agents
are spots (see `board`), and an output buffer must not be one of the inputs.
"""

from __future__ import annotations

from typing import Any

from shepherd_ros.support.chance import draw
from shepherd_ros.world.endings import LOST, RUNNING, SOLVED
from shepherd_ros.world.grid.board import (
    BLOCKED,
    CLAIMED,
    CONTESTED,
    DOOMED,
    TAKEN,
    TARGET,
    Board,
    Ints,
    mark,
    unmark,
)

NO_NEGATIVE_INDICES = True  # see `support.compiled`

NORTH, EAST, SOUTH, WEST, STAND = range(5)
_NOISE_STEPS = 1 << 30
# A sheep's score for a step is made of its gain in distance from the dogs, its rank among equal
# gains, and the action. One integer holds the scores of all four steps, in fields of `_BITS`.
_GAIN, _RANK, _BITS = 32, 4, 15
_NO_GAIN = 512 * _GAIN  # keeps every score positive, as there are at most 500 dogs
_TURN_RANKS = 4, 2, 0, 3  # ahead, right, back and left
_STAND_SCORE = _NO_GAIN + 1 * _RANK
_BEARING = 15  # the four bits of a `sighting` that hold the signs of the offset


def play_round(
    board: Board, dogs: Ints, sheep: Ints, actions: Ints, next_dogs: Ints, next_sheep: Ints
) -> None:
    """One whole round without noise."""
    play_noisy_round(board, dogs, sheep, actions, next_dogs, next_sheep, 0.0, 0)


def play_noisy_round(
    board: Board,
    dogs: Ints,
    sheep: Ints,
    actions: Ints,
    next_dogs: Ints,
    next_sheep: Ints,
    noise: float,
    key: int,
) -> bool:
    """One whole round, in which no sheep has moved if it returns False.

    `key` is `chance.round_key` of the round being played, the first being 1.
    """
    move_dogs(board, dogs, sheep, actions, next_dogs)
    return play_sheep(board, next_dogs, sheep, next_sheep, noise, key)


def play_sheep(
    board: Board, dogs: Ints, sheep: Ints, next_sheep: Ints, noise: float, key: int
) -> bool:
    """The sheep's half of `play_noisy_round`."""
    # `next_sheep` holds the sheep's actions until each is replaced by the spot that it leads to.
    if not choose_sheep_actions(board, dogs, sheep, noise, key, next_sheep):
        for i in range(len(sheep)):
            next_sheep[i] = sheep[i]
        return False
    wanted = twice = 0  # the spots that sheep move to, as bits that many spots share
    for i in range(len(sheep)):
        step = board.steps[next_sheep[i]]
        next_sheep[i] = spot = sheep[i] + step
        bit = (1 if step else 0) << (spot & 63)
        wanted, twice = wanted | bit, twice | wanted & bit
    if twice:  # each has chosen an open spot, but two may have chosen the same
        _undo_contests(board, sheep, next_sheep)
    return True


def move_dogs(board: Board, dogs: Ints, sheep: Ints, actions: Ints, moved: Ints) -> None:
    """Rule 1: the dogs move together, and those in conflict stay."""
    may_meet = False
    for i in range(len(dogs)):
        wanted = dogs[i] + board.steps[actions[i]]
        is_shut = board.grid[wanted] & BLOCKED != 0
        for j in range(len(sheep)):
            is_shut |= sheep[j] == wanted
        moved[i] = spot = dogs[i] if is_shut else wanted
        for j in range(i):
            may_meet |= (spot == moved[j]) | (spot == dogs[j])
    if may_meet:
        _undo_swaps(dogs, moved)
        while _undo_contests(board, dogs, moved):
            pass


def choose_sheep_actions(
    board: Board, dogs: Ints, sheep: Ints, noise: float, key: int, actions: Ints
) -> int:
    """Rule 2: each sheep's answer to the dogs' new spots. Returns how many want to move."""
    # Most sheep see no dog. Those that may move are found without a branch, which a CPU would
    # guess wrongly, and noted as bits: sheep i shares bit i % 64.
    stirred = moving = 0
    sightings = board.sightings
    for j in range(len(dogs)):
        origin = len(board.grid) - dogs[j]
        for i in range(len(sheep)):
            if sightings[origin + sheep[i]]:
                stirred |= 1 << (i & 63)
    for i in range(len(sheep) if noise > 0 else 0):
        if strays(noise, key, i):
            stirred |= 1 << (i & 63)
    for i in range(len(sheep)):
        actions[i] = STAND
    if not stirred:
        return 0
    mark(board, dogs, TAKEN)
    mark(board, sheep, TAKEN)
    while stirred:
        i = stirred.bit_length() - 1
        stirred ^= 1 << i
        while i < len(sheep):
            if strays(noise, key, i):
                action = _stray(board, sheep[i], key, 2 * i + 1)
            else:
                action = _flee(board, dogs, sheep[i])
            actions[i] = action
            moving += action != STAND
            i += 64
    unmark(board, dogs, TAKEN)
    unmark(board, sheep, TAKEN)
    return moving


def strays(noise: float, key: int, sheep: int) -> bool:
    """Whether the sheep with this index takes a random step in the round of this key."""
    return noise > 0 and draw(key, 2 * sheep, _NOISE_STEPS) < noise * _NOISE_STEPS


def move_sheep(board: Board, dogs: Ints, sheep: Ints, actions: Ints, moved: Ints) -> None:
    """Rule 2: the sheep move together, and those that chose the same spot stay."""
    mark(board, dogs, TAKEN)
    mark(board, sheep, TAKEN)
    for i in range(len(sheep)):
        moved[i] = sheep[i] + board.steps[actions[i]] * _is_open(board, sheep[i], actions[i])
    unmark(board, dogs, TAKEN)
    unmark(board, sheep, TAKEN)
    _undo_contests(board, sheep, moved)


def forward(ox: int, oy: int) -> int:
    """Rule 3: the way that a sheep prefers when it is at (ox, oy) from the nearest dog."""
    if (oy == 0) | (ox * oy > 0):
        return EAST if ox > 0 else WEST
    return NORTH if oy > 0 else SOUTH


def judge(board: Board, sheep: Ints) -> int:
    """Rule 4: SOLVED, LOST where that is certain, or else RUNNING."""
    solved = True
    for i in range(len(sheep)):
        ground = board.grid[sheep[i]]
        if ground & DOOMED:
            return LOST
        if not ground & TARGET:
            solved = False
    return SOLVED if solved else RUNNING


def sighting(ox: Any, oy: Any, sheep_range: int) -> Any:
    """All that matters to a sheep at (ox, oy) from a dog, or 0 if it sees none. Takes arrays.

    That is how near the dog is, in the high bits, and the sign of each offset.
    """
    nearness = sheep_range + 1 - abs(ox) - abs(oy)
    bearing = 8 * (ox > 0) + 4 * (ox < 0) + 2 * (oy > 0) + (oy < 0)
    return (nearness << 4 | bearing) * (nearness > 0) * (bearing > 0)


def _scores(bearing: int) -> tuple[int, int]:
    """What a dog that is seen adds to the four scores, and what the nearest adds besides."""
    ox, oy = ((0, -1, 1, 0)[signs] for signs in divmod(bearing, 4))
    gains = ranks = 0
    for action, away in enumerate((oy, ox, -oy, -ox) if bearing else ()):
        rank = _TURN_RANKS[(action - forward(ox, oy)) % 4]
        gains += (_GAIN if away >= 0 else -_GAIN) << _BITS * action
        ranks += (_NO_GAIN + _RANK * rank + action) << _BITS * action
    return gains, ranks


_GAINS, _RANKS = zip(*map(_scores, range(_BEARING + 1)), strict=True)


def _flee(board: Board, dogs: Ints, spot: int) -> int:
    """In sums and not branches, as a CPU cannot guess where the dogs and the walls are."""
    nearest = scores = 0
    for i in range(len(dogs)):
        seen = int(board.sightings[len(board.grid) + spot - dogs[i]])
        scores += _GAINS[seen & _BEARING]
        # Between the nearness and the bearing goes what lets the first dog win a tie.
        nearest = max(nearest, seen >> 4 << 32 | (len(dogs) - i) << 4 | seen & _BEARING)
    scores, best = scores + _RANKS[nearest & _BEARING], 0
    for action in (NORTH, EAST, SOUTH, WEST):
        score = scores >> _BITS * action & (1 << _BITS) - 1
        best = max(best, score * _is_open(board, spot, action))
    return STAND if best < _STAND_SCORE else best % _RANK


def _stray(board: Board, spot: int, key: int, index: int) -> int:
    """Any of the sheep's choices, standing included, with equal chance."""
    choices, count = STAND, 1  # as octal digits, the first on the right
    for action in (WEST, SOUTH, EAST, NORTH):
        is_open = _is_open(board, spot, action)
        choices, count = 8 * choices + action if is_open else choices, count + is_open
    return choices >> 3 * draw(key, index, count) & 7


def _is_open(board: Board, spot: int, action: int) -> bool:
    ground: int = board.grid[spot + board.steps[action]]
    return (action == STAND) | (ground & (BLOCKED | TAKEN) == 0)


def _undo_swaps(dogs: Ints, moved: Ints) -> None:
    for i in range(len(dogs)):
        for j in range(i):
            if moved[i] == dogs[j] and moved[j] == dogs[i]:
                moved[i], moved[j] = dogs[i], dogs[j]


def _undo_contests(board: Board, agents: Ints, moved: Ints) -> bool:
    """Send back every agent whose new spot another wants too. True if there was one."""
    grid = board.grid
    for i in range(len(moved)):
        grid[moved[i]] |= CONTESTED if grid[moved[i]] & CLAIMED else CLAIMED
    undone = False
    for i in range(len(moved)):
        is_contested = grid[moved[i]] & CONTESTED != 0
        moved[i] *= 1 - 2 * is_contested  # noted in the sign, since the mark must outlast this loop
        undone |= is_contested
    for i in range(len(moved)):
        spot, before = moved[i], agents[i]
        grid[abs(spot)] &= 255 - (CLAIMED | CONTESTED)
        moved[i] = before if spot < 0 else spot
    return undone
