"""The look-up: from a point to its nearest neurons, their blended values and the best action.

All but `plant` and `new_search` is in numba's subset, so the dog node and compiled code run the
same arithmetic. Of two neurons equally far, the earlier row is nearer. Of two actions equally
good, the earlier column wins.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from shepherd_ros.support.arrays import Buffer

NO_NEGATIVE_INDICES = True  # see `support.compiled`

_LEAF = 6  # neurons in a leaf, at most


class Network(NamedTuple):
    """Neurons in k-d trees: one for all actions, or one for each if some values are NaN.

    Tree t owns the slice `bounds[t]:bounds[t + 1]` of `rows` and the arrays after it. Its nodes
    count from 1, node n has the children 2n and 2n + 1, and its leaves share its rows evenly.
    """

    positions: Buffer
    values: Buffer
    power: float
    bounds: Buffer
    depths: Buffer
    rows: Buffer
    axes: Buffer
    cuts: Buffer
    latest: Buffer  # the last row below a node


class Search(NamedTuple):
    """The buffers of one look-up."""

    point: Buffer  # float64: the features
    found: Buffer  # int64: the k nearest neurons, nearest first; -1 where there are too few
    gaps: Buffer  # float64: their squared distances
    weights: Buffer  # float64: their shares
    q: Buffer  # float64: a value for each action


def new_search(dimensions: int, neighbours: int, actions: int) -> Search:
    found = np.zeros(neighbours, np.int64)
    gaps, weights = np.zeros((2, neighbours))
    return Search(np.zeros(dimensions), found, gaps, weights, np.zeros(actions))


def plant(positions: Buffer, values: Buffer, power: float) -> Network:
    """Build the trees."""
    positions = np.array(positions, np.float64, order="C")
    values = np.array(values, np.float64, order="C")
    known = ~np.isnan(values.T)
    groups = [np.flatnonzero(column) for column in (known[:1] if known.all() else known)]
    depths, *parts = zip(*(_tree(positions, rows) for rows in groups), strict=True)
    bounds = np.cumsum([0, *map(len, groups)], dtype=np.int64)
    trees = map(np.concatenate, parts)
    return Network(positions, values, float(power), bounds, np.array(depths, np.int64), *trees)


def _tree(positions: Buffer, rows: Buffer) -> tuple[int, Buffer, Buffer, Buffer, Buffer]:
    """Halve all the nodes of a level at once, each across its widest spread.

    A neuron's node and its rank along that node's axis make one integer, which sorts quickly.
    """
    count, columns = len(rows), np.ascontiguousarray(positions[rows].T)
    depth, bits = ((count - 1) // _LEAF).bit_length(), count.bit_length()
    (axes, latest), cuts = np.zeros((2, count), np.int64), np.zeros(count)
    order, by_rank = np.arange(count), columns.argsort(axis=1)
    ranks = np.empty_like(by_rank)
    np.put_along_axis(ranks, by_rank, order[None], axis=1)
    for level in range(depth):
        nodes = slice(1 << level, 2 << level)
        edges = (np.arange((2 << level) + 1, dtype=np.int64) * count) >> (level + 1)
        firsts, middles, points = edges[:-1:2], edges[1::2], columns.take(order, axis=1)
        spread = np.maximum.reduceat(points, firsts, 1) - np.minimum.reduceat(points, firsts, 1)
        axes[nodes] = widest = spread.argmax(axis=0)
        latest[nodes] = rows[np.maximum.reduceat(order, firsts)]
        sizes = edges[2::2] - firsts
        line = (widest * count).repeat(sizes)
        keys = np.sort((firsts << bits).repeat(sizes) + ranks.take(line + order))
        order = by_rank.take(line + (keys & ((1 << bits) - 1)))
        cuts[nodes] = (columns[widest, order[middles - 1]] + columns[widest, order[middles]]) / 2
    return depth, rows[order].astype(np.int64), axes, cuts, latest


def best_action(network: Network, search: Search) -> int:
    """The action for `search.point`. It leaves every action's value in `search.q`."""
    trees, q = len(network.depths), search.q
    if len(search.found) == 0:
        respond(network, search)
        return first_best(q)
    for tree in range(trees):
        find_nearest(network, tree, search)
        weigh(search, network.power)
        for action in range(tree, len(q), trees):
            q[action] = blend(network.values, search, action)
    return first_best(q)


