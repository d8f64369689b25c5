"""What Algorithms 4 and 5 share: their settings, targets, learning rates, traces and errors."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array

NO_NEGATIVE_INDICES = True  # see `support.compiled`

_FAINT = 0.01  # a trace is dropped below this
_ERROR_CAP = 8.0  # one lost episode must not decide where a neuron goes
_REGRET_WEIGHT = 2.0


class Rule(NamedTuple):
    """The settings as they stand for a run of episodes. `settings` explains most of them."""

    seed: int
    max_steps: int
    exploration: float
    choose_ahead: bool
    random_ties: bool
    discount: float
    learning_rate: float
    rate_decay: float
    shared_rate: bool
    trace_decay: float
    late_cut: bool
    advantage: float
    max_drop: float
    max_value: float
    averaging: bool
    error_decay: float
    forget_errors: bool
    error_window: int
    growth_threshold: float
    max_age: int
    movement_threshold: float
    loss: float  # the value of a lost episode
    patience: int = 0  # the steps of an episode that teach nothing, unless they lose it
    movement: float = 0.0
    counts_policy_changes: bool = False  # as errors (Equation 7.6)
    counts_value_errors: bool = False
    connects_transitions: bool = False
    connects_runner_up: bool = False  # the topological connections of the generic gas
    inserted: int = 0  # the episodes that had been played at the last insertion
    refine_from: int = 2**62  # the first episode after which Equation 7.8 is looked at


class Traces(NamedTuple):
    """Eligibility traces, and a list of the pairs that have one."""

    strengths: Array  # [neuron, action]: e
    rates: Array  # [neuron, action]: each pair's learning rate at its last visit
    pairs: Array  # [i]: neuron, action
    length: Array  # one number: of that list


def new_traces(neurons: int, actions: int) -> Traces:
    strengths, rates = np.zeros((2, neurons, actions))
    return Traces(strengths, rates, np.zeros((strengths.size, 2), np.int64), np.zeros(1, np.int64))


@compiled.inlined
def bootstrap(rule: Rule, reward: float, next_value: float) -> float:
    """What an update aims at, if the episode goes on or was only cut off."""
    return min(reward + rule.discount * next_value, rule.max_value)


@compiled.inlined
def count_visit(rule: Rule, visits: Array, neuron: int, action: int, share: float) -> float:
    """Count a visit, and give the learning rate that follows (Equation 7.13)."""
    if rule.rate_decay == 0:
        return rule.learning_rate
    visits[neuron, action] += share
    count: float = visits[neuron, action]
    # A root takes a fraction of the time of any other power.
    decay = math.sqrt(count) if rule.rate_decay == 0.5 else math.pow(count, rule.rate_decay)
    return rule.learning_rate / (1 + decay)


@compiled.inlined
def mark(traces: Traces, neuron: int, action: int, share: float, rate: float) -> None:
    """Add to a pair's trace."""
    if traces.strengths[neuron, action] == 0:
        at = traces.length[0]
        traces.pairs[at, 0], traces.pairs[at, 1], traces.length[0] = neuron, action, at + 1
    traces.strengths[neuron, action] += share
    traces.rates[neuron, action] = rate


@compiled.inlined
def fade(rule: Rule, traces: Traces) -> None:
    """Multiply all traces by gamma and lambda (Equation 7.9)."""
    kept = 0
    for i in range(traces.length[0]):
        neuron, action = traces.pairs[i, 0], traces.pairs[i, 1]
        strength = traces.strengths[neuron, action] * (rule.discount * rule.trace_decay)
        traces.strengths[neuron, action] = strength if strength > _FAINT else 0.0
        traces.pairs[kept, 0], traces.pairs[kept, 1] = neuron, action
        kept += strength > _FAINT
    traces.length[0] = kept


@compiled.inlined
def cut(traces: Traces) -> None:
    """Zero all traces: as an episode starts, and at an action that is not greedy."""
    for i in range(traces.length[0]):
        traces.strengths[traces.pairs[i, 0], traces.pairs[i, 1]] = 0
    traces.length[0] = 0


@compiled.inlined
def value_error(is_greedy: bool, target: float, top: float) -> float:
    """How wrong the best value `top` has turned out, or how much another action beats it.

    This is not in the thesis, whose count of policy changes fails to learn to herd.
    """
    error = abs(target - top) if is_greedy else _REGRET_WEIGHT * max(target - top, 0.0)
    error = min(error, _ERROR_CAP)
    return error * error
