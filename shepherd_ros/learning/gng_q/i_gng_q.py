"""I-GNG-Q: Algorithm 5 of the thesis. A state blends the values of its k nearest neurons.

A `row` is a state's record in the memo, with its `nearest` neurons and their `weights`, phi.
Inserting and removing neurons makes new arrays, so `learner` does that between runs of episodes.
"""

from __future__ import annotations

from typing import Any

from shepherd_ros.learning.gng_q import gas as gng
from shepherd_ros.learning.gng_q.gas import Gas, best_of
from shepherd_ros.learning.gng_q.nearest import Finder
from shepherd_ros.learning.gng_q.rule import (
    Rule,
    Traces,
    bootstrap,
    count_visit,
    cut,
    fade,
    mark,
    value_error,
)
from shepherd_ros.learning.memo import Memo, look_ahead, start, step
from shepherd_ros.learning.player import LEARNING, explore
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.chance import absorb, round_key
from shepherd_ros.world.endings import ABORTED, LOST, RUNNING, SOLVED

NO_NEGATIVE_INDICES = True  # see `support.compiled`


@compiled.lean_kernel
def learn(
    rule: Rule, gas: Gas, traces: Traces, memo: Memo, finder: Finder, first: int, last: int
) -> tuple[int, int]:
    """Learn until episode `last`, or until the gas must change. Returns that episode, and steps."""
    steps, actions = 0, len(memo.rows[0].rewards)
    for episode in range(first, last):
        # Initialize the eligibility traces. `adapt` has emptied the regional states.
        cut(traces)
        gng.forget_errors(rule, gas, episode)

        # Observe the current state, and determine its nearest neurons and phi (Equation 8.9).
        key = round_key(rule.seed, episode, LEARNING)
        state, outcome = start(memo, key)
        neuron = finder.find(memo, state)
        ahead, taken = best_blend(gas.values, memo.rows[state]), 0
        while outcome == RUNNING and taken < rule.max_steps:
            # Select and perform an action.
            taken += 1
            draw, row = absorb(key, taken), memo.rows[state]
            greedy, top = ahead if rule.choose_ahead else best_blend(gas.values, row)
            action = explore(greedy, actions, rule.exploration, draw)
            after, reward, outcome = step(memo, state, action, draw)
            look_ahead(memo, after)

            # Observe the subsequent state, and determine its nearest neurons.
            next_neuron = finder.find(memo, after)
            ahead = best_blend(gas.values, memo.rows[after])
            target = reward if outcome == SOLVED else bootstrap(rule, reward, ahead[1])
            target = rule.loss if outcome == LOST else target

            # Update the neurons: regional states, errors and connections.
            gng.note_step(rule, gas, memo, finder.features, state, next_neuron)

            # Update Q, and monitor changes in the nearest neuron's policy.
            liked = best_of(gas.values, neuron, actions)[0] if rule.counts_policy_changes else 0
            if taken > rule.patience or outcome == LOST:
                lag = 0.0 if action == greedy else top - blend(gas.values, row, action)
                aim = target - rule.advantage * lag  # not in the thesis: it widens the gaps
                update(rule, gas, traces, row, action, action == greedy, aim)
            if rule.counts_policy_changes and best_of(gas.values, neuron, actions)[0] != liked:
                gng.blame(gas, memo, finder.features, state, 1.0, draw)
            if rule.counts_value_errors:
                error = value_error(action == greedy, target, top)
                gng.blame(gas, memo, finder.features, state, error, draw)
            state, neuron = after, next_neuron
        steps += taken

        # Adapt the approximation, and return if it is to be refined.
        gng.adapt(rule, gas)
        if outcome == ABORTED or gng.needs_refinement(rule, gas, episode + 1):
            return episode + 1, steps
    return last, steps


@compiled.inlined
def blend(values: Array, row: Any, action: int) -> float:
    """An action's value in a state (Equation 8.1)."""
    value: float = row.weights[0] * values[row.nearest[0], action]
    for i in range(1, len(row.weights)):
        value += row.weights[i] * values[row.nearest[i], action]
    return value


@compiled.inlined
def best_blend(values: Array, row: Any) -> tuple[int, float]:
    """The greedy action in a state, and its value."""
    best, top = 0, blend(values, row, 0)
    for action in range(1, len(row.rewards)):
        value = blend(values, row, action)
        best = action if value > top else best
        top = max(top, value)
    return best, top


@compiled.inlined
def update(
    rule: Rule, gas: Gas, traces: Traces, row: Any, action: int, is_greedy: bool, target: float
) -> None:
    """Move theta toward the target, for each neuron by its share (Equations 8.11 to 8.13)."""
    delta = max(target - blend(gas.values, row, action), -rule.max_drop)
    if rule.trace_decay > 0 and not is_greedy and not rule.late_cut:
        cut(traces)
    shared = count_visit(rule, gas.visits, row.nearest[0], action, 1.0) if rule.shared_rate else 0.0
    for i in range(len(row.weights)):
        neuron, phi = row.nearest[i], row.weights[i]
        rate = shared if rule.shared_rate else count_visit(rule, gas.visits, neuron, action, phi)
        if rule.trace_decay == 0:
            own = target - gas.values[neuron, action] if rule.averaging else delta
            gas.values[neuron, action] += rate * phi * own
        elif phi > 0:
            mark(traces, neuron, action, phi, rate)
    if rule.trace_decay == 0:
        return
    for i in range(traces.length[0]):
        pair = traces.pairs[i, 0], traces.pairs[i, 1]
        alpha = shared if rule.shared_rate else traces.rates[pair]
        own = target - gas.values[pair] if rule.averaging else delta
        gas.values[pair] += alpha * own * traces.strengths[pair]
    fade(rule, traces)
    if not is_greedy and rule.late_cut:
        cut(traces)
