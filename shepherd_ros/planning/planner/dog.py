"""The controller `planner`, for any number of dogs and sheep on any field."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from shepherd_ros.controllers.protocol import INSTEAD
from shepherd_ros.planning.planner.effort import (
    BOLD,
    EXACT,
    MOST_EFFORT,
    attempts,
    errand_limits,
    is_large,
    shortening,
    usual_effort,
)
from shepherd_ros.planning.planner.errands import Errands
from shepherd_ros.planning.planner.fetch_times import measure
from shepherd_ros.planning.planner.heuristic import Guide, Weights, new_guide
from shepherd_ros.planning.planner.search import Ending, Limits, Plan, search
from shepherd_ros.planning.planner.tours import first_tour, rate
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.progress import progress
from shepherd_ros.support.values import Value
from shepherd_ros.world import Action, Scenario, State
from shepherd_ros.world.endings import SOLVED
from shepherd_ros.world.grid import rules

_LOG = logging.getLogger(__name__)
_FAILURES = {
    Ending.IMPOSSIBLE: "no moves of the dogs bring every sheep in from here",
    Ending.STALLED: "found no plan that brings every sheep in (a larger 'effort' may find one)",
}


class PlannerDog:
    """Follows a plan while the world agrees with it, and plans again when it does not.

    A large flock is left to `Errands`, and gets a plan for all of it only where they fail.
    `effort` is the number of expansions for each planned round; by default it suits the scenario.
    `searches` and `expansions` count what has been done so far.
    """

    def __init__(self, scenario: Scenario, effort: int | None = None) -> None:
        scenario.require_full_sight("controller planner", INSTEAD)
        scenario.require_reflex("controller planner", INSTEAD)
        if effort is not None:
            effort = Value(effort, "controller_args: effort").integer(1, MOST_EFFORT)
        self._scenario, self._plain_board = scenario, scenario.board()
        self._board = scenario.arrays()[0]
        self._guides: dict[Weights, Guide] = {}
        with progress("preparing the planner"):
            self._times = measure(scenario)
            alone = scenario.dog_count == scenario.sheep_count == 1 and not scenario.sheep_noise
            exact = alone and len(self._times.table) > 0
            self._weights = EXACT if exact else Weights()
            self.effort = effort or (5 if exact else usual_effort(scenario))
            self._attempts = attempts(scenario, self.effort, self._weights)
            self._compile()
            self._errands = None
            if is_large(scenario):
                limits = errand_limits(scenario, self.effort)
                self._errands = Errands(scenario, self._guide(self._weights), limits, self._counted)
        self.searches = self.expansions = 0
        self.reset()

    def reset(self, rng: Any = None) -> None:
        """Forget the last episode. The planner draws nothing from `rng`."""
        self._plan: Plan | None = None
        self._played = 0
        self._expected: State | None = None
        self._warned = self._given_up = False
        self._fewest_out = self._scenario.sheep_count  # when errands have failed
        if self._errands:
            self._errands.reset()

    def act(self, state: State) -> Sequence[Action]:
        plan, scenario = self._plan, self._scenario
        used_up = plan is not None and self._played >= len(plan.actions)
        if plan is None or state != self._expected or (used_up and not self._given_up):
            agents = self._agents(state)
            if moves := self._errand_moves(agents, state == self._expected):
                return [Action(move) for move in moves]
            plan = self._plan = self._replan(agents)
            self._played = 0
        actions = [rules.STAND] * scenario.dog_count
        if self._played < len(plan.actions):
            actions = plan.actions[self._played]
            self._played += 1
        after = self._after(scenario.spots(state.dogs + state.sheep), [actions])
        self._expected = scenario.state_at(after[: len(actions)], after[len(actions) :])
        return [Action(action) for action in actions]

    def _errand_moves(self, agents: Array, as_planned: bool) -> list[int] | None:
        """None where a plan for the whole flock is to be made, or to be taken further."""
        out = int(np.count_nonzero(self._times.gaps[agents[self._scenario.dog_count :]]))
        # Such plans go on until they have got a sheep in, lest errands undo them for ever.
        if not self._errands or (as_planned and out >= self._fewest_out):
            return None
        self._plan = self._expected = None
        moves = self._errands.act(agents)
        if not moves:
            self._errands.reset()
            self._fewest_out = min(self._fewest_out, out)
        return moves

    def _agents(self, state: State) -> Array:
        scenario = self._scenario
        if (len(state.dogs), len(state.sheep)) != (scenario.dog_count, scenario.sheep_count):
            raise InputError(f"state: its numbers of dogs and sheep are not {scenario.name}'s.")
        scenario.check(state)
        return np.array(scenario.spots(state.dogs + state.sheep), np.int64)

    def _replan(self, agents: Array) -> Plan:
        scenario = self._scenario
        if rules.judge(self._plain_board, agents[scenario.dog_count :].tolist()) == SOLVED:
            return Plan(Ending.SOLVED, [], [np.arange(len(agents))], agents, 0)
        with progress("planning"):
            if self._plan is None:
                tour = first_tour(self._guide(self._weights), agents)
            else:
                tour = self._plan.tours[self._played]
            plan = self._best_plan(agents, tour)
        # A stalled plan that gains something is followed, and gets a second chance from its end.
        failed = plan.ending in _FAILURES
        self._given_up = failed and (plan.ending is Ending.IMPOSSIBLE or not plan.actions)
        if self._given_up and not self._warned:
            then = "and plan again as the sheep stray" if scenario.sheep_noise else "then stand"
            _LOG.warning(
                "planner: %s. The dogs do what they can, %s.", _FAILURES[plan.ending], then
            )
            self._warned = True
        return plan

    def _best_plan(self, agents: Array, tour: Array) -> Plan:
        """Make one attempt after another, until one solves the episode or gets further."""
        best = Plan(Ending.STALLED, [], [tour], agents, 0)
        # Noise calls for a new plan every few rounds: too often to try everything each time.
        hurried = self._warned and self._scenario.sheep_noise > 0
        for weights, limits, back in self._attempts[: 1 if hurried else None]:
            kept = max(len(best.actions) - back, 0)
            start = np.array(self._after(agents.tolist(), best.actions[:kept]), np.int64)
            rest = self._search(weights, start, best.tours[kept], limits)
            plan = rest._replace(
                actions=best.actions[:kept] + rest.actions, tours=best.tours[:kept] + rest.tours
            )
            if plan.ending is Ending.SOLVED:
                return self._shortened(plan, agents, tour)
            if self._is_better(plan, best):
                best = plan._replace(ending=Ending.STALLED)
                if plan.ending is Ending.UNDER_WAY:
                    return plan
            if plan.ending is Ending.IMPOSSIBLE and not kept:
                return best._replace(ending=Ending.IMPOSSIBLE)
        return best

    def _shortened(self, plan: Plan, agents: Array, tour: Array) -> Plan:
        if limits := shortening(self._scenario, self.effort, len(plan.actions)):
            weights = BOLD if self._scenario.dog_count > 1 else EXACT
            shorter = self._search(weights, agents, tour, limits)
            if shorter.ending is Ending.SOLVED:
                return shorter
        return plan

    def _search(self, weights: Weights, agents: Array, tour: Array, limits: Limits) -> Plan:
        return self._counted(self._guide(weights), agents, tour, limits)

    def _counted(self, guide: Guide, agents: Array, tour: Array, limits: Limits) -> Plan:
        plan = search(guide, agents, tour, limits)
        self.searches += 1
        self.expansions += plan.expansions
        return plan

    def _is_better(self, plan: Plan, other: Plan) -> bool:
        """By one measure throughout, so that a chain of plans cannot go round in a circle."""
        guide = self._guide(self._weights)
        return rate(guide, plan.end, plan.tours[-1]) < rate(guide, other.end, other.tours[-1])

    def _guide(self, weights: Weights) -> Guide:
        """A guide with no ruts in it."""
        if weights not in self._guides:
            counts = self._scenario.dog_count, self._scenario.sheep_count
            self._guides[weights] = new_guide(self._board, self._times, weights, *counts)
        self._guides[weights].ruts.fill(0)
        return self._guides[weights]

    def _after(self, agents: list[int], rounds: list[list[int]]) -> list[int]:
        """Where the agents are after these rounds, if no sheep strays."""
        for actions in rounds:
            dogs, sheep = agents[: len(actions)], agents[len(actions) :]
            next_dogs, next_sheep = dogs.copy(), sheep.copy()
            rules.play_round(self._plain_board, dogs, sheep, actions, next_dogs, next_sheep)
            agents = next_dogs + next_sheep
        return agents

    def _compile(self) -> None:
        """Now, and not in the first round, for which others wait."""
        agents = np.array(self._scenario.spots(self._scenario.targets[:1]), np.int64)
        guide = new_guide(self._board, self._times, self._weights, 1, 1)
        search(guide, agents, np.zeros(1, np.int64), Limits(1, 1, 1))
