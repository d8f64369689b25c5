"""Q-learning on neurons that stay where they are put. With one on every state, it is tabular."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any, ClassVar

import numpy as np

from shepherd_ros.controllers.policy import MAX_BYTES, Policy
from shepherd_ros.learning import presets
from shepherd_ros.learning.gng_q import gng_q, i_gng_q
from shepherd_ros.learning.gng_q.gas import Gas, new_gas
from shepherd_ros.learning.gng_q.nearest import (
    Finder,
    OwnNeuron,
    live_network,
    memo_fields,
    nearest_neurons,
)
from shepherd_ros.learning.gng_q.rule import Rule, new_traces
from shepherd_ros.learning.learner import Learner
from shepherd_ros.learning.memo import NEVER_LOOKED_UP, PASSING_ROWS, Memo, enter, new_memo
from shepherd_ros.learning.settings import GasSettings, QSettings, Settings, with_defaults
from shepherd_ros.learning.tasks.callbacks import CallbackGuard, rewarded
from shepherd_ros.learning.tasks.grid import Herding
from shepherd_ros.learning.tasks.task import Reward, Task
from shepherd_ros.planning.limits import check_size
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import InputError, ShepherdError
from shepherd_ros.world.endings import never_arriving
from shepherd_ros.world.features import points_of

_COOLING_FROM, _COOLING_STEPS = 0.8, 20
_LAST_STEPS = 4  # of an episode that is cut off: the repair learns from these


class FixedQ(Learner):
    """Subclasses say where the neurons are, in `place`."""

    settings_class: ClassVar[type[Settings]] = QSettings
    takes_reward = True

    def __init__(self, task: Task, settings: QSettings, seed: int) -> None:
        super().__init__(task, settings, seed)
        self.tuning = tuning = with_defaults(GasSettings, dataclasses.asdict(settings))
        self._algorithm = gng_q.learn if tuning.neighbours == 1 else i_gng_q.learn
        self._repair_from = settings.episodes - int(settings.repair * settings.episodes)
        self.memo, self._guard = self.new_memo(), CallbackGuard()
        is_connected = tuning.connections != "none"
        self.gas = new_gas(self.place(), task.actions, tuning.initial_value, is_connected)
        self.adopt(self.gas)

    @classmethod
    def preset(cls, task: Task, name: str) -> Settings:
        return with_defaults(cls.settings_class, *presets.layers(task, "grid", name))

    @property
    def phase(self) -> str:
        return "repair" if self.episodes > self._repair_from else super().phase

    def place(self) -> Array:
        """The neurons' positions, as features of the task."""
        raise NotImplementedError

    def new_memo(self) -> Memo:
        """Neurons that move would outdate it with every episode, so they get none."""
        k, needs_runner_up = self.tuning.neighbours, self.tuning.connections == "topological"
        fields = memo_fields(max(k, 1 + needs_runner_up), k)
        return new_memo(self.task, fields, 0 if self.tuning.movement else None)

    def new_finder(self) -> Finder:
        layout = self.task.features, self.gas.positions, self.tuning.power
        return nearest_neurons(self.memo, *layout, is_still=not self.tuning.movement)

    def adopt(self, gas: Gas) -> None:
        """Go on with these neurons."""
        if not np.array_equal(self.gas.positions, gas.positions[: len(self.gas.positions)]):
            self.memo.rows["version"][: self.memo.used[0]] = NEVER_LOOKED_UP
        self.gas, traced = gas, len(gas.errors) if self.tuning.trace_decay else 0
        self._traces, self._finder = new_traces(traced, self.task.actions), self.new_finder()
        if self.task.team:
            neurons = live_network(
                gas.positions, gas.values, self.tuning.power, is_still=not self.tuning.movement
            )
            simulator = self.task.team_simulator(neurons, self.tuning.neighbours, self.reward)
            self.memo = self.memo._replace(simulator=simulator)

    def use_reward(self, reward: Reward) -> None:
        super().use_reward(reward)
        if self.task.team:
            self.adopt(self.gas)
        else:
            simulator = rewarded(self.task, self.memo.simulator, reward, self._guard)
            self.memo = self.memo._replace(simulator=simulator)

    def warm_up(self) -> None:
        self.run(self.episodes)

    def learn(self, until: int) -> None:
        self.run(min(until, self.settings.episodes))

    def run(self, until: int) -> None:
        """Learn toward episode `until`, but not past a change of the rule."""
        if self.episodes < self._repair_from:
            rule, end = self._cooled(self.rule())
        else:
            rule, end = self._repairing(), until
        parts = rule, self.gas, self._traces, self.memo, self._finder
        # The guard makes Ctrl-C wait, which on a first run would be for the whole compile.
        with self._guard.running() if self.reward else nullcontext(), self.task.running():
            self.episodes, steps = self._algorithm(*parts, self.episodes, min(until, end))
        self.steps += steps

    def _cooled(self, rule: Rule) -> tuple[Rule, int]:
        """The rule with its present learning rate, and the episode until which that holds."""
        total = self._repair_from
        stage = max(1, round(total * (1 - _COOLING_FROM) / _COOLING_STEPS))
        left = min((total - self.episodes - 1) // stage, _COOLING_STEPS)
        rate = rule.learning_rate * self.tuning.cooling ** (1 - left / _COOLING_STEPS)
        return rule._replace(learning_rate=rate), total - stage * left

    def _repairing(self) -> Rule:
        """Play greedily, and learn only as an episode is lost or drags on.

        A neuron's values are averages, so a few of its states may get an action that leads in a
        circle. A random action frees the dog while it explores, and other states outvote these.
        """
        plain: dict[str, Any] = {
            "exploration": 0.0,
            "rate_decay": 0.0,
            "trace_decay": 0.0,
            "averaging": False,
        }
        rate = min(self.tuning.repair_rate, self.tuning.learning_rate)
        return FixedQ.rule(self)._replace(
            learning_rate=rate, patience=self.tuning.max_steps - _LAST_STEPS, **plain
        )

    def rule(self) -> Rule:
        """For neurons that neither move nor multiply."""
        named = {key: value for key, value in vars(self.tuning).items() if key in Rule._fields}
        loss = never_arriving(self.tuning.discount, self.task.max_steps)
        return Rule(seed=self.seed, loss=loss, **named)._replace(movement=0.0)

    def neurons(self) -> tuple[Array, Array]:
        return self.gas.positions, self.gas.values

    def policy(self) -> Policy:
        (positions, values), task, tuning = self.neurons(), self.task, self.tuning
        if not np.isfinite(values).all():
            raise ShepherdError("the values have diverged. Lower learning_rate or trace_decay.")
        look_up = tuning.neighbours, tuning.power
        return Policy(positions, values, task.features, task.subject, *look_up, team=task.team)

    def state(self) -> dict[str, Array]:
        return {key: array for key, array in self.gas._asdict().items() if key != "isolated"}

    def restore(self, state: Mapping[str, Array]) -> None:
        stored = {key: state[key] for key in Gas._fields if key != "isolated"}
        self.adopt(Gas(**stored, isolated=np.zeros(len(state["errors"]), bool)))


class TabularQ(FixedQ):
    """Watkins's Q(lambda). Its neuron file has a neuron on each state that it has reached."""

    @classmethod
    def preset(cls, task: Task, name: str) -> Settings:
        return with_defaults(cls.settings_class, *presets.layers(task, "q", name))

    @classmethod
    def check(cls, task: Task, settings: QSettings) -> None:
        if not isinstance(task, Herding):
            raise InputError(f"learner q: {task.name} has no cells for a table. Use gng-q.")
        advice = "Use gng-q, or controller:=planner."
        check_size(task.scenario, 60 * task.actions / task.features.turns, advice)
        if task.state_count * (8 * len(task.features.origin) + 4 * task.actions) > MAX_BYTES:
            count = f"{task.state_count:,} states"
            raise InputError(f"learner q: {count} do not fit a neuron file. {advice}")

    def place(self) -> Array:
        return np.zeros((len(self.memo.rows), 0))  # the memo knows where they are

    def new_memo(self) -> Memo:
        return new_memo(self.task, memo_fields(1, 1), self.task.state_count)

    def new_finder(self) -> Finder:
        return OwnNeuron(self.task.features)

    def neurons(self) -> tuple[Array, Array]:
        reached = slice(PASSING_ROWS, self.memo.used[0])
        positions = points_of(self.task.features, self.memo.observations[reached])
        return positions, self.gas.values[reached]

    def state(self) -> dict[str, Array]:
        positions, values = self.neurons()
        visits = self.gas.visits[PASSING_ROWS : self.memo.used[0]]
        return {"positions": positions, "values": values, "visits": visits}

    def restore(self, state: Mapping[str, Array]) -> None:
        origin, scale, warp = self.task.features[:3]
        raw = state["positions"] / scale
        rows = np.empty(len(raw), np.int64)
        _enter_all(self.memo, np.round(origin + np.where(warp, raw * abs(raw), raw)), rows)
        self.gas.values[rows], self.gas.visits[rows] = state["values"], state["visits"]


@compiled.lean_kernel
def _enter_all(memo: Memo, observations: Array, rows: Array) -> None:
    for i in range(len(rows)):
        for axis in range(observations.shape[1]):
            memo.simulator.observation[axis] = observations[i, axis] + 0.0  # there is no cell -0
        rows[i] = enter(memo, 0)
