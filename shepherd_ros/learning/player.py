"""Play a policy that does not change, to score it or to record what it does."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from shepherd_ros.controllers import network
from shepherd_ros.controllers.network import Network, Search
from shepherd_ros.controllers.policy import Policy
from shepherd_ros.learning.memo import Memo, locate, new_memo, signed, start, step
from shepherd_ros.learning.tasks.task import Task, TaskScore
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.chance import absorb, round_key
from shepherd_ros.world.endings import ABORTED, RUNNING
from shepherd_ros.world.features import Features

NO_NEGATIVE_INDICES = True  # see `support.compiled`

compiled.share(network)

# Streams of episodes. Each has starts of its own, and none shares them with `evaluate`.
LEARNING, VALIDATION, TEST, CONDENSING, SEARCH = -1, -2, -3, -4, -5
_STEPS_AT_ONCE = 4_000_000  # Ctrl-C is heard in between
_COIN = 1 << 16


class Playlist(NamedTuple):
    """Episodes to play. The seed, the stream and an episode's number decide all its chance."""

    seed: int
    stream: int
    numbers: Array
    max_steps: Array  # of each

    @classmethod
    def of(cls, seed: int, stream: int, numbers: range, max_steps: int) -> Playlist:
        listed = np.arange(numbers.start, numbers.stop, dtype=np.int64)
        return cls(seed, stream, listed, np.full_like(listed, max_steps))

    def take(self, rows: Array | slice) -> Playlist:
        return self._replace(numbers=self.numbers[rows], max_steps=self.max_steps[rows])


class Endings(NamedTuple):
    """A row for each episode."""

    successes: Array
    steps: Array
    returns: Array


class Transitions(NamedTuple):
    """A row for each step, episode after episode."""

    before: Array  # observations
    actions: Array
    rewards: Array
    after: Array
    outcomes: Array


class _Actor(NamedTuple):
    neurons: Network
    features: Features
    search: Search
    exploration: float
    version: int
    takes_shortcuts: bool  # where an earlier episode has been, the rest is known


