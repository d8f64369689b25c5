"""The `environment` node of a robot run: its bodies are a lab's robots."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from shepherd_ros import msg
from shepherd_ros.controllers.lookup import KEYBOARD
from shepherd_ros.robots import lab_file
from shepherd_ros.robots.bodies import bodies_for
from shepherd_ros.robots.lab import Lab, Robot
from shepherd_ros.robots.logbook import Logbook
from shepherd_ros.robots.safety.requests import Patience
from shepherd_ros.robots.safety.supervisor import Supervisor
from shepherd_ros.robots.safety.watchdogs import PlayerWatchdog
from shepherd_ros.ros import topics
from shepherd_ros.ros.lab import records
from shepherd_ros.ros.lab import topics as robot_topics
from shepherd_ros.ros.lab.arming import Arming
from shepherd_ros.ros.lab.clock import each_tick, robot_clock
from shepherd_ros.ros.lab.node import lab_of, leave_stopped, this_computer
from shepherd_ros.ros.lab.pose_relay import PoseRelay
from shepherd_ros.ros.lab.topics import LATEST, Commander, link_topic
from shepherd_ros.ros.lab.wiring import ANNOUNCEMENT_SECONDS
from shepherd_ros.ros.nodes.environment import Environment
from shepherd_ros.runtime.bodies import Bodies
from shepherd_ros.runtime.commands import Kind, Request
from shepherd_ros.runtime.tally import Remarks
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.world import Outcome, Snapshot, World

_KEYS = (Kind.STOP, Kind.ARM, Kind.ANCHOR, Kind.UNMOVED)
_ENDED = "The run has ended."
_LOOKING = "Looking for an emergency stop that is already pressed."
_STEADY_SECONDS = 0.5  # a notice that passes sooner is not logged
_REHEARSAL_PATIENCE_SECONDS = 5.0  # for its nodes to start


class LabEnvironment(Environment):
    def __init__(self) -> None:
        super().__init__()
        robots = self._supervisor.lab.robots
        self._commanders = {robot: Commander(self, robot) for robot in robots if robot.drive}
        self._orders = {robot: self._link(robot) for robot in robots}
        self._fleet = self.publisher(robot_topics.FLEET)
        self.publisher(records.LAB).publish(records.lab_to_message(self._supervisor.lab, self.run))
        self._poses = PoseRelay(self, robots, self.journal)
        self._arming = Arming(self, self.run, self._supervisor, self._send_orders)
        self._players = {"dog": self.topics.dog_moves, "sheep": self.topics.sheep_moves}
        if self.has_viewer:
            self._players["viewer"] = topics.COMMAND
        self._keep_time(self._supervisor.lab)
        self._company: list[int] = []
        self._notice = self._logged = ""
        self._began = self._noticed = time.monotonic()
        self._looks_until = self._began + (0 if self._arms_itself else ANNOUNCEMENT_SECONDS)
        self._patience = Patience(self._began) if self._arms_itself else None

    def set_up(self) -> tuple[World, Bodies]:
        lab, self._arms_itself = lab_of(self)
        computer = "" if self._arms_itself else this_computer()
        self._supervisor = Supervisor(lab_file.checked(lab), self.run, computer)
        self._bodies = bodies_for(self._supervisor, unattended=self._arms_itself)
        self._logbook = Logbook(self._supervisor)
        self._watchdog = PlayerWatchdog(lab.safety, by_hand=self._controller == KEYBOARD)
        return lab.scenario, self._bodies

    def advance(self) -> None:
        self._supervisor.watch(time.monotonic())
        changes = self._supervisor.goals.changes
        super().advance()
        self._watchdog.follow(self.lockstep.awaited, self.lockstep.serial, time.monotonic())
        if self.lockstep.finished:
            self._supervisor.stop(_ENDED)  # a recorder may keep the node up for a while yet
        if self._supervisor.goals.changes != changes:
            self._send_orders()

    def remark(self, snapshot: Snapshot) -> Remarks:
        if snapshot.outcome is not Outcome.RUNNING:
            self._poses.note_ending()
        return self._logbook.note(snapshot)

    def finish_records(self) -> Sequence[Any]:
        return self._poses.due()

    def obey(self, request: Request) -> None:
        if request.kind is Kind.READY and self.has_viewer:
            self._watchdog.hear_window(time.monotonic())
        elif request.kind in _KEYS:
            self._arming.press(request.kind.name.lower())
        super().obey(request)
        self._send_orders()

    def tick(self) -> None:
        self._count_company()
        super().tick()
        supervisor = self._supervisor
        self._arms_itself &= not (supervisor.armed or supervisor.emergency)
        if self._arms_itself and not self.holder():
            if supervisor.unanchored or supervisor.doubted:
                supervisor.anchor()
            else:
                supervisor.arm("the rehearsal itself")
            self._arms_itself = not supervisor.armed
        self._arming.tick()
        self._send_orders()
        self._logbook.follow()
        self._log_news()
        self._publish_fleet()
        self._poses.tick()
        if self._patience and not (self._arming.used or self.lockstep.finished):
            self._give_up_in_time(self._patience)

    def close(self) -> None:
        try:
            self._supervisor.stop(_ENDED)
            self._send_orders()
            leave_stopped(self._commanders.values())
            self._log_news()
        finally:
            super().close()

    def _keep_time(self, lab: Lab) -> None:
        """A pasture's rounds pass in the robots' time. The window animates them by the rate."""
        self._supervisor.clock = robot_clock(self, lab)
        if (seconds := lab.arena.round_seconds) and lab.sim_time:
            each_tick(self, self._supervisor.clock, self.advance)
        elif seconds:
            self.lockstep.rate = min(self.lockstep.rate or math.inf, 1 / seconds)

    def _give_up_in_time(self, patience: Patience) -> None:
        supervisor = self._supervisor
        cause = self._bodies.request or (self.holder() and f"It waits for the {self.holder()}.")
        if patience.has_run_out(supervisor.armed and not cause, supervisor.now):
            if not supervisor.armed:
                cause = supervisor.stopped_by or supervisor.objection() or cause
            raise ShepherdError(f"the rehearsal cannot go on, and nobody attends it. {cause}")

    def _link(self, robot: Robot) -> Any:
        callback = partial(self._on_report, robot)
        self.create_subscription(msg.Report, link_topic(robot, "report"), callback, LATEST)
        return self.create_publisher(msg.Order, link_topic(robot, "order"), LATEST)

    def _on_report(self, robot: Robot, message: Any) -> None:
        supervisor, report = self._supervisor, robot_topics.report_from_message(message)
        driving, before = supervisor.driving, supervisor.reports.get(robot.name)
        supervisor.hear(robot, report, time.monotonic())
        if driving and not supervisor.driving:
            self._send_orders()
        elif before and report.reached and not before.reached:
            self.advance()

    def _send_orders(self) -> None:
        """Also stands in for each silent driver."""
        for robot, publisher in self._orders.items():
            if order := self._supervisor.order(robot):
                publisher.publish(robot_topics.order_to_message(order))
        for robot in self._supervisor.driverless:
            self._commanders[robot].send()

    def _count_company(self) -> None:
        """Stop when a node that plays has gone or hung, or when another has joined in its place."""
        names = [self.resolve_topic_name(topic.name) for topic in self._players.values()]
        counts = dict(zip(self._players, map(self.count_publishers, names), strict=True))
        missing = [who for who, count in counts.items() if not count]
        if self.compilers.include(self.lockstep.awaited):
            self._watchdog.hear_compiling(time.monotonic())
        hung = self._watchdog.problem(time.monotonic())
        absence = f"The {missing[0]} node is not running." if missing else hung
        self._supervisor.absence = absence or _LOOKING * (time.monotonic() < self._looks_until)
        company = [counts["dog"], counts["sheep"]]
        if self.lockstep.finished:
            self._supervisor.absence = _ENDED
        elif company != self._company:
            self._company = company
            self._supervisor.stop(
                self._supervisor.absence or "A dog or sheep node has come or gone."
            )

    def _publish_fleet(self) -> None:
        supervisor = self._supervisor
        notice = self._bodies.request if supervisor.armed else self._arming.notice()
        if supervisor.held_by:
            notice = f"Holding, and about to go on: {supervisor.held_by}"
        starting = supervisor.now - self._began < _REHEARSAL_PATIENCE_SECONDS
        if self._arms_itself and (starting or not supervisor.anchoring_objection()):
            notice = "The simulated robots are starting."
        robots = [
            robot_topics.robot_to_message(
                r, None if supervisor.silent(r) else supervisor.reports[r.name]
            )
            for r in supervisor.lab.robots
        ]
        self._fleet.publish(
            msg.Fleet(
                stamp=self.get_clock().now().to_msg(),
                run=self.run,
                cell_size=supervisor.lab.arena.cell_size,
                armed=supervisor.armed,
                notice=notice,
                robots=robots,
            )
        )
        self._log("" if supervisor.held_by else notice)

    def _log_news(self) -> None:
        news = self._supervisor.news
        while news:
            self.get_logger().info(news.pop(0))

    def _log(self, notice: str) -> None:
        if notice != self._notice:
            self._notice, self._noticed = notice, self._supervisor.now
        if notice != self._logged and self._supervisor.now - self._noticed > _STEADY_SECONDS:
            self._logged = notice
            if notice:
                self.get_logger().info(notice)


NODE = LabEnvironment
