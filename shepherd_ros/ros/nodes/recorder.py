"""The `recorder` node: writes a bag for each episode."""

from __future__ import annotations

import importlib
import json
import time
from collections import deque
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from shepherd_ros import msg
from shepherd_ros.ros import journal, record_settings, settings
from shepherd_ros.ros.follower import Follower
from shepherd_ros.support.errors import InputError, ShepherdError
from shepherd_ros.world import World

record_settings.require_bag_libraries()

from shepherd_ros.recording.message_types import OURS, decode_padded, full_store  # noqa: E402
from shepherd_ros.recording.metadata import Channel  # noqa: E402
from shepherd_ros.recording.recording import LATE_NANOSECONDS, Recording  # noqa: E402

_BACKLOG = 10_000  # messages of other topics that wait for the states of their time
_PATIENCE_SECONDS = 10.0


class Recorder(Follower):
    def __init__(self) -> None:
        super().__init__("recorder")
        if not (name := self.setting(settings.RECORD)):
            raise InputError("name the folder for the bags: --ros-args -p record:=FOLDER")
        self._folder = record_settings.record_folder(name)
        self._unfound = set(self.setting(record_settings.TOPICS).split())
        self._others: deque[tuple[Channel, int, bytes]] = deque(maxlen=_BACKLOG)
        self._recording: Recording | None = None
        self._written: tuple[int, int] | None = None  # the last batch's number and time
        self._earlier_bags = 0
        self._expects_more = False
        self._receipts = self.publisher(journal.RECEIPT)
        self._batches = self.subscribe(journal.JOURNAL, self._on_batch)
        self._hint = self.every(_PATIENCE_SECONDS, self._explain_silence)

    def begin(self, scenario: World, message: Any) -> None:
        if self._recording:
            self._recording.close()
            self._earlier_bags += self._recording.bags
        self._expects_more = False
        controller = message.controller, message.controller_args
        self._recording = Recording(
            self._folder, scenario, self.run, *controller, self.get_namespace()
        )

    def tick(self) -> None:
        for name in list(self._unfound):
            if publishers := self.get_publishers_info_by_topic(self.resolve_topic_name(name)):
                self._unfound.remove(name)
                self._subscribe_other(self.resolve_topic_name(name), publishers[0])

    def close(self) -> None:
        # Ctrl-C may reach all nodes at once, and the run's last states are then still to come.
        deadline = time.monotonic() + journal.CLOSING_SECONDS
        if self._recording and self._recording.has_poses:
            deadline += LATE_NANOSECONDS / 1e9
        while self._expects_more and time.monotonic() < deadline:
            self.spin_only(self._batches)
        if not self._expects_more:  # or the run has died, and waiting on would get us killed
            self.flush(self._receipts)
        if self._recording:
            self._add_others(self._recording, time.time_ns())
            self._recording.close()
            bags = self._earlier_bags + self._recording.bags
            self.get_logger().info(f"Bags: {bags} in {self._folder}.")
        if self._expects_more:
            raise ShepherdError("the recording has ended before the run said that it was over.")

    def _on_batch(self, batch: Any) -> None:
        if not self.hear(batch.run) or self._recording is None:
            return
        # By the number alone, a run that starts over would seem to repeat itself.
        if (key := (batch.number, batch.until)) != self._written:
            self._expects_more = False  # if the disk fails, there is nothing to wait for
            self._write(self._recording, batch)
            self._written, self._expects_more = key, not batch.last
        self._receipts.publish(msg.Receipt(run=batch.run, number=batch.number))

    def _write(self, recording: Recording, batch: Any) -> None:
        for data, announced, recorded, channel, other_sheep in journal.entries(batch):
            self._add_others(recording, announced)
            recording.is_copy = recorded != journal.LIVE
            nanoseconds = recorded if recording.is_copy else announced
            if channel:
                recording.add_late(Channel(*json.loads(channel)), nanoseconds, data)
            else:
                # Not stored as it comes: rclpy pads a message with whatever was in its memory.
                state = decode_padded(data, OURS + self.codec.STATE)
                recording.add(state, nanoseconds, other_sheep)
        self._add_others(recording, batch.until)
        recording.close_ended(batch.until)
        recording.save()

    def _add_others(self, recording: Recording, until: int) -> None:
        while self._others and self._others[0][1] <= until:
            recording.add_other(*self._others.popleft())

    def _subscribe_other(self, name: str, publisher: Any) -> None:
        if publisher.topic_type == f"{OURS}Poses" and name == self.resolve_topic_name("poses"):
            return  # they come in the journal
        if publisher.topic_type not in full_store().types:
            raise InputError(
                f"topics: {name} has the type {publisher.topic_type}, which is unknown."
            )
        offered = publisher.qos_profile
        latched = offered.durability == DurabilityPolicy.TRANSIENT_LOCAL
        reliable = offered.reliability == ReliabilityPolicy.RELIABLE
        channel = Channel(name, publisher.topic_type, offered.depth or 10, latched, reliable)
        package, _, short = publisher.topic_type.split("/")
        kind = getattr(importlib.import_module(f"{package}.msg"), short)
        qos = QoSProfile(depth=100, reliability=offered.reliability, durability=offered.durability)
        self.create_subscription(kind, name, partial(self._on_other, channel), qos, raw=True)

    def _on_other(self, channel: Channel, data: bytes) -> None:
        self._others.append((channel, time.time_ns(), data))

    def _explain_silence(self) -> None:
        self._hint.cancel()
        if not self._written:
            self.get_logger().info(
                "Nothing is recorded yet. A run is recorded if it is started with record:=FOLDER, "
                "or if its environment has the parameter wait_for_recorder:=true."
            )


NODE = Recorder
