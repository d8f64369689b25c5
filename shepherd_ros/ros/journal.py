"""The way from a run to its recorder: batches of messages, each repeated until it is written."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from rclpy.serialization import serialize_message

from shepherd_ros import msg
from shepherd_ros.ros.node import BaseNode
from shepherd_ros.ros.topics import Topic
from shepherd_ros.support.errors import ShepherdError

# ROS's tools hide these, so `ros2 bag record --all` does not store each state twice.
JOURNAL = Topic("_journal", msg.Journal)
RECEIPT = Topic("_receipt", msg.Receipt)

CLOSING_SECONDS = 2.0  # how long each side waits for the other after a signal
_BATCH_SECONDS = 0.15
_LEAD_SECONDS = 0.7  # the run never gets further ahead of the disk
_LEAD_BYTES = 64 << 20  # which only a replay can fill in that time
LIVE = -1  # in place of a message's time in the bag that is replayed


def entries(batch: Any) -> Iterator[tuple[bytes, int, int, str, bool]]:
    """Each serialized message of a batch, with what Journal.msg says of it."""
    data, bounds = bytes(batch.messages), pairwise([0, *batch.ends])
    messages = (data[start:end] for start, end in bounds)
    facts = batch.times, batch.recorded, batch.channels, batch.other_sheep
    return zip(messages, *facts, strict=True)


class _Batch(NamedTuple):
    message: Any
    sealed: float
    duties: list[Callable[[], None]]


class Journal:
    """Sends one batch at a time. Empty ones go too: they greet the recorder, and pace its saves."""

    def __init__(self, node: BaseNode, run: str, on_written: Callable[[], None]) -> None:
        self._node, self._run = node, run
        self._on_written = on_written
        self._publisher = node.publisher(JOURNAL)
        self._receipts = node.subscribe(RECEIPT, self._on_receipt)
        self._next = msg.Journal(run=run)
        self._duties: list[Callable[[], None]] = []
        self._batch: _Batch | None = None
        self._number = 0
        self._sent = self._safe_until = -math.inf
        self._ending = False
        self.complete = False

    @property
    def behind(self) -> bool:
        is_full = len(self._next.messages) > _LEAD_BYTES
        return is_full or time.monotonic() - self._safe_until > _LEAD_SECONDS

    def add(
        self,
        state: Any,
        other_sheep: bool,
        once_written: Callable[[], None] | None,
        recorded: int = LIVE,
    ) -> None:
        self._append(serialize_message(state), recorded, "", other_sheep)
        if once_written:
            self._duties.append(once_written)

    def add_other(self, channel: tuple[Any, ...], data: bytes, recorded: int = LIVE) -> None:
        """A serialized message that is no state, with the fields of its `Channel`."""
        if not self._ending:
            self._append(data, recorded, json.dumps(channel), False)

    def tick(self) -> None:
        greeting = self._number <= 1
        if greeting or time.monotonic() - self._sent >= _BATCH_SECONDS:
            if self._batch:
                self._send(self._batch)
            self._send_next()

    def end(self) -> None:
        """No more states follow. `complete` is set once all are written."""
        self._ending = True
        self._send_next()

    def close(self) -> None:
        """Wait for the last receipt, with no other callback of the node running any more."""
        self._on_written = lambda: None
        self.end()
        deadline = time.monotonic() + CLOSING_SECONDS
        while not self.complete and time.monotonic() < deadline:
            self._node.spin_only(self._receipts)
            self.tick()
        unwritten = [self._next, *([self._batch.message] if self._batch else [])]
        if lost := sum(each.channels.count("") for each in unwritten):
            raise ShepherdError(
                f"the recorder has not answered, so the last {lost} state messages may be in no "
                "bag. The results leave out the episodes that they end."
            )

    def _append(self, data: bytes, recorded: int, channel: str, other_sheep: bool) -> None:
        batch = self._next
        batch.messages.frombytes(data)
        batch.ends.append(len(batch.messages))
        batch.times.append(time.time_ns())
        batch.recorded.append(recorded)
        batch.channels.append(channel)
        batch.other_sheep.append(other_sheep)

    def _send_next(self) -> None:
        if self._batch is None and not self.complete:
            self._number += 1
            message, self._next = self._next, msg.Journal(run=self._run)
            message.number, message.until, message.last = self._number, time.time_ns(), self._ending
            self._batch, self._duties = _Batch(message, time.monotonic(), self._duties), []
            self._send(self._batch)

    def _send(self, batch: _Batch) -> None:
        self._publisher.publish(batch.message)
        self._sent = time.monotonic()

    def _on_receipt(self, receipt: Any) -> None:
        batch = self._batch
        if batch and (receipt.run, receipt.number) == (self._run, self._number):
            self._batch, self._safe_until, self.complete = None, batch.sealed, batch.message.last
            for duty in batch.duties:
                duty()
            if self._ending or self.behind:
                self._send_next()
        self._on_written()
