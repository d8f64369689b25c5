"""Fernández and Borrajo's two tasks: a robot at any real position takes steps of length 1."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from shepherd_ros.learning.tasks.task import Task, uniform
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.world.endings import RUNNING, SOLVED
from shepherd_ros.world.features import box_features
from shepherd_ros.world.grid.rules import EAST, NORTH, SOUTH, WEST

PRIZE = 100.0
FREE, WALL, GOAL = b".#*"
_GRAIN = 2.0**-20  # starts lie on this grid, so that steps add up without rounding


@compiled.methods
class FloorRobot(NamedTuple):
    """A step into a wall or off the floor leaves it where it is."""

    observation: Array  # x and y
    cells: Array

    def start(self, key: int) -> int:
        (height, width), cell, draw = self.cells.shape, -1, 2
        while cell < 0 or self.cells[cell // width, cell % width] != FREE:
            cell, draw = int(uniform(key, draw) * width * height), draw + 1
        self.observation[0] = cell % width + (uniform(key, 0) // _GRAIN + 0.5) * _GRAIN
        self.observation[1] = cell // width + (uniform(key, 1) // _GRAIN + 0.5) * _GRAIN
        return RUNNING

    def step(self, action: int, key: int) -> tuple[float, int]:
        height, width = self.cells.shape
        x = self.observation[0] + ((action == EAST) - (action == WEST))
        y = self.observation[1] + ((action == NORTH) - (action == SOUTH))
        ahead = self.cells[int(y), int(x)] if 0 < x < width and 0 < y < height else WALL
        if ahead != WALL:
            self.observation[0], self.observation[1] = x, y
        return (PRIZE, SOLVED) if ahead == GOAL else (0.0, RUNNING)

    def is_certain(self, key: int) -> bool:
        return True

    def is_success(self, outcome: int) -> bool:
        return outcome == SOLVED


class Floor(Task):
    """`plan` is drawn with north at the top. `cells[y, x]` is FREE, WALL or GOAL."""

    actions, max_steps = 4, 100
    return_limits = 0.0, PRIZE
    plan: str
    discount: float

    def __init__(self, seed: int = 0) -> None:
        self.cells = np.array([list(row.encode()) for row in reversed(self.plan.split())])
        self.features = box_features([0, 0], self.cells.shape[::-1])
        self.fewest_steps = _mean_walk(self.cells)

    def suggest(self, learner: str, preset: str) -> dict[str, float]:
        return {"discount": self.discount}

    def simulator(self) -> FloorRobot:
        return FloorRobot(np.zeros(2), self.cells)


def _mean_walk(cells: Array) -> float:
    """From the free cells to the nearest goal."""
    walks = np.where(cells == GOAL, 0, np.inf)
    for _ in range(cells.size):
        wide = np.pad(walks, 1, constant_values=np.inf)
        beside = np.min([wide[:-2, 1:-1], wide[2:, 1:-1], wide[1:-1, :-2], wide[1:-1, 2:]], axis=0)
        walks = np.where(cells == FREE, beside + 1, walks)
    return float(walks[cells == FREE].mean())


class GridWorld(Floor):
    """Section 2 of the paper. Its longest path has 8 steps, so the goal is in a corner."""

    name, discount = "grid-world", 0.5
    plan = """
        ....*
        .....
        .....
        .....
        .....
    """


class Office(Floor):
    """Section 4 of the paper gives the size, and two goals in two rooms. The plan is our own."""

    name, discount = "office", 0.9
    plan = """
        ########################
        #.....#.....#.....#....#
        #.*...#.....#.....#....#
        #.....#.....#.....#....#
        #.....#.....#.....#....#
        #.....#.....#.....#....#
        ###.#####.#####.####.###
        #......................#
        #......................#
        #..########..########..#
        #..#......#..#......#..#
        #.........#..#.........#
        #..########..########..#
        #......................#
        #......................#
        ###.#####.#####.####.###
        #.....#.....#.....#....#
        #.....#.....#.....#....#
        #.....#.....#.....#..*.#
        #.....#.....#.....#....#
        ########################
    """
