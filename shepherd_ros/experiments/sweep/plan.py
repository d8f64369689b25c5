"""What a sweep consists of: arms, each of which is run with every seed."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

from shepherd_ros.experiments.intervals import Interval
from shepherd_ros.experiments.sweep import figures
from shepherd_ros.experiments.sweep.sources import Bundle, fingerprint


@dataclass(frozen=True, eq=False)
class Arm:
    """One method with one choice of settings, at one point of one task.

    `recipe` is all that decides the result, apart from the seed. `varied` holds the settings and
    scenario keys that tell it from others, and `levels` a factorial design's -1 or 1 for each axis.
    """

    task: str
    method: str
    varied: Mapping[str, Any]
    levels: tuple[int, ...]
    recipe: Mapping[str, Any]
    bundle: Bundle = field(default_factory=dict, repr=False)
    axes: tuple[str, ...] = ()  # of `varied`: one name for each list of values
    scenario_keys: tuple[str, ...] = ()  # of `varied`
    unprefixed: tuple[str, ...] = ()  # scenario keys that the user may have meant as settings
    max_steps: float = math.inf  # of a task that is no scenario
    return_limits: Interval = (-math.inf, math.inf)
    usual_starts: int = 0  # where the file sets none: the sample that `evaluate` would play

    def to_dict(self) -> dict[str, Any]:
        """All but the user's files, as plain data."""
        return {it.name: getattr(self, it.name) for it in fields(self) if it.name != "bundle"}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Arm:
        known = {it.name: stored[it.name] for it in fields(cls) if it.name in stored}
        known |= {key: tuple(value) for key, value in known.items() if isinstance(value, list)}
        return cls(**known)

    @property
    def choice(self) -> str:
        return listed(self.varied)

    def choice_of(self, of_scenario: bool) -> str:
        """The scenario's part of `choice`, or the rest."""
        names = [name for name in self.varied if (name in self.scenario_keys) == of_scenario]
        return listed({name: self.varied[name] for name in names})

    @cached_property
    def point(self) -> tuple[str, str]:
        """Equal for arms that play the very same scenario, or the same other task."""
        played = [self.recipe.get("scenario"), self.recipe.get("sheep")]
        return self.task, fingerprint([json.dumps(played, sort_keys=True).encode()])

    @property
    def max_rounds(self) -> float:
        """What a failure counts as."""
        return float(self.recipe.get("scenario", {}).get("max_rounds", self.max_steps))

    def limits(self, figure: str) -> Interval:
        is_noisy = bool(self.recipe.get("scenario", {}).get("sheep_noise"))
        return figures.limits(figure, self.max_rounds, self.return_limits, is_noisy)

    @property
    def label(self) -> str:
        return f"{self.method} {self.choice}".strip()

    def key(self, seed: int) -> str:
        """The name of a run. Arms that come to the same recipe share their runs."""
        return f"{self._fingerprint}-{seed}"

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint([json.dumps(self.recipe, sort_keys=True).encode()])


class Run(NamedTuple):
    arm: Arm
    seed: int


@dataclass(frozen=True)
class Sweep:
    name: str
    arms: Sequence[Arm]
    seeds: Sequence[int]
    timeout: float | None = None
    notes: Sequence[str] = ()  # on names in the file that could be read in two ways

    @cached_property
    def references(self) -> dict[tuple[str, str], Arm]:
        """Each point's first arm, with which its others are compared."""
        return {arm.point: arm for arm in reversed(self.arms)}

    def runs(self) -> dict[str, Run]:
        """By key, seed after seed, so that a sweep that is cut short still has its pairs."""
        return {arm.key(seed): Run(arm, seed) for seed in self.seeds for arm in self.arms}

    def studies(self) -> Iterator[list[Arm]]:
        """The arms of each method on each task."""
        groups: dict[tuple[str, str], list[Arm]] = {}
        for arm in self.arms:
            groups.setdefault((arm.task, arm.method), []).append(arm)
        return iter(groups.values())


def listed(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={written(value)}" for name, value in values.items())


def written(value: Any) -> str:
    """A setting's value as a sweep file has it."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
