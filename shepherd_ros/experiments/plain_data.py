"""Values as they pass between processes: JSON, followed by any bytes and arrays that it holds.

Reading them builds nothing else, so the writer may be a process that has run a user's code.
"""

from __future__ import annotations

import io
import json
from typing import Any

import numpy as np

_BINARY = "\ud800"  # the key that marks bytes or an array: half a character, so no user's key


def pack(value: Any) -> bytes:
    """Floats stay exact, infinite ones too. Tuples become lists, and keys text."""
    parts: list[bytes] = []

    def set_aside(binary: Any) -> dict[str, Any]:
        if isinstance(binary, np.ndarray):
            parts.append(binary.tobytes())
            return {_BINARY: len(parts[-1]), "type": binary.dtype.str, "shape": binary.shape}
        if not isinstance(binary, bytes):
            raise TypeError(f"{type(binary).__name__} is not plain data")
        parts.append(binary)
        return {_BINARY: len(binary)}

    text = json.dumps(value, default=set_aside)
    return b"".join([text.encode(), b"\n", *parts])


def unpack(data: bytes) -> Any:
    """Arrays are read-only. Raises ValueError for what `pack` cannot have written."""
    stream = io.BytesIO(data)

    def fetch(found: dict[str, Any]) -> Any:
        if _BINARY not in found:
            return found
        if len(part := stream.read(found[_BINARY])) != found[_BINARY]:
            raise ValueError("the data is cut short")
        if "type" not in found:
            return part
        return np.frombuffer(part, found["type"]).reshape(found["shape"])

    try:
        return json.loads(stream.readline().decode(), object_hook=fetch)
    except (TypeError, LookupError, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None
