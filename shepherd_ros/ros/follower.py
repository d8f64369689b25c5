"""Nodes that follow an environment's run, and those among them that answer it."""

from __future__ import annotations

import threading
import time
from typing import Any

from shepherd_ros.messages.codec import Codec
from shepherd_ros.ros import settings, topics
from shepherd_ros.ros.compilers import CompilingNode
from shepherd_ros.ros.node import TICK_SECONDS, BaseNode
from shepherd_ros.ros.topics import Topic, WorldTopics
from shepherd_ros.support import compiling
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.world import Actions, Outcome, Snapshot, World

_SILENCE_SECONDS = 2.0
_PULSE_SECONDS = 0.25


class Follower(BaseNode):
    """Hears one run, and ends with it.

    With no `run` parameter it takes the first run that it hears, and changes to another only
    when that one has fallen silent, as when an environment is started again. A run may also
    start over under the same id, as a bag does that is played again.

    The topics' types depend on the world, and ROS lets a node use a topic with one type at a time.
    So with no `world` parameter it takes the type of whoever publishes a scenario.
    """

    topics: WorldTopics
    codec: Codec

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.run: str = self.setting(settings.RUN)
        self._world: str = self.setting(settings.WORLD)
        self._tried: set[bytes] = set()  # the publishers of scenarios that were listened to
        self.scenario: World | None = None
        self.pinned = bool(self.run)
        self._heard = time.monotonic()
        self._successor: str | None = None  # the last other run to speak, since this one last did
        self._seen: Any = None
        # The last of each run, since the topics arrive in any order and may not be repeated.
        self._scenarios: dict[str, Any] = {}
        self._statuses: dict[str, Any] = {}
        self._states: dict[str, Any] = {}
        self.subscribe(topics.STATUS, self._on_status)
        if not self.pinned:
            self.every(_SILENCE_SECONDS / 10, self._leave_a_silent_run)

    def open(self) -> None:
        if self._world:
            self._enter(self._world)
        else:
            self.every(TICK_SECONDS, self._find_the_world)

    def listen(self) -> None:
        """Called to open the world's `topics`, and again whenever the world changes."""

    def begin(self, scenario: World, message: Any) -> None:
        """Called with a run's scenario, before any of its states."""

    def see(self, message: Any) -> None:
        """Called with each new state of the run."""

    def see_again(self) -> None:
        """Called when the environment repeats its last state, having had no answer."""

    def see_status(self, message: Any) -> None:
        """Called with each status of the run."""

    def finish(self) -> None:
        """Called when the run says that it is over."""
        self.done = True

    def hear(self, run: str) -> bool:
        """Note a sign of life from `run`, and say whether it is the one that is followed."""
        if run == self.run:
            self._heard, self._successor = time.monotonic(), None
        else:
            self._successor = run
        return run == self.run and self.scenario is not None

    def on_state(self, message: Any) -> None:
        """The callback for the topic of states that a subclass subscribes to."""
        if not self.hear(message.turn.run):
            self._states[message.turn.run] = message
        elif self._seen and message.turn == self._seen.turn and message == self._seen:
            self.see_again()
        else:
            self._seen = message
            self.see(message)
            self._heard = time.monotonic()  # the time that a controller thinks is no silence

    def read(self, message: Any) -> Snapshot:
        try:
            return self.codec.read_snapshot(message)
        except ValueError as error:
            raise ShepherdError(f"a state of {self.run} is not valid: {error}") from None

    def _find_the_world(self) -> None:
        if self._world and (not self._is_silent() or (self.pinned and self.scenario)):
            return
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name("scenario"))
        kinds = {bytes(each.endpoint_gid): topics.world_of(each.topic_type) for each in publishers}
        # A killed publisher stays in the graph for a while, so each gets only one chance.
        new = [kind for name, kind in kinds.items() if kind and name not in self._tried]
        other = next((kind for kind in new if kind != self._world), "")
        self._tried |= {name for name, kind in kinds.items() if kind in (self._world, other)}
        if other:
            self._leave_the_world()
            self._enter(other)

    def _enter(self, kind: str) -> None:
        self._world, self.topics = kind, topics.of(kind)
        self.codec, self._heard = self.topics.codec, time.monotonic()
        self._common = {*self.subscriptions, *self.publishers}
        self.subscribe(self.topics.scenario, self._on_scenario)
        self.listen()

    def _leave_the_world(self) -> None:
        if self._world:
            for subscription in set(self.subscriptions) - self._common:
                self.destroy_subscription(subscription)
            for publisher in set(self.publishers) - self._common:
                self.destroy_publisher(publisher)
            self.scenario, self._scenarios, self._states = None, {}, {}

    def _is_silent(self) -> bool:
        return time.monotonic() - self._heard > _SILENCE_SECONDS

    def _on_scenario(self, message: Any) -> None:
        run = message.run
        if (self.pinned and run != self.run) or message == self._scenarios.get(run):
            return
        self._scenarios[run] = message
        if self.scenario is None or run == self.run:
            self._join(run)
        else:
            # A run that waits for its viewer or its recorder has no state to announce yet.
            self.hear(run)

    def _leave_a_silent_run(self) -> None:
        if self._is_silent() and self._successor in self._scenarios:
            self._join(self._successor)

    def _join(self, run: str) -> None:
        message = self._scenarios[run]
        self.run, self._seen = run, None
        self.scenario = self.codec.read_scenario(message)
        self.begin(self.scenario, message)
        self.hear(run)
        if state := self._states.pop(run, None):
            self.on_state(state)
        if status := self._statuses.pop(run, None):
            self._on_status(status)

    def _on_status(self, message: Any) -> None:
        if message.run != self.run:
            self._statuses[message.run] = message
            return
        self.see_status(message)
        if message.finished:
            self.finish()


class Answerer(Follower, CompilingNode):
    """Answers each running state once. Asked again, it repeats that answer."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._answers: Any = None
        self._ticked, self._is_gone = time.monotonic(), threading.Event()
        self._pulse = threading.Thread(target=self._tell_of_thinking, daemon=True)

    def open(self) -> None:
        super().open()
        self._pulse.start()

    def destroy_node(self) -> None:
        self._is_gone.set()
        if self._pulse.is_alive():
            self._pulse.join()
        super().destroy_node()

    def listen(self) -> None:
        questions, answers = self.choose_topics()
        self._answers = self.publisher(answers)
        self._answer: Any = None
        self._matched = False
        self.subscribe(questions, self.on_state)

    def choose_topics(self) -> tuple[Topic, Topic]:
        """Where the questions come, and where the answers go."""
        raise NotImplementedError

    def decide(self, scenario: World, snapshot: Snapshot) -> Actions:
        raise NotImplementedError

    def see(self, message: Any) -> None:
        self._answer = None
        if message.outcome == Outcome.RUNNING and self.scenario is not None:
            actions = self.decide(self.scenario, self.read(message))
            self._answer = self.codec.write_moves(message.turn, actions)
            self._answers.publish(self._answer)

    def see_again(self) -> None:
        if self._answer is not None:
            self._answers.publish(self._answer)

    def tick(self) -> None:
        self._ticked = time.monotonic()
        # An answer that was published before the environment was discovered is lost.
        if self._answers and not self._matched and self._answers.get_subscription_count():
            self._matched = True
            self.see_again()

    def _tell_of_thinking(self) -> None:
        """A killed node stays in ROS's graph for a while, so only this tells the two apart."""
        while not self._is_gone.wait(_PULSE_SECONDS):
            if time.monotonic() - self._ticked > _PULSE_SECONDS and compiling.seconds() is None:
                self.notify(thinking=True)
