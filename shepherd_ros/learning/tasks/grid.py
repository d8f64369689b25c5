"""A grid scenario as a task: its features, its rewards and its simulator."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.controllers.neurons import plain
from shepherd_ros.learning.settings import Settings
from shepherd_ros.learning.tasks import grid_presets
from shepherd_ros.learning.tasks.task import Observation, RewardStep, Task
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Scenario
from shepherd_ros.world.endings import RUNNING, SOLVED, round_reward
from shepherd_ros.world.features import Features, box_features
from shepherd_ros.world.grid import batch  # noqa: F401 - lets kernels call the rules
from shepherd_ros.world.grid.board import Board, Ints, distance, spot_at
from shepherd_ros.world.grid.features import MOVES, herding_features, locate, split_joint
from shepherd_ros.world.grid.rules import judge, play_noisy_round, strays
from shepherd_ros.world.grid.starts import Starts, draw_start
from shepherd_ros.world.grid.state import ACTIONS
from shepherd_ros.world.snapshot import OUTCOMES

MAX_DOGS = 4  # a neuron holds a value for each of the 5 ** dogs joint actions


@dataclass(frozen=True, eq=False)
class Herding(Task):
    """The reward is -1 for each round but the one that solves the episode.

    With `baseline`, a round also earns what it takes off `estimate`, so that a value counts only
    the rounds that are wasted. Those change little from one state to the next.
    """

    scenario: Scenario
    symmetry: bool = True
    offsets: bool = True
    baseline: bool = False
    even_sheep: bool = False
    is_world = is_whole = True

    def __post_init__(self) -> None:
        scenario = self.scenario
        advice = "Train on its Gymnasium or PettingZoo environment instead."
        scenario.require_reflex("this learner", advice)
        scenario.require_full_sight("this learner", "Train a team, with --learner actor-critic.")
        if scenario.dog_count > MAX_DOGS:
            raise InputError(
                f"scenario {scenario.name} has {scenario.dog_count} dogs, and the learners take at "
                f"most {MAX_DOGS}. For more, use --learner actor-critic or controller:=planner."
            )
        agents = scenario.dog_count + scenario.sheep_count
        seen = herding_features(scenario, fold=self.symmetry)
        if self.even_sheep:
            seen = even_features(scenario)._replace(turns=seen.turns)
        if not self.offsets:
            corner = [max(side - 1, 1) for side in scenario.size]
            seen = box_features([0, 0] * agents, corner * agents)._replace(turns=seen.turns)
        # Turning makes one state of several, but for those whose sheep are centred on the middle.
        room = math.prod(scenario.size) - len(scenario.obstacles) - agents + 1
        centred = scenario.state_count // room if seen.turns > 1 else 0
        vars(self).update(
            name=scenario.name,
            actions=MOVES**scenario.dog_count,
            max_steps=scenario.max_rounds,
            return_limits=(-float(scenario.max_rounds), 0.0),
            features=seen,
            is_noisy=scenario.is_noisy,
            is_rugged=bool(scenario.obstacles),
            state_count=scenario.state_count // seen.turns + centred,
        )

    @property
    def subject(self) -> Scenario:
        return self.scenario

    @property
    def prior_knowledge(self) -> list[str]:
        told = {
            f"symmetry: the field looks the same in {self.features.turns} turns": (
                self.features.turns > 1
            ),
            "offsets: sheep are seen from the targets, and dogs from the sheep": self.offsets,
            "baseline: the walks from sheep to targets, around any walls, and the distances from "
            "dogs to sheep": self.baseline,
        }
        return [fact for fact, is_used in told.items() if is_used]

    @property
    def condensing_features(self) -> Features:
        if not self.offsets:
            return super().condensing_features
        return even_features(self.scenario)._replace(turns=self.features.turns)

    @property
    def unshaped(self) -> Herding:
        return replace(self, baseline=False)

    def suggest(self, learner: str, preset: str) -> grid_presets.Layer:
        if preset != "default" and learner != "ennc-ql":
            return grid_presets.published(learner)
        return grid_presets.default(self.scenario, learner, self.state_count, self.baseline)

    def adapted(self, settings: Settings) -> Herding:
        shown = {key: getattr(settings, key) for key in ("symmetry", "offsets", "even_sheep")}
        return replace(self, baseline=getattr(settings, "baseline", False), **shown)

    @cached_property
    def ways(self) -> Array:
        """Each spot's walking distance to the nearest target."""
        board, spots = self.scenario.board(), self.scenario.spots(self.scenario.targets)
        ways = dict.fromkeys(spots, 0)
        for spot in spots:
            for step in board.steps:
                if not board.grid[spot + step] and spot + step not in ways:
                    ways[spot + step] = ways[spot] + 1
                    spots.append(spot + step)
        table = np.zeros(len(board.grid), np.int64)
        table[list(ways)] = list(ways.values())
        return table

    def simulator(self) -> GridSimulator:
        scenario, size = self.scenario, len(self.features.origin)
        listed = [] if isinstance(scenario.sheep, int) else scenario.spots(scenario.sheep)
        if listed and judge(scenario.board(), listed) != RUNNING:
            raise InputError(f"scenario {scenario.name}: is over as it starts. Move the sheep.")
        frame = box_features([0] * size, [1] * size)._replace(
            offsets=self.features.offsets, turns=self.features.turns
        )
        dogs, next_dogs, moves = np.zeros((3, scenario.dog_count), np.int64)
        sheep, next_sheep = np.zeros((2, scenario.sheep_count), np.int64)
        return GridSimulator(
            np.zeros(size),
            *scenario.arrays(),
            float(scenario.sheep_noise),
            frame,
            self.baseline,
            self.ways,
            Agents(dogs, sheep, moves, next_dogs, next_sheep),
        )

    def plain_simulator(self) -> GridSimulator:
        return plain(self.simulator())

    def last_step(
        self, simulator: Any, before: Sequence[float], action: int, reward: float, outcome: int
    ) -> RewardStep:
        scenario = self.scenario
        dogs, sheep, moves, *after = (
            each if isinstance(each, list) else each.tolist() for each in simulator.agents
        )
        actions, now = tuple([ACTIONS[move] for move in moves]), scenario.state_at(dogs, sheep)
        return RewardStep(
            scenario, now, actions, scenario.state_at(*after), OUTCOMES[outcome], reward
        )

    @property
    def bounds(self) -> tuple[Array, Array]:
        scenario = self.scenario
        high = np.tile(np.subtract(scenario.size, 1), scenario.sheep_count + scenario.dog_count)
        is_offset = self.offsets & (np.arange(len(high)) >= 2 * scenario.sheep_count)
        return -high * is_offset, high

    def all_observations(self, most: int) -> list[Observation] | None:
        scenario = self.scenario
        if scenario.state_count > most:
            return None
        simulator, (width, height) = self.plain_simulator(), scenario.size
        found: dict[Observation, None] = {}
        cells = itertools.product(range(width), range(height))
        spots = scenario.spots(filter(scenario.is_free, cells))
        for sheep in itertools.combinations(spots, scenario.sheep_count):
            others = [spot for spot in spots if spot not in sheep]
            for dogs in itertools.permutations(others, scenario.dog_count):
                locate(simulator.frame, simulator.board, [*dogs], [*sheep], simulator.observation)
                found[tuple(map(int, simulator.observation))] = None
        return list(found)


