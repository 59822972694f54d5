"""The faults of `go2 sim --like-hardware`: when each is on, and what it does to LowState."""

import math
from typing import TypeVar

from go2_deploy import _core
from go2_deploy.settings import ScheduledFault

Number = TypeVar("Number", int, float)

_JOINT = 7
"""The one that fails: the rear right thigh."""
_L2_AND_B = 1 << 5 | 1 << 9
_OVER = _core.Quat(math.cos(0.7), math.sin(0.7), 0, 0)
"""80 degrees of roll."""


def _with(values: list[Number], value: Number) -> list[Number]:
    return [value if joint == _JOINT else each for joint, each in enumerate(values)]


class Faults:
    def __init__(self, schedule: list[ScheduledFault]) -> None:
        self._spans = [(str(each.fault), each.at_s, each.at_s + (each.duration_s or math.inf)) for each in schedule]
        self._time_s, self._lost_frames = 0.0, 0
        self._last = _core.RobotState()
        self.active: set[str] = set()

    def inject(self, fault: str, duration_s: float) -> None:
        """In place of the same fault, if that is on."""
        self._spans = [span for span in self._spans if span[0] != fault or span[1] > self._time_s]
        self._spans.append((fault, self._time_s, self._time_s + duration_s))

    def take(self, fault: str) -> bool:
        """True once for each time that the fault begins."""
        if fault in self.active:
            self.inject(fault, 0)
        return fault in self.active

    def advance(self) -> None:
        self._time_s += _core.STEP_S
        self.active = {fault for fault, start_s, end_s in self._spans if start_s <= self._time_s < end_s}

    def _spoil_body(self, state: _core.RobotState) -> None:
        if "frozen_sensors" in self.active:
            state.q, state.dq, state.gyro = self._last.q, self._last.dq, self._last.gyro
        if "bad_crc" in self.active:
            state.checksum = _core.Checksum.bad
        if "invalid_state" in self.active:
            state.dq = _with(state.dq, math.nan)
        if "tilt" in self.active:
            state.orientation = state.orientation * _OVER
        if "joint_limit" in self.active:
            state.q = _with(state.q, -0.7)
        if "torque" in self.active:
            state.torque = _with(state.torque, 23.5)

    def _spoil_health(self, health: _core.Health) -> None:
        if "motor_error" in self.active:
            health.motor_errors = _with(health.motor_errors, 4)
        health.command_timeout = "command_timeout" in self.active
        self._lost_frames += "motor_lost" in self.active
        for fault, temperature_c in (("warm", 78), ("hot", 90)):
            if fault in self.active:
                health.temperature_c = _with(health.temperature_c, temperature_c)
        for fault, percent in (("low_battery", 18), ("empty_battery", 8)):
            if fault in self.active:
                health.battery_percent = percent

    def spoil(self, state: _core.RobotState) -> _core.RobotState | None:
        if self.active:
            if "stale_state" in self.active:
                return None
            if "frozen_state" in self.active:
                return self._last
            self._spoil_body(state)
            self._spoil_health(state.health)
            state.remote = _core.Remote(
                connected="remote_lost" not in self.active,
                keys=_L2_AND_B * ("remote_stop" in self.active),
                left_y=1.0 * ("remote_forward" in self.active),
            )
        if self._lost_frames:
            lost = state.health.lost_frames
            state.health.lost_frames = _with(lost, lost[_JOINT] + self._lost_frames)
        self._last = state
        return state
