"""Fast odometry, held to the room by an absolute pose that comes seldom and late."""

from __future__ import annotations

import math
from collections import deque

from shepherd_ros.robots.lab import Safety
from shepherd_ros.robots.motion.plane import Pose, capped, wrap

LONGEST_UNCORRECTED = 1.5  # metres. AMCL, as it comes, speaks every 0.25 m along an axis

_HISTORY_SECONDS = 5.0
_EASE_SPEED, _EASE_SHARE = 0.02, 0.1  # in m/s, and of the robot's own speed
_EASE_TURN_SPEED = 0.08  # rad/s
_LEAP_ANGLE = 0.5
_PACE_SECONDS = 0.25  # over which the speed is taken, since single steps are mostly noise
_HOP = 0.1  # metres, in which the way is measured, for the same reason
_TURN_SPEED = 5.0  # rad/s; odometry that turns faster was reset


class Correction:
    """An absolute pose, or fix, is compared with the odometry of the moment in its stamp.

    The difference is eased in more slowly than a stall or a wrong direction shows. One that is over
    `safety.jump` is taken at once, and sets `leapt`.
    """

    def __init__(self, safety: Safety) -> None:
        self.leapt = False
        self.pending = 0j  # from the last pose given to where the last fix puts the robot
        self.skew = 0.0  # the last fix's stamp less that of the latest odometry
        self.dated = True  # there is no fix, or only one from before our odometry began
        self._jump, self._timeout = safety.jump, safety.timeout
        self._history: deque[tuple[float, Pose]] = deque()
        self._early: tuple[Pose, float] | None = None
        self._frames: tuple[Pose, Pose] | None = None  # odometry's: as applied, and as last fixed
        self._mark, self._passed = (-math.inf, Pose()), 0j
        self._speed = self._travelled = 0.0

    @property
    def overdue(self) -> bool:
        return self._travelled > LONGEST_UNCORRECTED

    def fix(self, pose: Pose, stamp: float) -> None:
        if not self._history:
            self._early = pose, stamp
            return
        latest, odometry = self._history[-1]
        self.dated = self._frames is None and stamp < self._history[0][0]
        self.skew = stamp - latest if stamp and self._frames else 0.0
        wanted = pose.outward(self._odometry_at(stamp).inverse())
        applied = self._frames[0] if self._frames else wanted
        here, there = applied.outward(odometry), wanted.outward(odometry)
        spun = abs(wrap(there.heading - here.heading)) > _LEAP_ANGLE
        if spun or abs(there.position - here.position) > self._jump:
            applied, self.leapt = wanted, True
        self._frames, self._travelled = (applied, wanted), 0.0

    def follow(self, odometry: Pose, stamp: float) -> Pose | None:
        """The robot's pose in the room; None without a fix that still holds."""
        seconds = self._remember(odometry, stamp)
        if early := self._early:
            self._early = None
            self.fix(*early)
        if self._frames is None or self.overdue:
            return None
        here, there = (frame.outward(odometry) for frame in self._frames)
        reach = (_EASE_SPEED + _EASE_SHARE * self._speed) * seconds
        turn = capped(wrap(there.heading - here.heading), _EASE_TURN_SPEED * seconds).real
        shift = capped(there.position - here.position, reach)
        pose = Pose(here.position + shift, wrap(here.heading + turn))
        self._frames = pose.outward(odometry.inverse()), self._frames[1]
        self.pending = there.position - pose.position
        return pose

    def _remember(self, odometry: Pose, stamp: float) -> float:
        """Returns the time since the last odometry."""
        before, last = self._history[-1] if self._history else (stamp, odometry)
        gap = min(max(stamp - before, 0.0), self._timeout)  # a longer silence excuses nothing
        leapt = abs(odometry.position - last.position) > self._jump + 2 * self._speed * gap
        spun = abs(wrap(odometry.heading - last.heading)) > _LEAP_ANGLE + _TURN_SPEED * gap
        if leapt or spun:  # as when the robot was started again
            self._frames, self.dated, self.leapt = None, True, True
        if leapt or spun or stamp < before or not self._history:
            self._history.clear()
            self._mark, self._passed = (stamp, odometry), odometry.position
        if (paced := stamp - self._mark[0]) >= _PACE_SECONDS:
            self._speed = abs(odometry.position - self._mark[1].position) / paced
            self._mark = stamp, odometry
        if (hop := abs(odometry.position - self._passed)) > _HOP:
            self._travelled, self._passed = self._travelled + hop, odometry.position
        self._history.append((stamp, odometry))
        while self._history[0][0] < stamp - _HISTORY_SECONDS:
            self._history.popleft()
        return gap

    def _odometry_at(self, stamp: float) -> Pose:
        later, pose = self._history[-1]
        for earlier, before in reversed(self._history) if stamp < later else ():
            if earlier <= stamp:
                return before.toward(pose, (stamp - earlier) / (later - earlier))
            later, pose = earlier, before
        # Of a later fix from before the history, only the stamp can be wrong.
        return pose if self.dated else self._history[-1][1]
