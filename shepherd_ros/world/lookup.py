"""Find the world that a scenario file describes, and each layer's part for that world."""

from __future__ import annotations

import json
import os
from functools import cache
from importlib import import_module
from typing import Any

from shepherd_ros.support.document import Entry
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.resources import locate
from shepherd_ros.support.values import fold
from shepherd_ros.world.grid.scenario import Scenario
from shepherd_ros.world.pasture import Pasture
from shepherd_ros.world.protocol import World
from shepherd_ros.world.sheep_file import SheepFolder

WORLDS: dict[str, type[World]] = {Scenario.kind: Scenario, Pasture.kind: Pasture}
DEFAULT_WORLD = Scenario.kind

Source = str | os.PathLike[str] | World


def load_world(source: Source, unit: float | None = None) -> World:
    """The built-in scenario of this name, or the scenario file at this path.

    A lab gives its `unit`: the metres of a cell or of a pasture's 1, at which to read a Nav2 map.
    """
    if isinstance(source, World):
        return source
    path = locate(source, "scenarios", "scenario")
    return read_world(Entry.read(path), path.stem, SheepFolder(path.parent), unit)


def load_grid(source: Source, instead: str) -> Scenario:
    """For what works on the grid alone. `instead` tells the user of another world what to do."""
    if not isinstance(world := load_world(source), Scenario):
        raise InputError(
            f"this works only on a grid, and {world.name} is a {world.kind}. {instead}"
        )
    return world


def parse_world(text: str, name: str, folder: SheepFolder | None = None) -> World:
    """The scenario that this YAML or JSON text describes. Without `folder`, it runs no code."""
    return read_world(Entry.parse(text, f"scenario {name}"), name, folder)


def world_from_dict(keys: dict[str, Any], name: str, folder: SheepFolder | None = None) -> World:
    """The scenario whose `to_dict` gave these keys."""
    if "world" not in keys:  # a grid's drawn map may have more obstacles than a text may list
        return Scenario(**keys, name=name, sheep_folder=folder)
    return parse_world(json.dumps(keys, ensure_ascii=False), name, folder)


@cache
def part(module: str, kind: str) -> Any:
    """The `PART` of one of our modules, whose name has {} in place of the world's kind.

    It is imported only now, since some parts need numba or pygame.
    """
    return import_module(f"shepherd_ros.{module.format(kind)}").PART


def read_world(
    root: Entry, name: str, folder: SheepFolder | None = None, unit: float | None = None
) -> World:
    stated = {fold(key.text()): value for key, value in root.pairs() if not value.is_blank}
    if "goal" in stated and not stated.keys() & {"world", "size"}:
        raise root.error("has a goal, as only a pasture does. Add the line 'world: pasture'.")
    kind = stated["world"].choice(WORLDS) if "world" in stated else DEFAULT_WORLD
    return WORLDS[kind].from_entry(root, name, folder, unit)
