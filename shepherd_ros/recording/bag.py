"""A bag on the disk, whoever wrote it: its files, its messages, and whether all are there."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rosbags.serde import SerdeError

from shepherd_ros.recording import containers, metadata
from shepherd_ros.recording.containers import FAULTS, Record
from shepherd_ros.recording.metadata import Metadata
from shepherd_ros.support.errors import InputError, ShepherdError

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # a serialized message begins with 0
INVALID = (SerdeError, ValueError, IndexError, struct.error)  # what a bad message raises


class DamageError(ShepherdError):
    """A bag cannot be read any further, or does not hold what was recorded."""


class Bag:
    """A bag's folder, or one of its files. The metadata may be missing, as after a kill."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.counts: dict[str, int] = {}  # of the messages read so far, by topic
        self.metadata: Metadata | None = None
        self._fault = ""
        folder = path if path.is_dir() else path.parent
        if (folder / metadata.NAME).is_file():
            try:
                self.metadata = metadata.read(folder / metadata.NAME)
            except InputError as error:
                self._fault = str(error)
        if not path.is_dir():
            self._files = [path]
            if not self.metadata or self.metadata.files != [path.name]:
                self.metadata, self._fault = None, ""
        elif self.metadata:
            self._files = [path / name for name in self.metadata.files]
        else:
            self._files = _data_files(path)
        if self.metadata and self.metadata.format > metadata.FORMAT:
            raise InputError(f"{path}: a later release of shepherd_ros wrote it. Update this one.")

    def messages(self, types: Container[str] | None = None) -> Iterator[Record]:
        """Those of these types, or all. After the last that can be read, raises DamageError."""
        self.counts = {}
        counts = self.counts
        for file in self._files:
            try:
                if not file.is_file():
                    raise ValueError("it is missing")
                for record in containers.records(file):
                    topic, kind = record[0]
                    counts[topic] = counts.get(topic, 0) + 1
                    if types is None or kind in types:
                        packed = record[2].startswith(_ZSTD_MAGIC)
                        yield (*record[:2], containers.unpack(record[2])) if packed else record
            except FAULTS as error:
                # A write that a kill cut short has lost nothing that the bag ever held.
                if not (self.metadata and self.metadata.open) or self._miscount(counts):
                    reason = getattr(error, "strerror", None) or error
                    raise DamageError(f"{file}: cannot be read to its end: {reason}.") from None
        if fault := self._fault or self._miscount(counts):
            raise DamageError(fault)

    def undamaged(self, types: Container[str] | None = None) -> Iterator[Record]:
        """Ends at any damage, which the reader of the states reports if it gets that far."""
        with suppress(DamageError):
            yield from self.messages(types)

    def decode(self, record: Record, decoder: Callable[[bytes, str], Any]) -> Any:
        (topic, kind), _, data = record
        try:
            return decoder(data, kind)
        except INVALID as error:
            raise self.invalid(topic, error) from None

    def invalid(self, topic: str, error: Exception) -> DamageError:
        return DamageError(f"{self.path}: a message on {topic} is not valid: {error}")

    def _miscount(self, counts: dict[str, int]) -> str:
        if self.metadata is None:
            return ""
        exact = self.metadata.format and not self.metadata.open
        for topic, stated in self.metadata.counts.items():
            if (found := counts.get(topic, 0)) < stated or (exact and found > stated):
                return (
                    f"{self.path}: holds {found:,} messages on {topic}, "
                    f"and {stated:,} were recorded."
                )
        return ""


def find_bags(name: str | os.PathLike[str]) -> list[Path]:
    """The bag at this path, or those in the folder there and below it, in order."""
    path = Path(os.path.expanduser(name))
    try:
        if not os.fspath(name) or not path.exists():
            raise InputError(f"{path}: there is no such bag or folder.")
        if path.is_file() and path.name == metadata.NAME:
            return [path.parent]
        bags = [path] if _is_data_file(path) else list(_bags_in(path))
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from None
    if not bags:
        raise InputError(
            f"{path}: is not a bag, and holds none. A bag is a folder with {metadata.NAME} and "
            ".mcap or .db3 files; record:=FOLDER makes them."
        )
    return bags


def _bags_in(folder: Path, depth: int = 3) -> Iterator[Path]:
    if not folder.is_dir():
        return
    if (folder / metadata.NAME).is_file() or _holds_parts(folder):
        yield folder
        return
    for path in _listing(folder):
        if _is_data_file(path):
            yield path
        elif depth:
            yield from _bags_in(path, depth - 1)


def _holds_parts(folder: Path) -> bool:
    """Whether it has no folders, and files named as a bag's are: NAME_0, NAME_1 and so on."""
    names = {re.sub(r"_\d+\.[^_]+$", "", file.name) for file in _data_files(folder)}
    return len(names) == 1 and not any(path.is_dir() for path in _listing(folder))


def _data_files(folder: Path) -> list[Path]:
    files = [path for path in _listing(folder) if _is_data_file(path)]
    # A kill while a file is compressed leaves the whole original beside half a copy.
    return [path for path in files if path.with_suffix("") not in files]


def _is_data_file(path: Path) -> bool:
    return path.name.lower().endswith(containers.SUFFIXES) and path.is_file()


def _listing(folder: Path) -> list[Path]:
    """What is not hidden, with 2 before 10."""
    names = [name for name in os.listdir(folder) if not name.startswith(".")]
    names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    return [folder / name for name in names]
