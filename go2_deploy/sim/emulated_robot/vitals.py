"""What a real robot's LowState has and a simulator's lacks: a remote, lost frames, and raw foot forces."""

import numpy as np

from go2_deploy import _core

_IDEAL_MOTOR_C = 32


class Vitals:
    """Plausible, not measured: the figures make a standing robot look like the one published log."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._force_lines = list(zip(rng.uniform(0, 20, 4).tolist(), rng.uniform(0.15, 0.6, 4).tolist(), strict=True))
        self._lost_frames = rng.integers(5, 13, 12).tolist()
        self._remote = _core.Remote(connected=True)

    def fill(self, state: _core.RobotState) -> None:
        health = state.health
        health.temperature_c = [celsius or _IDEAL_MOTOR_C for celsius in health.temperature_c]
        health.lost_frames = self._lost_frames
        state.remote = self._remote
        state.foot_force = [
            offset + gain * force for (offset, gain), force in zip(self._force_lines, state.foot_force, strict=True)
        ]
