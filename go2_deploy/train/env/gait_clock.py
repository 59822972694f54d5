"""The controller's `gait_phase`, for many robots. A test holds the two equal."""

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.train.contract import PERIOD_S, STILL_BELOW, Gait

_ROUNDING_S = 1e-6


class GaitClock:
    def __init__(self, count: int, gait: Gait, wake_speed: float | None) -> None:
        self.gait, self._wake_speed = gait, wake_speed
        self.time_s, self._until_s = np.zeros((2, count))
        """The gait's own time, which runs faster as the robot does."""
        self._rate = np.ones(count)
        self.running: Bools = np.zeros(count, dtype=bool)

    def reset(self, ids: Indices, time_s: Floats) -> None:
        self.time_s[ids], self._until_s[ids] = time_s, 0

    def update(self, command: Floats, speed: Floats) -> None:
        """`speed` is the body's over the ground, as the robot believes it."""
        pace = np.maximum(np.linalg.norm(command[:, :2], axis=-1), speed)
        self._rate = 1 + self.gait.quickening_s_per_m * np.minimum(pace, 3)
        self.running = np.linalg.norm(command, axis=-1) >= STILL_BELOW
        if self._wake_speed is not None:
            step_s, woken = self.gait.period_s / 2, (speed > self._wake_speed) & ~self.running
            step_ends_s = (np.floor(self.time_s / step_s + _ROUNDING_S) + 1) * step_s
            self._until_s = np.maximum(
                self._until_s, (step_ends_s + 2 * self.gait.period_s * woken) * (self.running | woken)
            )
            self.running = self.time_s + _ROUNDING_S < self._until_s

    def advance(self) -> None:
        self.time_s += PERIOD_S * self._rate

    def phase(self, lag_s: float = 0.0) -> Floats:
        angle = 2 * np.pi * (self.time_s - lag_s * self._rate) / self.gait.period_s
        return np.asarray(np.stack([np.sin(angle), np.cos(angle)], axis=-1) * self.running[:, None])