def respond(network: Network, search: Search) -> None:
    """The neurons as a layer: each adds its values, times its product with the point if above 0."""
    point, q = search.point, search.q
    for action in range(len(q)):
        q[action] = 0.0
    for neuron in range(len(network.positions)):
        drive = 0.0
        for axis in range(len(point)):
            drive += network.positions[neuron, axis] * point[axis]
        for action in range(len(q)):
            q[action] += max(drive, 0.0) * network.values[neuron, action]


def first_best(q: Buffer) -> int:
    best = 0
    for action in range(1, len(q)):
        if q[action] > q[best]:
            best = action
    return best


def forget(search: Search) -> None:
    """Begin a search, which `consider` then feeds."""
    for i in range(len(search.found)):
        search.found[i], search.gaps[i] = -1, math.inf


def consider(positions: Buffer, neuron: int, search: Search) -> None:
    """Put a neuron among those found, if it is one of the k nearest so far."""
    point, found, gaps = search.point, search.found, search.gaps
    gap = 0.0
    for axis in range(len(point)):
        along = point[axis] - positions[neuron, axis]
        gap += along * along
    at = len(found) - 1
    if gap > gaps[at] or (gap == gaps[at] and neuron > found[at]):
        return
    while at > 0 and (gap < gaps[at - 1] or (gap == gaps[at - 1] and neuron < found[at - 1])):
        found[at], gaps[at] = found[at - 1], gaps[at - 1]
        at -= 1
    found[at], gaps[at] = neuron, gap


def find_nearest(network: Network, tree: int, search: Search) -> None:
    """The same result as considering every neuron of the tree, from a few of its leaves."""
    forget(search)
    consider_from(network, tree, 0, search)


def consider_from(network: Network, tree: int, first: int, search: Search) -> None:
    """Go on with a search, among the tree's neurons from row `first` on."""
    base, depth = network.bounds[tree], network.depths[tree]
    count, leaves = network.bounds[tree + 1] - base, 1 << depth
    point, axes, cuts, last = search.point, network.axes, network.cuts, len(search.gaps) - 1
    node = 1
    while node > 0:
        while node < leaves and (first == 0 or network.latest[base + node] >= first):
            node = 2 * node + (point[axes[base + node]] > cuts[base + node])
        if node >= leaves:
            leaf = node - leaves
            for i in range(base + (leaf * count >> depth), base + ((leaf + 1) * count >> depth)):
                if first == 0 or network.rows[i] >= first:
                    consider(network.positions, network.rows[i], search)
        # Climb to the next cut whose far side is unvisited and may hold a nearer neuron.
        while node > 1:
            beyond = point[axes[base + (node >> 1)]] - cuts[base + (node >> 1)]
            if (node & 1) == (beyond > 0) and beyond * beyond <= search.gaps[last]:
                break
            node >>= 1
        node ^= 1


def weigh(search: Search, power: float) -> None:
    """Inverse distance weighting (thesis, Equations 8.7 and 8.9), into `search.weights`."""
    gaps, weights = search.gaps, search.weights
    weights[0] = total = 1.0
    for i in range(1, len(weights)):
        # A neuron at the very point decides alone. Ratios to the nearest cannot overflow.
        counts = gaps[0] > 0 and search.found[i] >= 0
        weights[i] = (gaps[0] / gaps[i]) ** (0.5 * power) if counts else 0.0
        total += weights[i]
    for i in range(len(weights)):
        weights[i] /= total


def blend(values: Buffer, search: Search, action: int) -> float:
    """An action's value at the point (Equation 8.1)."""
    value = 0.0
    for i in range(len(search.found)):
        if search.found[i] >= 0:
            value += search.weights[i] * values[search.found[i], action]
    return value
