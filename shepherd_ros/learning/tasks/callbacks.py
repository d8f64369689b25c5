"""Tasks and rewards for which the compiled learners call back into Python."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.learning.tasks.task import Reward, Simulator, Task
from shepherd_ros.support import compiled, interrupts
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.world.endings import ABORTED, LOST, SOLVED

Call = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
_OUTCOMES = ABORTED + 1


@compiled.methods
class CallbackSimulator(NamedTuple):
    """The two functions fill the arrays, and return the outcome."""

    observation: Array
    reward: Array  # one number
    succeeded: Array  # one flag
    reset: Callable[[int], int]  # takes a seed
    advance: Callable[[int], int]  # takes an action

    def start(self, key: int) -> int:
        return self.reset(key)

    def step(self, action: int, key: int) -> tuple[float, int]:
        outcome = self.advance(action)
        return self.reward[0], outcome

    def is_certain(self, key: int) -> bool:
        return False

    def is_success(self, outcome: int) -> bool:
        return bool(self.succeeded[0])


@compiled.methods
class RewardedSimulator(NamedTuple):
    """Another simulator with a user's reward. The memo keeps that as it keeps any other.

    The reward says what losing is worth, so a lost episode simply ends, as a solved one does.
    """

    observation: Array
    inner: Simulator
    before: Array  # the observation before the step
    reward: Array  # one number: the default, which `ask` replaces
    ask: Callable[[int], int]  # takes the action and the outcome in one, and returns the outcome

    def start(self, key: int) -> int:
        return self.inner.start(key)

    def step(self, action: int, key: int) -> tuple[float, int]:
        for axis in range(len(self.before)):
            self.before[axis] = self.observation[axis]
        self.reward[0], outcome = self.inner.step(action, key)
        outcome = self.ask(action * _OUTCOMES + outcome)
        return self.reward[0], outcome

    def is_certain(self, key: int) -> bool:
        return self.inner.is_certain(key)

    def is_success(self, outcome: int) -> bool:
        return self.inner.is_success(outcome)


def rewarded(
    task: Task, inner: Simulator, reward: Reward, guard: CallbackGuard | None = None
) -> RewardedSimulator:
    """With a `guard` it is for compiled code, and without one for Python."""
    before, earned = np.zeros(len(inner.observation)), np.zeros(1)

    def ask(both: int) -> int:
        action, outcome = divmod(both, _OUTCOMES)
        if outcome != ABORTED:
            step = task.last_step(inner, before.tolist(), action, earned.item(), outcome)
            # As exact as the memo is, or a resumed run would differ from an unbroken one.
            earned[0] = np.float32(reward(step))
        return SOLVED if outcome == LOST else outcome

    call = guard.guarded(ask) if guard else ask
    return RewardedSimulator(inner.observation, inner, before, earned, call)


class CallbackGuard:
    """No exception can pass through compiled code, so errors and Ctrl-C wait until it returns."""

    name = ""  # of the task
    _fault: BaseException | None = None

    def guarded(self, call: Callable[[int], int]) -> Any:
        """`call` as a function of a simulator."""

        def answer(number: int) -> int:
            try:
                outcome = call(number)
            except ShepherdError as error:
                self._fault = self._fault or error
            except (Exception, SystemExit) as error:
                problem = f"task {self.name} failed: {type(error).__name__}: {error}"
                self._fault = self._fault or ShepherdError(problem)
            except KeyboardInterrupt as error:  # a second one, for an environment that hangs
                self._fault = error
            return ABORTED if self._fault or interrupts.pending() else outcome

        return Call(answer)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._fault = None
        with interrupts.held(unless_compiling=True):
            yield
        if self._fault:
            raise self._fault


class CallbackTask(CallbackGuard, Task):
    """A task whose simulator is a `CallbackSimulator`."""
