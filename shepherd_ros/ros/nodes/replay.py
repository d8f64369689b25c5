"""The `replay` node: plays bags to the topics of a live run."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from shepherd_ros.ros import record_settings, topics
from shepherd_ros.ros.controls import SERVICES
from shepherd_ros.ros.journal import Journal
from shepherd_ros.ros.lab import records
from shepherd_ros.ros.neighbours import is_alone
from shepherd_ros.ros.run_owner import RunOwner
from shepherd_ros.runtime.commands import Kind
from shepherd_ros.world import Cause, Outcome, Snapshot

record_settings.require_bag_libraries()

from shepherd_ros.messages.transcript import Transcript  # noqa: E402
from shepherd_ros.recording.tracks import read_tracks  # noqa: E402
from shepherd_ros.ros.graphs.replay import chosen_steps  # noqa: E402
from shepherd_ros.runtime.playback import Playback  # noqa: E402
from shepherd_ros.runtime.steps import Episode, Step  # noqa: E402

if TYPE_CHECKING:
    from shepherd_ros.recording.copying import Copier

# Subscribers that were started before us would miss the beginning. One that misses our greeting is
# found only as it next announces itself, within 3 s.
_FIRST_SUBSCRIBER_SECONDS = 3.5
_OTHER_SUBSCRIBERS_SECONDS = 0.3
_JUMP = 3  # more serials than a round has, which tells readers that it is no round


class Replay(RunOwner):
    def __init__(self) -> None:
        super().__init__("replay")
        choice = (record_settings.BAG, record_settings.EPISODE, record_settings.TAKE)
        steps = chosen_steps({each.name: self.setting(each) for each in choice})
        self.playback = Playback(self._alike(steps), self._show, self._record)
        self._serial = self._recorded_serial = 0
        scenario, controller, arguments, _ = self.playback.setup
        self.lead(self.playback, scenario, (controller, arguments), (*SERVICES, Kind.BACK))
        self._transcript = Transcript(self.topics.codec)
        self._by_topic = {
            self.topics.state.name: self.states,
            self.topics.dogs_moved.name: self.dogs_moved,
            **{
                each.name: self.publisher(each)
                for each in (self.topics.dog_moves, self.topics.sheep_moves)
            },
        }
        self._paths: Any = None  # a publisher, once there are robots
        self._tracks_of = lru_cache(maxsize=1)(read_tracks)
        self._began: WeakKeyDictionary[Episode, int] = WeakKeyDictionary()
        self._copier = self._copier_to(self.journal) if self.journal else None
        self._looked_around = False
        self._start = time.monotonic() + _FIRST_SUBSCRIBER_SECONDS

    def advance(self) -> None:
        if (now := time.monotonic()) < self._start and not self.playback.finished:
            if self.states.get_subscription_count():
                self._start = min(self._start, now + _OTHER_SUBSCRIBERS_SECONDS)
            elif not (self._looked_around or self.holder()):  # so the recorder is there
                self._looked_around = True
                if is_alone(self.context.get_domain_id(), 1 + bool(self.journal)):
                    self._start = now
            return
        # While a window is open, its user may want to go back from the end.
        self.playback.lingers = self.has_viewer and self._is_watched()
        serial = self._serial
        super().advance()
        if self._serial != serial:
            self.wake_in(0)

    def overdue(self) -> str:
        return self.holder() if time.monotonic() > self._start else ""

    def finish_records(self) -> Sequence[Any]:
        if self._copier:
            self._copier.end_episode()
        return ()

    def _is_watched(self) -> bool:
        return bool(self.count_publishers(self.resolve_topic_name(topics.COMMAND.name)))

    def _alike(self, steps: Iterator[Step]) -> Iterator[Step]:
        """A run has one scenario and one controller, so episodes with others are left out."""
        first = told = None
        for step in steps:
            episode = step.episode
            first = first or episode
            if episode.setup[:3] == first.setup[:3]:
                yield step
            elif told != episode.run:
                told = episode.run
                self.get_logger().warning(
                    f"Leaving out the run of {episode.setup.controller} on "
                    f"{episode.setup.scenario.name}, which differs from the first. Choose from "
                    f"it as with: episode:={episode.number} take:={episode.take}"
                )

    def _show(self, step: Step, before: Step | None) -> None:
        for serials, snapshot in _announcements(step, before):
            self._serial += serials
            state = self.state_message(snapshot, self._serial)
            for topic, message in self._transcript.messages(state):
                self._by_topic[topic].publish(message)
        self.markers.now = step.snapshot
        self._show_paths(step)
        if step.snapshot.outcome is not Outcome.RUNNING:
            self.log_ending(step.snapshot)

    def _show_paths(self, step: Step) -> None:
        tracks = self._tracks_of(step.episode.bag, step.episode.run)
        if tracks or self._paths:
            self._paths = self._paths or self.publisher(records.PATHS)
            span = self._began[step.episode], step.nanoseconds
            self._paths.publish(records.paths_to_message(tracks, self.run, *span))

    def _record(self, step: Step, before: Step | None) -> None:
        """The recorder gets each step once, whichever way the user goes through them."""
        self._began.setdefault(step.episode, step.nanoseconds)
        if self._copier:
            states = []
            for serials, snapshot in _announcements(step, before):
                self._recorded_serial += serials
                states.append(self.state_message(snapshot, self._recorded_serial))
            self._copier.add(step, states)

    def _copier_to(self, journal: Journal) -> Copier:
        from shepherd_ros.recording.copying import Copier

        def keep_state(state: Any, step: Step, nanoseconds: int) -> None:
            journal.add(state, step.episode.other_sheep, None, nanoseconds)

        def leave_out(topic: str, reason: str) -> None:
            self.get_logger().warning(
                f"The new bags leave out {topic!r:.200}, as {reason}. Keep the old one for it."
            )

        return Copier(self.run, keep_state, journal.add_other, leave_out)


def _announcements(step: Step, before: Step | None) -> list[tuple[int, Snapshot]]:
    """What a live run announces for a step, each with what it adds to the serial."""
    now = step.snapshot
    if before is None or before.episode is not step.episode:
        return [(1 if now.cause is Cause.START else _JUMP, now)]
    serials = step.serial - before.serial
    if now.cause is not Cause.ROUND or serials != 2:
        return [(serials, now)]
    state = replace(before.snapshot.state, dogs=now.state.dogs)
    half = before.snapshot._replace(cause=Cause.DOGS_MOVED, state=state, sheep_actions=())
    return [(1, half._replace(dog_actions=now.dog_actions)), (1, now)]


NODE = Replay
