"""What a robot run tells its window and its bags, and what a replay shows of that."""

from __future__ import annotations

import math
import time
from array import array
from collections import deque
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rclpy.duration import Duration
from rclpy.time import Time

from shepherd_ros import msg
from shepherd_ros.ros.topics import Topic
from shepherd_ros.runtime.commands import FloorMarks, RobotOutline

if TYPE_CHECKING:
    from shepherd_ros.recording.tracks import Tracks
    from shepherd_ros.robots.lab import Lab, Robot
    from shepherd_ros.robots.motion.frames import Pose3
    from shepherd_ros.robots.motion.plane import Pose

LAB = Topic("lab", msg.LabFile, latched=True)
POSES = Topic("poses", msg.Poses)
PATHS = Topic("paths", msg.Paths, latched=True)

BATCH_SECONDS = 0.1
_MOST_POSES = 500  # in a batch
_MOST_POINTS = 1500  # of a path in the window


def robot_at(robot: Robot, pose: Pose | None) -> Any:
    return msg.Robot(
        name=robot.name,
        role=robot.role,
        index=robot.index_in_role,
        radius=robot.radius,
        located=pose is not None,
        **_place(pose),
    )


def lab_to_message(lab: Lab, run: str) -> Any:
    homes = [robot_at(robot, lab.home_of(robot)) for robot in lab.robots]
    name, size = Path(lab.source).name, lab.arena.cell_size
    return msg.LabFile(run=run, name=name, text=lab.text, cell_size=size, homes=homes)


class PoseBatches:
    """A driver's poses as they came. Unlike orders and reports, they are sent again if lost."""

    def __init__(self, node: Any, robot: Robot, topic: str) -> None:
        self._name = robot.name
        self._publisher = node.create_publisher(POSES.type, topic, POSES.writing)
        self._poses: deque[tuple[Pose3, Pose | None, float, float]] = deque(maxlen=_MOST_POSES)

    def add(self, raw: Pose3, placed: Pose | None, stamp: float, now: float) -> None:
        self._poses.append((raw, placed, stamp, now))

    def send(self, run: str) -> None:
        if self._poses and self._publisher.get_subscription_count():
            now = time.monotonic()
            poses = [
                msg.RawPose(
                    stamp=Time(nanoseconds=max(0, round(stamp * 1e9))).to_msg(),
                    age=now - came,
                    position=[*map(float, raw.position)],
                    orientation=[*map(float, (*raw.quaternion[1:], raw.quaternion[0]))],
                    **_place(placed),
                )
                for raw, placed, stamp, came in self._poses
            ]
            self._publisher.publish(msg.Poses(run=run, robot=self._name, poses=poses))
        self._poses.clear()

    def close(self, run: str) -> None:
        """Ctrl-C may end a driver together with its run, whose bag still needs the last poses."""
        self.send(run)
        self._publisher.wait_for_all_acked(Duration(nanoseconds=int(2e9 * BATCH_SECONDS)))


def paths_to_message(tracks: Tracks | None, run: str, first: int, last: int) -> Any:
    """The ways between these nanoseconds of a bag."""
    if tracks is None:
        return msg.Paths(run=run)
    message = msg.Paths(run=run, cell_size=tracks.cell_size)
    for home in tracks.lab.homes if tracks.lab else ():
        keys = "name", "radius", "located", "x", "y", "heading"
        message.homes.append(msg.Robot(**{key: getattr(home, key) for key in keys}))
    for track in tracks.robots:
        # The first state comes before any pose, so the robots are shown where they next were.
        if len(line := track.between(first, max(last, first + 10**9 // 4)).line(_MOST_POINTS)):
            place = dict(zip(("x", "y", "heading"), line[-1].tolist(), strict=True))
            robot = msg.Robot(name=track.name, radius=track.radius, located=True, **place)
            message.robots.append(robot)
            message.points.extend(array("f", line[:, :2].ravel().tolist()))
            message.ends.append(len(message.points))
    return message


def outlines(robots: Any, unit: float) -> tuple[RobotOutline, ...]:
    return tuple(
        RobotOutline(each.x / unit, each.y / unit, each.heading, each.radius / unit, each.name)
        for each in robots
        if each.located
    )


def floor_from_paths(message: Any) -> FloorMarks | None:
    if not (unit := message.cell_size):
        return None
    points, spans = message.points, pairwise([0, *message.ends])
    paths = tuple(tuple(value / unit for value in points[start:end]) for start, end in spans)
    return FloorMarks(unit, outlines(message.homes, unit), paths)


def _place(pose: Pose | None) -> dict[str, float]:
    if pose is None:
        return dict.fromkeys(("x", "y", "heading"), math.nan)
    return {"x": pose.position.real, "y": pose.position.imag, "heading": float(pose.heading)}
