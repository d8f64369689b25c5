"""What a bag holds beside its states, for a replay that records: other topics, and the times."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import takewhile, tee
from typing import Any, NamedTuple

from shepherd_ros.messages import markers
from shepherd_ros.recording import metadata, tracks
from shepherd_ros.recording.bag import Bag, DamageError
from shepherd_ros.recording.containers import Record
from shepherd_ros.recording.episodes import is_state
from shepherd_ros.recording.message_types import OURS, encode, full_store, read_head
from shepherd_ros.recording.metadata import Channel
from shepherd_ros.recording.recording import LATE_NANOSECONDS
from shepherd_ros.runtime.steps import Episode, Step
from shepherd_ros.world import Outcome

_ROBOTS = {
    tracks.LAB: Channel("lab", tracks.LAB, 1, latched=True),
    tracks.POSES: Channel("poses", tracks.POSES, 100),
    tracks.FLEET: Channel("fleet", tracks.FLEET, 100),
}
_COMMANDS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
_BULKY = tuple(f"sensor_msgs/msg/{name}" for name in ("Image", "CompressedImage", "PointCloud2"))
_TRANSFORMS = "tf2_msgs/msg/TFMessage"  # each publisher latches its own part of the tree


class Copier:
    """Reads the bags along with a replay's steps, which must come in their order, and each once.

    `keep_state` gets each state with its old time, and `keep_other` each message of another topic.
    `leave_out` is told once of each topic that is not copied, with the reason.
    """

    def __init__(
        self,
        run: str,
        keep_state: Callable[[Any, Step, int], None],
        keep_other: Callable[[Channel, bytes, int], None],
        leave_out: Callable[[str, str], None],
    ) -> None:
        self._run, self._keep_state, self._keep_other = run, keep_state, keep_other
        self._leave_out = cache(leave_out)
        self._source: _Source | None = None
        self._last: Step | None = None  # of an episode that is under way

    def add(self, step: Step, states: Sequence[Any]) -> None:
        """`states` are the new run's messages for a step: its half round, if any, and itself."""
        episode, source = step.episode, self._source
        if begins := not self._last or self._last.episode is not episode:
            self.end_episode()
        if source is None or (source.bag.path, source.run) != (episode.bag, episode.run):
            source = self._source = _Source(episode, self._run, self._leave_out)
        for serial, state in enumerate(states, step.serial + 1 - len(states)):
            for copy in source.before(serial, step.serial):
                if not begins:
                    self._keep_other(*copy)
            stamp, nanoseconds = source.times()
            state.stamp.sec, state.stamp.nanosec = stamp.sec, stamp.nanosec
            self._keep_state(state, step, nanoseconds)
        for copy in source.latched.values() if begins else ():
            self._keep_other(*copy)
        self._last = step
        if step.snapshot.outcome is not Outcome.RUNNING:
            self.end_episode()

    def end_episode(self) -> None:
        """Copy what belongs to it after its last state. Call this when the replay ends."""
        last, self._last = self._last, None
        for copy in self._source.after(last) if last and self._source else ():
            self._keep_other(*copy)


class _Copy(NamedTuple):
    channel: Channel
    data: bytes
    nanoseconds: int


class _Source:
    """One run in one bag. The messages that name it are given the new run's name."""

    def __init__(
        self, episode: Episode, new_run: str, leave_out: Callable[[str, str], None]
    ) -> None:
        self.bag, self.run = Bag(episode.bag), episode.run
        self.latched: dict[tuple[Channel, bytes], _Copy] = {}
        self._new_run, self._leave_out = new_run, leave_out
        self._records: Iterator[Record] = self.bag.undamaged()
        self._channels: dict[tuple[str, str], Channel | None] = {}
        self._state: tuple[Any, int] | None = None  # the head and the time of the last one read
        self._has_robots = False

    def before(self, *serials: int) -> Iterator[_Copy]:
        """Up to the first state with one of these serials, as a half round may be missing."""
        return self._until(lambda turn: turn.run == self.run and turn.serial in serials)

    def times(self) -> tuple[Any, int]:
        """The stamp of the state that `before` has reached, and its time in the bag."""
        if self._state is None:
            raise DamageError(f"{self.bag.path}: has changed while it was read.")
        return self._state[0].stamp, self._state[1]

    def after(self, last: Step) -> Iterator[_Copy]:
        """The poses that followed an ending. With no ending, all of the round that had begun."""
        if last.snapshot.outcome is Outcome.RUNNING:
            half = last.serial + 1
            yield from self._until(lambda turn: turn.run != self.run or turn.serial > half)
        elif self._has_robots:
            self._records, ahead = tee(self._records)  # the next episode may need them as well
            latest = last.nanoseconds + LATE_NANOSECONDS
            for record in takewhile(lambda record: record[1] <= latest, ahead):
                if record[0][1] == tracks.POSES and (copy := self._copy(record)):
                    yield copy

    def _until(self, is_wanted: Callable[[Any], bool]) -> Iterator[_Copy]:
        if self._state and is_wanted(self._state[0].turn):
            return
        for record in self._records:
            if is_state(*record[0]):
                self._state = self.bag.decode(record, read_head), record[1]
                if is_wanted(self._state[0].turn):
                    return
            elif copy := self._copy(record):
                if copy.channel.latched:
                    part = copy.data if copy.channel.type == _TRANSFORMS else b""
                    self.latched[copy.channel, part] = copy
                yield copy
        self._state = None

    def _copy(self, record: Record) -> _Copy | None:
        source, nanoseconds, data = record
        if source not in self._channels:
            self._channels[source] = self._channel(*source)
        if (channel := self._channels[source]) is None:
            return None
        if channel.type in _ROBOTS:
            message = self.bag.decode(record, full_store().deserialize_cdr)
            if message.run != self.run:
                return None
            message.run, self._has_robots = self._new_run, True
            data = encode(message)
        return _Copy(channel, data, nanoseconds)

    def _channel(self, topic: str, kind: str) -> Channel | None:
        name = topic.rpartition("/")[2]
        if kind in _ROBOTS:
            return None if tracks.is_repeat(topic) else _ROBOTS[kind]
        # The recorder writes these anew, or they only served to run the nodes.
        if kind.startswith(OURS) or name in (markers.FIELD_TOPIC, markers.AGENTS_TOPIC):
            return None
        if kind in _COMMANDS:
            self._leave_out(topic, "playing its velocities could move a robot")
        elif kind in _BULKY:
            self._leave_out(topic, "images and point clouds are too large")
        elif kind not in full_store().types:
            self._leave_out(topic, "its type is not a standard one")
        else:
            return metadata.channel(self.bag.metadata, topic, kind)
        return None
