"""A pasture as a task: the policy is one dog's, and the whole team plays it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from shepherd_ros.controllers.policy import Policy
from shepherd_ros.controllers.teams.pasture.dog import new_mind, ways_of
from shepherd_ros.controllers.teams.pasture.senses import INPUTS
from shepherd_ros.learning.tasks.task import Simulator, Task
from shepherd_ros.learning.team_player import IS_SOLVED, ROUNDS, TeamPlayer
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.chance import round_key
from shepherd_ros.support.errors import InputError
from shepherd_ros.world.features import box_features
from shepherd_ros.world.flock import refuse_own_sheep
from shepherd_ros.world.pasture import Pasture

PRIOR_KNOWLEDGE = [
    "frame: a dog sees one sheep's group along that group's way to the goal, mirrored to one side",
    "ways: the shortest ways to the goal, clear of obstacles, are worked out from the scenario",
    "walking: a dog whose sheep is behind an obstacle walks around it, by a fixed rule",
    "searching: an idle dog walks a fixed round of the field",
]


class PastureTask(Task):
    is_world = True

    def __init__(self, pasture: Pasture) -> None:
        refuse_own_sheep(pasture)
        self.pasture, self.name, self.max_steps = pasture, pasture.name, pasture.max_rounds
        self.actions, self.is_noisy = 2, pasture.is_noisy
        self.return_limits = -float(pasture.max_rounds), 0.0
        self.features = box_features([0.0] * len(INPUTS), [1.0] * len(INPUTS))
        ways_of(pasture)  # which may refuse the obstacles

    def simulator(self) -> Simulator:
        raise InputError(f"{self.name} is a pasture. Train on it with gng-q, i-gng-q or evolve.")

    @property
    def subject(self) -> Pasture:
        return self.pasture

    @property
    def prior_knowledge(self) -> list[str]:
        return list(PRIOR_KNOWLEDGE)

    def suggest(self, learner: str, preset: str) -> Mapping[str, Any]:
        few = max(2000 // self.pasture.sheep_count, 4)
        return {"validation_starts": few, "test_starts": min(10 * few, 500)}

    def play_team(self, policy: Policy, key: tuple[int, int], numbers: Array, steps: int) -> Array:
        mind = new_mind(self.pasture, policy)
        results = TeamPlayer(self.pasture).play(mind, own_seed(*key), numbers, steps)
        is_solved, rounds = results[:, IS_SOLVED], results[:, ROUNDS]
        return np.array([is_solved, rounds, is_solved - rounds])


def own_seed(seed: int, stream: int) -> int:
    """A seed for the rules that is negative, so that `evaluate` never plays its episodes."""
    return -1 - round_key(seed, 0, stream)


PART = PastureTask
