"""Steers along the straight line from the origin to a goal, from the true pose."""

import math
from dataclasses import dataclass
from typing import Any

from go2_deploy import _core

COMMAND_PERIOD_S = 0.05
"""Nav2's default rate."""
FALLEN_TILT_RAD = math.radians(70)
STUCK_FACTOR = 3.0
"""A crossing may take this many times its commanded duration."""


def _clipped(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


@dataclass(frozen=True)
class Lane:
    goal_m: tuple[float, float]
    vx: float
    """Negative to walk backward, facing away from the goal."""

    @property
    def length_m(self) -> float:
        return math.hypot(*self.goal_m)

    @property
    def bearing_rad(self) -> float:
        return math.atan2(self.goal_m[1], self.goal_m[0])

    @property
    def heading_rad(self) -> float:
        return self.bearing_rad + (math.pi if self.vx < 0 else 0.0)

    def progress_m(self, pose: _core.Pose) -> float:
        return (pose.position.x * self.goal_m[0] + pose.position.y * self.goal_m[1]) / self.length_m

    def steer(self, pose: _core.Pose) -> _core.Twist:
        left_m = pose.position.y * math.cos(self.heading_rad) - pose.position.x * math.sin(self.heading_rad)
        askew_rad = math.remainder(pose.orientation.yaw() - self.heading_rad, math.tau)
        return _core.Twist(self.vx, _clipped(-left_m, 0.3), _clipped(-2 * askew_rad, 0.8))


class Referee:
    """Judges one crossing, in lockstep or live."""

    def __init__(self, lane: Lane, start: _core.Truth) -> None:
        self._lane, self._start_s, self._start_m = lane, start.sim_time_s, lane.progress_m(start.base)
        self._allowed_s = STUCK_FACTOR * (lane.length_m - self._start_m) / abs(lane.vx)
        self.duration_s = self.distance_m = 0.0

    def result(self, outcome: str, status: _core.Status) -> dict[str, Any]:
        return {
            "outcome": outcome,
            "mean_speed": self.distance_m / self.duration_s if self.duration_s else 0.0,
            "distance_m": self.distance_m,
            "duration_s": self.duration_s,
            "guard": None if status.trip == _core.Trip.none else status.trip.name,
        }

    def outcome(self, truth: _core.Truth, status: _core.Status) -> str | None:
        """None while the crossing goes on."""
        progress_m = self._lane.progress_m(truth.base)
        self.duration_s = truth.sim_time_s - self._start_s
        self.distance_m = min(progress_m, self._lane.length_m) - self._start_m
        if status.mode == _core.Mode.emergency or truth.base.orientation.tilt() > FALLEN_TILT_RAD:
            return "fell"
        if progress_m >= self._lane.length_m:
            return "crossed"
        return "stuck" if self.duration_s > self._allowed_s else None
