"""The grid's messages. Each `read` undoes its twin, and the tests hold that by round trip."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from shepherd_ros.messages.codec import Codec, member
from shepherd_ros.messages.markers import CUBES, LINES, SPHERES, MarkerLayer
from shepherd_ros.support.document import Entry
from shepherd_ros.version import VERSION
from shepherd_ros.world import Action, Actions, Cell, Scenario, State
from shepherd_ros.world.grid.scenario_file import OPTIONAL, read_value
from shepherd_ros.world.grid.state import ACTIONS


class GridCodec(Codec):
    SCENARIO, STATE, MOVES = "Scenario", "State", "Moves"
    COLUMNS = ("action",)

    def read_moves(self, message: Any) -> list[int]:
        return list(message.actions)

    def scenario_fields(self, world: Scenario) -> dict[str, Any]:
        dogs, sheep = (() if isinstance(each, int) else each for each in (world.dogs, world.sheep))
        # The type can gain no field, and on a topic of their own these could come late, or never.
        more = {
            key: value for key, usual in OPTIONAL.items() if (value := getattr(world, key)) != usual
        }
        return {
            "version": f"{VERSION} {json.dumps(more, ensure_ascii=False)}" if more else VERSION,
            "width": world.size[0],
            "height": world.size[1],
            "sheep_range": world.sheep_range,
            "targets": self._write_cells(world.targets),
            "obstacles": self._write_cells(world.obstacles),
            "dog_count": world.dog_count,
            "sheep_count": world.sheep_count,
            "dog_starts": self._write_cells(dogs),
            "sheep_starts": self._write_cells(sheep),
            "max_rounds": world.max_rounds,
            "sheep_noise": world.sheep_noise,
        }

    def read_scenario(self, message: Any) -> Scenario:
        text = message.version.partition(" ")[2] or "{}"
        more = Entry.parse(text, f"scenario {message.name}", numbered=False).fields([], OPTIONAL)
        return Scenario(
            size=(message.width, message.height),
            sheep_range=message.sheep_range,
            targets=_read_cells(message.targets),
            dogs=_read_cells(message.dog_starts) or message.dog_count,
            sheep=_read_cells(message.sheep_starts) or message.sheep_count,
            obstacles=_read_cells(message.obstacles),
            max_rounds=message.max_rounds,
            sheep_noise=message.sheep_noise,
            name=message.name,
            **{key: read_value(key, entry) for key, entry in more.items()},
        )

    def state_fields(self, state: State) -> dict[str, Any]:
        return {"dogs": self._write_cells(state.dogs), "sheep": self._write_cells(state.sheep)}

    def read_state(self, message: Any) -> State:
        return State.of_cells(_read_cells(message.dogs), _read_cells(message.sheep))

    def write_actions(self, actions: Any) -> list[int]:
        return list(actions)

    def read_actions(self, field: Any) -> Actions:
        return tuple([member(ACTIONS, number) for number in bytes(field)])

    def action_text(self, action: Action) -> str:
        return action.name

    def columns(self, action: Action | None, state: State, sheep: int | None) -> list[Any]:
        return ["" if action is None else action.name.lower()]

    def field_layers(self, world: Scenario) -> list[MarkerLayer]:
        """A cell is one unit wide, and cell (x, y) has its middle at (x, y)."""
        width, height = world.size
        middle = (width - 1) / 2, (height - 1) / 2
        lines = [(x - 0.5, y - 0.5) for x in range(width + 1) for y in (0, height)]
        lines += [(x - 0.5, y - 0.5) for y in range(height + 1) for x in (0, width)]
        return [
            MarkerLayer("ground", CUBES, (width, height, 0.1), [middle], -0.07),
            MarkerLayer("grid", LINES, (0.03, 0, 0), lines, 0),
            MarkerLayer("targets", CUBES, (0.95, 0.95, 0.04), world.targets, 0),
            MarkerLayer("obstacles", CUBES, (1, 1, 0.6), world.obstacles, 0.3),
        ]

    def agent_layers(self, world: Scenario, state: State) -> list[MarkerLayer]:
        return [
            MarkerLayer("dogs", SPHERES, (0.7, 0.7, 0.7), state.dogs, 0.35),
            MarkerLayer("sheep", SPHERES, (0.8, 0.8, 0.8), state.sheep, 0.4),
        ]

    def _write_cells(self, cells: Iterable[Cell]) -> list[Any]:
        return [self.types.Cell(x=x, y=y) for x, y in cells]


def _read_cells(cells: Iterable[Any]) -> list[Cell]:
    return [(cell.x, cell.y) for cell in cells]


PART = GridCodec
