"""The grid as Gymnasium sees it: coordinates or an image, and five actions for each dog."""

from __future__ import annotations

from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete

from shepherd_ros.envs.grid import sight
from shepherd_ros.envs.spaces import Spaces, as_array
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.values import Value
from shepherd_ros.world import Action, Scenario, State
from shepherd_ros.world.grid.board import Board

_WHOLE_NUMBERS = (int, np.int64)
_KERNELS = {"coordinates": "look", "view": "pack", "grid": "paint"}


class GridSpaces(Spaces):
    def __init__(
        self, scenario: Scenario, observation: str, dog_range: int | None, dog: int | None
    ) -> None:
        self._scenario = scenario
        self._kind = Value(observation, "observation").choice(_KERNELS)
        self._is_image = self._kind == "grid"
        self._is_one_call = self._kind == "coordinates" and not scenario.has_own_sheep
        self._reach, self._watcher = sight.EVERYTHING, sight.ALL_DOGS if dog is None else dog
        if dog_range is not None:
            self._reach = min(Value(dog_range, "dog_range").integer(0), sum(scenario.size))
        self._blank = self._draw_blank()
        alone = Action if scenario.dog_count == 1 else ()
        self._ready_rows = {int(action): np.array([[action]], np.int64) for action in alone}

    def observation_space(self) -> Box:
        if self._is_image:
            return Box(0, sight.ON, self._blank.shape, np.uint8)
        low = np.full_like(self._blank, 0 if self._reach == sight.EVERYTHING else sight.UNSEEN)
        last = np.maximum(np.array(self._scenario.size) - 1, 1)
        return Box(low, np.resize(last, len(low)).astype(np.float32), dtype=np.float32)

    def action_space(self) -> Any:
        dogs = self._scenario.dog_count if self._watcher == sight.ALL_DOGS else 1
        return Discrete(len(Action)) if dogs == 1 else MultiDiscrete([len(Action)] * dogs)

    def observe(self, state: State) -> Array:
        observation, spots = self._blank.copy(), self._scenario.spots
        scene = self._board, spots(state.dogs), spots(state.sheep), self._reach, self._watcher
        if self._is_image:
            sight.write_grid(*scene, observation.reshape(-1))
        elif self._kind == "view" or self._is_partial(state):
            sight.write_view(*scene, self._scenario.dog_count, observation)
        else:
            sight.write_coordinates(*scene, observation)
        return observation

    def check_view(self) -> None:
        scenario = self._scenario
        if self._kind == "coordinates" and (scenario.dog_count > 2 or scenario.sheep_count > 1):
            raise InputError(
                "observation: 'coordinates' has a place for each animal, but with the scenario's "
                "dog_range a controller is not told who is who. Use 'view' or 'grid'."
            )

    def empty_rows(self, count: int) -> Array:
        return np.empty((count, *self._blank.shape), self._blank.dtype)

    def write_rows(self, batch: Any, out: Array) -> None:
        if self._kind != "coordinates":
            out[:] = self._blank
        self._add_agents(batch, out.reshape(len(out), -1))

    def observe_row(self, batch: Any) -> Array:
        out = self._blank.copy()
        self._add_agents(batch, out.ravel()[None])
        return out

    def action_rows(self, actions: Any, rows: int) -> Array:
        array, dogs = as_array(actions), self._scenario.dog_count
        shapes = ((rows, dogs), (rows,) if dogs == 1 else None)
        if array.dtype.kind not in "iu" or array.shape not in shapes:
            raise InputError(
                f"expected whole numbers as actions, for {dogs} dog(s) in each of {rows} "
                f"environment(s), not {array.dtype} of shape {array.shape}."
            )
        return np.ascontiguousarray(array, np.int64).reshape(rows, dogs)

    def action_row(self, action: Any) -> Array:
        ready = self._ready_rows.get(action) if type(action) in _WHOLE_NUMBERS else None
        return self.action_rows(as_array(action)[None], 1) if ready is None else ready

    def step_row(self, batch: Any, action: Any) -> tuple[Array, int]:
        if not self._is_one_call:
            return super().step_row(batch, action)
        actions, out = self.action_row(action), self._blank.copy()
        # fmt: off
        ended = self._play_and_look(
            batch.facts, batch.grid, batch.sightings, batch.noise, batch.clock, batch.dogs,
            batch.sheep, actions, self._reach, self._watcher, out,
        )
        # fmt: on
        if ended < 0:
            batch.check(actions)
        return out, ended

    def _add_agents(self, batch: Any, out: Array) -> None:
        counts = batch.counts if self._kind == "coordinates" else ()
        self._kernel(batch.facts, batch.dogs, batch.sheep, self._reach, self._watcher, out, *counts)

    def _is_partial(self, state: State) -> bool:
        return 2 * (len(state.dogs) + len(state.sheep)) < len(self._blank)

    @cached_property
    def _board(self) -> Board:
        """Made when needed, as each of hundreds of dogs may have its own spaces."""
        return self._scenario.board()

    @cached_property
    def _kernel(self) -> Any:
        """Imported only now, since `observe` works without numba."""
        return getattr(import_module("shepherd_ros.envs.grid.kernels"), _KERNELS[self._kind])

    @cached_property
    def _play_and_look(self) -> Any:
        return import_module("shepherd_ros.envs.grid.kernels").play_and_look

    def _draw_blank(self) -> Array:
        """An observation with no agent in it."""
        scenario = self._scenario
        if not self._is_image:
            return np.full(
                2 * (scenario.dog_count + scenario.sheep_count), sight.UNSEEN, np.float32
            )
        (width, height), depth = scenario.size, sight.channel_count(self._reach, self._watcher)
        image = np.zeros((height, width, depth), np.uint8)
        for channel, cells in (
            (sight.TARGETS, scenario.targets),
            (sight.OBSTACLES, scenario.obstacles),
        ):
            xs, ys = np.array(cells, int).reshape(-1, 2).T
            image[height - 1 - ys, xs, channel] = sight.ON
        return image


PART = GridSpaces
