"""What our policies observe and how their actions drive the motors.

Training builds its observations from these figures, and the exported bundle states the same ones.
"""

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.policy.description import MapLayout, Trim

PERIOD_S = 0.02
ACTION_DELAY_S = 0.01
GAIT_PERIOD_S = 0.4
STILL_BELOW = 0.03
"""The norm of the command under which the clock reads zero and the robot stands."""
HISTORY = 5
TRIM = Trim(rate_per_s=2.0, margin=0.1, share=0.4)
"""Training does without it, since to the policy a trimmed command is just another command."""

_HEIGHT = {"scale": 5.0, "offset": 1.5, "clip": (-3.0, 3.0)}
"""Zero for level ground under a standing robot."""
MAP = MapLayout.model_validate(
    {
        "cells_x": 32,
        "cells_y": 20,
        "cell_m": 0.05,
        "centre_m": (0.2, 0.0),
        "channels": [
            {"layer": "mean"} | _HEIGHT,
            {"layer": "top"} | _HEIGHT,
            {"layer": "unknown"},
            {"layer": "upper_bound"} | _HEIGHT,
            {"layer": "age", "scale": 0.4, "clip": (0.0, 1.0)},
        ],
    }
)
MAP_SHAPE = (len(MAP.channels), MAP.cells_y, MAP.cells_x)

KP, KD = 30.0, 0.8
ACTION_SCALE = 0.3
ACTION_CLIP = 8.0
TORQUE_LIMIT_NM = np.array([23.7, 23.7, 35.0] * 4)
DEFAULT_POSE_RAD = np.array([-0.05, 0.8, -1.5, 0.05, 0.8, -1.5, -0.05, 0.9, -1.5, 0.05, 0.9, -1.5])

COMMAND_LOW = np.array([-0.8, -0.6, -1.2])
COMMAND_HIGH = np.array([1.2, 0.6, 1.2])
SWING_HEIGHT_M = (0.06, 0.15)
DEFAULT_SWING_HEIGHT_M = 0.08

PROPRIO_TERMS = {  # name: (size, scale)
    "base_ang_vel": (3, 0.5),
    "projected_gravity": (3, 2.0),
    "velocity_command": (3, 2.0),
    "joint_pos": (12, 2.0),
    "joint_vel": (12, 0.1),
    "last_action": (12, 0.5),
    "gait_phase": (2, 1.0),
    "swing_height": (1, 10.0),
}
PROPRIO_SIZE = sum(size for size, _ in PROPRIO_TERMS.values())

SWING_SIGN = np.array([1.0, -1.0, -1.0, 1.0])
"""A leg swings while this times the clock's sine is positive: a trot."""
LIFT_RAD_PER_M = np.array([0.0, 3.5, -7.0])
"""The feed-forward fold of a swinging leg, per metre of commanded swing height."""


class GaitClock:
    """The controller's `gait_phase`, for many robots."""

    def __init__(self, count: int, wake_speed: float | None) -> None:
        self._wake_speed = wake_speed
        self.time_s, self._until_s = np.zeros((2, count))
        self.running: Bools = np.zeros(count, dtype=bool)

    def reset(self, ids: Indices, time_s: Floats) -> None:
        self.time_s[ids], self._until_s[ids] = time_s, 0

    def update(self, command: Floats, speed: Floats) -> None:
        self.running = np.linalg.norm(command, axis=-1) >= STILL_BELOW
        if self._wake_speed is not None:
            step_s, woken = GAIT_PERIOD_S / 2, (speed > self._wake_speed) & ~self.running
            step_ends_s = (np.floor(self.time_s / step_s + 1e-6) + 1) * step_s
            self._until_s = np.maximum(
                self._until_s, (step_ends_s + 2 * GAIT_PERIOD_S * woken) * (self.running | woken)
            )
            self.running = self.time_s + 1e-6 < self._until_s

    def phase(self, lag_s: float = 0.0) -> Floats:
        angle = 2 * np.pi * (self.time_s - lag_s) / GAIT_PERIOD_S
        return np.asarray(np.stack([np.sin(angle), np.cos(angle)], axis=-1) * self.running[:, None])


def proprioception(**terms: Floats) -> Floats:
    """One frame for each robot, from the unscaled terms."""
    scaled = [terms[name] * scale for name, (_, scale) in PROPRIO_TERMS.items()]
    return np.concatenate(scaled, axis=-1, dtype=np.float32)
