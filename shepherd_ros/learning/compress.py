"""Store the solver's policy in few neurons. Nothing is learned here: the solver gives it all."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from shepherd_ros.controllers import network
from shepherd_ros.controllers.policy import Policy
from shepherd_ros.learning.condense.fitting import Examples, Neurons
from shepherd_ros.learning.condense.search import Condenser, CondensingPace
from shepherd_ros.learning.tasks.grid import even_features
from shepherd_ros.planning.limits import BYTES_PER_STATE, UNSOLVABLE, check_size
from shepherd_ros.planning.solver import Solution, solve
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.progress import progress
from shepherd_ros.world import Scenario
from shepherd_ros.world.features import Features
from shepherd_ros.world.grid.batch import States
from shepherd_ros.world.grid.board import Board
from shepherd_ros.world.grid.features import MOVES, locate

NO_NEGATIVE_INDICES = True  # see `support.compiled`

compiled.share(network)

_WORK = 6_000_000  # at an effort of 1
_GROWING_WORK = 2 * _WORK
_FIRST_EXAMPLES = 2_000
_CHECKED_AT_ONCE = 32_768
_RUN = 64  # neighbouring examples, which share a short list of neurons
_CELL = 2.0  # in features: the side of a box whose examples count as neighbours
_ROUNDING = 1e-6  # far more than that of a squared distance
_AMPLE_ROUNDS = 10**7  # so that no time limit cuts the values short
_NOISY_REGRET = 0.01  # rounds that an action may waste, and so the share that an episode may

# From some states and their numbers to [state, joint action]: whether that is a good one.
_Judge = Callable[[States, Array], Array]


def compress(scenario: Scenario, seed: int = 0, effort: float = 1.0) -> Policy:
    """A policy that is optimal in every solvable state. `effort` scales the search.

    With `sheep_noise`, it takes at most 1% more rounds on average than the optimum under it.
    """
    *_, smallest = ever_smaller(scenario, seed, effort)
    return smallest


def ever_smaller(scenario: Scenario, seed: int = 0, effort: float = 1.0) -> Iterator[Policy]:
    """The results on the way to that of `compress`. Each is optimal."""
    check_size(scenario, BYTES_PER_STATE)  # first, as hundreds of dogs overflow the sum below
    features = even_features(scenario)
    example_bytes = features.origin.nbytes + MOVES**scenario.dog_count
    check_size(scenario, BYTES_PER_STATE + (2 * example_bytes + 24) / features.turns)
    made = {"method": "compressed from the solver", "seed": seed, "settings": {"effort": effort}}
    solution, judge = (_solve_noisy if scenario.is_noisy else _solve)(scenario)
    with progress("compressing") as bar:
        # Its steps overshoot, which shakes neurons out of poor places.
        pace = CondensingPace(3.0, 1.0, 1 / 8, max(effort, 1) * _GROWING_WORK, effort * _WORK)
        rng = np.random.default_rng(seed)
        teacher = _Answers(_examples(solution, judge, features), rng)
        for neurons in filter(None, Condenser(teacher, pace, rng).run()):
            bar.set_postfix_str(f"optimal with {len(neurons.actions):,} neurons", refresh=False)
            yield replace(
                neurons.policy(solution.space.joint_actions, features, scenario), made=made
            )


class _Answers:
    """A teacher who has an example for every state."""

    def __init__(self, examples: Examples, rng: np.random.Generator) -> None:
        self._rng, count = rng, len(examples.points)
        runs = _RUN * np.append(rng.permutation(count // _RUN), count // _RUN)
        order = (runs[:, None] + np.arange(_RUN)).ravel()[:count]
        by_cell = np.lexsort((examples.points.T / _CELL).round().astype(np.int16))
        self._all = examples.take(by_cell[order])
        self._first = examples.take(rng.choice(count, min(count, _FIRST_EXAMPLES), replace=False))

    def first_examples(self) -> Examples:
        return self._first

    def mistakes(self, neurons: Neurons, enough: int) -> tuple[list[Examples], int]:
        found, work, positions = [], 0, neurons.positions.astype(np.float64)
        search = network.new_search(positions.shape[1], 1, 1)
        for first in self._rng.permutation(range(0, len(self._all.points), _CHECKED_AT_ONCE)):
            part = self._all.take(slice(first, first + _CHECKED_AT_ONCE))
            nearest = np.empty(len(part.points), np.int64)
            _find_in_runs(positions, positions.T.copy(), part.points, search, nearest)
            wrong = np.flatnonzero(~part.allowed[np.arange(len(nearest)), neurons.actions[nearest]])
            found.append(part.take(self._rng.permutation(wrong)[:enough]))
            work += len(part.points) // 8
            if (enough := enough - len(wrong)) <= 0:
                break
        return found, work

    def excuses(self, neurons: Neurons, examples: Examples) -> Array:
        return np.zeros(len(examples.points), bool)


def _solve(scenario: Scenario) -> tuple[Solution, _Judge]:
    solution = solve(scenario)
    rounds, space = solution.rounds, solution.space
    return solution, lambda states, own: rounds[space.successors(states)] < rounds[own, None]


def _solve_noisy(scenario: Scenario) -> tuple[Solution, _Judge]:
    """Noise parts actions that would tie by tiny amounts, which are not worth a neuron each."""
    from shepherd_ros.planning.transitions import transitions_of
    from shepherd_ros.planning.value_iteration import solve_noisy

    solution = solve_noisy(replace(scenario, max_rounds=_AMPLE_ROUNDS))
    halves, ends, chances = transitions_of(solution.space)
    after_dogs = np.einsum("ij,ij->i", chances, solution.rounds[ends])

    def judge(_: States, own: Array) -> Array:
        rounds = after_dogs[halves[own]]
        return np.asarray(rounds <= rounds.min(axis=1, keepdims=True) + _NOISY_REGRET)

    return solution, judge


def _examples(solution: Solution, judge: _Judge, features: Features) -> Examples:
    """Each solvable state with all its optimal actions, but for those that fold onto another."""
    space, parts = solution.space, []
    for part, states in space.chunks():
        rounds = solution.rounds[part]
        points, turns = np.empty((len(rounds), len(features.origin))), np.empty(len(rounds), int)
        _locate(features, space.board, states, points, turns)
        rows = np.flatnonzero((turns == 0) & (rounds > 0) & (rounds != UNSOLVABLE))
        numbers = part.start + rows
        parts.append((points[rows], judge(states.take(rows), numbers), numbers))
    examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
    if not len(examples.points):
        raise InputError(
            f"scenario {space.scenario.name} has no policy to compress: the dogs can never "
            "drive the sheep onto the targets. Lower sheep_range, or give them more room."
        )
    return examples


@compiled.kernel
def _locate(features: Features, board: Board, states: States, points: Array, turns: Array) -> None:
    for row in range(len(points)):
        turns[row] = locate(features, board, states.dogs[row], states.sheep[row], points[row])


@compiled.kernel
def _find_in_runs(
    positions: Array, columns: Array, points: Array, search: network.Search, nearest: Array
) -> None:
    """Each point's nearest neuron, as the dog finds it. `columns` is `positions`, transposed."""
    margins, rivals = np.empty(len(positions)), np.empty(len(positions), np.int64)
    for first in range(0, len(points), _RUN):
        run = points[first : first + _RUN]
        count = _list_rivals(columns, run, margins, rivals)
        for row in range(len(run)):
            for axis in range(len(columns)):
                search.point[axis] = run[row, axis]
            network.forget(search)
            for i in range(count):
                network.consider(positions, rivals[i], search)
            nearest[first + row] = search.found[0]


@compiled.inlined
def _list_rivals(columns: Array, run: Array, margins: Array, rivals: Array) -> int:
    """List the neurons that may be nearest somewhere in the box around the run. Returns how many.

    The one nearest to a point of the run beats most others even in their best corner of the box.
    """
    leader = count = 0
    margins[:] = 0
    for axis in range(len(columns)):
        column, middle = columns[axis], run[len(run) // 2, axis]
        for neuron in range(len(margins)):
            margins[neuron] += (column[neuron] - middle) ** 2
    for neuron in range(len(margins)):
        leader = neuron if margins[neuron] < margins[leader] else leader
    margins[:] = 0
    for axis in range(len(columns)):
        column, low, high, own = columns[axis], np.inf, -np.inf, columns[axis, leader]
        for row in range(len(run)):
            low, high = min(low, run[row, axis]), max(high, run[row, axis])
        for neuron in range(len(margins)):
            corner = high if column[neuron] > own else low
            margins[neuron] += (column[neuron] - corner) ** 2 - (own - corner) ** 2
    for neuron in range(len(margins)):
        rivals[count] = neuron
        count += margins[neuron] <= _ROUNDING
    return count
