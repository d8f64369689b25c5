"""The `dog` node: runs a controller, and answers with the dogs' moves."""

from __future__ import annotations

from typing import Any

from shepherd_ros.controllers import lookup
from shepherd_ros.controllers.protocol import Handler
from shepherd_ros.ros import settings
from shepherd_ros.ros.follower import Answerer
from shepherd_ros.ros.topics import Topic
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Actions, Cause, Snapshot, World

INDEX = settings.Setting(
    "index",
    "",
    "in a run with dog_nodes:=each, the one dog that this node plays, from 0",
    lambda entry: "" if entry.is_blank else entry.integer(0),
)


class Dog(Answerer):
    _handler: Handler

    def __init__(self) -> None:
        super().__init__("dog")
        self._name: str = self.setting(settings.CONTROLLER)
        self._arguments: str = self.setting(settings.CONTROLLER_ARGS)
        self._index: int | None = None if (index := self.setting(INDEX)) == "" else index
        self._fresh = True

    def choose_topics(self) -> tuple[Topic, Topic]:
        if self._index is not None:
            return self.topics.of_dog(self._index)
        return self.topics.state, self.topics.dog_moves

    def begin(self, scenario: World, message: Any) -> None:
        if self._index is not None and self._index >= scenario.dog_count:
            raise InputError(
                f"index: the dogs of {scenario.name} are numbered from 0 to "
                f"{scenario.dog_count - 1}, so there is no dog {self._index}."
            )
        name, arguments = self._name, self._arguments
        if not name and message.controller not in ("", lookup.EXTERNAL):
            # Started again by hand. What a message names is taken only if it is our own code.
            if message.controller not in lookup.BUILT_IN:
                raise InputError(
                    f"this run's controller is {message.controller}. To run it here, name it: "
                    f"--ros-args -p controller:={message.controller}"
                )
            name, arguments = message.controller, arguments or message.controller_args
        self._handler = lookup.load(name, scenario, lookup.parse_arguments(arguments), self._index)
        self._fresh = True

    def decide(self, scenario: World, snapshot: Snapshot) -> Actions:
        if self._fresh or snapshot.cause is Cause.START:
            self._handler.reset(snapshot.seed, snapshot.episode)
            self._fresh = False
        if self._index is None:
            return self._handler.act(snapshot.state)
        if scenario.dog_range is None:  # the controller is the whole team's, and sees all
            return (self._handler.act(snapshot.state)[self._index],)
        return (self._handler.act_alone(self._index, snapshot.state),)


NODE = Dog
