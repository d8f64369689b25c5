"""The growing neural gas (thesis, 2.3), as GNG-Q changes it (7.5 to 7.7).

Insertion and removal make a new gas, between runs of episodes. The rest happens within them.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from shepherd_ros.learning.gng_q.rule import Rule
from shepherd_ros.learning.memo import Memo, locate, signed
from shepherd_ros.learning.tasks.task import uniform
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.world.features import Features, feature

NO_NEGATIVE_INDICES = True  # see `support.compiled`

UNCONNECTED = -1
_JITTER = 0.002  # of the neurons' spread; it also keeps two neurons from being equally near
_CLONE_JITTER = 0.03


class Gas(NamedTuple):
    """A row for each neuron."""

    positions: Array
    values: Array  # float32: Q, or theta
    visits: Array  # of each action; counted only for a decaying learning rate
    errors: Array
    suspects: Array  # one of its states, drawn by their errors
    regions: Array  # the sum of its regional states, then their number
    ages: Array  # int32: of its connection to each neuron; no columns without connections
    isolated: Array  # it has lost its last connection, and is to be removed


def new_gas(positions: Array, actions: int, value: float, connected: bool = False) -> Gas:
    count, positions = len(positions), np.array(positions, np.float64, order="C")
    return Gas(
        positions,
        np.full((count, actions), value, np.float32),
        np.zeros((count, actions)),
        np.zeros(count),
        positions.copy(),
        np.zeros((count, positions.shape[1] + 1)),
        np.full((count, count * connected), UNCONNECTED, np.int32),
        np.zeros(count, bool),
    )


def insert(gas: Gas, method: str, count: int, rng: Generator) -> Gas:
    """Relieve the `count` neurons with the largest errors, and zero all errors (7.7.2)."""
    spread = (_CLONE_JITTER if method == "clone" else _JITTER) * max(
        float(np.ptp(gas.positions)), 1.0
    )
    can_help = gas.errors > 0
    if method == "sample":  # a second neuron on the same state would not
        can_help &= abs(gas.suspects - gas.positions).max(axis=1) > spread
    worst = np.flatnonzero(can_help)
    worst = worst[np.argsort(-gas.errors[worst], kind="stable")[:count]]
    old, linked = len(gas.errors), gas.ages.shape[1] > 0
    grown = _take(gas, np.append(np.arange(old), worst))
    new = np.arange(old, len(grown.errors))
    jitter = rng.uniform(-spread, spread, (len(new), gas.positions.shape[1]))
    if method == "halfway":
        for parent, child in zip(worst, new, strict=True):
            partner = _partner(gas, int(parent))
            for array in (grown.positions, grown.values):
                array[child] = (array[parent] + array[partner]) / 2
            if linked:
                _set_age(grown.ages, child, slice(None), UNCONNECTED)
                _set_age(grown.ages, parent, partner, UNCONNECTED)
                _set_age(grown.ages, child, [parent, partner], 0)
    elif method == "clone":
        grown.positions[worst] -= jitter
        grown.positions[new] += jitter
    else:
        grown.positions[new] = gas.suspects[worst] + jitter
    if linked and method != "halfway":
        _set_age(grown.ages, worst, new, 0)
    grown.visits[new] = grown.errors[:] = 0
    return grown


def remove_isolated(gas: Gas) -> Gas:
    """Without the isolated neurons, as long as two remain (7.5)."""
    count = len(gas.errors)
    left = _take(gas, np.delete(np.arange(count), np.flatnonzero(gas.isolated)[: count - 2]))
    left.isolated[:] = False
    return left


def _take(gas: Gas, rows: Array) -> Gas:
    taken = Gas(*(array.take(rows, axis=0) for array in gas))
    return taken._replace(ages=taken.ages.take(rows, axis=1)) if gas.ages.shape[1] else taken


def _partner(gas: Gas, neuron: int) -> int:
    """The connected neuron with the largest error or, if there is none, the nearest."""
    if len(neighbours := np.flatnonzero(gas.ages[neuron] != UNCONNECTED)):
        return int(neighbours[gas.errors[neighbours].argmax()])
    gaps = ((gas.positions - gas.positions[neuron]) ** 2).sum(axis=1)
    gaps[neuron] = np.inf
    return int(gaps.argmin())


def _set_age(ages: Array, one: Any, other: Any, age: int) -> None:
    ages[one, other] = ages[other, one] = age


@compiled.inlined
def best_of(values: Array, neuron: int, actions: int) -> tuple[int, float]:
    """A neuron's greedy action and its value (Equation 7.3)."""
    best, top = 0, values[neuron, 0]
    for action in range(1, actions):
        best = action if values[neuron, action] > top else best
        top = max(top, values[neuron, action])
    return best, top


