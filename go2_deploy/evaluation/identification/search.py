"""Least squares between a log's angles and a twin's, with MuJoCo's own optimiser."""

from collections.abc import Callable

import numpy as np
from mujoco import minimize

from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.evaluation.identification.replay import Replay
from go2_deploy.evaluation.identification.sweep import window_means
from go2_deploy.evaluation.identification.twin import JOINT_QUANTITIES, QUANTITIES, SPREADS, default_twin
from go2_deploy.evaluation.identification.uncertainty import PULL_RAD
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS, LEGS

_SAMPLE_S = 0.01
_ITERATIONS = 20
_NUDGE = 2e-3
_SETTLED = 2e-3
"""As shares of each value's spread. A smaller nudge would measure the kinks of dry friction, and not the trend."""
_LOW, _HIGH = np.transpose([quantity.bounds for quantity in QUANTITIES])
_PER_LEG = len(LEG_PARTS) * len(JOINT_QUANTITIES)


class Search:
    """It sees only the first `rows` of the log, and changes only the values that are marked as free."""

    def __init__(self, replay: Replay, rows: int, on_iteration: Callable[[], None]) -> None:
        self.replay = replay
        self._rows = rows
        self._on_iteration = on_iteration

    def on(self, replay: Replay) -> "Search":
        """The same search, on another replay of the log."""
        return Search(replay, self._rows, self._on_iteration)

    def misses_rad(self, twins: list[Floats]) -> list[Floats]:
        """Without each joint's mean, which comes of an encoder's or the IMU's bias and not of what is fitted."""
        times_s = self.replay.sweep.time_s[: self._rows]
        errors_rad = self.replay.errors_rad(twins, self._rows)
        return [window_means(times_s, each - each.mean(axis=0), _SAMPLE_S)[1] for each in errors_rad]

    def _slopes_rad(self, twin: Floats, misses_rad: Floats, free: Bools) -> Floats:
        """By sample, joint and value, for a change of one spread. The four legs share each nudged replay."""
        indices = np.arange(len(twin))
        is_delay = indices == indices[-1]
        slots = np.where(is_delay, _PER_LEG, indices % _PER_LEG)
        groups = [free & (slots == slot) for slot in np.unique(slots[free])]
        nudged_rad = self.misses_rad([twin + _NUDGE * SPREADS * group for group in groups])
        legs = np.repeat(np.arange(len(LEGS)), len(LEG_PARTS))
        affects = (legs[:, None] == indices // _PER_LEG) | is_delay
        slopes_rad = np.zeros((*misses_rad.shape, len(twin)))
        for group, each in zip(groups, nudged_rad, strict=True):
            slopes_rad[..., group] = (each - misses_rad)[..., None] / _NUDGE * affects[:, group]
        return slopes_rad

    def linearised(self, twin: Floats, free: Bools) -> tuple[Floats, Floats]:
        """The misses, and their slopes."""
        misses_rad = self.misses_rad([twin])[0]
        return misses_rad, self._slopes_rad(twin, misses_rad, free)

    def best(self, start: Floats, free: Bools) -> Floats:
        """A weak pull toward the default keeps still the values that the log says nothing about."""
        default = default_twin()
        count = int(free.sum())

        def twin_at(offsets: Floats) -> Floats:
            twin = start.copy()
            twin[free] = default[free] + SPREADS[free] * offsets.ravel()
            return twin

        def residual(offsets: Floats) -> Floats:
            return np.append(self.misses_rad([twin_at(offsets)])[0], PULL_RAD * offsets)[:, None]

        def jacobian(offsets: Floats, residuals: Floats) -> Floats:
            slopes_rad = self._slopes_rad(twin_at(offsets), residuals[:-count].reshape(-1, len(JOINTS)), free)
            self._on_iteration()
            return np.vstack([slopes_rad[..., free].reshape(-1, count), PULL_RAD * np.eye(count)])

        first, *bounds = (((twin - default) / SPREADS)[free] for twin in (start, _LOW, _HIGH))
        offsets, _ = minimize.least_squares(
            first, residual, bounds, jacobian, mu_factor=10, xtol=_SETTLED, gtol=-1, max_iter=_ITERATIONS, verbose=0
        )
        return twin_at(offsets)
