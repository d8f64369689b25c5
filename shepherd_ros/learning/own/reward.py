"""A user's reward: how it is called and checked, and which defaults give way to it."""

from __future__ import annotations

import dataclasses
from numbers import Real
from typing import Any

import numpy as np

from shepherd_ros.learning.own.code import OwnCode, RewardError, find, place_of
from shepherd_ros.learning.settings import Settings, with_own, without_own
from shepherd_ros.learning.tasks.callbacks import CallbackTask
from shepherd_ros.learning.tasks.task import Reward, RewardStep, Task
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.user_code import blaming
from shepherd_ros.world import Outcome
from shepherd_ros.world.endings import never_arriving

_PREFIX = "reward_"  # of the settings that are its keywords
_LARGEST = 1e9
_ASKED_TWICE = 200  # steps, where the answers are remembered
# These would work against the reward, so they stay off.
_FOR_ROUNDS = {
    "baseline": "it is an estimate of the rounds to go",
    "repair": "it learns from failures alone",
    "condense_starts": "condensing keeps the fewest rounds",
    "searches": "the policy search looks for the fewest rounds",
}
# These are off unless the user knows better.
_UNASSUMING = {"symmetry": False, "keep_best": False, "max_value": _LARGEST, "max_drop": _LARGEST}


def find_reward(given: object) -> OwnCode:
    return find(RewardError, given, ("step",))


def settings_for(code: OwnCode, usual: Settings) -> Settings:
    """A learner's defaults, with the reward's keywords and without what assumes the task's."""
    has = without_own(usual)
    changes = {key: type(has[key])(0) for key in _FOR_ROUNDS if key in has}
    changes |= {key: value for key, value in _UNASSUMING.items() if key in has}
    keywords = {_PREFIX + key: default for key, default in code.keywords.items()}
    return with_own(dataclasses.replace(usual, **changes), keywords, f"a keyword of {code.name}")


def check(settings: Settings) -> None:
    for key, reason in _FOR_ROUNDS.items():
        if without_own(settings).get(key):
            raise InputError(f"setting {key}: must be off with a reward of your own: {reason}.")


def reward_of(code: OwnCode, task: Task, settings: Settings) -> Reward:
    """The user's function, with its keywords set and its answers checked."""
    keywords = {key: getattr(settings, _PREFIX + key) for key in code.keywords}
    call, loss = code.call, never_arriving(settings.discount, task.max_steps)

    def reward(step: RewardStep) -> float:
        if step.outcome is Outcome.LOST:
            step = step._replace(reward=loss)
        try:
            answer = call(step, **keywords)
        except BaseException:
            with blaming(RewardError, code.name, f"in {_words(step)}"):
                raise
        if (type(answer) is float or _is_number(answer)) and abs(answer) <= _LARGEST:
            return float(answer)
        raise RewardError(
            f"reward {code.name} must return one finite number, of at most {_LARGEST:.0e} in size, "
            f"and returned {answer!r:.100} in {_words(step)}.",
            place_of(call),
        )

    is_remembered = task.state_count and not isinstance(task, CallbackTask)
    return _repeatable(reward, code) if is_remembered else reward


def _repeatable(reward: Reward, code: OwnCode) -> Reward:
    """Where states recur, a step's first reward is kept, which would freeze a draw or a count."""
    doubts = iter(range(_ASKED_TWICE))

    def checked(step: RewardStep) -> float:
        answer = reward(step)
        if next(doubts, None) is not None and (again := reward(step)) != answer:
            raise RewardError(
                f"reward {code.name} returned {answer} and then {again} for {_words(step)}. On "
                "the grid a step's reward is remembered, so it must depend on the step alone. "
                "Add chance, or a bonus for new states, in a learner of your own.",
                place_of(code.call),
            )
        return answer

    return checked


def _is_number(answer: Any) -> bool:
    if isinstance(answer, np.ndarray | np.generic):
        return answer.shape == () and answer.dtype.kind in "biuf"
    return isinstance(answer, Real)


def _words(step: RewardStep) -> str:
    before = str(step.before)
    return f"the step from {before[:150]}{'...' * (len(before) > 150)}"
