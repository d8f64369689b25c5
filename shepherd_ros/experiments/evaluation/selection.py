"""Which episodes an evaluation plays, and how each of them ended."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shepherd_ros.experiments.evaluation.measures import BROUGHT_IN, DOG_PATH, MEASURES, SPREAD
from shepherd_ros.support.arrays import Array
from shepherd_ros.world import World
from shepherd_ros.world.batch import EPISODE, OUTCOME, ROUND, SEED, Batch, new_batch

KINDS = ("all", "inner", "outer")
SAMPLE, MAX_SAMPLE = 1_000, 10_000_000
_AGENTS_AT_ONCE = 1 << 15
_COUNTS = (SAMPLE, 500, 200, 100, 50, 20, 10, 5)


def round_sample(affordable: float) -> int:
    """A round number of episodes within what is affordable, from 2 to `SAMPLE`."""
    return next((count for count in _COUNTS if count <= affordable), 2)


class Results(NamedTuple):
    """For each episode, its `Outcome`, its rounds and, if they were taken, a row of MEASURES."""

    outcomes: Array
    rounds: Array
    measures: Array | None = None

    @classmethod
    def empty(cls, count: int) -> Results:
        return cls(np.zeros(count, np.uint8), np.zeros(count, np.int32))


@dataclass(frozen=True)
class Selection:
    """Episodes 0 to `count` - 1 of a seed. `kind` is "sample", or one of KINDS.

    `in_goal` tells which places [..., x or y] are in the goal. Without it nothing is measured.
    `spells_starts` is whether a start's places are of use to a reader.
    """

    scenario: World
    seed: int
    count: int
    kind: str = "sample"
    in_goal: Callable[[Array], Array] | None = None
    spells_starts: bool = True

    @property
    def is_exact(self) -> bool:
        """Whether the figures are free of sampling error."""
        return self.kind != "sample" and not self.scenario.is_noisy

    def begin(self, episodes: Array) -> Batch:
        """These episodes at their starts."""
        batch = new_batch(self.scenario, len(episodes))
        batch.clock[:, SEED], batch.clock[:, EPISODE] = self.seed, episodes - 1
        batch.start_next(np.arange(len(episodes)))
        return batch

    def listed_starts(self) -> tuple[Array, Array] | None:
        """The dogs' and the sheep's places [episode, agent, x or y], unless the seed draws them."""
        return None

    def groups(self) -> dict[str, Array]:
        """Masks of the episodes of each kind of start, where the kinds are known."""
        return {}

    def blank_results(self) -> Results:
        measures = np.zeros((self.count, len(MEASURES))) if self.in_goal else None
        return Results.empty(self.count)._replace(measures=measures)

    def record(self, results: Results, ended: Batch, totals: Array) -> None:
        """Enter episodes that are over. `totals` has their sums from `measures.add_state`."""
        episodes, rounds = ended.clock[:, EPISODE], ended.clock[:, ROUND]
        results.outcomes[episodes], results.rounds[episodes] = ended.clock[:, OUTCOME], rounds
        if self.in_goal and results.measures is not None:
            is_in = self.in_goal(ended.positions(ended.sheep))
            results.measures[episodes] = measured(self.scenario, totals, rounds, is_in)

    def chunks(self, at_least: int = 1) -> Iterator[Array]:
        """The episodes in `at_least` runs, if there are so many, each small enough to hold."""
        size = 1 + _AGENTS_AT_ONCE // (self.scenario.dog_count + self.scenario.sheep_count)
        size = max(1, min(size, self.count // at_least))
        for first in range(0, self.count, size):
            yield np.arange(first, min(first + size, self.count), dtype=np.int64)


def measured(world: World, totals: Array, rounds: Array | int, is_in: Array) -> Array:
    """The MEASURES of an episode, or of many, from its sums and the sheep that end in the goal."""
    found = np.empty_like(totals)
    found[..., BROUGHT_IN] = is_in.mean(axis=-1)
    found[..., DOG_PATH] = totals[..., DOG_PATH] / world.dog_count
    found[..., SPREAD] = totals[..., SPREAD] / (world.sheep_count * (rounds + 1))
    return found
