"""The `environment` node: owns the state, and referees each round."""

from __future__ import annotations

import re
import time
from functools import partial
from itertools import pairwise
from typing import Any

from shepherd_ros import srv
from shepherd_ros.controllers.lookup import EXTERNAL, KEYBOARD
from shepherd_ros.ros import settings, topics
from shepherd_ros.ros.compilers import Compilers, CompilingNode
from shepherd_ros.ros.controls import SERVICES
from shepherd_ros.ros.dog_links import DogLinks
from shepherd_ros.ros.graphs.graph import NodeSpec, own_sheep, start_command
from shepherd_ros.ros.nodes.sheep import REFLEX
from shepherd_ros.ros.run_owner import RunOwner
from shepherd_ros.runtime.bodies import Bodies
from shepherd_ros.runtime.lockstep import Lockstep
from shepherd_ros.runtime.tally import NO_REMARKS, Remarks, Tally
from shepherd_ros.support.chance import MAX_SEED
from shepherd_ros.world import Actions, Cause, Outcome, Snapshot, World
from shepherd_ros.world.lookup import load_world

_PATIENCE_SECONDS = 1.0  # before saying whom the run waits for, and between repeated questions
_FIRST_REPEAT_SECONDS = 0.25
_REMINDER_SECONDS = 10.0


