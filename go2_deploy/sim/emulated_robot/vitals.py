"""What a real robot's LowState has and a simulator's lacks: a battery, a remote, and raw foot forces."""

import numpy as np

from go2_deploy import _core
from go2_deploy.robots.go2.motors import GEARING

_IDEAL_MOTOR_C = 32
_CAPACITY_J, _IDLE_W, _LOSS_W_PER_NM2 = 236 * 3600.0, 60.0, 0.25
_EVERY_STEPS = 50


class Vitals:
    """Plausible, not measured: the figures make a standing robot look like the one published log."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._force_lines = list(zip(rng.uniform(0, 20, 4).tolist(), rng.uniform(0.15, 0.6, 4).tolist(), strict=True))
        self._lost_frames = rng.integers(5, 13, 12).tolist()
        self._charge = 0.9
        self._health, self._remote, self._steps = _core.Health(), _core.Remote(connected=True), 0

    def _update(self, state: _core.RobotState) -> None:
        dt_s, torque = _EVERY_STEPS * _core.STEP_S, np.array(state.torque)
        effort = np.square(torque / GEARING)
        power_w = _IDLE_W + _LOSS_W_PER_NM2 * effort.sum() + np.maximum(torque * state.dq, 0).sum()
        self._charge = max(self._charge - power_w * dt_s / _CAPACITY_J, 0)
        voltage = 25.5 + 7 * self._charge
        self._health = _core.Health(
            temperature_c=[celsius or _IDEAL_MOTOR_C for celsius in state.health.temperature_c],
            battery_v=voltage,
            battery_a=-power_w / voltage,
            battery_percent=round(100 * self._charge),
            lost_frames=self._lost_frames,
        )

    def fill(self, state: _core.RobotState) -> None:
        if self._steps % _EVERY_STEPS == 0:
            self._update(state)
        self._steps += 1
        state.health, state.remote = self._health, self._remote
        state.foot_force = [
            offset + gain * force for (offset, gain), force in zip(self._force_lines, state.foot_force, strict=True)
        ]
