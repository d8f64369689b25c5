"""The observations of a `GridBatch`, compiled. Each is flat, and a row of `out`."""

from __future__ import annotations

from collections.abc import Sized

from shepherd_ros.envs.grid import sight
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.world.grid.batch import board_of, play

compiled.share(sight)


@compiled.lean_kernel
def look(
    facts: Array,
    dogs: Array,
    sheep: Array,
    reach: int,
    watcher: int,
    out: Array,
    per_dog: Sized,
    per_sheep: Sized,
) -> None:
    """Write each episode's coordinates. The last two are `GridBatch.counts`."""
    if dogs.shape[1] == len(per_dog) and sheep.shape[1] == len(per_sheep):  # as in `play`
        board = board_of(facts, facts, facts)  # sight reads no ground
        for row in range(len(out)):
            sight.write_coordinates(board, dogs[row], sheep[row], reach, watcher, out[row])


@compiled.lean_kernel
def play_and_look(
    facts: Array,
    grid: Array,
    sightings: Array,
    noise: float,
    clock: Array,
    dogs: Array,
    sheep: Array,
    actions: Array,
    reach: int,
    watcher: int,
    out: Array,
) -> int:
    """`GridBatch.advance` and then `look`, for a batch of one row."""
    board = board_of(facts, grid, sightings)
    ended = play(facts, board, noise, (clock, dogs, sheep), actions, dogs.shape[1], sheep.shape[1])
    sight.write_coordinates(board, dogs[0], sheep[0], reach, watcher, out)
    return ended


@compiled.lean_kernel
def pack(facts: Array, dogs: Array, sheep: Array, reach: int, watcher: int, out: Array) -> None:
    """Write each episode's view."""
    board = board_of(facts, facts, facts)
    for row in range(len(out)):
        sight.write_view(board, dogs[row], sheep[row], reach, watcher, dogs.shape[1], out[row])


@compiled.lean_kernel
def paint(facts: Array, dogs: Array, sheep: Array, reach: int, watcher: int, out: Array) -> None:
    """Add each episode's agents to its image."""
    board = board_of(facts, facts, facts)
    for row in range(len(out)):
        sight.write_grid(board, dogs[row], sheep[row], reach, watcher, out[row])
