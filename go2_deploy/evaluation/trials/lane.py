"""Steers along straight legs from a start to a goal, from the true pose."""

import math
from itertools import pairwise

from go2_deploy import _core
from go2_deploy.sim.goals import Goal


def _clipped(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


class Lane:
    def __init__(
        self,
        goals: list[Goal],
        facing_rad: float = 0.0,
        start_m: tuple[float, float] = (0.0, 0.0),
        turns_first: bool = False,
    ) -> None:
        """`facing_rad` is the robot's heading against the lane's: pi to walk backward."""
        self._goals = goals
        self._legs = list(pairwise([start_m, *(goal.xy_m for goal in goals)]))
        self._leg = 0
        self._facing_rad = facing_rad
        self._arrived = False
        self.missed: Goal | None = None
        """One that the robot has passed on another floor."""
        self._turns_first = turns_first
        self._lengths_m = [math.dist(*leg) for leg in self._legs]
        self.length_m = sum(self._lengths_m)

    @property
    def _bearing_rad(self) -> float:
        (x0, y0), (x1, y1) = self._legs[self._leg]
        return math.atan2(y1 - y0, x1 - x0)

    @property
    def heading_rad(self) -> float:
        return self._bearing_rad + self._facing_rad

    def _along_and_left_m(self, pose: _core.Pose) -> tuple[float, float]:
        (x0, y0), _ = self._legs[self._leg]
        x = pose.position.x - x0
        y = pose.position.y - y0
        bearing_rad = self._bearing_rad
        return x * math.cos(bearing_rad) + y * math.sin(bearing_rad), y * math.cos(bearing_rad) - x * math.sin(
            bearing_rad
        )

    def progress_m(self, pose: _core.Pose) -> float:
        """Also moves on to the next leg of the route, once the robot has finished this one."""
        if not self._arrived and self._along_and_left_m(pose)[0] >= self._lengths_m[self._leg]:
            self._pass_a_goal(pose)
        return sum(self._lengths_m[: self._leg]) + self._along_and_left_m(pose)[0]

    def _pass_a_goal(self, pose: _core.Pose) -> None:
        goal = self._goals[self._leg]
        if not goal.is_level_with(pose.position.z):
            self.missed = goal
        if self._leg + 1 < len(self._legs):
            self._leg += 1
        else:
            self._arrived = True

    def aside_m(self, pose: _core.Pose) -> float:
        return abs(self._along_and_left_m(pose)[1])

    def steer(self, pose: _core.Pose, speed: float) -> _core.Twist:
        askew_rad = math.remainder(pose.orientation.yaw() - self.heading_rad, math.tau)
        along = speed
        across = _clipped(-self._along_and_left_m(pose)[1], 0.3)
        if self._leg or self._turns_first:  # after a corner, turn before walking on
            along, across = (value * max(math.cos(askew_rad), 0) ** 4 for value in (along, across))
        cos = round(math.cos(self._facing_rad), 12)
        sin = round(math.sin(self._facing_rad), 12)
        return _core.Twist(cos * along + sin * across, cos * across - sin * along, _clipped(-2 * askew_rad, 0.8))
