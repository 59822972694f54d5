"""Where the motors' temperatures are heading, by the simulator's assumed heating."""

import math
from dataclasses import dataclass

import numpy as np

from go2_deploy import _core
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.sim import _sim

AIR_C = _sim.Flaws().start_temperature_c
COOLING_S = 600.0
"""The time constant of `controller_cpp/robots/motor.hpp`, to which a test holds it."""


@dataclass(frozen=True)
class Heat:
    joint: str
    settles_c: float
    """If the robot went on like this for good."""


def hottest(states: list[_core.RobotState], motors: list[_core.MotorSpec]) -> Heat:
    torques_nm = np.array([state.torque[: len(JOINTS)] for state in states])
    rises_c = np.mean(torques_nm**2, axis=0) * [motor.heating_c_per_nm2 for motor in motors]
    return Heat(JOINTS[rises_c.argmax()], AIR_C + float(rises_c.max()))


def after_c(time_s: float, settles_c: float, start_c: float | None = None) -> float:
    return settles_c + ((start_c or AIR_C) - settles_c) * math.exp(-time_s / COOLING_S)


def time_to_reach_s(limit_c: float, settles_c: float, start_c: float | None = None) -> float:
    """Infinite if it settles under the limit. Without `start_c`, the motor starts as warm as the air."""
    start_c = start_c or AIR_C
    if start_c >= limit_c:
        return 0.0
    if settles_c <= limit_c:
        return math.inf
    return COOLING_S * math.log((settles_c - start_c) / (settles_c - limit_c))
