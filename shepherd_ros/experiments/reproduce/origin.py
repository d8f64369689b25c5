"""What an experiment's folder says of its own making, so that its report needs nothing else."""

from __future__ import annotations

import json
import platform
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from itertools import takewhile
from pathlib import Path
from typing import Any

from shepherd_ros.experiments.sweep import store
from shepherd_ros.experiments.sweep.plan import Arm, Sweep, written
from shepherd_ros.experiments.sweep.sources import software
from shepherd_ros.experiments.sweep.tables import markdown
from shepherd_ros.support.errors import InputError

FILE, FORMAT_VERSION = "experiment.json", 1
_LIBRARIES = "numpy", "scipy", "numba", "llvmlite", "matplotlib"
_BOOKKEEPING = "software", "task", "files", "keep"
_MOST_LISTED = 6  # of one setting's values


@dataclass(frozen=True)
class Origin:
    """The runs that were asked for, and each install that has worked on them."""

    sweep: Sweep
    full: bool
    installs: list[str]

    def save(self, folder: Path) -> None:
        arms = [arm.to_dict() for arm in self.sweep.arms]
        facts = {"version": FORMAT_VERSION, "full": self.full, "installs": self.installs}
        facts |= {"seeds": len(self.sweep.seeds), "arms": arms}
        store.write_text(folder / FILE, json.dumps(facts))

    @classmethod
    def load(cls, folder: Path) -> Origin:
        path = folder / FILE
        try:
            facts = json.loads(path.read_bytes())
            if facts["version"] <= FORMAT_VERSION:
                arms = [Arm.from_dict(stored) for stored in facts["arms"]]
                sweep = Sweep(folder.name, arms, range(facts["seeds"]))
                return cls(sweep, facts["full"], list(facts["installs"]))
        except (OSError, ValueError, LookupError, TypeError):
            raise InputError(
                f"{path}: is missing or damaged. Run this experiment without --report-only."
            ) from None
        raise InputError(f"{path}: was written by a newer shepherd_ros. Update this one.")

    @classmethod
    def begin(cls, sweep: Sweep, full: bool, folder: Path, is_resumed: bool) -> Origin:
        earlier = []
        if is_resumed:
            earlier = ["an install that left no record"]
            with suppress(InputError):
                earlier = cls.load(folder).installs
        origin = cls(sweep, full, list(dict.fromkeys([*earlier, this_install()])))
        origin.save(folder)
        return origin

    def whole_seeds(self, records: Mapping[str, Any]) -> Sweep:
        """Up to the first seed that lacks a run, so that quick runs are not favoured."""
        arms, seeds = self.sweep.arms, self.sweep.seeds
        done = takewhile(lambda seed: all(arm.key(seed) in records for arm in arms), seeds)
        return replace(self.sweep, seeds=list(done))

    def describe(self, reported: Sweep) -> str:
        """A Markdown list. The command leaves out where it ran, which changes no figure."""
        count, planned = len(reported.seeds), len(self.sweep.seeds)
        words = f"{reported.name}{' --full' * self.full} --seeds {count}"
        seeds = f"0 to {count - 1}" if count > 1 else "0"
        if count < planned:
            seeds += f", which is as far as a run of {planned:,} had come"
        starts = dict.fromkeys(_starts(arm.recipe) for arm in reported.arms)
        lines = [
            *about(words, self.installs),
            f"- Seeds: {seeds}.",
            f"- Starts on which each run is scored: {' or '.join(starts)}.",
            f"- Run lengths: {'full' if self.full else 'quick, and so partly shorter'}.",
        ]
        return "\n".join(lines)


def about(words: str, installs: list[str]) -> Iterator[str]:
    yield f"- Command: `shepherd reproduce {words} --out report`"
    yield from (f"- Software: {install}." for install in installs)


def this_install() -> str:
    commit = f", commit {found}" if (found := _commit()) else ""
    libraries = ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)
    python = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    return f"shepherd_ros {software()}{commit}; {python}; {libraries}"


def _commit() -> str:
    """Of our own checkout. An install may lie within a repository of the user's."""
    root = Path(__file__).resolve().parents[3]
    if not ((root / ".git").exists() and (root / "package.xml").exists()):
        return ""
    words = ["git", "describe", "--always", "--abbrev=12", "--exclude=*", "--dirty= with changes"]
    try:
        return subprocess.run(words, cwd=root, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def _starts(recipe: Mapping[str, Any]) -> str:
    starts = recipe.get("starts") or recipe["settings"]["test_starts"]
    return starts if isinstance(starts, str) else f"{starts:,} drawn with its seed"


def settings_tables(sweep: Sweep) -> Iterator[str]:
    """Every value that decided a run, with a column for each method, and those of the scenarios."""
    methods: dict[str, list[Mapping[str, Any]]] = {}
    for arm in sweep.arms:
        own = {key: value for key, value in arm.recipe.items() if key not in _BOOKKEEPING}
        own |= own.pop("settings", {})
        if own.pop("scenario", None):  # which is scored on `starts`
            own.pop("test_starts", None)
        methods.setdefault(arm.method, []).append(own)
    yield "### Presets and settings"
    yield (
        "These are the values that the runs used, after the preset and the experiment's own "
        "changes. Several values in a cell are those of several rows above. "
        "`shepherd train TASK --list-settings` explains a learner's."
    )
    yield _values_table(methods)
    if scenarios := [arm.recipe["scenario"] for arm in sweep.arms if "scenario" in arm.recipe]:
        yield _values_table({"scenarios": scenarios})


def _values_table(columns: Mapping[str, list[Mapping[str, Any]]]) -> str:
    rows: dict[str, dict[str, list[Any]]] = {}
    for head, mappings in columns.items():
        for mapping in mappings:
            for name, value in _flat(mapping):
                rows.setdefault(name, {}).setdefault(head, []).append(value)
    cells = [
        [name, *(_listed(row.get(head, [])) for head in columns)] for name, row in rows.items()
    ]
    return markdown(["setting", *columns], cells)


def _flat(mapping: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in mapping.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _listed(values: list[Any]) -> str:
    texts = dict.fromkeys(map(written, values))
    if len(texts) > _MOST_LISTED and all(isinstance(value, int | float) for value in values):
        return f"{len(texts)} values from {written(min(values))} to {written(max(values))}"
    return ", ".join(texts)
