"""A task: episodes with a vector for a state and a number for an action."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from shepherd_ros.controllers.network import Network
from shepherd_ros.controllers.policy import Policy, TeamView
from shepherd_ros.learning.settings import Settings
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.chance import SPAN, absorb
from shepherd_ros.world import Outcome, World
from shepherd_ros.world.features import Features
from shepherd_ros.world.snapshot import OUTCOMES

_STEPS_ACROSS = 30


class Simulator(Protocol):
    """One running copy of a task: a named tuple with `compiled.methods`.

    `key` seeds any chance. An outcome is RUNNING, SOLVED (the episode has ended), LOST (as bad as
    never ending), TIMEOUT or ABORTED.
    """

    @property
    def observation(self) -> Array:
        """The present state, in float64."""

    def start(self, key: int) -> int:
        """Begin an episode. Returns the outcome."""

    def step(self, action: int, key: int) -> tuple[float, int]:
        """The reward and the outcome."""

    def is_certain(self, key: int) -> bool:
        """Whether a step with this key is decided by `observation` and the action alone."""

    def is_success(self, outcome: int) -> bool:
        """Whether the episode, which came to this outcome, ended well."""


class RewardStep(NamedTuple):
    """What a user's reward is told. In a task that is no scenario, a state is its observation."""

    scenario: World | None
    before: Any
    actions: tuple[Any, ...]  # one for each dog
    after: Any
    outcome: Outcome
    reward: float  # the default one
    rounds: int = 1  # on a pasture, a step may be several
    focus: int | None = None  # where one dog of a team learns: the sheep that it attended to


Reward = Callable[[RewardStep], float]
Observation = tuple[float, ...]
Act = Callable[[Observation], int]


@dataclass(frozen=True)
class TaskScore:
    """Greedy play. In `mean_steps`, a failure counts as the task's `max_steps`.

    `success` is None where a task does not say whether an ending is good.
    """

    starts: int
    success: float | None
    mean_steps: float
    mean_return: float


class Task(ABC):
    """Built as `Class(seed)`. The seed matters only to a task that is itself drawn at random."""

    name: str
    actions: int
    max_steps: int
    features: Features
    has_goal = True  # it is to be solved, in few steps; otherwise the return counts
    is_noisy = False
    is_whole = False  # its observations are small whole numbers
    state_count = 0  # if its states recur: at most this many, or an estimate
    played_on: object = None  # the scenario behind an environment: for judging, never learning
    surveyed = 0, 0  # the episodes and steps that were played to choose the features
    good_return: float | None = None  # the mean return that counts as solved
    fewest_steps: float | None = None  # the optimum's mean over the starts: for judging alone
    return_limits = -math.inf, math.inf  # of an episode that is scored, where they are known
    is_rugged = False  # its values are so irregular that even a short run needs all its neurons
    is_world = False  # a scenario: its features have no bounds, and it brings its own defaults
    team: TeamView | None = None  # if the simulator shows one dog's view, for a team to share

    @abstractmethod
    def simulator(self) -> Simulator: ...

    def team_simulator(
        self, neurons: Network, neighbours: int, reward: Reward | None = None
    ) -> Simulator:
        """With `team`: the simulator in which the other dogs follow these neurons."""
        raise NotImplementedError

    def play_team(self, policy: Policy, key: tuple[int, int], numbers: Array, steps: int) -> Array:
        """Play a team's policy as its file would, in these episodes of a seed and a stream.

        The rows are 1 where an episode is solved, its steps, and its return.
        """
        raise NotImplementedError

    def plain_simulator(self) -> Simulator:
        """One that is quick to step from Python, and whose errors are raised at once."""
        return self.simulator()

    def plain_team_simulator(self, act: Act, reward: Reward | None) -> Simulator:
        """With `team`: the same, in which the other dogs follow `act`."""
        raise NotImplementedError

    def play_team_by(self, act: Act, key: tuple[int, int], numbers: Array, steps: int) -> Array:
        """`play_team`, with every dog following `act`."""
        raise NotImplementedError

    def last_step(
        self, simulator: Any, before: Sequence[float], action: int, reward: float, outcome: int
    ) -> RewardStep:
        """The step that the simulator has just taken, from the observation `before`."""
        after = tuple(simulator.observation.tolist())
        return RewardStep(None, tuple(before), (action,), after, OUTCOMES[outcome], reward)

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The least and the greatest of each number of an observation, or an estimate."""
        return self.features.origin, self.features.origin + 1 / self.features.scale

    def all_observations(self, most: int) -> list[Observation] | None:
        """Every one that there can be, if they can be listed from at most so many states."""
        return None

    @property
    def subject(self) -> World | str:
        """What a neuron file says that its policy is for."""
        return self.name

    @property
    def prior_knowledge(self) -> list[str]:
        """What the learner is told, beyond the bounds of the observations."""
        return []

    @property
    def tells_success(self) -> bool:
        return self.has_goal

    @property
    def condensing_features(self) -> Features:
        """Features in which states that call for different actions are about 1 apart."""
        return self.features._replace(scale=_STEPS_ACROSS * self.features.scale)

    def suggest(self, learner: str, preset: str) -> Mapping[str, Any]:
        """Settings that suit it. A learner takes those that it has."""
        return {}

    def merit(self, score: TaskScore) -> tuple[float, float]:
        """Greater is better."""
        return score.success or 0.0, -score.mean_steps if self.has_goal else score.mean_return

    @property
    def unshaped(self) -> Task:
        """The task with its true rewards, for scoring."""
        return self

    def adapted(self, settings: Settings) -> Task:
        """The task as these settings show it to a learner."""
        return self

    @contextmanager
    def running(self) -> Iterator[None]:
        """Wraps each call of compiled code that uses the simulator."""
        yield


@compiled.inlined
def uniform(key: int, index: int) -> float:
    """The key's draw number `index`, from 0 up to 1."""
    return absorb(key, index) / SPAN
