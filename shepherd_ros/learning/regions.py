"""Many points at once: their nearest neurons and their values, as a saved policy has them."""

from __future__ import annotations

import numpy as np

from shepherd_ros.controllers import network
from shepherd_ros.controllers.policy import Policy
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Buffer

NO_NEGATIVE_INDICES = True  # see `support.compiled`

compiled.share(network)

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def nearest(positions: Buffer, points: Buffer, count: int = 1) -> Buffer:
    """For each point, the rows of its `count` nearest positions; -1 where there are too few."""
    trees = network.plant(positions, np.zeros((len(positions), 1)), 1.0)
    return look_up(trees, points, count)[0]


def look_up(trees: network.Network, points: Buffer, count: int) -> tuple[Buffer, Buffer]:
    """For each point, its `count` nearest neurons and their squared distances."""
    found, gaps = np.empty((len(points), count), np.int64), np.empty((len(points), count))
    search = network.new_search(points.shape[1], count, 1)
    _search(trees, search, np.ascontiguousarray(points, np.float64), found, gaps)
    return found, gaps


def values_at(policy: Policy, points: Buffer) -> Buffer:
    """Each action's value at each point, as `network.best_action` has it."""
    values = np.empty((len(points), policy.values.shape[1]))
    _blend(policy.network, policy.new_search(), points, values)
    return values


def distinct(rows: Buffer) -> tuple[Buffer, Buffer]:
    """The first of each set of equal rows, and each row's set. Sorting hashes is far quicker."""
    hashes = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        hashes ^= column.view(np.uint64)
        hashes = (hashes ^ (hashes >> np.uint64(32))) * _MIXER
        hashes = (hashes ^ (hashes >> np.uint64(29))) * _MIXER
    return np.unique(hashes, return_index=True, return_inverse=True)[1:]


def centroids(points: Buffer, owners: Buffer, positions: Buffer) -> Buffer:
    """The mean of each position's points. One that owns none stays where it is."""
    sizes = np.bincount(owners, minlength=len(positions))[:, None]
    sums = np.stack([np.bincount(owners, axis, len(positions)) for axis in points.T], axis=1)
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), positions)


@compiled.kernel
def _search(
    trees: network.Network, search: network.Search, points: Buffer, found: Buffer, gaps: Buffer
) -> None:
    for row in range(len(points)):
        for axis in range(points.shape[1]):
            search.point[axis] = points[row, axis]
        network.find_nearest(trees, 0, search)
        for rank in range(found.shape[1]):
            found[row, rank], gaps[row, rank] = search.found[rank], search.gaps[rank]


@compiled.kernel
def _blend(trees: network.Network, search: network.Search, points: Buffer, values: Buffer) -> None:
    for row in range(len(points)):
        for axis in range(points.shape[1]):
            search.point[axis] = points[row, axis]
        network.best_action(trees, search)
        for action in range(values.shape[1]):
            values[row, action] = search.q[action]
