"""The faults of `go2 sim --like-hardware`: when each is on, and what it does to LowState."""

import functools
import math
import operator
from typing import TypeVar

from go2_deploy import _core
from go2_deploy.base.settings.sim import ScheduledFault

Number = TypeVar("Number", int, float)

_JOINT = 7
"""The one that fails: the rear right thigh."""
_L1, _START, _SELECT, _L2, _A, _B, _X = (1 << bit for bit in (1, 2, 3, 5, 8, 9, 10))
_KEYS = {
    "remote_stop": _L2 | _B,
    "remote_stop_l1_x": _L1 | _X,
    "remote_select": _SELECT,
    "remote_start": _START,
    "remote_stand": _L2 | _A,
}
_STICKS = {
    "left_y": ("remote_forward", "remote_backward"),
    "left_x": ("remote_right", "remote_left"),
    "right_x": ("remote_turn_right", "remote_turn_left"),
}
_OVER = _core.Quat(math.cos(0.7), math.sin(0.7), 0, 0)
"""80 degrees of roll."""


def _with(values: list[Number], value: Number) -> list[Number]:
    return [value if joint == _JOINT else each for joint, each in enumerate(values)]


class Faults:
    def __init__(self, schedule: list[ScheduledFault]) -> None:
        self._spans = [(str(each.fault), each.at_s, each.at_s + (each.duration_s or math.inf)) for each in schedule]
        self._time_s = 0.0
        self._lost_frames = 0
        self._last = _core.RobotState()
        self.active: set[str] = set()
        self.begun: set[str] = set()
        """At this step."""

    def inject(self, fault: str, duration_s: float) -> None:
        """In place of the same fault, if that is on."""
        self.active.discard(fault)  # a fault that is asked for again starts from its beginning
        self._spans = [span for span in self._spans if span[0] != fault or span[1] > self._time_s]
        self._spans.append((fault, self._time_s, self._time_s + duration_s))

    def advance(self) -> None:
        self._time_s += _core.STEP_S
        active = {fault for fault, start_s, end_s in self._spans if start_s <= self._time_s < end_s}
        self.begun = active - self.active
        self.active = active

    def _spoil_body(self, state: _core.RobotState) -> None:
        if "frozen_sensors" in self.active:
            state.q = self._last.q
            state.dq = self._last.dq
            state.gyro = self._last.gyro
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
        for fault, temperature_c in (("warm", 82), ("hot", 90)):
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
                keys=functools.reduce(operator.or_, (_KEYS.get(fault, 0) for fault in self.active)),
                **{axis: (plus in self.active) - (minus in self.active) for axis, (plus, minus) in _STICKS.items()},
            )
        if self._lost_frames:
            lost = state.health.lost_frames
            state.health.lost_frames = _with(lost, lost[_JOINT] + self._lost_frames)
        self._last = state
        return state
