"""The driver's logic: follow the environment's orders, and stop when in doubt."""

from __future__ import annotations

import cmath
import math
import secrets

from shepherd_ros.robots.clock import RobotClock
from shepherd_ros.robots.lab import TICK_SECONDS, Lab, Robot
from shepherd_ros.robots.motion.plane import STILL, Pose, Velocity, capped
from shepherd_ros.robots.motion.steering import Steering
from shepherd_ros.robots.safety.holds import Hold
from shepherd_ros.robots.safety.link import Course, Order, Report
from shepherd_ros.robots.safety.tracking import Tracker
from shepherd_ros.world import Cell

_NO_CONTACT = "its driver lost contact with the environment."
_RIVAL_SECONDS = 1.0  # two runs that are heard this close together are both alive
_PATIENCE_SECONDS = 10.0  # for a move, beyond four times what it needs
_RELAY_SECONDS = 3 * TICK_SECONDS  # for the news of a pose to reach the other robots
_LAPSE_SECONDS = 3.5 * TICK_SECONDS  # between two poses; those that follow may have been held up
_CATCH_UP_SECONDS = 0.35  # for so long, such poses prove no stall


class Pilot:
    """Moves its robot only while fresh orders name its ticket. Each stop changes the ticket.

    While data is missing it holds: it stands, keeps its ticket, and awaits the order to go on.

    A reason or a problem is a sentence about the robot, which leaves out its name.
    """

    def __init__(
        self, lab: Lab, robot: Robot, computer: str = "", clock: RobotClock | None = None
    ) -> None:
        self._clock = clock or RobotClock()
        self.armed = False
        self.wiring = ""  # what is wrong with the robot's topics
        self.pending = 0j  # a localiser's correction that its poses do not hold yet
        self._lab, self._robot = lab, robot
        self._identity = secrets.token_hex(4), lab.digest(robot), computer
        self._ticket, self._stopped_by = secrets.token_hex(8), ""
        self._tracker = Tracker(robot, lab.safety, lab.sim_time)
        self._steering = robot.drive and Steering(lab, robot)
        self._frame = lab.arena.origin.inverse() if robot.absolute else None
        self._anchored_on = ""
        self._valid = True
        self._order = Order("", 0.0, "", "", None, ())
        self._ordered = self._rivalled = self._steered = self._posed = -math.inf
        self._arrived = False
        self._set_off = 0.0
        self._hold: Hold | None = None
        self._lapsed, self._suspected = -math.inf, math.inf

    @property
    def command(self) -> Velocity:
        return self._steering.velocity if self._steering else STILL

    @property
    def driving(self) -> bool:
        return self.armed and self._hold is None

    @property
    def run(self) -> str:
        """Whose orders it follows."""
        return self._order.run

    def command_at(self, now: float) -> Velocity:
        """What to send at this moment. The process may have stood still since it was worked out."""
        self._watch(now)
        return self.command

    def stop(self, reason: str, now: float) -> None:
        if self.armed:
            self.armed, self._ticket, self._stopped_by = False, secrets.token_hex(8), reason
        self._hold = None
        self._halt(self._clock.at(now))

    def in_arena(self, pose: Pose) -> Pose | None:
        """A pose of its topic in the arena's frame, with no filter."""
        return self._frame and self._frame.outward(self._unmarked(pose))

    def measure(self, pose: Pose | None, now: float, stamp: float = 0.0) -> None:
        """Take a pose in its topic's frame, seen from above. None is one that was not valid."""
        self._watch(now)  # a pose must not hide the silence before it
        self._valid = pose is not None
        if pose is None:
            self._watch(now)
            return
        self._posed, arrival = now, self._clock.arrival(stamp, now)
        if arrival - self._tracker.heard > _LAPSE_SECONDS:
            self._lapsed = arrival
        if self._tracker.measure(self._unmarked(pose), arrival):
            self.stop("its pose jumped.", now)
            self._forget_anchor()
        elif self._hold or not (fault := self._tracker.fault):
            self._suspected = math.inf
        elif arrival - min(self._lapsed, self._suspected) < _CATCH_UP_SECONDS:
            self._suspected = min(self._suspected, arrival)
        else:
            self.stop(fault, now)

    def hear(self, order: Order, now: float) -> None:
        self._watch(now)
        if not 0 <= now - order.echo <= self._lab.safety.timeout:
            return
        if order.run != self._order.run:
            self.stop("another run sends it orders.", now)
            self._forget_anchor()  # the robot may have been carried since the last run
            if now - self._ordered < _RIVAL_SECONDS:
                self._rivalled = now
        if order.goal != self._order.goal or not self.armed:
            self._arrived, self._set_off = False, self._clock.at(now)
        if order.echo != self._order.echo:  # a mere repeat is no sign of life
            self._ordered = now
        self._order = order
        if order.arm == self._ticket:
            self.armed = True
            self._watch(now)
            self._follow_hold(now)
        else:
            self.stop("the environment disarmed it.", now)
            if order.anchor == self._ticket and not self._hiccup(now):
                self._anchor(now)

    def tick(self, now: float) -> Report:
        """Work out the next command."""
        time = self._clock.at(now)
        self._watch(now)
        passed, self._steered = time - self._steered, time
        if trespass := self._trespass(pose := self._pose(now)):
            self.stop(trespass, now)
            self._forget_anchor()  # odometry would not notice being carried back
        elif self._hold:
            self._set_off += passed
        elif self.armed and self._steering and pose:
            self._drive(self._steering, pose, min(passed, 2 * TICK_SECONDS), now)
            linear, turn = self.command
            self._steering.velocity = Velocity(capped(linear, self._tracker.speed_limit), turn)
            self._tracker.commanded(self.command, time)
        return self.report(now)

    def report(self, now: float) -> Report:
        pose = self._pose(now)
        return Report(
            *self._identity,
            clock=now,
            ticket=self._ticket,
            problem=self._problem(now) or self._trespass(pose),
            stopped_by=self._stopped_by,
            anchored=self._frame is not None,
            anchor=self._anchored_on,
            resting=self._tracker.resting and self.command == STILL,
            reached=self._reached(pose),
            pose=pose,
            command=self.command,
            hiccup=self._hold.reason if self._hold else self._hiccup(now),
            age=self._pose_age(now),
        )

    def _drive(self, steering: Steering, pose: Pose, seconds: float, now: float) -> None:
        goal, arena, drive = self._order.goal, self._lab.arena, self._robot.drive
        assert drive is not None
        if goal is None:
            steering.brake(seconds)
        elif isinstance(goal, Course):
            age = self._steered - self._set_off + TICK_SECONDS  # of the report that it answers
            point = goal.point + goal.velocity * age
            steering.follow(pose, goal._replace(point=point), self._order.others, seconds)
        elif self._arrived:
            # Pushed off the centre: it does not fight the hand, and drives back afterwards.
            self._arrived = self._reached(pose) is not None or not self._tracker.resting
            self._set_off = self._steered
        elif self._steered - self._set_off > _PATIENCE_SECONDS + 4 * drive.least_seconds(
            arena.cell_size, 4
        ):
            self.stop(f"it cannot reach cell {list(goal)}. Clear its way.", now)
        else:
            self._arrived = steering.steer(pose, arena.centre(goal), self._order.others, seconds)

    def _watch(self, now: float) -> None:
        if not self.armed:
            return
        safety, order = self._lab.safety, self._order
        if problem := self._problem(now, safety.ride_out):
            self.stop(problem, now)
        elif self._frame is None:
            self.stop("its odometry is not anchored.", now)
        elif now - self._ordered > safety.timeout + safety.ride_out:
            self.stop(_NO_CONTACT, now)
        elif problem := self._problem(now):
            self._stand(problem, now)
        elif now - self._ordered > safety.timeout:
            self._stand(_NO_CONTACT, now)
        # Gaps in one robot's poses, its reports and another's orders must not add up.
        elif order.age + now - order.echo > safety.timeout + _RELAY_SECONDS:
            self._stand("its news of the robots' poses is late.", now)

    def _stand(self, reason: str, now: float) -> None:
        time, safety = self._clock.at(now), self._lab.safety
        if self._hold is None:
            # If this process was frozen, its guard or the environment has sent the zero.
            halted = min(time, self._steered + safety.timeout)
            pose = self._tracker.pose_at(halted)
            self._hold = Hold(self._robot, safety, pose, self.command, time - halted)
            self._halt(halted)
        self._hold.prolong(reason, time)

    def _follow_hold(self, now: float) -> None:
        """A hold is reported until the environment has ordered it, so that all go on at once."""
        hold, time = self._hold, self._clock.at(now)
        if hold is None:
            if self.armed and self._order.hold:
                self._stand("it has yet to come to rest.", now)
        elif not hold.reason:
            self._hold = hold if self._order.hold else None
        elif self._order.hold and hold.has_settled(time):
            if self._steering and not self._tracker.resting:
                return
            hold.reason = ""
            if self._steering and not hold.allows(self._tracker.pose_at(time)):
                self.stop("it is not where it should be, after a gap in its data.", now)

    def _halt(self, time: float) -> None:
        if self._steering:
            self._steering.halt()
            self._tracker.commanded(STILL, time)

    def _unmarked(self, pose: Pose) -> Pose:
        return Pose(pose.position, pose.heading - self._robot.marker)

    def _hiccup(self, now: float) -> str:
        """The problem, if it is only that data has not come for a moment."""
        return "" if self._problem(now, self._lab.safety.ride_out) else self._problem(now)

    def _problem(self, now: float, grace: float = 0.0) -> str:
        if self.wiring:
            return self.wiring
        if problem := self._clock.problem(now, grace):
            return problem
        if not self._valid:
            return "its pose holds NaN, or is not valid."
        if self._pose_age(now) > self._lab.safety.timeout + grace:
            return f"its pose is stale: nothing new comes on {self._robot.pose_topic}."
        if now - self._rivalled < _RIVAL_SECONDS:
            return "two runs send it orders. End one of them."
        return ""

    def _trespass(self, pose: Pose | None) -> str:
        """Whether the robot is over the fence, or could no longer stop short of it."""
        if pose is None or self._frame is None:
            return ""
        linear, drive = self.command.linear, self._robot.drive
        run_out = linear * abs(linear) / (2 * drive.acceleration) if drive else 0j
        ends = pose.position, pose.position + run_out * cmath.rect(1, pose.heading)
        shifts = 0j, self.pending * cmath.rect(1, self._frame.heading)
        room = min(self._lab.arena.room_at(end + shift) for end in ends for shift in shifts)
        inside = room >= self._robot.radius
        return "" if inside else "it is at or beyond the fence. Put it back on the field."

    def _pose(self, now: float) -> Pose | None:
        if self._frame is None or self._pose_age(now) > self._lab.safety.timeout:
            return None
        return self._frame.outward(self._tracker.pose_at(self._clock.at(now)))

    def _pose_age(self, now: float) -> float:
        """By the slower clock: a slow simulator sends few poses, and a fast one magnifies gaps."""
        return min(now - self._posed, self._clock.at(now) - self._tracker.heard)

    def _reached(self, pose: Pose | None) -> Cell | None:
        goal = self._order.goal
        if isinstance(goal, Course) or not (self.armed and self._arrived and pose and goal):
            return None
        off_centre = abs(self._lab.arena.centre(goal) - pose.position)
        return goal if off_centre <= 2 * self._lab.safety.tolerance else None

    def _anchor(self, now: float) -> None:
        robot = self._robot
        if robot.home and not robot.absolute and not self._problem(now):
            home = Pose(self._lab.arena.centre(robot.home), robot.home_heading)
            self._frame = home.outward(self._tracker.pose_at(self._clock.at(now)).inverse())
            self._anchored_on = self._ticket
        self._ticket = secrets.token_hex(8)

    def _forget_anchor(self) -> None:
        if not self._robot.absolute:
            self._frame = None
