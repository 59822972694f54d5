"""A harness that holds the simulated robot off the ground."""

import mujoco
import numpy as np

from go2_deploy import _core

_LIFT_M = 0.25
_HUNG_HEIGHT_M = 0.6
_HOIST_SPEED = 0.8


class Harness:
    """A stiff, damped spring that lifts the base and keeps it level, so that the IMU still feels gravity."""

    def __init__(self, data: mujoco.MjData, base_body: int, weight_n: float) -> None:
        self._data = data
        self._base_body = base_body
        self._weight_n = weight_n
        self._from_z = self._raised_m = 0.0

    def step(self, holding: bool) -> None:
        """Call before each step. Once it is no longer `holding`, it sets the robot down and lets go."""
        if not (holding or self._raised_m):
            return
        base = self._data.body(self._base_body)
        velocity = self._data.cvel[self._base_body]
        if not self._raised_m:
            self._from_z = float(base.xpos[2])
        top_m = max(_LIFT_M, _HUNG_HEIGHT_M - self._from_z)
        self._raised_m = min(max(self._raised_m + (1 if holding else -1) * _HOIST_SPEED * _core.STEP_S, 0), top_m)
        lift_n = self._weight_n + np.clip(1000 * (self._from_z + self._raised_m - base.xpos[2]), -100, 100)
        righting = 150 * np.cross(base.xmat[2::3], [0, 0, 1])
        wrench = [*([0, 0, lift_n] - 200 * velocity[3:]), *(righting - 8 * velocity[:3])]
        self._data.xfrc_applied[self._base_body] = wrench if self._raised_m else 0