@compiled.inlined
def note_step(
    rule: Rule, gas: Gas, memo: Memo, features: Features, state: int, next_neuron: int
) -> None:
    """Store the regional state, discount the errors, connect the neuron and age its connections."""
    nearest = memo.rows[state].nearest
    if rule.movement > 0:
        region = gas.regions[nearest[0]]
        for axis in range(len(region) - 1):
            region[axis] += feature(features, axis, memo.observations[state, axis])
        region[len(region) - 1] += 1
    if rule.error_decay != 1:
        _scale_errors(gas, rule.error_decay)
    if rule.connects_transitions or rule.connects_runner_up:
        other = next_neuron if rule.connects_transitions else signed(nearest[1])
        connect(gas, signed(nearest[0]), other, rule.max_age)


@compiled.inlined
def blame(gas: Gas, memo: Memo, features: Features, state: int, error: float, key: int) -> None:
    """Add to the nearest neuron's error. The state becomes its suspect by its share of that."""
    neuron = memo.rows[state].nearest[0]
    gas.errors[neuron] += error
    if uniform(key, -2) * gas.errors[neuron] < error:
        locate(memo, state, features, gas.suspects[neuron])


@compiled.inlined
def _scale_errors(gas: Gas, factor: float) -> None:
    for neuron in range(len(gas.errors)):
        gas.errors[neuron] *= factor


@compiled.inlined
def connect(gas: Gas, nearest: int, other: int, max_age: int) -> None:
    """Renew one connection, and age all those of `nearest` (7.5)."""
    ages = gas.ages
    if other != nearest:
        ages[nearest, other] = ages[other, nearest] = 0
        gas.isolated[nearest] = gas.isolated[other] = False
    for neuron in range(len(ages)):
        if ages[nearest, neuron] != UNCONNECTED:
            age = ages[nearest, neuron] + 1 if ages[nearest, neuron] < max_age else UNCONNECTED
            ages[nearest, neuron] = ages[neuron, nearest] = age
            if age == UNCONNECTED:
                gas.isolated[neuron] = not _is_connected(ages, neuron)


@compiled.inlined
def _is_connected(ages: Array, neuron: int) -> bool:
    for other in range(len(ages)):
        if ages[neuron, other] != UNCONNECTED:
            return True
    return False


@compiled.inlined
def adapt(rule: Rule, gas: Gas) -> None:
    """Move erroneous neurons toward their regional states, and forget those (7.4 and 7.5)."""
    for neuron in range(len(gas.errors) if rule.movement > 0 else 0):
        region, position = gas.regions[neuron], gas.positions[neuron]
        count = region[len(position)]
        if count > 0:
            for axis in range(len(position)):
                if gas.errors[neuron] > rule.movement_threshold:
                    position[axis] += rule.movement * (region[axis] / count - position[axis])
                region[axis] = 0
            region[len(position)] = 0


@compiled.inlined
def needs_refinement(rule: Rule, gas: Gas, episodes: int) -> bool:
    """Whether a neuron is to be removed, or one is to be inserted by Equation 7.8."""
    if rule.connects_transitions or rule.connects_runner_up:
        for neuron in range(len(gas.errors)):
            if gas.isolated[neuron]:
                return True
    return must_grow(rule, gas, episodes)


@compiled.inlined
def must_grow(rule: Rule, gas: Gas, episodes: int) -> bool:
    """Equation 7.8, once the insertion delay has passed."""
    if episodes < rule.refine_from or (rule.forget_errors and not _ends_window(rule, episodes)):
        return False
    total = 0.0
    for neuron in range(len(gas.errors)):
        total += gas.errors[neuron]
    return total > rule.growth_threshold * len(gas.errors)


@compiled.inlined
def forget_errors(rule: Rule, gas: Gas, episodes: int) -> None:
    if rule.forget_errors and _ends_window(rule, episodes):
        _scale_errors(gas, 0.0)


@compiled.inlined
def _ends_window(rule: Rule, episodes: int) -> bool:
    return (episodes - rule.inserted) % rule.error_window == 0
