"""Our messages and ROS's standard ones, encoded and decoded without ROS.

Bags are decoded by the definitions that we ship and never by their own, since `rosbags` turns
a definition into code.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from shepherd_ros.messages.codec import readers
from shepherd_ros.support.resources import resource

OURS = "shepherd_ros/msg/"
READERS = {OURS + name: codec for name, codec in readers().items()}
SCENARIOS = {OURS + codec.SCENARIO for codec in READERS.values()}
STATES = {OURS + codec.STATE for codec in READERS.values()}
MOVES = {OURS + codec.MOVES for codec in READERS.values()}
_BLANKS = {"string": "", "bool": False}


@cache
def own_store() -> Any:
    """The types that episodes are read from, which load in a fraction of the time of all."""
    return _with_our_types(Stores.EMPTY, readers())


@cache
def full_store() -> Any:
    """Our types and the standard ones, which Humble and Jazzy lay out alike."""
    return _with_our_types(Stores.ROS2_JAZZY)


def encode(message: Any) -> bytes:
    return bytes(full_store().serialize_cdr(message, message.__msgtype__))


def decode_padded(data: bytes, name: str) -> Any:
    """What rclpy has serialized. It adds bytes for an empty float64[], which `rosbags` refuses."""
    return _decode_start(full_store(), data, name)


def read_head(data: bytes, _name: str) -> Any:
    """The `stamp` and the `turn` with which every world's state begins, and none of its agents."""
    return _decode_start(_head_store(), data, f"{OURS}Head")


@cache
def _head_store() -> Any:
    store = _with_our_types(Stores.EMPTY, ["Turn"])
    store.register(get_types_from_msg("builtin_interfaces/Time stamp\nTurn turn", f"{OURS}Head"))
    return store


def _decode_start(store: Any, data: bytes, name: str) -> Any:
    layout = store.get_msgdef(name)
    decode = layout.deserialize_cdr_le if data[1] else layout.deserialize_cdr_be
    return decode(data[4:], 0, layout.cls, store)[0]


@cache
def definition(name: str) -> tuple[bytes, str]:
    """A type's full definition as a bag embeds it, and its hash."""
    store = full_store()
    return store.generate_msgdef(name, ros_version=2)[0].encode(), store.hash_rihs01(name)


class _Makers:
    """Makes messages as rclpy's classes do: `TYPES.Cell(x=1)` leaves the other fields blank."""

    def __getattr__(self, short: str) -> Callable[..., Any]:
        names = (name for name in full_store().types if name.endswith(f"/msg/{short}"))
        # Ours come first, since a few of their names are also ROS's.
        found = sorted(names, key=lambda name: not name.startswith("shepherd_ros/"))
        if not found:
            raise AttributeError(short)
        setattr(self, short, maker := _maker(found[0]))
        return maker


TYPES: Any = _Makers()


def _maker(name: str) -> Callable[..., Any]:
    kind = full_store().types[name]
    blanks = {field: _blank(*shape) for field, shape in full_store().fielddefs[name][1]}
    arrays = {field: v.dtype for field, v in blanks.items() if isinstance(v, np.ndarray)}

    def make(**fields: Any) -> Any:
        for field in arrays.keys() & fields:
            fields[field] = np.array(fields[field], arrays[field])
        return kind(**blanks | fields)

    return make


def _blank(kind: Nodetype, detail: Any) -> Any:
    if kind == Nodetype.BASE:
        return _BLANKS.get(detail[0], 0)
    if kind == Nodetype.NAME:
        return _maker(detail)()
    (member_kind, member), _ = detail
    return np.zeros(0, member[0]) if member_kind == Nodetype.BASE else []


def _with_our_types(base: Stores, names: Iterable[str] = ()) -> Any:
    """With these messages of ours, or else with all of them."""
    store = get_typestore(base)
    types = get_types_from_msg("int32 sec\nuint32 nanosec", "builtin_interfaces/msg/Time")
    texts = {path.stem: path.read_text(encoding="utf-8") for path in resource("msg").glob("*.msg")}
    waiting = [*(names or texts)]
    for name in waiting:  # which grows by the types of their fields
        if OURS + name not in types:
            # The parser would spend most of its time on the comments.
            types |= get_types_from_msg(re.sub("#.*", "", texts[name]), OURS + name)
            waiting += texts.keys() & re.findall(r"^\w+", texts[name], re.M)
    store.register(types)
    return store