class Player:
    """`episodes` and `steps` count all that it has played."""

    def __init__(self, task: Task) -> None:
        self.task, self.episodes, self.steps = task, 0, 0
        self._latest: Policy | None = None
        self._version = 0

    @cached_property
    def _memo(self) -> Memo:
        """`left` is the steps from a state to the `ending`, or 0 until an episode has shown it."""
        known = [("action", np.uint32), ("left", np.uint32), ("ending", np.uint32)]
        return new_memo(self.task, [*known, ("to_earn", np.float64)])

    def score(self, policy: Policy, playlist: Playlist, exploration: float = 0.0) -> TaskScore:
        return self.score_of(self.charged(policy, playlist, exploration))

    def charged(self, policy: Policy, playlist: Playlist, exploration: float = 0.0) -> Endings:
        """Like `play`, but a missed goal counts as all the steps that were allowed."""
        endings = self.play(policy, playlist, exploration)
        if not self.task.has_goal:
            return endings
        steps = np.where(endings.successes, endings.steps, playlist.max_steps)
        return endings._replace(steps=steps)

    def score_of(self, charged: Endings) -> TaskScore:
        successes, steps, returns = charged
        success = float(successes.mean()) if self.task.tells_success else None
        return TaskScore(len(steps), success, float(steps.mean()), float(returns.mean()))

    def play(self, policy: Policy, playlist: Playlist, exploration: float = 0.0) -> Endings:
        if policy.team:
            stream, most = (playlist.seed, playlist.stream), int(playlist.max_steps.max())
            solved, steps, returns = self.task.play_team(policy, stream, playlist.numbers, most)
            self.episodes, self.steps = self.episodes + len(steps), self.steps + int(steps.sum())
            return Endings(solved > 0, steps.astype(np.int64), returns)
        stride = max(1, _STEPS_AT_ONCE // int(playlist.max_steps.max()))
        parts = [
            self._run(policy, playlist.take(slice(first, first + stride)), exploration, 0)[0]
            for first in range(0, len(playlist.numbers), stride)
        ]
        return Endings(*map(np.concatenate, zip(*parts, strict=True)))

    def record(
        self, policy: Policy, playlist: Playlist, exploration: float = 0.0
    ) -> tuple[Endings, Transitions]:
        endings, log = self._run(policy, playlist, exploration, int(playlist.max_steps.sum()))
        return endings, Transitions(*(column[: endings.steps.sum()] for column in log))

    def _run(
        self, policy: Policy, playlist: Playlist, exploration: float, room: int
    ) -> tuple[Endings, Transitions]:
        if policy is not self._latest:
            self._latest, self._version = policy, self._version + 1
        search, count = policy.new_search(), len(playlist.numbers)
        manner = float(exploration), self._version, not (exploration or room or self.task.is_noisy)
        actor = _Actor(policy.network, policy.features, search, *manner)
        endings = Endings(np.zeros(count, bool), np.zeros(count, np.int64), np.zeros(count))
        before, after = np.empty((2, room, len(search.point)))
        actions, outcomes = np.empty((2, room), np.int64)
        log = Transitions(before, actions, np.empty(room), after, outcomes)
        with self.task.running():
            _play(self._memo, actor, playlist, endings, log)
        self.episodes, self.steps = self.episodes + count, self.steps + int(endings.steps.sum())
        return endings, log


def score(
    task: Task, policy: Policy, starts: int, seed: int = 0, exploration: float = 0.0
) -> TaskScore:
    """Play the policy greedily, as its file would, from starts that no learner has seen."""
    playlist = Playlist.of(seed, TEST, range(starts), task.max_steps)
    return Player(task.unshaped).score(policy, playlist, exploration)


@compiled.inlined
def explore(greedy: int, actions: int, exploration: float, draw: int) -> int:
    """Epsilon-greedy: one half of the draw decides whether to explore, and the other how."""
    return (draw // _COIN * actions) // _COIN if draw % _COIN < exploration * _COIN else greedy


@compiled.lean_kernel
@compiled.short_loops
def _play(
    memo: Memo, actor: _Actor, playlist: Playlist, endings: Endings, log: Transitions
) -> None:
    logged = 0
    for i in range(len(playlist.numbers)):
        key = round_key(playlist.seed, playlist.numbers[i], playlist.stream)
        state, outcome = start(memo, key)
        first, steps, earned, is_linked = state, 0, 0.0, actor.takes_shortcuts
        while outcome == RUNNING and steps < playlist.max_steps[i]:
            greedy, row = _greedy(memo, actor, state), memo.rows[state]
            if actor.takes_shortcuts and 0 < row.left <= playlist.max_steps[i] - steps:
                steps, earned, outcome = steps + row.left, earned + row.to_earn, signed(row.ending)
                break
            steps += 1
            draw = absorb(key, steps)
            action = explore(greedy, len(actor.search.q), actor.exploration, draw)
            after, reward, outcome = step(memo, state, action, draw)
            is_linked &= row.after[action] > 0
            if len(log.actions):
                for axis in range(memo.observations.shape[1]):
                    log.before[logged, axis] = memo.observations[state, axis]
                    log.after[logged, axis] = memo.observations[after, axis]
                log.actions[logged], log.rewards[logged] = action, reward
                log.outcomes[logged] = outcome
                logged += 1
            state, earned = after, earned + reward
        if outcome == ABORTED:
            return
        if is_linked and outcome != RUNNING:
            _remember(memo, first, steps, earned, outcome)
        endings.successes[i] = memo.simulator.is_success(outcome)
        endings.steps[i], endings.returns[i] = steps, earned


@compiled.inlined
def _greedy(memo: Memo, actor: _Actor, state: int) -> int:
    row = memo.rows[state]
    if row.version != actor.version:
        locate(memo, state, actor.features, actor.search.point)
        row.action, row.version = network.best_action(actor.neurons, actor.search), actor.version
        row.left = 0
    return signed(row.action)


@compiled.inlined
def _remember(memo: Memo, state: int, steps: int, earned: float, outcome: int) -> None:
    """Tell the states of an episode that began in `state` how it went on from each."""
    while steps > 0 and memo.rows[state].left == 0:
        row = memo.rows[state]
        row.left, row.to_earn, row.ending = steps, earned, outcome
        state, steps = signed(row.after[row.action]), steps - 1
        earned -= row.rewards[row.action]
