"""Fit neurons that each stand for one action to examples that each allow some actions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from shepherd_ros.controllers import network
from shepherd_ros.controllers.policy import Policy
from shepherd_ros.learning.regions import look_up
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.world import World
from shepherd_ros.world.features import Features

NO_NEGATIVE_INDICES = True  # see `support.compiled`

_EPOCHS = 30
_MARGIN = 0.3  # in squared distance, as are the next two
_LARGEST_STEP = 4.0
_CLOSE_CALL = 10.0  # examples with a wider margin are left out of a fit


class Examples(NamedTuple):
    points: Array  # [example, feature]
    allowed: Array  # [example, action]
    sources: Array  # where the teacher has each one from

    def take(self, rows: Array | slice) -> Examples:
        return Examples(*(part[rows] for part in self))


class Neurons(NamedTuple):
    positions: Array  # float32, as they will be stored
    actions: Array

    def policy(self, actions: int, features: Features, task: World | str) -> Policy:
        """Each neuron has the value 1 for its own action, and 0 for the others."""
        return Policy(
            self.positions, np.eye(actions, dtype=np.float32)[self.actions], features, task
        )


class Matches(NamedTuple):
    """[example, rank]: the nearest neurons, how far they are, and whose action is allowed."""

    near: Array
    gaps: Array
    right: Array


def match(neurons: Neurons, examples: Examples, ranks: int) -> Matches:
    """Look the examples up exactly as the dog will."""
    trees = network.plant(neurons.positions, neurons.actions[:, None], 1.0)
    near, gaps = look_up(trees, examples.points, min(ranks, len(neurons.actions)))
    return Matches(near, gaps, np.take_along_axis(examples.allowed, neurons.actions[near], axis=1))


def fit(
    neurons: Neurons,
    examples: Examples,
    seen: Matches,
    rates: tuple[float, float],
    rng: np.random.Generator,
) -> Array:
    """Move the neurons, by learning vector quantisation. Returns how hard each example resisted."""
    to_right = np.where(seen.right, seen.gaps, np.inf).min(axis=1)
    to_wrong = np.where(seen.right, np.inf, seen.gaps).min(axis=1)
    stranded = np.isinf(to_right)
    close = rng.permutation(np.flatnonzero((to_wrong < to_right + _CLOSE_CALL) & ~stranded))
    strain, strains = np.zeros(len(close)), stranded * float(_EPOCHS)
    _fit(
        neurons.positions,
        examples.points[close],
        seen.near[close],
        seen.right[close],
        strain,
        rates,
    )
    strains[close] = strain
    return np.asarray(strains)


@compiled.kernel
def _fit(
    positions: Array,
    points: Array,
    near: Array,
    right: Array,
    strain: Array,
    rates: tuple[float, float],
) -> None:
    for epoch in range(_EPOCHS):
        rate = rates[0] + (rates[1] - rates[0]) * epoch / _EPOCHS
        mistakes = 0
        for row in range(len(points)):
            shortfall = _nudge(positions, points[row], near[row], right[row], rate)
            mistakes += shortfall >= _MARGIN
            if 2 * epoch >= _EPOCHS:
                strain[row] += shortfall
        if not mistakes:
            return


@compiled.inlined
def _nudge(positions: Array, point: Array, near: Array, right: Array, rate: float) -> float:
    """Pull the nearest right neuron in and push the nearest wrong one away, if the margin between
    them falls short. Returns by how much it did."""
    to_right = to_wrong = np.inf
    friend = foe = 0
    for rank in range(len(near)):
        gap = 0.0
        for axis in range(len(point)):
            gap += (point[axis] - positions[near[rank], axis]) ** 2
        if right[rank]:
            if gap < to_right:
                to_right, friend = gap, near[rank]
        elif gap < to_wrong:
            to_wrong, foe = gap, near[rank]
    shortfall = to_right - to_wrong + _MARGIN
    if shortfall <= 0:
        return 0.0
    share = rate * min(shortfall, _LARGEST_STEP) / (2 * (to_right + to_wrong + _MARGIN))
    for axis in range(len(point)):
        positions[friend, axis] += share * (point[axis] - positions[friend, axis])
        positions[foe, axis] -= share * (point[axis] - positions[foe, axis])
    return shortfall
