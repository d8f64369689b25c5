"""The arrays that a beam search works on."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from shepherd_ros.support.arrays import Array

BUCKETS = 1024
# What `Beam.counts` holds.
STATES, EXPANSIONS, DROPPED, ROUNDS, DEADLINE, DONE = range(6)


class Layer(NamedTuple):
    """The states after some number of rounds, a row for each, best first."""

    agents: Array
    tours: Array
    scores: Array


class Drafts(NamedTuple):
    """Joint actions in the making, a row for each."""

    origins: Array  # the row of the state that the round starts from
    actions: Array
    scores: Array


class Children(NamedTuple):
    """The drafts with one more dog decided, before the best are picked."""

    choices: Array  # 8 * draft + action
    scores: Array
    ranks: Array  # the score, raised for being like other children
    keys: Array  # a hash of the state reached
    order: Array
    buckets: Array


class Scratch(NamedTuple):
    agents: Array
    actions: Array
    sheep: Array  # those that are near
    tour: Array
    # These have a row for each action of the dog that decides.
    dogs: Array
    moved: Array
    keys: Array
    flock_keys: Array


class Beam(NamedTuple):
    """A search's memory. The three hash tables forget on collision, which only costs time."""

    near: Array  # [state]: the indices of the sheep that can move or be in the way
    near_counts: Array
    flock_keys: Array  # [state]: a hash of its sheep
    children: Children
    scratch: Scratch
    met: Array  # children of this step
    crowds: Array  # how many of them have their sheep alike
    visited: Array  # states of all rounds so far
    counts: Array


class Trail(NamedTuple):
    """What is kept of each round, a row for each."""

    origins: Array  # [round, state]: its state in the round before
    actions: Array  # [round, state, dog]
    scores: Array  # these three are of the best state
    agents: Array
    tours: Array


def new_trail(rounds: int, width: int, dogs: int, agents: int, toured: int) -> Trail:
    steps = np.empty((rounds, width), np.int32), np.empty((rounds, width, dogs), np.int8)
    return Trail(*steps, _ints(rounds), _ints(rounds, agents), _ints(rounds, toured))


def new_layer(width: int, agents: Array, tour: Array) -> Layer:
    layer = Layer(_ints(width, len(agents)), _ints(width, len(tour)), _ints(width))
    layer.agents[0], layer.tours[0] = agents, tour
    return layer


def new_drafts(width: int, dogs: int) -> Drafts:
    return Drafts(_ints(width), _ints(width, dogs), _ints(width))


def new_beam(width: int, dogs: int, agents: int, toured: int, horizon: int, deadline: int) -> Beam:
    children = Children._make([*_ints(5, 5 * width), _ints(BUCKETS + 1)])
    tried = _ints(5, dogs), _ints(5, agents), _ints(5), _ints(5)
    scratch = Scratch(_ints(agents), _ints(dogs), _ints(agents), _ints(toured), *tried)
    tables = _table(8 * width), _table(4 * width), _table(width * min(horizon, 32))
    counts = _ints(DONE + 1)
    counts[STATES], counts[DEADLINE] = 1, deadline
    return Beam(
        _ints(width, agents), _ints(width), _ints(width), children, scratch, *tables, counts
    )


def _ints(*shape: int) -> Array:
    return np.zeros(shape, np.int64)


def _table(entries: int) -> Array:
    return _ints(1 << max(entries, 1024).bit_length())
