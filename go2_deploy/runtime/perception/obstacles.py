"""From an elevation grid to a laser scan of what the robot can neither climb nor step down."""

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats

BEAMS = 240
BEARINGS_RAD = np.linspace(-np.pi, np.pi, BEAMS, endpoint=False)
MIN_RANGE_M, MAX_RANGE_M = 0.2, 1.6
_RANGES_M = np.arange(MIN_RANGE_M, MAX_RANGE_M, _core.Grid.CELL_M / 2)
_STAIRS_SLOPE = 0.7
"""Ground that is hidden may rise or fall this steeply and still be stairs."""
_HIND_FEET_M = -0.2
_BRINK_BEAMS = 4
"""Few points land below a brink, so each one speaks for this many beams on either side."""
_EDGE_SAMPLES = 4
"""Cells on an edge mix the heights on both sides, so a step is measured across them."""


def scan_ranges(grid: _core.Grid, odometry: _core.Odometry, max_step_m: float, max_drop_m: float) -> Floats:
    """For each bearing from the heading: the range to an obstacle or a brink, inf if clear, NaN if unseen."""
    position, angles = odometry.pose.position, BEARINGS_RAD + odometry.pose.orientation.yaw()
    layers = np.pad(grid.heights(), ((0, 0), (1, 1), (1, 1)), constant_values=np.nan)
    column, row = (
        np.clip((start + np.outer(along, _RANGES_M)) // grid.CELL_M + 1, 0, layers.shape[1] - 1).astype(int)
        for start, along in ((position.x - grid.origin.x, np.cos(angles)), (position.y - grid.origin.y, np.sin(angles)))
    )
    mean, top, bound = layers[:, row, column]
    measured, samples = np.isfinite(mean), np.arange(len(_RANGES_M))

    # The last ground that was measured before each sample, or else the ground underfoot.
    last = np.maximum.accumulate(np.where(measured, samples, -1), axis=1)
    last = np.pad(last, ((0, 0), (_EDGE_SAMPLES, 0)), constant_values=-1)[:, :-_EDGE_SAMPLES]
    ground = np.where(last >= 0, np.take_along_axis(mean, last, axis=1), odometry.ground_z)
    ground_range_m = np.where(last >= 0, _RANGES_M[last], _HIND_FEET_M)
    hidden_m = _RANGES_M - ground_range_m - _EDGE_SAMPLES * (_RANGES_M[1] - _RANGES_M[0])

    wall = top - ground > max_step_m + _STAIRS_SLOPE * hidden_m
    brink = ground - np.fmin(mean, bound) > max_drop_m + _STAIRS_SLOPE * hidden_m
    brink_m = np.where(brink, np.maximum(ground_range_m, MIN_RANGE_M), np.inf).min(axis=1)
    beside = [np.roll(brink_m, shift) for shift in range(-_BRINK_BEAMS, _BRINK_BEAMS + 1)]
    nearest = np.min([np.where(wall, _RANGES_M, np.inf).min(axis=1), *beside], axis=0)
    return np.where(measured.any(axis=1) | np.isfinite(nearest), nearest, np.nan)
