"""Score many controllers side by side, whatever some of them do."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from shepherd_ros.controllers import lookup
from shepherd_ros.experiments.evaluation.evaluator import Evaluator
from shepherd_ros.experiments.evaluation.faults import UNPLAYED, Conduct, one_line, printable
from shepherd_ros.experiments.evaluation.isolated.entrant import Entrant
from shepherd_ros.experiments.evaluation.isolated.schedule import play_all
from shepherd_ros.experiments.evaluation.isolated.worker import Job
from shepherd_ros.experiments.evaluation.refereed import EpisodeSource
from shepherd_ros.experiments.evaluation.scores import Score, score
from shepherd_ros.experiments.evaluation.selection import Results
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.world.sheep_file import SheepError


class Contest:
    """`scores` has a row for each name at all times, so an interruption loses no finished one.

    `errors` holds what kept controllers from playing, by their rows.
    """

    def __init__(self, evaluator: Evaluator, names: Sequence[str]) -> None:
        self._evaluator, self._names = evaluator, names
        count, why = evaluator.episodes.count, "it was interrupted, and has no score"
        self.scores = [Score(printable(name), count, error=why) for name in names]
        self.errors: dict[int, ShepherdError] = {}

    def play(
        self,
        arguments: Mapping[str, Any] | None = None,
        jobs: int = 1,
        patience: float = math.inf,
        budget: float = math.inf,
        split: bool = False,
    ) -> None:
        """A call of a user's code has `patience` seconds, and a class `budget` in all.

        A class may remember or cache things between episodes, so one process plays them all, in
        order. With `split` it is dealt out among processes, as a built-in controller always is.
        """
        evaluator, apart = self._evaluator, {}
        for row, name in enumerate(self._names):
            try:
                if evaluator.plays_compiled(name):
                    self.scores[row] = replace(evaluator.run(name), controller=printable(name))
                else:
                    apart[row] = lookup.resolve(name, evaluator.scenario)
            except ShepherdError as error:
                self._fail(row, error)
        if not apart:
            return
        # Many controllers fill the cores with one process each, and a process is slow to start.
        lanes = min(jobs, math.ceil(2 * jobs / len(apart)))
        source, rows = EpisodeSource.of(evaluator.episodes), {}
        for row, name in apart.items():
            job = Job(source, name, {} if lookup.is_compiled(name) else arguments or {}, patience)
            own_lanes = lanes if split or job.is_trusted else 1
            rows[Entrant(evaluator.episodes, job, own_lanes, budget)] = row
        play_all(list(rows), jobs, lambda entrant: self._enter(rows[entrant], entrant))

    def _enter(self, row: int, entrant: Entrant) -> None:
        if entrant.error:
            self._fail(row, entrant.error)
        else:
            self.scores[row] = self._score(row, entrant.results, entrant.conduct())

    def _fail(self, row: int, error: ShepherdError) -> None:
        """A user's controller that cannot play fails every episode.

        A built-in one that refuses the scenario gets no score, nor does any if the sheep fail.
        """
        self.errors[row], found = error, self.scores[row]
        if not (isinstance(error, SheepError) or self._names[row] in lookup.BUILT_IN):
            results = Results.empty(found.starts)
            results.outcomes[:] = UNPLAYED
            found = self._score(row, results, Conduct())
        why = one_line(getattr(error, "summary", str(error)))
        self.scores[row] = replace(found, error=why, results=None)

    def _score(self, row: int, results: Results, conduct: Conduct) -> Score:
        name, evaluator = self.scores[row].controller, self._evaluator
        return score(name, evaluator.episodes, results, evaluator.optimum, conduct)
