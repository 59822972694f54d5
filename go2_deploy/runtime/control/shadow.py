"""Judges a shadow run: would this policy, on these sensors, have held the robot as its own controller did?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from go2_deploy import _core
from go2_deploy._core import Footing, MapState, Mode, Trip
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.runtime.control.explain import TRIPS

_ENOUGH_S = 3.0
_MOST_GAP_RAD = 0.8
"""A standing policy's targets lie up to about half of this from the joints, since that gap is what bears the weight."""
_MOST_SPEED = 0.1
_MOST_LATE_SHARE = 0.02
_MOST_BAD_SHARE = 0.2
_POLICY_HZ = 50
_FOLDED_CALF_RAD = -2.3


@dataclass
class Shadow:
    """It judges only while the policy runs under a zero command, since the robot does not follow any other."""

    judged_s: float = 0.0
    _trip: Trip = Trip.none
    _last: _core.Status | None = None
    _late_results: int = 0
    _gaps_rad_s: list[float] = field(default_factory=lambda: [0.0] * len(JOINTS))
    _travel_m: float = 0.0
    _off_its_feet_s: float = 0.0
    _map_doubted_s: float = 0.0

    def see(self, telemetry: _core.Telemetry) -> None:
        last = self._last
        status = telemetry.status
        self._last, self._trip = status, status.trip if self._trip == Trip.none else self._trip
        twist = status.command.twist
        if last is None or status.mode != Mode.walking or any((twist.vx, twist.vy, twist.wz)):
            return
        dt_s = status.state_time_s - last.state_time_s
        velocity = status.odometry.velocity
        self.judged_s += dt_s
        self._late_results += status.late_results - last.late_results
        for joint, (target, q) in enumerate(zip(telemetry.targets_rad, status.state.q, strict=True)):
            self._gaps_rad_s[joint] += abs(target - q) * dt_s
        self._travel_m += math.hypot(velocity.x, velocity.y, velocity.z) * dt_s
        self._off_its_feet_s += dt_s * (
            status.odometry.footing != Footing.firm or max(status.state.q[2::3]) < _FOLDED_CALF_RAD
        )
        self._map_doubted_s += dt_s * (status.map in (MapState.stale, MapState.unseen))

    def problems(self) -> Iterator[str]:
        if self._trip != Trip.none:
            yield f"a guard tripped, since {TRIPS[self._trip]}"
        time_s = self.judged_s
        if time_s < _ENOUGH_S:
            yield f"the policy has run for only {time_s:.0f} s under a zero command, of the {_ENOUGH_S:g} s needed"
            return
        if self._off_its_feet_s > _MOST_BAD_SHARE * time_s:
            yield "the robot is not standing, so stand it up with the remote"
            return
        gap_rad_s, joint = max(zip(self._gaps_rad_s, JOINTS, strict=True))
        if gap_rad_s > _MOST_GAP_RAD * time_s:
            yield f"the target of {joint} lies {gap_rad_s / time_s:.2f} rad from it, so run `go2 policy check`"
        if self._travel_m > _MOST_SPEED * time_s:
            yield f"the estimator gives {self._travel_m / time_s:.2f} m/s, so see that the robot stands still"
        if self._map_doubted_s > _MOST_BAD_SHARE * time_s:
            yield f"the map was not trusted {self._map_doubted_s / time_s:.0%} of the time"
        if self._late_results > _MOST_LATE_SHARE * _POLICY_HZ * time_s:
            yield f"{self._late_results} of the policy's answers came late"

    def verdict(self) -> str:
        problems = "; ".join(self.problems())
        return f"Shadow verdict: NOT READY: {problems}." if problems else "Shadow verdict: READY for the hung checks."
