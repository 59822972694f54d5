"""The numbers beside the view: the readout, and the series of `static/plots.js`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from go2_deploy.robots.catalogue import Robot
from go2_deploy.viewer.frame import Frame

SPAN_S = 10.0


def sample(frame: Frame, robot: Robot) -> list[float]:
    """The time, the commanded and the achieved speed, and each joint's torque."""
    asked = frame.status.command.twist
    achieved = frame.status.odometry.velocity
    speeds = math.hypot(asked.vx, asked.vy), math.hypot(achieved.x, achieved.y)
    return [frame.time_s, *speeds, *robot.each(frame.status.state.torque)]


def figures(frame: Frame, samples: Sequence[list[float]], robot: Robot, joint: str) -> dict[str, Any]:
    """With no joint named, the torque is at each moment that of the joint nearest to its limit."""
    table = np.nan_to_num(np.array([row for row in samples if 0 <= frame.time_s - row[0] <= SPAN_S]))
    limits_nm = np.array(robot.spec.rated_torque_nm)
    shares = np.abs(table[:, 3:]) / limits_nm
    shown = np.full(len(table), robot.joints.index(joint)) if joint in robot.joints else shares.argmax(axis=1)
    last = shown[-1]
    return {
        "readout": frame.readout(),
        "torque": f"{robot.joints[last]}: {abs(table[-1, 3 + last]):.1f} of {limits_nm[last]:.1f} N m",
        "ago_s": (frame.time_s - table[:, 0]).round(2).tolist(),
        "commanded": table[:, 1].round(2).tolist(),
        "achieved": table[:, 2].round(2).tolist(),
        "torque_percent": (100 * shares[np.arange(len(table)), shown]).round().tolist(),
    }
