"""Write a run into a folder, one bag per episode."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from shepherd_ros.messages import markers
from shepherd_ros.messages.codec import Codec, codec_for
from shepherd_ros.messages.transcript import Transcript
from shepherd_ros.recording.bag_writer import BagWriter, Shelf
from shepherd_ros.recording.message_types import OURS, TYPES, encode
from shepherd_ros.recording.metadata import Channel
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.world import Cause, Outcome, World

LATE_NANOSECONDS = 10**9  # after an ending, in which the last batches of poses come
_MARKERS = "visualization_msgs/msg/MarkerArray"


def channels(codec: Codec) -> list[Channel]:
    """What a bag holds, with the topics' names below the run's namespace."""
    topics = [(name, OURS + short, latched) for name, short, latched in codec.topics()]
    topics += [(name, _MARKERS, True) for name in (markers.FIELD_TOPIC, markers.AGENTS_TOPIC)]
    return [Channel(name, kind, 1 if latched else 100, latched) for name, kind, latched in topics]


class Recording:
    """Takes a run's states, half rounds included. Raises ShepherdError if a write fails.

    All is on the disk after each `save`. A bag is closed with its episode, unless the run
    `has_poses` or `is_copy`: then messages follow the ending, and `close_ended` closes it.
    """

    def __init__(
        self,
        folder: Path,
        scenario: World,
        run: str,
        controller: str = "",
        controller_args: str = "",
        namespace: str = "/shepherd",
    ) -> None:
        self.folder = folder
        self.bags = 0
        self.has_poses = False
        self.is_copy = False  # of other bags, whose times it keeps
        with self._writing():
            self._shelf = Shelf(folder)
        prefix, codec = namespace.rstrip("/"), codec_for(scenario.kind, TYPES)
        self._codec, self._scenario, self._prefix = codec, scenario, prefix
        self._channels = {c.topic: c._replace(topic=f"{prefix}/{c.topic}") for c in channels(codec)}
        about = codec.write_scenario(scenario, run, controller, controller_args)
        self._opening = {
            "scenario": encode(about),
            markers.FIELD_TOPIC: encode(markers.field_markers(TYPES, codec.field_layers(scenario))),
        }
        self._latched: dict[Channel, bytes] = {}
        self._transcript = Transcript(codec)
        self._agents = markers.AgentMarkers(TYPES, encode)
        self._bag: BagWriter | None = None
        self._ended: deque[tuple[int, BagWriter]] = deque()  # still open, with the ending's time
        self._serial = 0
        self._episode: tuple[int, ...] = ()  # its seed and its number

    def add(self, state: Any, nanoseconds: int, other_sheep: bool = False) -> None:
        """Record a state message, made of `TYPES`, at this time of the system's clock."""
        starts, episode = state.cause == Cause.START, (state.seed, state.turn.episode)
        if starts or episode != self._episode:
            self._end(nanoseconds)
            self.close_ended(None if self.is_copy else nanoseconds)
        bag = self._bag or self._open(nanoseconds)
        bag.gapless &= starts or state.turn.serial == self._serial + 1
        bag.other_sheep |= other_sheep
        self._serial, self._episode = state.turn.serial, episode
        for topic, message in self._transcript.messages(state):
            bag.add(self._channels[topic], nanoseconds, encode(message))
        if state.cause != Cause.DOGS_MOVED:
            layers = self._codec.agent_layers(self._scenario, self._codec.read_state(state))
            drawn = self._agents.serialized(layers)
            bag.add(self._channels[markers.AGENTS_TOPIC], nanoseconds, drawn)
        if state.outcome != Outcome.RUNNING:
            self._end(nanoseconds)

    def add_other(self, channel: Channel, nanoseconds: int, data: bytes) -> None:
        """Record a serialized message of any other topic, if an episode is under way.

        A latched topic's last message also opens each later bag.
        """
        if channel.latched:
            self._latched[channel] = data
        if self._bag:
            # The present has no place among a copy's times, so it goes right behind the last.
            self._bag.add(channel, 0 if self.is_copy else nanoseconds, data)

    def add_late(self, channel: Channel, nanoseconds: int, data: bytes) -> None:
        """Record a batch of poses, or a copied message, also in a bag whose episode has just ended.

        A topic with no leading slash is put under the run's namespace.
        """
        if not self.is_copy:
            self.has_poses = True
            self.close_ended(nanoseconds)
        if not channel.topic.startswith("/"):
            channel = channel._replace(topic=f"{self._prefix}/{channel.topic}")
        for bag in filter(None, [*(bag for _, bag in self._ended), self._bag]):
            bag.add(channel, nanoseconds, data)

    def save(self) -> None:
        with self._writing():
            for _, bag in self._ended:
                bag.save(ended=True)
            if self._bag:
                self._bag.save()

    def close_ended(self, now: int | None = None) -> None:
        """Finish the bags whose episodes ended a while before `now`; with no time, all of them."""
        # The clock may have been set back.
        while self._ended and (now is None or abs(now - self._ended[0][0]) > LATE_NANOSECONDS):
            with self._writing():
                self._ended.popleft()[1].close()
            self.bags += 1

    def close(self) -> None:
        """Finish every open bag."""
        self._end(0)
        self.close_ended()

    def _end(self, nanoseconds: int) -> None:
        bag, self._bag = self._bag, None
        if bag:
            self._ended.append((nanoseconds, bag))
        if not (self.has_poses or self.is_copy):
            self.close_ended()

    def _open(self, nanoseconds: int) -> BagWriter:
        self._bag = bag = BagWriter(self._shelf)
        for topic, data in self._opening.items():
            bag.add(self._channels[topic], nanoseconds, data)
        for channel, data in self._latched.items():
            bag.add(channel, nanoseconds, data)
        return bag

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._bag = None  # they stay as they were last saved
            self._ended.clear()
            raise ShepherdError(
                f"{self.folder}: cannot be written: {error.strerror or error}. What was recorded "
                "until now is kept. Make room there, or record into another folder."
            ) from None
