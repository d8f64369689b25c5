"""Stream the messages out of one file of a bag: MCAP or SQLite, plain or compressed."""

from __future__ import annotations

import io
import sqlite3
import struct
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, Any

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Schema

SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
MAX_RECORD_BYTES = 256 << 20  # of one message or chunk, unpacked; rosbag2's chunks have 1 to 4 MiB
MAX_DATABASE_BYTES = 16 << 30  # of a compressed SQLite file, which is unpacked onto the disk
FAULTS = (OSError, ValueError, McapError, struct.error, sqlite3.Error, zstandard.ZstdError)

_MAGIC = b"\x89MCAP0\r\n"
_FRAME = struct.Struct("<BQ")  # a record's opcode and length
_MESSAGE = struct.Struct("<H4xQ8x")  # a message's channel and time

Record = tuple[tuple[str, str], int, bytes]  # (topic, type), nanoseconds, data


def records(path: Path) -> Iterator[Record]:
    """The messages in the order they were written. Raises one of FAULTS where that ends badly."""
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        packed = path.suffix.lower() == ".zstd"
        if packed:
            reader: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            file = io.BufferedReader(reader)
        if ".mcap" in path.name.lower()[-len(".mcap.zstd") :]:
            yield from _mcap_messages(file)
        elif packed:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()), "bag.db3")
            yield from _sqlite_messages(_copy_database(file, scratch))
        else:
            yield from _sqlite_messages(path)


def unpack(data: bytes, compression: str = "zstd") -> bytes:
    """Decompress, unless the result would be too large."""
    if compression == "zstd":
        if zstandard.frame_content_size(data) > MAX_RECORD_BYTES:
            raise _too_large()
        return zstandard.decompress(data, MAX_RECORD_BYTES)
    if compression != "lz4":
        raise ValueError(f"it is compressed with {compression!r:.40}, not zstd or lz4")
    try:
        return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data, MAX_RECORD_BYTES))
    except RuntimeError as error:
        raise ValueError(error) from None


def _mcap_messages(file: IO[bytes]) -> Iterator[Record]:
    types: dict[int, str] = {}
    topics: dict[int, tuple[str, str]] = {}
    message, head, head_size = int(Opcode.MESSAGE), _MESSAGE.unpack_from, _MESSAGE.size
    frame, frame_size = _FRAME.unpack_from, _FRAME.size
    for data in _mcap_blocks(file):
        end, size = 0, len(data)
        while end < size:
            opcode, length = frame(data, end)
            start = end + frame_size
            if (end := start + length) > size:
                raise ValueError("a record is longer than its chunk")
            if opcode == message:
                number, nanoseconds = head(data, start)
                if length < head_size or (topic := topics.get(number)) is None:
                    raise ValueError("a message has no topic")
                yield topic, nanoseconds, data[start + head_size : end]
            elif opcode == Opcode.SCHEMA:
                schema = _parse(Schema, data[start:end])
                types[schema.id] = schema.name
            elif opcode == Opcode.CHANNEL:
                channel = _parse(Channel, data[start:end])
                topics[channel.id] = channel.topic, types.get(channel.schema_id, "")


def _mcap_blocks(file: IO[bytes]) -> Iterator[bytes]:
    """The records of each chunk, and each record outside one, with every checksum checked.

    mcap's `StreamReader` takes 7 times the CPU time, and its `breakup_chunk` alone 5 times, which
    would make reading states 1.8 and 1.6 times as slow (10,000 rounds). They also unpack a chunk
    of any size, take a cut-off record for a whole one, and skip the summary's checksum.
    """
    if file.read(len(_MAGIC)) != _MAGIC:
        raise ValueError("it does not begin as an MCAP file does")
    checksum = zlib.crc32(_MAGIC)
    while True:
        opcode, length = _FRAME.unpack(frame := _take(file, _FRAME.size))
        body = _take(file, length)
        if opcode == Opcode.FOOTER:
            _verify(body[16:20], zlib.crc32(frame + body[:16], checksum))
            if _take(file, len(_MAGIC)) != _MAGIC:
                raise ValueError("it does not end as an MCAP file does")
            return
        if opcode == Opcode.DATA_END:
            _verify(body[:4], checksum)
            checksum = 0
            continue
        checksum = zlib.crc32(body, zlib.crc32(frame, checksum))
        yield _content(_parse(Chunk, body)) if opcode == Opcode.CHUNK else frame + body


def _content(chunk: Chunk) -> bytes:
    data = unpack(chunk.data, chunk.compression) if chunk.compression else chunk.data
    _verify(chunk.uncompressed_crc.to_bytes(4, "little"), zlib.crc32(data))
    return data


def _parse(kind: Any, body: bytes) -> Any:
    try:
        return kind.read(ReadDataStream(io.BytesIO(body)))
    except (OverflowError, McapError):
        raise ValueError(f"a {kind.__name__.lower()} is longer than its record") from None


def _verify(stated: bytes, checksum: int) -> None:
    if int.from_bytes(stated, "little") not in (0, checksum):  # 0 is no checksum
        raise ValueError("its content does not match its checksum")


def _take(file: IO[bytes], length: int) -> bytes:
    if length > MAX_RECORD_BYTES:
        raise _too_large()
    if len(data := file.read(length)) < length:
        raise ValueError("it is cut off")
    return data


def _too_large() -> ValueError:
    return ValueError(f"a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MiB")


def _copy_database(file: IO[bytes], path: Path) -> Path:
    with path.open("wb") as copy:
        while block := file.read(1 << 20):
            if not copy.tell() and not block.startswith(b"SQLite format 3"):
                raise ValueError("it does not begin as an SQLite file does")
            if copy.tell() >= MAX_DATABASE_BYTES:
                raise ValueError(f"it unpacks to over {MAX_DATABASE_BYTES >> 30} GiB, the limit")
            copy.write(block)
    return path


def _sqlite_messages(path: Path) -> Iterator[Record]:
    """A killed recorder leaves its last messages in the log, which `immutable` would ignore.

    The reader of `rosbags` always does so, and takes 1.8 times the CPU time (30,000 messages).
    """
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        if not {("topics",), ("messages",)} <= set(tables):  # a view could run for ever
            raise ValueError("it lacks the tables of a bag")
        rows = database.execute("SELECT id, name, type FROM topics")
        topics = {number: (str(name), str(kind)) for number, name, kind in rows}
        query = "SELECT topic_id, timestamp, data FROM messages ORDER BY rowid"
        for number, nanoseconds, data in database.execute(query):
            if number not in topics or type(nanoseconds) is not int or type(data) is not bytes:
                raise ValueError("a message has no topic, time or content")
            yield topics[number], nanoseconds, data
