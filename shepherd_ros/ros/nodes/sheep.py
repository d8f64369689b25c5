"""The `sheep` node: runs the reflex or the user's class, and answers with the sheep's moves."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from shepherd_ros import msg
from shepherd_ros.ros import settings
from shepherd_ros.ros.follower import Answerer
from shepherd_ros.ros.topics import Topic
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Actions, Referee, Snapshot, World
from shepherd_ros.world.flock import sheep_of
from shepherd_ros.world.sheep_file import SheepFolder

# Nothing is sent here. Its publishers are counted, to tell our sheep nodes from others.
REFLEX = Topic("_sheep_reflex", msg.Moves)


class Sheep(Answerer):
    def __init__(self) -> None:
        super().__init__("sheep")
        self._model = Path(os.path.expanduser(self.setting(settings.SHEEP_MODEL)))

    def choose_topics(self) -> tuple[Topic, Topic]:
        # First, so that whoever has discovered our answers knows whose they are.
        if type(self).decide is Sheep.decide:
            self.publisher(REFLEX)
        return self.topics.dogs_moved, self.topics.sheep_moves

    def begin(self, scenario: Any, message: Any) -> None:
        if scenario.has_own_sheep:
            # What a message names is run only if the user has named it too.
            if self._model.name != scenario.sheep_model:
                raise InputError(
                    f"this run's sheep are {scenario.sheep_model}. To run them here, name them "
                    f"with their folder: --ros-args -p sheep_model:=./{scenario.sheep_model}"
                )
            scenario = replace(scenario, sheep_folder=SheepFolder(self._model.parent))
        self._reflex = sheep_of(scenario)
        if not scenario.has_own_sheep:  # so that it compiles while the dog does, and not after it
            self._reflex(Referee(scenario).now)

    def decide(self, scenario: World, snapshot: Snapshot) -> Actions:
        return self._reflex(snapshot)


NODE = Sheep
