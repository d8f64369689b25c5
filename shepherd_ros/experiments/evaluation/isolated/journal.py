"""What a worker tells its watcher, in a file that outlasts a crash. It holds plain values only."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from shepherd_ros.experiments.plain_data import pack, unpack

ACTIONS, ENDED, FAILED = range(3)  # the kinds of entry
_HEAD = 4  # bytes, which hold an entry's length


def write(file: BinaryIO, *entry: Any) -> None:
    data = pack(entry)
    file.write(len(data).to_bytes(_HEAD, "little") + data)
    file.flush()


class JournalReader:
    def __init__(self, path: Path) -> None:
        path.touch()
        self._path, self._read = path, 0

    def news(self) -> Iterator[Any]:
        """The entries that have been completed since the last call. Others raise ValueError."""
        with self._path.open("rb") as file:
            file.seek(self._read)
            while len(head := file.read(_HEAD)) == _HEAD:
                if len(data := file.read(size := int.from_bytes(head, "little"))) < size:
                    return
                self._read += _HEAD + size
                yield unpack(data)
