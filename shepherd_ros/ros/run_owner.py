"""What the `environment` and `replay` nodes share: each owns a run, and shows it to the others."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from shepherd_ros import msg
from shepherd_ros.ros import settings, topics
from shepherd_ros.ros.controls import Controls
from shepherd_ros.ros.graphs.graph import new_run
from shepherd_ros.ros.journal import Journal
from shepherd_ros.ros.marker_feed import MarkerFeed
from shepherd_ros.ros.node import TICK_SECONDS, BaseNode
from shepherd_ros.ros.record_settings import WAIT_FOR_RECORDER
from shepherd_ros.runtime.commands import Kind, Request
from shepherd_ros.runtime.pace import Pace
from shepherd_ros.world import Snapshot, World

_VIEWER_SECONDS = 10.0  # how long the first episode waits for a viewer, which may have died


class RunOwner(BaseNode):
    """Keeps the pace, obeys commands, and feeds the recorder and the markers."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.run: str = self.setting(settings.RUN) or new_run()
        self.has_viewer: bool = self.setting(settings.WAIT_FOR_VIEWER)
        self._viewer_awaited = self.has_viewer
        self._viewer_due = math.inf
        recorded = self.setting(WAIT_FOR_RECORDER)
        self.journal = Journal(self, self.run, self.advance) if recorded else None
        self._status: Any = None
        self._alarm = self.every(TICK_SECONDS, self._on_alarm)

    def lead(
        self, pace: Pace, scenario: World, controller: tuple[str, str], services: Sequence[Kind]
    ) -> None:
        """Open the topics and services. `controller` is its name and its arguments."""
        self._pace, self.topics = pace, topics.of(scenario.kind)
        rate = settings.RATE._replace(default=scenario.usual_rate)
        pace.rate = self.setting(rate, read_only=False)
        pace.paused = self.setting(settings.PAUSED)
        self.states = self.publisher(self.topics.state)
        self.dogs_moved = self.publisher(self.topics.dogs_moved)
        self._statuses = self.publisher(topics.STATUS)
        self.markers = MarkerFeed(self, scenario)
        Controls(self, self.run, self.obey, services)
        about = self.topics.codec.write_scenario(scenario, self.run, *controller)
        self.publisher(self.topics.scenario).publish(about)
        self._viewer_due = time.monotonic() + _VIEWER_SECONDS
        self.get_logger().info(f"Playing {scenario.name} under {self.get_namespace()}.")

    def holder(self) -> str:
        """Who must be ready before the run goes on; blank if nobody."""
        if self.journal and self.journal.behind:
            return "recorder"
        return "viewer" if self._viewer_awaited else ""

    def advance(self) -> None:
        """Do all that has become possible. Called after everything that happens."""
        if not self.holder():
            now = time.monotonic()
            self._pace.advance(now)
            # The tick is too coarse to keep the rate.
            if 0 < (wait := self._pace.due - now) < TICK_SECONDS:
                self.wake_in(wait)
        is_over = self._pace.finished and not self.finish_records()
        if is_over and self.journal:
            self.journal.end()
        self.done = self.journal.complete if self.journal else is_over

    def finish_records(self) -> Sequence[Any]:
        """Called at the run's end, for as long as it returns subscriptions that owe a bag more."""
        return ()

    def wake_in(self, seconds: float) -> None:
        self._alarm.timer_period_ns = int(seconds * 1e9) + 1
        self._alarm.reset()

    def state_message(self, snapshot: Snapshot, serial: int) -> Any:
        stamp = self.get_clock().now().to_msg()
        return self.topics.codec.write_snapshot(snapshot, self.run, serial, stamp)

    def record(
        self, state: Any, other_sheep: bool, once_written: Callable[[], None] | None = None
    ) -> None:
        """Pass a state to the recorder. With none, `once_written` is called at once."""
        if self.journal:
            self.journal.add(state, other_sheep, once_written)
        elif once_written:
            once_written()

    def log_ending(self, last: Snapshot, word: str = "") -> None:
        if self._pace.rate:
            self.get_logger().info(
                f"Episode {last.episode}: {word or last.outcome.word} after {last.round} rounds."
            )

    def obey(self, request: Request) -> None:
        self._viewer_awaited &= request.kind is not Kind.READY
        self._pace.obey(request)
        self.advance()

    def overdue(self) -> str:
        """Who has kept the run waiting for long; blank if nobody. Called every tick."""
        return self.holder()

    def tick(self) -> None:
        if self._viewer_awaited and time.monotonic() > self._viewer_due:
            self._viewer_awaited = False
            self.get_logger().warning(
                f"The viewer is not ready after {_VIEWER_SECONDS:.0f} s, so the run goes on."
            )
        self.advance()
        if self.journal:
            self.journal.tick()
        self.markers.tick()
        self._publish_status(self.overdue(), self.done)

    def sum_up(self) -> None:
        """Called at the end, when all is recorded."""

    def close(self) -> None:
        try:
            self._pace.stop()
            self.markers.close()
            while due := self.finish_records():
                if self.journal:
                    self.journal.tick()
                for subscription in due:
                    self.spin_only(subscription)
            if self.journal:
                self.journal.close()
            self.sum_up()
        finally:
            # The last state must arrive before the status on which its readers end.
            self.flush(self.states)
            self._publish_status("", True)
            self.flush(self._statuses)

    def _on_alarm(self) -> None:
        self._alarm.cancel()
        self.advance()

    def _publish_status(self, waiting_for: str, finished: bool) -> None:
        status = msg.Status(
            run=self.run,
            paused=self._pace.paused,
            rate=self._pace.rate,
            waiting_for=waiting_for,
            finished=finished,
        )
        if status != self._status:
            self._status = status
            self._statuses.publish(status)
