"""Train a named learner on a named task: its curve, its best policy and its final score."""

from __future__ import annotations

import dataclasses
import itertools
import operator
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from shepherd_ros.controllers.policy import Policy
from shepherd_ros.learning.condense.learned import Condensing
from shepherd_ros.learning.learner import Learner
from shepherd_ros.learning.lookup import OWN, PRESETS, find_learner, find_task
from shepherd_ros.learning.own import reward as own_reward
from shepherd_ros.learning.own.code import OwnCode
from shepherd_ros.learning.own.learner import OwnLearner, OwnResult
from shepherd_ros.learning.phase import Phase
from shepherd_ros.learning.player import VALIDATION, Player, Playlist, score
from shepherd_ros.learning.policy_search import PolicySearch
from shepherd_ros.learning.settings import Settings, name_of, stretched, with_typed
from shepherd_ros.learning.tasks.task import Task, TaskScore
from shepherd_ros.support.chance import MAX_SEED
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.values import Value
from shepherd_ros.world.lookup import Source

LEARNING = "learning"
PHASES = Condensing, PolicySearch
_POINTS = 50
_SLICE_SECONDS = 0.25


class Point(NamedTuple):
    """A point of the learning curve: all that was played so far, and the greedy policy's score."""

    episodes: int
    steps: int
    neurons: int
    success: float | None
    mean_steps: float
    mean_return: float
    phase: str = LEARNING
    steps_sd: float | None = None  # standard deviations over the validation episodes
    return_sd: float | None = None


@dataclass(frozen=True)
class Recipe:
    """All that decides a run. Making one checks the names and the settings, and trains nothing."""

    task: Task
    learner: str
    kind: type[Learner]
    preset: str
    settings: Settings
    seed: int
    typed: tuple[str, ...] = ()  # the settings that the user has named
    reward: OwnCode | None = None

    @classmethod
    def of(
        cls,
        task: Source,
        learner: str | type,
        settings: Mapping[str, Any] | None = None,
        *,
        preset: str = "default",
        seed: int | str = 0,
        reward: str | Callable[..., float] | None = None,
    ) -> Recipe:
        """`settings` changes the preset. Its values are text, numbers or entries of a file.

        A user's learner or reward is `file.py:name`, or the class or the function itself.
        """
        seed = Value(seed, "seed").integer(0, MAX_SEED)
        preset = Value(preset, "preset").choice(PRESETS)
        name, kind = find_learner(learner)
        role = OWN if issubclass(kind, OwnLearner) else name
        found = find_task(task, seed, role)
        if role == "q" and isinstance(found.subject, str):  # a table needs a grid over the states
            name, kind = find_learner("uniform-q")
        if role == OWN and preset != "default":
            raise InputError(f"preset {preset}: is for the built-in learners, and not for {name}.")
        if reward is not None and not kind.takes_reward:
            raise InputError(
                f"learner {name} is built on the task's own reward, and takes no other. "
                "Use q, gng-q, i-gng-q, uniform-q, lloyd-q, evolve or a learner of your own."
            )
        code = None if reward is None else own_reward.find_reward(reward)

        def defaults() -> Settings:
            usual = kind.preset(found, preset)
            return own_reward.settings_for(code, usual) if code else usual

        # The defaults depend on how the task is shown, and some of them on the episodes.
        typed = settings or {}
        found = found.adapted(with_typed(defaults(), typed))
        usual = defaults()
        episodes = with_typed(usual, typed).episodes
        chosen = with_typed(stretched(usual, episodes, keeps_sizes=found.is_rugged), typed)
        kind.check(found, chosen)
        if code:
            own_reward.check(chosen)
        names = tuple(name_of(word, chosen) for word in typed)
        return cls(found, name, kind, preset, chosen, seed, names, code)

    @property
    def own_code(self) -> dict[str, str | None]:
        """Words that tell the user's code from any other."""
        learner = self.kind.code.mark if issubclass(self.kind, OwnLearner) else None
        return {"own_learner": learner, "own_reward": self.reward.mark if self.reward else None}

    def describe(self) -> dict[str, Any]:
        settings = dataclasses.asdict(self.settings)
        names = {"method": "learned", "learner": self.learner, "preset": self.preset}
        names |= {key: mark for key, mark in self.own_code.items() if mark}
        return {**names, "seed": self.seed, "settings": settings}


@dataclass(frozen=True)
class Result:
    """`score` is on fresh starts. `episodes`, `steps` and `seconds` are of all phases."""

    policy: Policy
    score: TaskScore
    curve: list[Point]
    settings: Settings
    episodes: int
    steps: int
    seconds: float
    without: Policy | None  # what the learning gave, if another phase has followed
    own: OwnResult | None = None  # with a user's learner, of which `policy` is a copy


