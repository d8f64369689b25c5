"""Which neurons a state belongs to. The answer stays in the memo.

A row's `version` is the number of neurons that it has been compared with. So as the gas grows,
a state is compared with the new neurons alone.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.controllers import network
from shepherd_ros.controllers.network import Network, Search
from shepherd_ros.learning.memo import Memo, locate, signed
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.world.features import Features

NO_NEGATIVE_INDICES = True  # see `support.compiled`

compiled.share(network)

_TREE_FROM = 48  # neurons; fewer are searched faster one by one


def memo_fields(found: int, weighed: int) -> list[Any]:
    """What a finder keeps in a state's row: its nearest neurons, and the shares of the first."""
    return [("nearest", np.uint32, (found,)), ("weights", np.float32, (weighed,))]


@compiled.methods
class NearestNeurons(NamedTuple):
    features: Features
    positions: Array
    has_tree: bool
    tree: Network
    search: Search

    def find(self, memo: Memo, state: int) -> int:
        """The nearest neuron. It leaves the others and their weights in the state's row."""
        row, search = memo.rows[state], self.search
        known = signed(row.version)
        if known != len(self.positions):
            locate(memo, state, self.features, search.point)
            network.forget(search)
            for i in range(min(known, len(row.nearest))):
                network.consider(self.positions, signed(row.nearest[i]), search)
            if self.has_tree:
                network.consider_from(self.tree, 0, known, search)
            else:
                for neuron in range(known, len(self.positions)):
                    network.consider(self.positions, neuron, search)
            for i in range(len(row.nearest)):
                row.nearest[i] = max(search.found[i], 0)  # one that is missing weighs nothing
            if len(row.weights) > 1 and self.tree.power == 4:
                network.weigh(search, 4.0)  # as a constant, the default compiles to one product
            elif len(row.weights) > 1:
                network.weigh(search, self.tree.power)
            for i in range(len(row.weights)):
                row.weights[i] = search.weights[i]
            row.version = len(self.positions)
        return signed(row.nearest[0])


def nearest_neurons(
    memo: Memo, features: Features, positions: Array, power: float, *, is_still: bool
) -> NearestNeurons:
    """Neurons that are not still may move within `positions`, and are searched one by one."""
    has_tree = is_still and len(positions) >= _TREE_FROM
    planted = positions if has_tree else positions[:1]
    tree = network.plant(planted, np.zeros((len(planted), 1)), power)
    found, weighed = (memo.rows[key].shape[1] for key in ("nearest", "weights"))
    search = network.new_search(positions.shape[1], found, 1)._replace(weights=np.ones(weighed))
    return NearestNeurons(features, positions, has_tree, tree, search)


def live_network(positions: Array, values: Array, power: float, *, is_still: bool) -> Network:
    """A look-up in the very arrays that are being learned. Neurons that move share one leaf."""
    tree = network.plant(positions, np.zeros((len(positions), 1)), power)
    return tree._replace(positions=positions, values=values, depths=tree.depths * is_still)


@compiled.methods
class OwnNeuron(NamedTuple):
    """A table: each row of the memo has a neuron to itself."""

    features: Features

    def find(self, memo: Memo, state: int) -> int:
        return state


Finder = NearestNeurons | OwnNeuron
