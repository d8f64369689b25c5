"""GNG-Q: Algorithm 4 of the thesis. A state takes the values of its nearest neuron.

With a neuron on every state, this is Watkins's tabular Q(lambda). Inserting and removing neurons
makes new arrays, so `learner` does that between runs of episodes.
"""

from __future__ import annotations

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
@compiled.short_loops
def learn(
    rule: Rule, gas: Gas, traces: Traces, memo: Memo, finder: Finder, first: int, last: int
) -> tuple[int, int]:
    """Learn until episode `last`, or until the gas must change. Returns that episode, and steps."""
    steps, actions = 0, len(memo.rows[0].rewards)
    for episode in range(first, last):
        # Initialize the eligibility traces. `adapt` has emptied the regional states.
        cut(traces)
        gng.forget_errors(rule, gas, episode)

        # Observe the current state, and determine its nearest neuron.
        key = round_key(rule.seed, episode, LEARNING)
        state, outcome = start(memo, key)
        neuron = finder.find(memo, state)
        ahead, taken = best_of(gas.values, neuron, actions), 0
        while outcome == RUNNING and taken < rule.max_steps:
            # Select and perform an action.
            taken += 1
            draw = absorb(key, taken)
            greedy, top = ahead if rule.choose_ahead else best_of(gas.values, neuron, actions)
            if rule.random_ties:
                greedy = _any_best(gas.values, neuron, greedy, absorb(draw, -1))
            action = explore(greedy, actions, rule.exploration, draw)
            after, reward, outcome = step(memo, state, action, draw)
            look_ahead(memo, after)

            # Observe the subsequent state, and identify its nearest neuron.
            next_neuron = finder.find(memo, after)
            ahead = best_of(gas.values, next_neuron, actions)
            target = reward if outcome == SOLVED else bootstrap(rule, reward, ahead[1])
            target = rule.loss if outcome == LOST else target

            # Update the neurons: regional states, errors and connections.
            gng.note_step(rule, gas, memo, finder.features, state, next_neuron)

            # Update Q, and monitor changes in the policy.
            liked = best_of(gas.values, neuron, actions)[0] if rule.counts_policy_changes else 0
            if taken > rule.patience or outcome == LOST:
                lag = 0.0 if action == greedy else top - gas.values[neuron, action]
                aim = target - rule.advantage * lag  # not in the thesis: it widens the gaps
                update(rule, gas, traces, neuron, action, action == greedy, aim)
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
def update(
    rule: Rule, gas: Gas, traces: Traces, neuron: int, action: int, is_greedy: bool, target: float
) -> None:
    """Move the value of the action toward the target (Equations 7.2, 7.9 and 7.10)."""
    rate = count_visit(rule, gas.visits, neuron, action, 1.0)
    delta = max(target - gas.values[neuron, action], -rule.max_drop)
    if rule.trace_decay == 0:
        gas.values[neuron, action] += rate * delta
        return
    if not is_greedy and not rule.late_cut:
        cut(traces)
    mark(traces, neuron, action, 1.0, rate)
    for i in range(traces.length[0]):
        pair = traces.pairs[i, 0], traces.pairs[i, 1]
        alpha = rate if rule.shared_rate else traces.rates[pair]
        gas.values[pair] += alpha * delta * traces.strengths[pair]
    fade(rule, traces)
    if not is_greedy and rule.late_cut:
        cut(traces)


@compiled.inlined
def _any_best(values: Array, neuron: int, best: int, key: int) -> int:
    """One of the actions that are worth as much as `best`, each with the same chance."""
    top, ties = values[neuron, best], 0
    for action in range(values.shape[1]):
        if values[neuron, action] == top:
            ties += 1
            best = action if absorb(key, action) % ties == 0 else best
    return best
