"""Condense a learned gas into few neurons that play as well. Its own values are the teacher.

Values need many more neurons than actions do. The few neurons play the episodes that the gas
solves. Where they fail, or fall behind, the step that the gas's values like least becomes an
example for them. So they are held to its results, and not to its quirks in states seldom seen.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from shepherd_ros.controllers.policy import Policy
from shepherd_ros.learning.condense.fitting import Examples, Neurons
from shepherd_ros.learning.condense.search import Condenser, CondensingPace
from shepherd_ros.learning.phase import Phase
from shepherd_ros.learning.player import CONDENSING, Player, Playlist
from shepherd_ros.learning.regions import distinct, values_at
from shepherd_ros.learning.settings import GasSettings, Settings
from shepherd_ros.support.arrays import Array
from shepherd_ros.world.features import points_of

# Each check plays episodes, so small steps that break little are worth more than few neurons.
_PACE = CondensingPace(
    first_rate=1.0, last_rate=0.2, gathering=0.25, growing=40_000_000, shrinking=1_500_000
)
_WORK_PER_EPISODE = 200  # at most, before a first result is forced: an erratic gas has none
_FIRST_EPISODES = 20
_FEW_EPISODES, _MANY_EPISODES = 1_000, 64_000  # played at once
_GRACE = 10  # steps more than the gas took, after which an episode has failed
_STEPS_PER_WORK = 50
# The last failures and slow steps cost the most to mend, so the longer it takes, the more may stay.
_PATIENCE = 100_000_000  # steps played, for each rise
_MOST_RISES = 4
_FEW_NEURONS = 200  # so few are quickly mended, and get no rise
_FAILURES = 0.0001  # of the episodes, for each rise
_LAG = 0.0003  # of the steps: at first, and for each rise


class Condensing(Phase):
    name, yields_to_better = "condensing", False

    @staticmethod
    def length(settings: Settings) -> int:
        return int(getattr(settings, "condense_starts", 0) > 0)

    def work(self) -> Iterator[Policy | None]:
        """A gas that solves nothing, or that cannot be made smaller, stays as it is."""
        settings, gas = self.settings, self.policy
        numbers = range(settings.condense_starts)
        playlist = Playlist.of(self.seed, CONDENSING, numbers, settings.max_steps)
        endings = self.player.play(gas, playlist)
        solved = playlist._replace(max_steps=endings.steps + _GRACE)
        solved = solved.take(endings.successes & (endings.steps > 0))
        if len(solved.numbers):
            teacher = GasTeacher(self.player, gas, solved, settings)
            pace = _PACE._replace(growing=min(_PACE.growing, _WORK_PER_EPISODE * len(numbers)))
            condenser = Condenser(teacher, pace, np.random.default_rng([self.seed, 0, 0, 2]))
            for _ in condenser.run():
                if condenser.size >= len(gas.values):
                    break
                yield None
            if condenser.best and len(condenser.best.actions) < len(gas.values):
                gas = teacher.policy_of(condenser.best)
        yield gas


class GasTeacher:
    """An example's source is its episode's row in the playlist."""

    def __init__(
        self, player: Player, gas: Policy, playlist: Playlist, settings: GasSettings
    ) -> None:
        self._player, self._gas, self._playlist = player, gas, playlist
        self._tolerance, self._slack = settings.condense_tolerance, settings.condense_slack
        self._features = player.task.condensing_features
        self._next, self._first_step = 0, player.steps

    def policy_of(self, neurons: Neurons) -> Policy:
        return neurons.policy(self._player.task.actions, self._features, self._gas.task)

    def first_examples(self) -> Examples:
        endings, log = self._player.record(self._gas, self._playlist.take(slice(_FIRST_EPISODES)))
        allowed = self._regrets(log.before) <= self._tolerance
        sources = np.arange(len(endings.steps)).repeat(endings.steps)
        return Examples(points_of(self._features, log.before), allowed, sources)

    def excuses(self, neurons: Neurons, examples: Examples) -> Array:
        return self._lags(self.policy_of(neurons), examples.sources) <= self._slack

    def mistakes(self, neurons: Neurons, enough: int) -> tuple[list[Examples], int]:
        """Go on through the episodes until there are enough, or more play would not be worth it."""
        policy, total = self.policy_of(neurons), len(self._playlist.numbers)
        found: list[Examples] = []
        before, played, failures, lag, steps = self._player.steps, 0, 0, 0, 0
        rises = min((before - self._first_step) // _PATIENCE, _MOST_RISES)
        rises *= len(neurons.actions) > _FEW_NEURONS
        while played < total and enough > 0 and not (found and played >= 2 * _MANY_EPISODES):
            count = min(max(played, _FEW_EPISODES), _MANY_EPISODES, total - played)
            rows = (self._next + np.arange(count)) % total
            self._next, played = (self._next + count) % total, played + count
            lags = self._lags(policy, rows)
            failed = lags > _GRACE
            failures, lag = failures + int(failed.sum()), lag + int(lags[~failed].sum())
            steps += int(self._playlist.max_steps[rows].sum()) - _GRACE * count
            ample = min(total, max(played, _MANY_EPISODES)) / played  # a few say little
            is_slow = lag > _LAG * (1 + rises) * steps * ample
            is_failing = failures > _FAILURES * rises * played * ample
            if len(bad := rows[lags > self._slack if is_slow else failed & is_failing][:enough]):
                found.append(self._worst_steps(policy, bad))
                enough -= len(found[-1].points)
        return found, (self._player.steps - before) // _STEPS_PER_WORK

    def _lags(self, policy: Policy, rows: Array) -> Array:
        """How many more steps than the gas it takes in each episode; over _GRACE if it fails."""
        playlist = self._playlist.take(rows)
        solved, steps, _ = self._player.play(policy, playlist)
        return np.where(solved, steps - playlist.max_steps, 1) + _GRACE

    def _worst_steps(self, policy: Policy, rows: Array) -> Examples:
        """For each episode, the state whose action the gas regrets most, over all its visits."""
        endings, log = self._player.record(policy, self._playlist.take(rows))
        regrets, sources = self._regrets(log.before), np.arange(len(rows)).repeat(endings.steps)
        visits = distinct(np.column_stack([sources, log.before]))[1]
        blame = np.bincount(visits, regrets[np.arange(len(regrets)), log.actions])[visits]
        worst = np.lexsort((-blame, sources))[endings.steps.cumsum() - endings.steps]
        worst = worst[distinct(log.before[worst])[0]]
        allowed = regrets[worst] <= self._tolerance
        allowed[np.arange(len(worst)), log.actions[worst]] = False
        return Examples(points_of(self._features, log.before[worst]), allowed, rows[sources[worst]])

    def _regrets(self, observations: Array) -> Array:
        """How far each action's value is below the best. Only the gas's own choice has none."""
        firsts, each = distinct(observations)
        values = values_at(self._gas, points_of(self._gas.features, observations[firsts]))
        regrets: Array = values.max(axis=1, keepdims=True) - values + 1e-9
        regrets[np.arange(len(values)), values.argmax(axis=1)] = 0
        return np.asarray(regrets[each])