class Training:
    """A run that its caller can watch, checkpoint and cut short."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.learner: Learner = recipe.kind(recipe.task, recipe.settings, recipe.seed)
        if recipe.reward:
            reward = own_reward.reward_of(recipe.reward, recipe.task, recipe.settings)
            self.learner.use_reward(reward)
        self.phases: list[Phase] = []  # those that have begun since the learning
        self.curve: list[Point] = []
        self.best: tuple[TaskScore, Policy] | None = None
        self.seconds = 0.0
        self.validated: tuple[int, ...] = (0, 0)  # episodes and steps
        self.rehearsed: tuple[int, ...] = (0, 0)  # the same; see `checkpoint_v1`
        self._player = Player(recipe.task.unshaped)
        self._planned = [
            kind for kind in PHASES if self.learner.has_neurons and kind.length(recipe.settings)
        ]

    @property
    def share(self) -> float:
        """How much of the work is done, from 0 to exactly 1."""
        later = sum(phase.passes / phase.length(self.recipe.settings) for phase in self.phases)
        return (self.learner.share + later) / (1 + len(self._planned))

    def totals(self) -> dict[str, Any]:
        """The episodes and steps that went into the policy, in all and for each phase.

        The curve's own episodes go into it only if they choose the best policy.
        """
        played = self._played()
        if self.recipe.settings.keep_best or any(each.yields_to_better for each in self.phases):
            played["validation"] = self.validated
        episodes, steps = map(sum, zip(*played.values(), strict=True))
        phases = {name: {"episodes": own[0], "steps": own[1]} for name, own in played.items()}
        return {"episodes": episodes, "steps": steps, "phases": phases}

    def _played(self) -> dict[str, tuple[int, ...]]:
        surveyed = tuple(map(operator.add, self.recipe.task.surveyed, self.learner.surveyed))
        played: dict[str, tuple[int, ...]] = {"survey": surveyed} if any(surveyed) else {}
        played[LEARNING] = self.learner.episodes, self.learner.steps
        played |= {"rehearsal": self.rehearsed} if any(self.rehearsed) else {}
        return played | {phase.name: (phase.episodes, phase.steps) for phase in self.phases}

    def run(self) -> Iterator[float]:
        """Yield the share that is done, several times a second, each time fit for a checkpoint."""
        self.learner.warm_up()
        began = time.perf_counter()
        for _ in itertools.chain(self._learn(), self._go_on()):
            self.seconds += time.perf_counter() - began
            yield self.share
            began = time.perf_counter()

    def policy(self) -> Policy:
        """The best policy so far, with the story of its making."""
        made = {**self.recipe.describe(), "prior_knowledge": self.recipe.task.prior_knowledge}
        made |= {**self.totals(), "finished": self.share >= 1}
        if any(self.rehearsed):
            made["prior_knowledge"] += ["rehearsal: an episode can be played again from any state"]
        return dataclasses.replace(self.best[1] if self.best else self.learner.policy(), made=made)

    def compare(self, policy: Policy) -> OwnResult | None:
        """With a user's learner: how true this copy of it is."""
        return self.learner.compare(policy) if isinstance(self.learner, OwnLearner) else None

    def begin_phase(self, given: Policy) -> Phase:
        kind, recipe = self._planned[len(self.phases)], self.recipe
        self.phases.append(kind(self._player, recipe.settings, recipe.seed, given))
        return self.phases[-1]

    def _learn(self) -> Iterator[None]:
        learner, settings = self.learner, self.recipe.settings
        every, stride = settings.evaluate_every or max(settings.episodes // _POINTS, 1), 1
        while learner.share < 1:
            before, began = learner.episodes, time.perf_counter()
            due = (before // every + 1) * every
            learner.learn(min(before + stride, due))
            if before + stride <= due:
                is_quick = time.perf_counter() - began < _SLICE_SECONDS
                stride = stride * 2 if is_quick else max(stride // 2, 1)
            if learner.episodes >= min(due, settings.episodes) or learner.episodes == before:
                policy = learner.policy() if learner.has_neurons else None
                learner.notice(self._add_point(learner.phase, policy, settings.keep_best))
            yield

    def _go_on(self) -> Iterator[None]:
        settings = self.recipe.settings
        for number in range(len(self._planned)):
            assert self.best
            is_begun = number < len(self.phases)
            phase = self.phases[number] if is_begun else self.begin_phase(self.best[1])
            while phase.passes < phase.length(settings):
                yield from phase.run()
                self._add_point(phase.name, phase.policy, phase.yields_to_better)
                yield

    def _add_point(self, phase: str, policy: Policy | None, keeps_best: bool) -> TaskScore:
        """Score the policy, or else the learner itself, on the same starts each time."""
        task, starts = self.recipe.task, range(self.recipe.settings.validation_starts)
        playlist = Playlist.of(self.recipe.seed, VALIDATION, starts, task.max_steps)
        before = self._player.steps
        endings = self._player.charged(policy, playlist) if policy else self.learner.play(playlist)
        now = self._player.score_of(endings)
        self.validated = (
            self.validated[0] + len(starts),
            self.validated[1] + self._player.steps - before,
        )
        episodes, steps = map(sum, zip(*self._played().values(), strict=True))
        work = episodes, steps, len(policy.values) if policy else 0
        point = Point(*work, now.success, now.mean_steps, now.mean_return, phase)
        if len(starts) > 1:
            spreads = [float(each.std(ddof=1)) for each in (endings.steps, endings.returns)]
            point = point._replace(steps_sd=spreads[0], return_sd=spreads[1])
        self.curve.append(point)
        is_worse = self.best and keeps_best and task.merit(self.best[0]) > task.merit(now)
        if policy and not is_worse:
            self.best = now, policy
        return now


def train(
    task: Source,
    learner: str | type,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str = "default",
    seed: int = 0,
    reward: str | Callable[..., float] | None = None,
) -> Result:
    """Train to the end, with no files and no output. The arguments are those of `Recipe.of`."""
    recipe = Recipe.of(task, learner, settings, preset=preset, seed=seed, reward=reward)
    training = Training(recipe)
    for _ in training.run():
        pass
    policy, totals = training.policy(), training.totals()
    tested = score(recipe.task, policy, recipe.settings.test_starts, recipe.seed)
    work = totals["episodes"], totals["steps"], training.seconds
    without = training.phases[0].given if training.phases else None
    own = training.compare(policy)
    return Result(policy, tested, training.curve, recipe.settings, *work, without, own)
