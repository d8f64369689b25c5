"""From a sweep file's tasks, learners and controllers to recipes, which are plain data."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from shepherd_ros.controllers import gcc, lookup
from shepherd_ros.experiments.evaluation.evaluator import analysis_for
from shepherd_ros.experiments.evaluation.selection import KINDS, MAX_SAMPLE, SAMPLE
from shepherd_ros.experiments.sweep import sources
from shepherd_ros.experiments.sweep.names import REWARD, Name, Named, advice, advising, column
from shepherd_ros.experiments.sweep.plan import Arm, listed
from shepherd_ros.experiments.sweep.points import ScenarioFile, keys_of
from shepherd_ros.learning.lookup import LEARNERS, PRESETS, TASKS, find_task, is_own
from shepherd_ros.learning.tasks import GYM
from shepherd_ros.learning.tasks.task import Task
from shepherd_ros.learning.training import Recipe
from shepherd_ros.support.document import Entry
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.resources import built_in, locate
from shepherd_ros.support.values import Value, fold
from shepherd_ros.world import Scenario, World

_RIVALS = {"grid": ("gcc", "optimal"), "pasture": ("strombom", "lama")}  # for `versus`

Fields = Mapping[str, Entry]
# From all of an arm's settings and scenario keys, and the names of those in its label.
Maker = Callable[[Named, Sequence[Name]], Arm]


class _Point(NamedTuple):
    subject: World | str
    recipe: dict[str, Any]
    sheep: sources.Bundle | None
    where: str  # for errors: blank, or how the sweep has changed the scenario


class TaskRecipes:
    """One task, and how the file's `fields` have things measured on it."""

    def __init__(self, entry: Entry, fields: Fields, folder: Path) -> None:
        self._entry, self._fields, self._folder = entry, fields, folder
        name = entry.text()
        if name.lower().startswith(GYM) and ":" in name[len(GYM) :]:
            raise entry.error(
                "a sweep imports no module for a task. Name an environment that Gymnasium has "
                "registered, as in gym:Acrobot-v1."
            )
        nearby = folder / os.path.expanduser(name)
        is_file = os.path.isfile(nearby)
        with _blamed(entry):
            self._source = source = ScenarioFile(nearby) if is_file else _source(name)
        self._own_name = source if isinstance(source, str) else source.world.name
        self.name = os.path.splitext(name)[0] if is_file else self._own_name
        self.world = None if isinstance(source, str) else source.world
        self.keys = keys_of(self.world) if self.world else []
        self._points: dict[str, _Point] = {}
        self._packed: dict[str, tuple[str, sources.Bundle]] = {}

    def learner(self, entry: Entry, preset: Entry | None) -> Maker:
        name, bundle = self._code(entry) if is_own(entry.text()) else (entry.choice(LEARNERS), {})
        method = entry.text() if bundle else name
        chosen = preset.choice(PRESETS) if preset else "default"
        keep = "keep" in self._fields and self._fields["keep"].flag()
        scoring: dict[str, Any] = {}
        if self.keys and not bundle:  # a scenario is scored by `starts`, not by the learner
            scoring["test_starts"] = Value(1, "test_starts")
        elif not self.keys and "starts" in self._fields:
            scoring["test_starts"] = self._fields["starts"]

        def make(given: Named, shown: Sequence[Name]) -> Arm:
            point, typed = self._point(given), scoring | _settings(given)
            own: dict[str, Any] = {"learner": name, "preset": chosen, "keep": keep}
            files = dict(bundle)
            if bundle:
                own["files"] = sources.contents(bundle)
            reward = typed.pop(REWARD, None)
            if reward and not (reward.is_blank or fold(reward.text()) == "default"):
                own[REWARD], files[REWARD] = self._code(reward)
                own["reward_files"] = sources.contents(files[REWARD])
            elif reward:  # the keywords are for the other rewards of the sweep
                typed = {word: it for word, it in typed.items() if not word.startswith("reward_")}
            if files:  # only a worker runs a user's code, and so reads its settings
                own["settings"] = {word: value.text() for word, value in typed.items()}
                arm = self._arm(method, point, own, files, given, shown, {})
                if self.keys:  # in either world a round costs at most 1
                    return dataclasses.replace(arm, return_limits=(-arm.max_rounds, 0))
                return _limited(arm, find_task(point.subject))
            whose = f" The learner is {name}."
            with _blamed(entry, point.where), advising(typed, point.subject, whose):
                checked = Recipe.of(point.subject, name, typed, preset=chosen)
            own["settings"] = dataclasses.asdict(checked.settings)
            arm = self._arm(method, point, own, files, given, shown, own["settings"])
            return _limited(arm, checked.task)

        return make

    def controller(self, entry: Entry) -> Maker:
        if isinstance(self._source, str):
            raise entry.error(f"a controller needs a scenario, and {self.name} is none.")
        if entry.is_blank:
            raise entry.error("is blank. Name a controller.")
        with _blamed(entry):
            name, bundle = sources.pack(entry.text(), self._source.world, self._folder)
        bundle["sweep"] = os.path.abspath(entry.source)
        own = {"controller": name, "files": sources.contents(bundle)}
        located = os.path.join(bundle["folder"], name) if bundle["files"] else name
        is_quick = analysis_for(self._source.world).is_quick(located)

        def make(given: Named, shown: Sequence[Name]) -> Arm:
            point, settings = self._point(given), _settings(given)
            assert not isinstance(point.subject, str)
            if lookup.is_compiled(name):
                for word, value in settings.items():
                    hint = advice([word], point.subject) or " Write them under the one that does."
                    raise value.error(f"{name} takes no settings.{hint}")
                with _blamed(entry, point.where):
                    _check_plays(located, point.subject)
            arguments = {word: value.plain() for word, value in settings.items()}
            label = entry.text() if bundle["files"] else name
            arm = self._arm(label, point, own | {"arguments": arguments}, bundle, given, shown, {})
            return dataclasses.replace(arm, usual_starts=self._usual(point.subject, is_quick))

        return make

    def _code(self, entry: Entry) -> tuple[str, sources.Bundle]:
        if (text := entry.text()) not in self._packed:
            with _blamed(entry):
                name, bundle = sources.pack_code(text, self._folder)
            self._packed[text] = name, bundle | {"sweep": os.path.abspath(entry.source)}
        return self._packed[text]

    def _arm(
        self,
        method: str,
        point: _Point,
        own: Mapping[str, Any],
        bundle: sources.Bundle,
        given: Named,
        shown: Sequence[Name],
        settled: Mapping[str, Any],
    ) -> Arm:
        """`settled` has settings as the learner has read them."""
        varied = {column(name, given): given[name].plain() for name in shown}
        varied |= {
            column(name, given): settled[name.word]
            for name in shown
            if not name.of_scenario and name.word in settled
        }
        if REWARD in varied and "learner" in own and REWARD not in own:
            varied[REWARD] = "default"
        return Arm(
            self.name,
            method,
            varied,
            (),
            {**point.recipe, **own},
            bundle | ({"sheep": point.sheep} if point.sheep else {}),
            scenario_keys=tuple(name.word for name in shown if name.of_scenario),
            unprefixed=tuple(n.word for n in given if n.of_scenario and not n.is_prefixed),
        )

    def _point(self, given: Named) -> _Point:
        changes = {name.word: value for name, value in given.items() if name.of_scenario}
        choice = listed({word: value.plain() for word, value in changes.items()})
        if choice not in self._points:
            self._points[choice] = self._new_point(changes, choice)
        return self._points[choice]

    def _new_point(self, changes: Fields, choice: str) -> _Point:
        recipe: dict[str, Any] = {"software": sources.software(), "task": self._own_name}
        if isinstance(self._source, str):
            return _Point(self._source, recipe, None, "")
        world, where = self._source.world, choice and f"{self.name} with {choice:.200}: "
        if changes:
            with _blamed([*changes.values()][-1]):
                world = self._source.at(changes, self._folder, where.removesuffix(": "))
        recipe |= {"scenario": world.to_dict(), "starts": self._starts(world)}
        if (optimum := self._fields.get("optimum")) and optimum.flag():
            with _blamed(optimum, where):
                analysis_for(world, optimum=True)
            recipe["optimum"] = True
        if versus := self._fields.get("versus"):
            recipe["versus"] = rival = versus.choice(_RIVALS[world.kind])
            if rival == "gcc" and isinstance(world, Scenario) and gcc.objection(world):
                raise versus.error(f"{where}GCC cannot play {self.name}. Compare with optimal.")
            with _blamed(versus, where):
                _check_plays(rival, world)
        sheep = None
        if world.has_own_sheep:
            with _blamed(self._entry, where):
                sheep = sources.pack_sheep(world)
            recipe["sheep"] = sources.contents(sheep)
        return _Point(world, recipe, sheep, where)

    def _usual(self, world: World, is_quick: bool) -> int:
        if "starts" in self._fields:
            return 0
        usual = analysis_for(world).usual_starts(is_quick and not world.has_own_sheep)
        return usual if isinstance(usual, int) else 0

    def _starts(self, scenario: World) -> str | int:
        analysis = analysis_for(scenario)
        if not (entry := self._fields.get("starts")):
            # Whoever plays: differences are paired, and another method must change no figure.
            return SAMPLE if analysis.lists_starts else analysis.usual_starts(True)
        if not entry.text().isalpha():
            return entry.integer(1, MAX_SAMPLE)
        if not analysis.lists_starts:
            raise entry.error(f"only a grid's can be listed. For {self.name}, give a number.")
        return entry.choice(KINDS)


def _limited(arm: Arm, task: Task) -> Arm:
    return dataclasses.replace(arm, max_steps=task.max_steps, return_limits=task.return_limits)


def _settings(given: Named) -> dict[str, Entry]:
    return {name.word: value for name, value in given.items() if not name.of_scenario}


def _check_plays(controller: str, world: World) -> None:
    """For a compiled controller. Building it is quick, but for `optimal`, which would solve."""
    if controller == "optimal":
        analysis_for(world, optimum=True)
    else:
        lookup.load(controller, world, dog=0)


def _source(name: str) -> ScenarioFile | str:
    """A scenario, or another task's name. Controllers play scenarios that no learner takes."""
    known = fold(name).replace("_", "-")
    is_scenario = known in built_in("scenarios") or os.path.exists(os.path.expanduser(name))
    if is_scenario and known not in TASKS:
        return ScenarioFile(locate(name, "scenarios", "scenario"))
    return str(find_task(name).subject)


@contextmanager
def _blamed(entry: Entry, where: str = "") -> Iterator[None]:
    """Make errors point at `entry`, unless they point into the file already."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(entry.source):
            raise
        raise entry.error(f"{where}{error}") from None
