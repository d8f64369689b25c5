"""Write a rosbag2 that any reader can open at every moment, so that a kill needs no repair.

`mcap` makes the bytes. The writer of `rosbags` leaves no metadata until it is closed, and takes
over 4 times the CPU time for an episode of 200 messages.
"""

from __future__ import annotations

import io
import os
import re
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path

from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC, Writer

from shepherd_ros.recording import metadata
from shepherd_ros.recording.message_types import definition
from shepherd_ros.recording.metadata import Channel
from shepherd_ros.version import VERSION

_FILE = "episode_0.mcap"
_SYNC_SECONDS = 1.0  # a bag that took longer to record is worth waiting for the disk


class Shelf:
    """A folder of bags, numbered on from those that it holds already."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        taken = (re.fullmatch(r"episode_(\d{1,18})", name) for name in os.listdir(folder))
        self._number = max((int(match[1]) + 1 for match in taken if match), default=0)

    def add(self, files: dict[str, bytes]) -> Path:
        """A new bag with these files, which appears whole or not at all."""
        scratch = self.folder / f".{uuid.uuid4().hex[:12]}"
        scratch.mkdir()
        try:
            for name, data in files.items():
                (scratch / name).write_bytes(data)
            return self._place(scratch)
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise

    def _place(self, scratch: Path) -> Path:
        while True:
            path = self.folder / f"episode_{self._number:06}"
            self._number += 1
            try:
                # No system renames a folder onto a file, or onto a folder that holds anything.
                return scratch.rename(path)
            except OSError:
                if not os.path.lexists(path):
                    raise


class BagWriter:
    """One bag. Nothing reaches the disk before `save`, and any OSError comes from there."""

    def __init__(self, shelf: Shelf) -> None:
        self.path: Path | None = None
        self.gapless, self.other_sheep = True, False
        self._shelf = shelf
        self._unsaved = _Outbox()
        self._mcap = Writer(self._unsaved, enable_data_crcs=True)
        self._mcap.start("ros2", f"shepherd_ros {VERSION}")
        self._schemas: dict[str, int] = {}
        self._channels: dict[Channel, int] = {}
        self._counts: dict[Channel, int] = {}
        self._first = self._last = self._saved_count = 0
        self._begun, self._ended = time.monotonic(), False

    def add(self, channel: Channel, nanoseconds: int, data: bytes) -> None:
        if not self._channels:
            self._first = nanoseconds
        if channel not in self._channels:
            self._register(channel)
        # Readers sort by time, so the order must survive a clock that is set back.
        self._last = max(nanoseconds, self._last + 1)
        self._counts[channel] += 1
        self._mcap.add_message(self._channels[channel], self._last, data, self._last)

    def save(self, ended: bool = False) -> None:
        """Write what is new, and behind it an ending that the next write replaces.

        The first save after its episode has `ended` is as safe as `close`.
        """
        if (count := sum(self._counts.values())) > self._saved_count:
            self._saved_count = count
            self._mcap.flush()
            self._write(is_open=True, sync=ended and not self._ended)
            self._ended = ended

    def close(self) -> None:
        self._mcap.finish()
        self._write(is_open=False, sync=True)

    def _register(self, channel: Channel) -> None:
        text, type_hash = definition(channel.type)
        if channel.type not in self._schemas:
            self._schemas[channel.type] = self._mcap.register_schema(channel.type, "ros2msg", text)
        notes = {
            "offered_qos_profiles": metadata.offered_qos(channel),
            "topic_type_hash": type_hash,
        }
        schema = self._schemas[channel.type]
        self._channels[channel] = self._mcap.register_channel(channel.topic, "cdr", schema, notes)
        self._counts[channel] = 0

    def _write(self, is_open: bool, sync: bool) -> None:
        offset, data = self._unsaved.take()
        data += _ENDING if is_open else b""
        topics = {each: (definition(each.type)[1], count) for each, count in self._counts.items()}
        span = self._first, self._last
        flags = is_open, self.gapless, self.other_sheep
        text = metadata.compose(_FILE, topics, span, *flags).encode()
        if self.path is None:
            self.path = self._shelf.add({_FILE: data, metadata.NAME: text})
            return
        sync &= time.monotonic() - self._begun > _SYNC_SECONDS
        _extend(self.path / _FILE, offset, data, sync)
        # Second, so that the metadata never counts a message that the file lacks.
        scratch = self.path / f".{metadata.NAME}"
        try:
            scratch.write_bytes(text)
            scratch.replace(self.path / metadata.NAME)
        finally:
            scratch.unlink(missing_ok=True)


class _Outbox(io.BytesIO):
    """Collects the bytes for a file, and tells the MCAP writer its place in that file."""

    _taken = 0

    def tell(self) -> int:
        return self._taken + super().tell()

    def take(self) -> tuple[int, bytes]:
        """The bytes since the last call, and where they belong."""
        offset, data = self._taken, self.getvalue()
        self._taken += len(data)
        self.seek(0)
        self.truncate()
        return offset, data


def _extend(path: Path, offset: int, data: bytes, sync: bool) -> None:
    with path.open("r+b", buffering=0) as file:
        file.seek(offset)
        try:
            while data:
                data = data[file.write(data) :]
            if sync:
                os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):  # the old ending fits even on a full disk
                file.seek(offset)
                file.write(_ENDING)
                file.truncate()
            raise


def _ending() -> bytes:
    """The end of an MCAP file that has no index."""
    records = RecordBuilder()
    DataEnd(0).write(records)
    Footer(0, 0, 0).write(records)
    return bytes(records.end() + MCAP0_MAGIC)


_ENDING = _ending()
