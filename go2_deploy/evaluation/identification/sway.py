"""Finds out whether the trunk swayed in a log without an IMU, by looking for straps that explain the legs better."""

import numpy as np
from mujoco import minimize

from go2_deploy.base.arrays import Floats
from go2_deploy.evaluation.identification.replay import Replay
from go2_deploy.evaluation.identification.search import Search
from go2_deploy.evaluation.identification.straps import AXES, Straps
from go2_deploy.evaluation.identification.uncertainty import PULL_RAD

# The logarithms of each axis's natural frequency in Hz, and then of its damping ratio.
_START = np.log(np.repeat([2.0, 0.7], AXES))
_SOFTEST = np.log(np.repeat([0.3, 0.1], AXES))
_STIFFEST = np.log(np.repeat([50.0, 10.0], AXES))
_NUDGE = 0.02
_PULL_TO_START_RAD = 0.003
_ITERATIONS = 4
_NOTHING_TO_EXPLAIN_RAD = 0.001
_LEAST_GAIN = 0.02
"""The share of the misses that straps must explain. On a real robot with a fixed trunk, they explain under 1 %."""


def _best_straps(search: Search, twin: Floats, slopes_rad: Floats) -> Replay:
    straps = Straps(search.replay.angle_rad, search.replay.speed_rad_s)
    joint_slopes = np.vstack([slopes_rad.reshape(-1, len(twin)), PULL_RAD * np.eye(len(twin))])
    joint_effects, _ = np.linalg.qr(joint_slopes)

    def hung(values: Floats) -> Replay:
        return search.replay.swayed(straps.torque_nm(*np.exp(values).reshape(2, AXES)))

    def residual(values: Floats) -> Floats:
        misses_rad = np.append(search.on(hung(values)).misses_rad([twin])[0], np.zeros(len(twin)))
        # What other joint values could mend does not count, since those are fitted again afterwards.
        misses_rad -= joint_effects @ (joint_effects.T @ misses_rad)
        return np.append(misses_rad, _PULL_TO_START_RAD * (values - _START))

    def residuals(columns: Floats) -> Floats:
        return np.column_stack([residual(values) for values in columns.T])

    values, _ = minimize.least_squares(
        _START, residuals, [_SOFTEST, _STIFFEST], eps=_NUDGE, mu_factor=10, max_iter=_ITERATIONS, verbose=0
    )
    return hung(values)


def fit_sway(search: Search, twin: Floats) -> tuple[Search, Floats] | None:
    """Given the best twin on a fixed trunk: the search on a swaying one and its best twin, if that is the better."""
    free = np.full(len(twin), True)
    fixed_rad, slopes_rad = search.linearised(twin, free)
    if fixed_rad.std() < _NOTHING_TO_EXPLAIN_RAD:
        return None
    swaying = search.on(_best_straps(search, twin, slopes_rad))
    best = swaying.best(twin, free)
    gain = 1 - swaying.misses_rad([best])[0].std() / fixed_rad.std()
    return (swaying, best) if gain > _LEAST_GAIN else None
