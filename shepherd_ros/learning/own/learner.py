"""A user's class as a learner. It has `learn(env)` and `act(observation)`."""

from __future__ import annotations

import functools
import inspect
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from shepherd_ros.controllers.policy import Policy
from shepherd_ros.learning.learner import Learner
from shepherd_ros.learning.own import copying
from shepherd_ros.learning.own.code import LearnerError, OwnCode, find, place_of
from shepherd_ros.learning.own.env import Env, OutOfEpisodes, checked_action
from shepherd_ros.learning.own.player import ActPlayer
from shepherd_ros.learning.player import TEST, Endings, Playlist
from shepherd_ros.learning.settings import Settings, setting, with_defaults, with_own
from shepherd_ros.learning.tasks.callbacks import rewarded
from shepherd_ros.learning.tasks.task import Act, Observation, Task, TaskScore
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.user_code import blaming

_METHODS = {"learn": ("env",), "act": ("observation",), "save": (), "load": ("arrays",)}
_SHARED = {"episodes", "max_steps", "discount"}  # settings that a class may take as keywords
_MOST_LISTED = 2_000_000  # states
_ASKED_TWICE = 200  # observations, at each point of the curve
_MOST_COMPARED = 200_000  # steps
_TEAM_STARTS = {"validation_starts": 20, "test_starts": 100}
_THEIRS = "own."  # before the names of their arrays in a checkpoint


@dataclass(frozen=True)
class OwnSettings(Settings):
    """Beside the keywords of the class."""

    discount: float = setting(1.0, "gamma: losing costs as much as never arriving would", 0, 1)
    baseline: bool = setting(False, "the grid: a round also earns the fall in a distance estimate")
    copy_steps: int = setting(
        200_000, "steps that the file is fitted to, where it cannot list all states", 1, 10**7
    )


@dataclass(frozen=True)
class OwnResult:
    """The user's object, and how true the neuron policy is to it."""

    learner: Any
    exact: bool  # the policy chooses as `act` does in every state that there is
    score: TaskScore  # of `act` itself, on the starts of the policy's own score
    agreement: float  # the share of those steps in which the policy would choose the same


