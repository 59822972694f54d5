"""From an elevation grid to a laser scan of what the robot can neither climb nor step down."""

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats

BEAMS = 240
BEARINGS_RAD = np.linspace(-np.pi, np.pi, BEAMS, endpoint=False)
MIN_RANGE_M, MAX_RANGE_M = 0.2, _core.LANE_M
_BRINK_BEAMS = 4
"""Few points land below a brink, so each one speaks for this many beams on either side."""
_BESIDE = np.add.outer(np.arange(-_BRINK_BEAMS, _BRINK_BEAMS + 1), np.arange(BEAMS)) % BEAMS


def scan_ranges(grid: _core.Grid, odometry: _core.Odometry, abilities: _core.Abilities) -> Floats:
    """For each bearing from the heading: the range to an obstacle or a brink, inf if clear, NaN if partly unseen."""
    obstacle_m, at_brink, ground_ends_m = _core.follow_lanes(grid, odometry, BEARINGS_RAD, abilities).T
    # Past a stretch that is hidden, a few low points may as well be stairs.
    obstacle_m = np.where(np.logical_and(at_brink, obstacle_m > ground_ends_m), np.inf, obstacle_m)
    beside_m = np.where(at_brink, obstacle_m, np.inf)[_BESIDE].min(axis=0)
    nearest_m = np.maximum(np.minimum(obstacle_m, beside_m), MIN_RANGE_M)
    return np.where(np.isinf(nearest_m) & np.isfinite(ground_ends_m), np.nan, nearest_m)
