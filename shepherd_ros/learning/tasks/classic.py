"""The thesis's two continuous tasks: the mountain car (10.1.2) and the random world (10.6)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from shepherd_ros.learning.tasks.task import Task, uniform
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.chance import round_key
from shepherd_ros.world.endings import RUNNING, SOLVED
from shepherd_ros.world.features import box_features
from shepherd_ros.world.grid.rules import EAST, NORTH, SOUTH, WEST

WALL, HILLTOP, TOP_SPEED = -1.2, 0.5, 0.07
STRIDE = 0.05  # also the side of the random world's target


@compiled.methods
class Car(NamedTuple):
    """Actions 0, 1 and 2 are backward, neutral and forward."""

    observation: Array  # position and velocity

    def start(self, key: int) -> int:
        self.observation[0] = WALL + (HILLTOP - WALL) * uniform(key, 0)
        self.observation[1] = TOP_SPEED * (2 * uniform(key, 1) - 1)
        return RUNNING

    def step(self, action: int, key: int) -> tuple[float, int]:
        position, velocity = self.observation[0], self.observation[1]
        velocity = velocity + 0.001 * (action - 1) - 0.0025 * math.cos(3 * position)
        velocity = min(max(velocity, -TOP_SPEED), TOP_SPEED)
        position = min(max(position + velocity, WALL), HILLTOP)
        self.observation[0], self.observation[1] = position, 0.0 if position == WALL else velocity
        return (0.0, SOLVED) if position == HILLTOP else (-1.0, RUNNING)

    def is_certain(self, key: int) -> bool:
        return True

    def is_success(self, outcome: int) -> bool:
        return outcome == SOLVED


@compiled.methods
class Walker(NamedTuple):
    observation: Array  # x and y
    corner: tuple[float, float]  # the target's lower left

    def start(self, key: int) -> int:
        self.observation[0], self.observation[1] = uniform(key, 0), uniform(key, 1)
        return RUNNING

    def step(self, action: int, key: int) -> tuple[float, int]:
        x = self.observation[0] + STRIDE * ((action == EAST) - (action == WEST))
        y = self.observation[1] + STRIDE * ((action == NORTH) - (action == SOUTH))
        x, y = min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
        self.observation[0], self.observation[1] = x, y
        arrived = 0 <= x - self.corner[0] <= STRIDE and 0 <= y - self.corner[1] <= STRIDE
        return (0.0, SOLVED) if arrived else (-0.5, RUNNING)

    def is_certain(self, key: int) -> bool:
        return True

    def is_success(self, outcome: int) -> bool:
        return outcome == SOLVED


class MountainCar(Task):
    """A weak car must swing to climb a hill, from any position and velocity."""

    name, actions, max_steps = "mountain-car", 3, 2000
    features = box_features([WALL, -TOP_SPEED], [HILLTOP, TOP_SPEED])
    fewest_steps = 49.25
    return_limits = -1.0 * max_steps, 0.0

    def __init__(self, seed: int = 0) -> None:
        pass

    def simulator(self) -> Car:
        return Car(np.zeros(2))


class RandomWorld(Task):
    """A walk in the unit square to a small target, which the seed places."""

    name, actions, max_steps = "random-world", 4, 400
    return_limits = -0.5 * max_steps, 0.0
    features = box_features([0, 0], [1, 1])

    def __init__(self, seed: int = 0) -> None:
        key = round_key(seed, -1, 0)
        self.corner = (1 - STRIDE) * uniform(key, 0), (1 - STRIDE) * uniform(key, 1)
        starts = np.linspace(0, 1, 1001)[:, None]  # along each axis
        gaps = np.maximum(abs(starts - self.corner - STRIDE / 2) - STRIDE / 2, 0)
        self.fewest_steps = float(np.ceil(gaps / STRIDE).mean(axis=0).sum())

    def suggest(self, learner: str, preset: str) -> dict[str, int]:
        return {"episodes": 50_000} | ({} if preset == "default" else {"error_window": 40})

    def simulator(self) -> Walker:
        return Walker(np.zeros(2), self.corner)
