"""Play any controller episode by episode, through the referee."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.controllers import lookup
from shepherd_ros.controllers.protocol import Handler
from shepherd_ros.experiments.evaluation.measures import MEASURES, add_state
from shepherd_ros.experiments.evaluation.selection import Results, Selection, measured
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.progress import progress
from shepherd_ros.world import Referee, Snapshot, World
from shepherd_ros.world.endings import with_clock
from shepherd_ros.world.snapshot import OUTCOMES

_REMEMBERED_ROUNDS = 1 << 17

Ending = Sequence[float]  # an episode's outcome, its rounds and any MEASURES


class EpisodeSource(NamedTuple):
    """A `Selection` in a form that needs no numba. Without `starts`, the seed draws them."""

    scenario: World
    seed: int
    starts: Sequence[Array] | None
    in_goal: Callable[[Any], Any] | None

    @classmethod
    def of(cls, episodes: Selection) -> EpisodeSource:
        return cls(episodes.scenario, episodes.seed, episodes.listed_starts(), episodes.in_goal)

    def referees(self, kind: Callable[..., Referee] = Referee) -> Callable[[int], Referee]:
        """From an episode to a referee at its start."""
        world, seed = self.scenario, self.seed
        if not self.starts:
            return partial(kind, world, seed)
        # Episodes from all starts keep meeting, and without noise a round always ends the same way.
        if not world.is_noisy:
            kind = partial(_Remembering, {})
        state, (dogs, sheep) = type(world.start()), self.starts
        return lambda n: kind(world, seed, n, state(dogs[n].tolist(), sheep[n].tolist()))

    def play(self, handler: Handler, referee: Referee) -> Ending:
        """Play the referee's episode out."""
        if not self.in_goal:
            deque(handler.play_out(referee), maxlen=0)
            return int(referee.now.outcome), referee.now.round
        totals, dogs = [0.0] * len(MEASURES), referee.now.state.dogs
        for now in handler.play_out(referee):
            add_state(totals, dogs, dogs := now.state.dogs, now.state.sheep)
        is_in = self.in_goal(np.array(now.state.sheep))
        measures = measured(self.scenario, np.array(totals), now.round, is_in)
        return int(now.outcome), now.round, *measures.tolist()


def enter(results: Results, episode: int, ending: Ending) -> None:
    results.outcomes[episode], results.rounds[episode] = ending[:2]
    if results.measures is not None:
        results.measures[episode] = ending[2:]


def play_here(
    episodes: Selection, controller: str, arguments: Mapping[str, Any], doing: str
) -> Results:
    """In this process, where the controller's first fault is raised."""
    source, results = EpisodeSource.of(episodes), episodes.blank_results()
    with progress(doing, episodes.count, "episodes") as bar:
        handler, referee_of = lookup.load(controller, source.scenario, arguments), source.referees()
        for episode in range(episodes.count):
            enter(results, episode, source.play(handler, referee_of(episode)))
            bar.update()
    return results


class _Remembering(Referee):
    """Looks up the rounds that it, or another with the same `memory`, has played before."""

    def __init__(self, memory: dict[Any, Snapshot], *episode: Any) -> None:
        super().__init__(*episode)
        self._memory = memory

    def play(self, actions: Any) -> Snapshot:
        world, now = self.scenario, self.now
        key, rounds = (now.state.dogs, now.state.sheep, actions), now.round + 1
        if (known := self._memory.get(key)) is None:
            if len(self._memory) >= _REMEMBERED_ROUNDS:
                self._memory.clear()
            known = self._memory[key] = Referee(world, start=now.state).play(actions)
        outcome = OUTCOMES[with_clock(known.outcome, rounds, world.max_rounds)]
        self.now = Snapshot(now.seed, now.episode, rounds, known.cause, outcome, *known[5:])
        return self.now
