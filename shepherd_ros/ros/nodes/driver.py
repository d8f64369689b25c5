"""The `driver` node: turns one robot's next cell into velocity commands."""

from __future__ import annotations

import time
from typing import Any

from shepherd_ros import msg
from shepherd_ros.robots.lab import TICK_SECONDS
from shepherd_ros.robots.motion.frames import Pose3, flatten
from shepherd_ros.robots.motion.plane import STILL, Velocity
from shepherd_ros.robots.safety.link import Report
from shepherd_ros.robots.safety.pilot import Pilot
from shepherd_ros.ros.lab import records, settings, topics, wiring
from shepherd_ros.ros.lab.clock import each_tick, robot_clock
from shepherd_ros.ros.lab.node import RobotNode, lab_of, leave_stopped, robot_of, this_computer
from shepherd_ros.ros.lab.pose_feed import PoseFeed
from shepherd_ros.ros.lab.topics import LATEST, Commander, link_topic

_WIRING_SECONDS = 0.25
_DISCOVERY_SECONDS = 3.0  # until then, a topic that seems to be missing is not worth a line
_LEAPT = (
    "its pose jumped: its odometry and its absolute pose disagree. Did it slip, was it started "
    "again, or is its marker_degrees wrong?"
)


class Driver(RobotNode):
    """Publishes a command on every tick: zero, unless it is armed and has somewhere to go."""

    def __init__(self) -> None:
        super().__init__("driver")
        lab, rehearsing = lab_of(self)
        self._robot = robot = robot_of(self, lab)
        self._up, self._sim_time = lab.up(robot), lab.sim_time
        self._commander = Commander(self, robot) if robot.drive else None
        anywhere = self.setting(settings.SAME_COMPUTER) or rehearsing
        clock = robot_clock(self, lab)
        self._pilot = Pilot(lab, robot, "" if anywhere else this_computer(), clock)
        self._steered = time.monotonic()
        each_tick(self, clock, self._steer)
        self._logs = not rehearsing and robot.drive and robot.drive.on_board
        self._said, self._quiet_until = "", time.monotonic() + _DISCOVERY_SECONDS
        self._reports = self.create_publisher(msg.Report, link_topic(robot, "report"), LATEST)
        self.create_subscription(msg.Order, link_topic(robot, "order"), self._on_order, LATEST)
        self._feed = PoseFeed(self, lab, robot, self._on_pose)
        topics.subscribe_to_commands(self, robot, self._on_command)
        self._batches = records.PoseBatches(self, robot, link_topic(robot, "poses"))
        self.every(records.BATCH_SECONDS, lambda: self._batches.send(self._pilot.run))
        self._check_wiring()
        self.every(_WIRING_SECONDS, self._check_wiring)

    def tick(self) -> None:
        """Reports and zeros must not wait for a simulated clock that is slow, or has stopped."""
        if self._sim_time and (now := time.monotonic()) - self._steered > TICK_SECONDS / 2:
            self._pilot.command_at(now)  # so that the report tells of a stop
            self._publish(self._pilot.report(now))

    def close(self) -> None:
        self._pilot.stop("its driver has ended.", time.monotonic())
        self._publish(self._pilot.report(time.monotonic()))
        leave_stopped([self._commander] if self._commander else [])
        self._batches.close(self._pilot.run)

    @property
    def _mode(self) -> int:
        """It falls with a hold or a stop, which must not wait for the next tick."""
        return self._pilot.armed + self._pilot.driving

    def _steer(self) -> None:
        self._steered = time.monotonic()
        self._publish(self._pilot.tick(self._steered))

    def _on_pose(self, pose: Pose3, stamp: float) -> None:
        before, now = self._mode, time.monotonic()
        if (correction := self._feed.source.correction).leapt:
            correction.leapt = False
            self._pilot.stop(_LEAPT, now)
        self._pilot.pending = correction.pending
        self._pilot.measure(flat := flatten(pose, self._up), now, stamp)
        self._batches.add(pose, flat and self._pilot.in_arena(flat), stamp, now)
        if self._mode < before:
            self._publish(self._pilot.report(now))

    def _on_order(self, message: Any) -> None:
        before, now = self._mode, time.monotonic()
        self._pilot.hear(topics.order_from_message(message), now)
        if self._mode < before:
            self._publish(self._pilot.report(now))

    def _on_command(self, velocity: Velocity) -> None:
        """A robot obeys the last command, so a zero right behind another node's undoes that."""
        if velocity not in (STILL, self._pilot.command):  # or it is a late echo of our own
            if self._pilot.armed:
                self._check_wiring()
            if self._commander and not self._pilot.driving:
                self._commander.send()

    def _check_wiring(self) -> None:
        robot, pilot, now = self._robot, self._pilot, time.monotonic()
        stranger = wiring.stranger_problem(self, robot)
        pilot.wiring = stranger or self._feed.problem() or wiring.command_problem(self, robot)
        if pilot.wiring and pilot.armed:
            # A stop's reason stays on show, while the name comes later and the node may be ended.
            reason = "another node published on its command_topic." if stranger else pilot.wiring
            pilot.stop(reason, now)
            self._publish(pilot.report(now))

    def _publish(self, report: Report) -> None:
        if self._commander:
            self._commander.send(self._pilot.command_at(time.monotonic()))
        self._reports.publish(topics.report_to_message(report))
        # On board, this log is all that is left when the network has gone.
        reason = report.problem or report.stopped_by or "it waits to be armed."
        if self._pilot.armed:
            reason = report.hiccup or "it holds for the others."
        line = "Armed." if self._pilot.driving else f"{self._robot.name} stands: {reason}"
        if self._logs and line != self._said and report.clock > self._quiet_until:
            self._said = line
            self.get_logger().info(line)


NODE = Driver