def even_features(scenario: Scenario) -> Features:
    """The best action changes most near the sheep, so only the dogs' offsets are warped."""
    sheep_scale = min(max(round(27 / max(scenario.size), 2), 0.75), 1.5)  # found by trial
    features = herding_features(scenario, sheep_scale, dog_scale=4.0)
    features.warp[: 2 * scenario.sheep_count] = False
    return features


class Agents(NamedTuple):
    """The buffers of one round."""

    dogs: Array
    sheep: Array
    moves: Array
    next_dogs: Array
    next_sheep: Array


@compiled.methods
class GridSimulator(NamedTuple):
    """The observation is the whole state. Where the field is symmetric, it has been turned."""

    observation: Array  # x and y of each sheep, and then of each dog
    board: Board
    starts: Starts
    noise: float
    frame: Features  # folds and offsets, and does not scale
    baseline: bool
    ways: Array
    agents: Agents

    def start(self, key: int) -> int:
        dogs, sheep = self.agents.dogs, self.agents.sheep
        draw_start(self.board, self.starts, key, 0, dogs, sheep)
        locate(self.frame, self.board, dogs, sheep, self.observation)
        return judge(self.board, sheep)

    def step(self, action: int, key: int) -> tuple[float, int]:
        board, (dogs, sheep, moves, next_dogs, next_sheep) = self.board, self.agents
        _place(board, self.observation, self.frame.offsets, dogs, sheep)
        split_joint(action, moves)
        play_noisy_round(board, dogs, sheep, moves, next_dogs, next_sheep, self.noise, key)
        locate(self.frame, board, next_dogs, next_sheep, self.observation)
        outcome = judge(board, next_sheep)
        if not self.baseline:
            return round_reward(outcome), outcome
        left = estimate(board, self.ways, next_dogs, next_sheep)
        left = board.sheep_range if outcome == SOLVED else left
        return estimate(board, self.ways, dogs, sheep) - left - 1.0, outcome

    def is_certain(self, key: int) -> bool:
        for i in range(len(self.agents.sheep)):
            if strays(self.noise, key, i):
                return False
        return True

    def is_success(self, outcome: int) -> bool:
        return outcome == SOLVED


@compiled.inlined
def _place(board: Board, cells: Array, offsets: bool, dogs: Ints, sheep: Ints) -> None:
    """Put the agents where an observation shows them."""
    for i in range(len(sheep)):
        sheep[i] = spot_at(board, int(cells[2 * i]), int(cells[2 * i + 1]))
    x, y = (cells[0], cells[1]) if offsets else (0.0, 0.0)
    for i in range(len(dogs)):
        at = 2 * (len(sheep) + i)
        dogs[i] = spot_at(board, int(x + cells[at]), int(y + cells[at + 1]))


@compiled.inlined
def estimate(board: Board, ways: Ints, dogs: Ints, sheep: Ints) -> int:
    """Rounds to go, roughly: the sheep's walks to a target, and the nearest dog's to a sheep."""
    rounds, nearest = 0, board.width + board.height
    for i in range(len(sheep)):
        rounds += ways[sheep[i]]
        for j in range(len(dogs)):
            nearest = min(nearest, distance(board, dogs[j], sheep[i]))
    return rounds + nearest


PART = Herding