class Environment(RunOwner, CompilingNode):
    def __init__(self) -> None:
        super().__init__("environment")
        self._controller: str = self.setting(settings.CONTROLLER)
        self._controller_args: str = self.setting(settings.CONTROLLER_ARGS)
        self._tally = Tally(self.setting(settings.RESULTS))
        self.compilers = Compilers(self, lambda: self.run)
        scenario, bodies = self.set_up()
        seed, episodes = self.setting(settings.SEED), self.setting(settings.EPISODES)
        self.lockstep = Lockstep(
            scenario, self.announce, bodies, seed, episodes, self._sheep_is_ours
        )
        self._question: tuple[Any, Any] | None = None
        self._asked_at = self._repeat_at = self._remind_at = time.monotonic()
        self.topics = topics.of(scenario.kind)
        self._dogs: DogLinks | None = None
        if self.setting(settings.DOG_NODES) == "each":
            self._dogs = DogLinks(self, scenario, partial(self._on_answer, "dog"))
        else:
            self.subscribe(self.topics.dog_moves, partial(self._on_moves, "dog"))
        self.subscribe(self.topics.sheep_moves, partial(self._on_moves, "sheep"))
        self.create_service(srv.Reset, "reset", self._on_reset)
        self.lead(self.lockstep, scenario, (self._controller, self._controller_args), SERVICES)

    def set_up(self) -> tuple[World, Bodies]:
        """The scenario, and the bodies that play it."""
        return load_world(self.setting(settings.SCENARIO)), Bodies()

    def announce(self, snapshot: Snapshot, serial: int) -> None:
        message = self.state_message(snapshot, serial)
        publisher = self.dogs_moved if snapshot.cause is Cause.DOGS_MOVED else self.states
        publisher.publish(message)
        if self._dogs and publisher is self.states:
            self._dogs.ask(snapshot, message)
        self._question = publisher, message
        self._asked_at = self._remind_at = time.monotonic()
        self._repeat_at = self._asked_at + _FIRST_REPEAT_SECONDS
        self.markers.now = snapshot
        # An episode counts once it is in its bag, so the results list none that a crash has lost.
        ends = snapshot.outcome is not Outcome.RUNNING
        remarks = self.remark(snapshot)
        count = partial(self._count, snapshot, remarks) if ends else None
        self.record(message, self.lockstep.other_sheep, count)

    def remark(self, snapshot: Snapshot) -> Remarks:
        """Called with every snapshot, for what an ending adds to its row of the results."""
        return NO_REMARKS

    def overdue(self) -> str:
        now = time.monotonic()
        awaited = self.holder() or self.lockstep.awaited
        if awaited == "dog" and self._controller == KEYBOARD:
            awaited = ""
        if awaited and self.lockstep.awaited and self._question and now >= self._repeat_at:
            # A node that subscribed without latching, or whose answer was lost, hears it now.
            publisher, message = self._question
            publisher.publish(message)
            if self._dogs:
                self._dogs.ask_again()
            self._repeat_at = now + _PATIENCE_SECONDS
        if not awaited or now - self._asked_at <= _PATIENCE_SECONDS:
            return ""
        late: list[int | None] = (
            [*self._dogs.missing] if self._dogs and awaited == "dog" else [None]
        )
        if now >= self._remind_at:
            self._remind_at = now + _REMINDER_SECONDS
            for dog in late:
                name, advice = _node_name(awaited, dog), self._advice(awaited, dog)
                self.get_logger().info(f"Waiting for the {name}.{advice}")
        return ", ".join(_node_name(awaited, dog) for dog in late)

    def sum_up(self) -> None:
        self.get_logger().info(self._tally.summary())

    def _sheep_is_ours(self) -> bool | None:
        """Whether every node that can answer for the sheep is ours; None if there is none."""
        answering, ours = (
            self.count_publishers(self.resolve_topic_name(topic.name))
            for topic in (self.topics.sheep_moves, REFLEX)
        )
        return ours >= answering if answering else None

    def _count(self, last: Snapshot, remarks: Remarks) -> None:
        self._tally.add(last, remarks)
        self.log_ending(last, remarks.word(last.outcome))

    def _on_moves(self, who: str, moves: Any) -> None:
        if self._question and moves.turn == self._question[1].turn:
            self._on_answer(who, moves.turn.serial, self.topics.codec.read_moves(moves))

    def _on_answer(self, who: str, serial: int, actions: Actions) -> None:
        self.lockstep.answer(who, serial, actions)
        self.advance()

    def _on_reset(self, request: Any, response: Any) -> Any:
        response.success = max(request.seed, request.episode) <= MAX_SEED
        if response.success:
            self.lockstep.reset(request.seed, request.episode)
            self.advance()
            response.message = f"Started episode {request.episode} of seed {request.seed}."
        else:
            response.message = f"The seed and the episode must be at most {MAX_SEED}."
        return response

    def _advice(self, who: str, dog: int | None) -> str:
        if who not in ("dog", "sheep"):
            return ""
        names = (
            ("state", f"{who}_moves") if dog is None else (t.name for t in self.topics.of_dog(dog))
        )
        states, moves = map(self.resolve_topic_name, names)
        if self.compilers.include(who):
            return " It is compiling."
        if self.compilers.is_thinking(_node_name(who, dog), self._asked_at):
            return " It is running, and still thinking."
        if self.count_publishers(moves) and self.lockstep.serial <= 2:
            return " It is there, and still getting ready."
        if who == "dog" and self._controller == EXTERNAL:
            return f" Your node answers {states} on {moves}."
        parameters: dict[str, Any] = {"run": self.run, "world": self.lockstep.scenario.kind}
        if self.get_parameter(settings.USE_SIM_TIME.name).value:
            parameters[settings.USE_SIM_TIME.name] = True
        if who == "dog":
            parameters |= {"controller": self._controller, "controller_args": self._controller_args}
            parameters["index"] = "" if dog is None else dog
        else:
            parameters |= own_sheep(self.lockstep.scenario)
        rules = (rule for flag, rule in pairwise(self.ros_arguments) if flag in ("-r", "--remap"))
        remaps = [rule for rule in rules if not re.match(r"(\w+:)?__(ns|node|name):=", rule)]
        node = NodeSpec(who, parameters, "" if dog is None else _node_name(who, dog))
        command = start_command(node, self.get_namespace(), remaps)
        return f" If it is not running, start it with: {command}"


def _node_name(who: str, dog: int | None) -> str:
    return who if dog is None else f"{who}_{dog}"


NODE = Environment
