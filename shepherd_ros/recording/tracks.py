"""The robots in a bag: their poses in metres, and their lab file, which is only ever text."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shepherd_ros.recording.bag import Bag, DamageError
from shepherd_ros.recording.message_types import OURS, full_store
from shepherd_ros.support.arrays import Array

RAW = ("raw_x", "raw_y", "raw_z", "raw_qx", "raw_qy", "raw_qz", "raw_qw")
FLEET, POSES, LAB = (OURS + name for name in ("Fleet", "Poses", "LabFile"))
_FIELDS = ("came", "stamp", "x", "y", "heading", *RAW)  # `came` is by the bag's clock
_ROW = np.dtype([(name, "f8") for name in _FIELDS])
_GAP_SECONDS, _GAP_SPACINGS = 0.35, 2.5  # a gap is longer than both, as a source may be slow


class Track(NamedTuple):
    """One robot's rows, in seconds and metres. Unless `measured`, they are `fleet`'s estimates."""

    name: str
    role: str
    index_in_role: int
    radius: float
    measured: bool
    rows: Array

    def between(self, first: int, last: int) -> Track:
        """Those that came between these nanoseconds of the bag."""
        came = self.rows["came"]
        return self._replace(rows=self.rows[(first / 1e9 <= came) & (came <= last / 1e9)])

    def seconds(self, since: int) -> Array:
        """Spaced by the source's stamps if it has any, since its clock need not be the bag's."""
        came, stamps = self.rows["came"] - since / 1e9, self.rows["stamp"]
        is_stamped = len(stamps) and stamps.all() and (np.diff(stamps) >= 0).all()
        return np.asarray(stamps - stamps[0] + came[0] if is_stamped else came)

    def line(self, most: int | None = None) -> Array:
        """Points of x, y and heading, with NaN at each gap. It is thinned to about `most`."""
        points = np.column_stack([self.rows[name] for name in ("x", "y", "heading")])
        pauses = np.diff(self.seconds(0))
        usual = float(np.median(pauses)) if len(pauses) else 0.0
        gaps = np.flatnonzero(pauses > max(_GAP_SECONDS, _GAP_SPACINGS * usual)) + 1
        points = np.insert(points, gaps, np.nan, axis=0)
        every = 1 + len(points) // most if most else 1
        kept = np.arange(len(points))[::-1] % every == 0
        return np.asarray(points[kept | np.isnan(points[:, 0])])


class Tracks(NamedTuple):
    cell_size: float
    robots: list[Track]
    lab: Any  # the LabFile message, if the bag has one


def read_tracks(path: Path, run: str) -> Tracks | None:
    """All that a bag holds of one run's robots; None if it had none."""
    bag = Bag(path)
    if bag.metadata and not any(name.endswith(("/fleet", "/lab")) for name in bag.metadata.counts):
        return None
    measured: dict[str, array[float]] = defaultdict(lambda: array("d"))
    estimated: dict[str, array[float]] = defaultdict(lambda: array("d"))
    robots: dict[str, Any] = {}
    lab, size = None, 0.0
    for kind, came, message in _messages(bag, run):
        if kind == POSES:
            for pose in message.poses:
                where = pose.x, pose.y, pose.heading, *pose.position, *pose.orientation
                measured[message.robot].extend((came - pose.age, _seconds(pose.stamp), *where))
            continue
        lab, size = message if kind == LAB else lab, message.cell_size
        for robot in message.homes if kind == LAB else message.robots:
            robots[robot.name] = robot
            if kind == FLEET and robot.located:
                where = robot.x, robot.y, robot.heading, *[math.nan] * len(RAW)
                estimated[robot.name].extend((came, _seconds(message.stamp), *where))
    if robots and not 0 < size < 1e4:
        raise DamageError(f"{path}: its scale of {size:g} m is not valid.")
    rows = measured or estimated
    tracks = [
        Track(name, r.role, r.index, r.radius, rows is measured, np.frombuffer(rows[name], _ROW))
        for name, r in robots.items()
    ]
    return Tracks(size, tracks, lab) if tracks else None


def is_repeat(topic: str) -> bool:
    """Whether it is a driver's own, which `ros2 bag record --all` stores beside `poses`."""
    return topic.endswith("/shepherd_poses")


def _messages(bag: Bag, run: str) -> Iterator[tuple[str, float, Any]]:
    for record in bag.undamaged((FLEET, POSES, LAB)):
        (topic, kind), nanoseconds, _ = record
        if not is_repeat(topic):
            message = bag.decode(record, full_store().deserialize_cdr)
            if message.run == run:
                yield kind, nanoseconds / 1e9, message


def _seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)