class OwnLearner(Learner):
    """`learner_for` makes a subclass for each user's class."""

    settings_class: ClassVar[type[Settings]] = OwnSettings
    code: ClassVar[OwnCode]
    takes_reward = True
    has_neurons = False

    def __init__(self, task: Task, settings: OwnSettings, seed: int) -> None:
        super().__init__(task, settings, seed)
        self._rng = np.random.default_rng(seed)
        self._player = ActPlayer(task.unshaped)

    @classmethod
    def preset(cls, task: Task, name: str) -> Settings:
        """Sized for Python's speed. Episodes are cut off where those of `gng-q` are."""
        told = task.suggest("gng-q", "default")
        sizes = {"episodes": 1000, "validation_starts": 20, "test_starts": 500}
        if task.team:  # where a start that fails asks `act` thousands of times
            sizes = {key: min(told[key], most) for key, most in _TEAM_STARTS.items()}
            sizes["episodes"] = told["episodes"] // 2
        elif task.is_world:
            episodes = min(max(10 * task.state_count, 20_000), 200_000)
            sizes = {"episodes": episodes, "validation_starts": 200, "test_starts": 2000}
        own = {"max_steps": told.get("max_steps", task.max_steps), "keep_best": False, **sizes}
        usual = with_defaults(OwnSettings, own)
        return with_own(usual, cls.code.keywords, f"a keyword of {cls.code.name}")

    @classmethod
    def check(cls, task: Task, settings: OwnSettings) -> None:
        if settings.keep_best:
            raise InputError("setting keep_best: must be off with a learner of your own.")
        if settings.baseline and not hasattr(task, "baseline"):
            raise InputError(f"setting baseline: needs a grid, and {task.name} is none.")

    @functools.cached_property
    def env(self) -> Env:
        task, reward = self.task, self.reward
        if task.team:
            simulator = task.plain_team_simulator(self._act, reward)
        else:
            simulator = task.plain_simulator()
            simulator = rewarded(task, simulator, reward) if reward else simulator
        return Env(task, simulator, self.settings, self.seed)

    @functools.cached_property
    def theirs(self) -> Any:
        env, keywords = self.env, {key: getattr(self.settings, key) for key in self.code.keywords}
        with blaming(LearnerError, self.code.name, "to start"):
            return self.code.call(env, self._rng, **keywords)

    def warm_up(self) -> None:
        _ = self.theirs

    def learn(self, until: int) -> None:
        env, theirs, name = self.env, self.theirs, self.code.name
        try:
            with blaming(LearnerError, name, "in learn"), suppress(OutOfEpisodes):
                while env.episodes < min(until, self.settings.episodes):
                    before = env.steps
                    theirs.learn(env)
                    if env.steps == before:
                        advice = "It must play an episode, with env.reset() and env.step(action)."
                        place = place_of(theirs.learn)
                        raise LearnerError(f"learner {name}: learn took no step. {advice}", place)
        finally:
            self.episodes, self.steps = env.episodes, env.steps

    def play(self, playlist: Playlist) -> Endings:
        return self._play(playlist, _ASKED_TWICE)[0]

    def policy(self) -> Policy:
        """This takes seconds, so it is asked for only at the end."""
        if self._listed:
            return copying.copy(self.task, {seen: self._act(seen) for seen in self._listed}, False)
        most = self.task.max_steps if self.task.team else self.settings.max_steps
        sample = self._player, self._greedy(), self.seed, self.settings.copy_steps, most
        return copying.copy(self.task, copying.sample(*sample), True)

    def compare(self, policy: Policy) -> OwnResult:
        starts = range(self.settings.test_starts)
        playlist = Playlist.of(self.seed, TEST, starts, self.task.max_steps)
        endings, seen, actions = self._play(playlist, _MOST_COMPARED)
        alike = copying.agreement(policy, seen, actions) if seen and not self._listed else 1.0
        return OwnResult(self.theirs, bool(self._listed), self._player.score_of(endings), alike)

    def state(self) -> dict[str, Array] | None:
        if not hasattr(self.theirs, "save") or self.env.is_running:
            return None
        name = self.code.name
        with blaming(LearnerError, name, "in save"):
            given = self.theirs.save()
            pairs = given.items() if isinstance(given, Mapping) else [(None, None)]
            arrays = {f"{_THEIRS}{key}": np.asarray(value) for key, value in pairs}
        if any(array.dtype.hasobject for array in arrays.values()):
            problem = f"learner {name}: save must return a dict of arrays of numbers."
            raise LearnerError(problem, place_of(self.theirs.save))
        return arrays | {"rng": np.array(json.dumps(self._rng.bit_generator.state))}

    def restore(self, state: Mapping[str, Array]) -> None:
        arrays = {key[len(_THEIRS) :]: state[key] for key in state if key.startswith(_THEIRS)}
        with blaming(LearnerError, self.code.name, "in load"):
            self.theirs.load(arrays)
        self._rng.bit_generator.state = json.loads(str(state["rng"]))
        self.env.episodes, self.env.steps = self.episodes, self.steps

    @functools.cached_property
    def _listed(self) -> list[Observation] | None:
        return self.task.all_observations(_MOST_LISTED)

    def _play(self, playlist: Playlist, most: int) -> tuple[Endings, list[Observation], list[int]]:
        """How the episodes end, and their first `most` observations and actions."""
        greedy = self._greedy()
        seen: list[Observation] = []
        actions: list[int] = []

        def noting(observation: Observation) -> int:
            action = greedy(observation)
            if len(seen) < most:
                seen.append(observation)
                actions.append(action)
            return action

        endings = self._player.charged(noting, playlist)  # type: ignore[arg-type]
        for observation, action in zip(seen[:_ASKED_TWICE], actions, strict=False):
            if (again := self._act(observation)) != action:
                raise LearnerError(
                    f"learner {self.code.name}: act chose {action} and then {again} for "
                    f"{observation}. It is the greedy policy, and must give one answer for each "
                    "observation. Explore, and draw among equal actions, in learn.",
                    place_of(self.theirs.act),
                )
        return endings, seen, actions

    def _greedy(self) -> Act:
        """`act`, for as long as nothing more is learned."""
        return functools.cache(self._act) if self.task.state_count else self._act

    def _act(self, observation: Observation) -> int:
        try:
            answer = self.theirs.act(observation)
        except BaseException:
            with blaming(LearnerError, self.code.name, f"in act, for {observation}"[:300]):
                raise
        try:
            return checked_action(answer, self.task.actions)
        except ValueError as error:
            problem = f"learner {self.code.name} answered wrongly in act: {error}."
            raise LearnerError(problem, place_of(self.theirs.act)) from None


def learner_for(given: object) -> type[OwnLearner]:
    """Check the user's class, which is `file.py:Class` or the class itself."""
    code = find(LearnerError, given, ("env", "rng"))
    if not inspect.isclass(theirs := code.call):
        raise InputError(f"learner {code.name} is no class.")
    if taken := sorted(code.keywords.keys() & vars(OwnSettings()).keys() - _SHARED):
        raise InputError(
            f"learner {code.name}: its keyword {taken[0]} is a setting of train itself. Rename it."
        )
    saves = hasattr(theirs, "save") or hasattr(theirs, "load")
    for name, takes in list(_METHODS.items())[: 4 if saves else 2]:
        try:
            inspect.signature(getattr(theirs, name)).bind("self", *takes)
        except (AttributeError, TypeError, ValueError):
            form = f"{name}({', '.join(('self', *takes))})"
            why = ", since it has save or load, which resume a run" * (name in ("save", "load"))
            raise InputError(f"learner {code.name} needs a method {form}{why}.") from None
    return type(code.name, (OwnLearner,), {"code": code})
