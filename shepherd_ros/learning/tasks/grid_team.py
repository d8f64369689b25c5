"""A grid scenario as a task for a team: the policy is one dog's, and every dog plays it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from shepherd_ros.controllers.policy import Policy
from shepherd_ros.controllers.teams.grid.inputs import INPUTS
from shepherd_ros.learning.grid_team_player import GridTeamPlayer
from shepherd_ros.learning.tasks.pasture import own_seed
from shepherd_ros.learning.tasks.task import Simulator, Task
from shepherd_ros.support.arrays import Array
from shepherd_ros.world import Scenario
from shepherd_ros.world.batch import EPISODE, OUTCOME, ROUND, SEED
from shepherd_ros.world.endings import SOLVED
from shepherd_ros.world.features import box_features
from shepherd_ros.world.flock import refuse_own_sheep
from shepherd_ros.world.grid.batch import GridBatch

PRIOR_KNOWLEDGE = [
    "frame: a dog sees each of the nearest sheep turned so that its way to the targets is ahead",
    "ways: the walks from sheep to targets and from dogs to sheep, around any walls",
    "reflex: how the built-in sheep would answer each move, one round ahead",
    "searching: with dog_range, a fixed rule offers a place that is near and long unseen",
    "shaping: in training, a sheep's steps toward the targets are rewarded, and the border costs",
]
_MOVES_IN_ALL = 50_000_000
_DRAWN_MOVES = 110  # that the drawn fields add to the mean episode


class TeamHerding(Task):
    is_world = True

    def __init__(self, scenario: Scenario) -> None:
        refuse_own_sheep(scenario)
        self.scenario, self.name, self.max_steps = scenario, scenario.name, scenario.max_rounds
        self.actions, self.is_noisy = 5, scenario.is_noisy
        self.return_limits = -float(scenario.max_rounds), 0.0
        self.features = box_features([0.0] * len(INPUTS), [1.0] * len(INPUTS))

    def simulator(self) -> Simulator:
        raise NotImplementedError("a team's policy is played by play_team")

    @property
    def subject(self) -> Scenario:
        return self.scenario

    @property
    def prior_knowledge(self) -> list[str]:
        return list(PRIOR_KNOWLEDGE)

    def suggest(self, learner: str, preset: str) -> Mapping[str, Any]:
        """The longer its episodes, the fewer, so that any field takes about as long."""
        scenario = self.scenario
        agents = scenario.sheep_count + scenario.dog_count
        moves = agents * sum(scenario.size) // (2 if scenario.dog_range is None else 1)
        moves = min(moves, 2000 * scenario.dog_count) * (200 + agents) // 200  # each looks at all
        episodes = max(_MOVES_IN_ALL // (_DRAWN_MOVES + moves // 3), 1)
        few = min(max(15_000 // moves, 2), 100)
        starts = {"validation_starts": few, "test_starts": 10 * few}
        return {"episodes": episodes, **starts}

    def play_team(self, policy: Policy, key: tuple[int, int], numbers: Array, steps: int) -> Array:
        batch = GridBatch(self.scenario, len(numbers))
        batch.clock[:, SEED], batch.clock[:, EPISODE] = own_seed(*key), numbers - 1
        batch.start_next(np.arange(len(numbers)))
        player = GridTeamPlayer(self.scenario, policy)
        for row in range(len(numbers)):
            for _ in player.play(batch, row):
                pass
        is_solved, rounds = batch.clock[:, OUTCOME] == SOLVED, batch.clock[:, ROUND]
        return np.array([is_solved, rounds, is_solved - rounds])
