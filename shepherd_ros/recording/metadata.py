"""A bag's `metadata.yaml`, written in rosbag2's version 8, which Humble and Jazzy both read."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from shepherd_ros.support.document import Entry
from shepherd_ros.support.errors import InputError

NAME = "metadata.yaml"
FORMAT = 1  # of what we put into a bag

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_FOR_EVER = 9_223_372_036, 854_775_807


class Channel(NamedTuple):
    """A topic in a bag, with the quality of service that its publisher offered."""

    topic: str
    type: str
    depth: int
    latched: bool = False
    reliable: bool = True


class Metadata(NamedTuple):
    """What reading needs of the metadata."""

    files: list[str]
    counts: dict[str, int]  # messages by topic
    topics: dict[str, Entry]  # what it says of each, which is read only for a copy
    format: int = 0  # 0 if our recorder did not write the bag
    open: bool = False  # our recorder had not finished it
    gapless: bool = False  # our recorder was given every state
    other_sheep: bool = False  # the run told it of sheep that are not ours


@cache
def offered_qos(channel: Channel) -> str:
    """Version 8 holds the profiles as YAML within a string, with rmw's numbers for policies."""
    durations = ("deadline", "lifespan", "liveliness_lease_duration")
    profile = {
        "history": 1,
        "depth": channel.depth,
        "reliability": 1 if channel.reliable else 2,
        "durability": 1 if channel.latched else 2,
        "liveliness": 1,
        **{name: {"sec": _FOR_EVER[0], "nsec": _FOR_EVER[1]} for name in durations},
        "avoid_ros_namespace_conventions": False,
    }
    return _dump([profile])


def compose(
    file: str,
    topics: Mapping[Channel, tuple[str, int]],
    span: tuple[int, int],
    is_open: bool,
    gapless: bool,
    other_sheep: bool,
) -> str:
    """The text for a bag of one file. `topics` gives each channel's type hash and count."""

    def extent() -> dict[str, Any]:
        return {
            "duration": {"nanoseconds": span[1] - span[0]},
            "starting_time": {"nanoseconds_since_epoch": span[0]},
            "message_count": sum(count for _, count in topics.values()),
        }

    information = {
        "version": 8,
        "storage_identifier": "mcap",
        **extent(),
        "topics_with_message_count": [_topic(channel, *rest) for channel, rest in topics.items()],
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [file],
        "files": [{"path": file, **extent()}],
        "custom_data": {
            "shepherd_format": str(FORMAT),
            "shepherd_open": str(is_open).lower(),
            "shepherd_gapless": str(gapless).lower(),
            "shepherd_other_sheep": str(other_sheep).lower(),
        },
        "ros_distro": os.environ.get("ROS_DISTRO", ""),
    }
    return _dump({"rosbag2_bagfile_information": information})


def read(path: Path) -> Metadata:
    """The metadata of any version. Raises InputError if it is broken."""
    root = _field(Entry.read(path), "rosbag2_bagfile_information")
    counts: dict[str, int] = {}
    topics = {}
    for topic in _field(root, "topics_with_message_count").items():
        name = _field(about := _field(topic, "topic_metadata"), "name").text()
        topics[name] = about
        counts[name] = counts.get(name, 0) + _field(topic, "message_count").integer(0)
    # Early versions put the bag's folder before each name. No name may lead out of it.
    files = [re.split(r"[/\\]", f.text())[-1] for f in _field(root, "relative_file_paths").items()]
    custom = _fields(root).get("custom_data")
    if custom is None or not custom.is_mapping or "shepherd_format" not in _fields(custom):
        return Metadata(files, counts, topics)
    version = _field(custom, "shepherd_format").integer(1)
    if version > FORMAT:
        return Metadata(files, counts, topics, version)
    is_open, gapless = (_field(custom, f"shepherd_{name}").flag() for name in ("open", "gapless"))
    others = _fields(custom).get("shepherd_other_sheep")
    other_sheep = others is not None and others.flag()
    return Metadata(files, counts, topics, version, is_open, gapless, other_sheep)


def channel(bag: Metadata | None, topic: str, kind: str) -> Channel:
    """A topic with what its first publisher offered, or else with ROS's defaults."""
    if bag and topic in bag.topics:
        with suppress(InputError, IndexError):
            offers = _field(bag.topics[topic], "offered_qos_profiles")
            # Version 9 has a list with the policies' names.
            offer = (offers if offers.is_list else Entry.parse(offers.text(), NAME)).items()[0]
            latched = _field(offer, "durability").text() in ("1", "transient_local")
            reliable = _field(offer, "reliability").text() not in ("2", "best_effort")
            return Channel(topic, kind, _field(offer, "depth").integer(0) or 10, latched, reliable)
    return Channel(topic, kind, 10)


def _topic(channel: Channel, type_hash: str, count: int) -> dict[str, Any]:
    about = {
        "name": channel.topic,
        "type": channel.type,
        "serialization_format": "cdr",
        "offered_qos_profiles": offered_qos(channel),
        "type_description_hash": type_hash,
    }
    return {"topic_metadata": about, "message_count": count}


def _dump(value: Any) -> str:
    return yaml.dump(value, Dumper=_DUMPER, sort_keys=False)


def _fields(entry: Entry) -> dict[str, Entry]:
    return {key.text(): value for key, value in entry.pairs()}


def _field(entry: Entry, name: str) -> Entry:
    if (value := _fields(entry).get(name)) is None:
        raise entry.error(f"'{name}' is missing.")
    return value
