"""The robot's battery. Its figures are plausible, not measured: a standing robot looks like the one published log."""

import numpy as np

from go2_deploy import _core
from go2_deploy.robots.go2.motors import GEARING

_CAPACITY_J = 236 * 3600.0
_IDLE_W = 60.0
_LOSS_W_PER_NM2 = 0.25
_EVERY_STEPS = 50


class Battery:
    def __init__(self, percent: float, swapped_at_percent: float | None = None) -> None:
        """As it falls to `swapped_at_percent`, a full one takes its place."""
        self._percent = percent
        self._swapped_at_percent = swapped_at_percent
        self._steps = 0
        self._volts = 0.0
        self._amps = 0.0

    def drain(self, state: _core.RobotState, duration_s: float) -> None:
        torque = np.array(state.torque)
        before = round(self._percent)
        low = self._swapped_at_percent
        heat_w = _LOSS_W_PER_NM2 * np.square(torque / GEARING).sum()
        power_w = float(_IDLE_W + heat_w + np.maximum(torque * state.dq, 0).sum())
        self._percent = max(self._percent - 100 * power_w * duration_s / _CAPACITY_J, 0)
        if low is not None and round(self._percent) <= low < before:
            self._percent = 100
        self._volts = 25.5 + 0.07 * self._percent
        self._amps = -power_w / self._volts

    def fill(self, state: _core.RobotState) -> None:
        """Call with each LowState."""
        if self._steps % _EVERY_STEPS == 0:
            self.drain(state, _EVERY_STEPS * _core.STEP_S)
        self._steps += 1
        self.report(state.health)

    def report(self, health: _core.Health) -> None:
        health.battery_v = self._volts
        health.battery_a = self._amps
        health.battery_percent = round(self._percent)
