"""Tells which of a scan's marks are only stairs, as the map shows them.

A lane is one line, and stairs mislead it. It may graze the edge of a tread. Treads above the lidar show as bits of
their risers. And between open or hollow ones, the map has the floor underneath.
"""

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Bools, Floats, Indices

_CELL_M = _core.Grid.CELL_M
_BORDER = 16
"""Unknown cells around the map, so that no look leaves it."""
_ERROR_M = 0.02
_RAISED_M = 0.1
_CREST_M = 0.2
"""The lidar cannot see the top of ground that is higher over the feet."""
_PIT_M = 0.15
_LEVEL_M = 0.05
_STAIRS_SLOPE = 0.8
_TREAD_CELLS = 15
_SPARSE_M = 0.9
"""Farther away, many cells of a tread have no point."""
# Stretches of a beam, from its mark.
_BEFORE_M = np.arange(-0.7, -0.07, _CELL_M)
_AT_THE_EDGE_M = np.array([-0.1, -0.05, 0])
_BEYOND_M = np.arange(0.05, 0.36, _CELL_M)
_PAST_A_PIT_M = np.array([0.4, 0.5, 0.55])
_AROUND = np.arange(-4, 5)


def stands_on_stairs(odometry: _core.Odometry) -> bool:
    return bool(np.ptp([sole.z for sole in odometry.soles]) > _RAISED_M)


def _highest_around(heights: Floats) -> Floats:
    """Of each cell and the eight around it."""
    for shift in (1, heights.shape[1]):
        flat = heights.ravel()
        heights = heights.copy()
        inner = heights.ravel()[shift:-shift]
        np.maximum(inner, np.maximum(flat[: -2 * shift], flat[2 * shift :]), out=inner)
    return heights


class SecondLook:
    """Heights are from the ground under the feet, and -inf where the map has none."""

    def __init__(self, grid: _core.Grid, odometry: _core.Odometry, abilities: _core.Abilities) -> None:
        tops = grid.heights()[1] - odometry.ground_z
        self._measured = tops
        self._tops = np.full(np.add(tops.shape, 2 * _BORDER), -np.inf)
        self._tops[_BORDER:-_BORDER, _BORDER:-_BORDER] = np.fmax(tops, -np.inf)
        self._highest = _highest_around(self._tops)
        self._abilities = abilities
        self._on_stairs = stands_on_stairs(odometry)
        self._yaw_rad = odometry.pose.orientation.yaw()
        base = odometry.pose.position
        self._base_m = base.x - grid.origin.x, base.y - grid.origin.y

    def _cells(self, bearings_rad: Floats, ranges_m: Floats, stretch_m: Floats) -> Indices:
        along_m = np.maximum(ranges_m[:, None] + stretch_m, 0)
        heading_rad = self._yaw_rad + bearings_rad[:, None]
        columns = (self._base_m[0] + along_m * np.cos(heading_rad)) / _CELL_M + _BORDER
        rows = (self._base_m[1] + along_m * np.sin(heading_rad)) / _CELL_M + _BORDER
        return np.asarray(rows.astype(int) * self._tops.shape[1] + columns.astype(int))

    def _along(self, heights: Floats, bearings_rad: Floats, ranges_m: Floats, stretch_m: Floats) -> Floats:
        return heights.take(self._cells(bearings_rad, ranges_m, stretch_m), mode="clip")

    def _square(self, bearings_rad: Floats, ranges_m: Floats) -> Indices:
        """The cells around each mark."""
        shifts = np.add.outer(_AROUND * self._tops.shape[1], _AROUND).ravel()
        return np.asarray(self._cells(bearings_rad, ranges_m, np.zeros(1)) + shifts)

    def _climbed_z(self, bearings_rad: Floats, ranges_m: Floats) -> Floats:
        return np.asarray(self._along(self._tops, bearings_rad, ranges_m, _BEFORE_M).max(axis=1))

    def sees_treads(self) -> bool:
        """Whether there is level ground above or below the feet that is wider than a wall."""
        tops = self._measured
        corner = tops[:-3, :-3]
        level = (np.abs(tops[3:, :-3] - corner) < _ERROR_M) & (np.abs(tops[:-3, 3:] - corner) < _ERROR_M)
        return self._on_stairs or bool(np.count_nonzero(level & (np.abs(corner) > _RAISED_M)) >= _TREAD_CELLS)

    def is_between_steps(self, bearings_rad: Floats, ranges_m: Floats) -> Bools:
        """Whether the ground has risen to the mark, and rises again beyond it."""
        edge_z = self._along(self._highest, bearings_rad, ranges_m, _AT_THE_EDGE_M).min(axis=1)
        beyond_z = self._along(self._highest, bearings_rad, ranges_m, _BEYOND_M).max(axis=1)
        return np.asarray((edge_z > _RAISED_M) & (beyond_z > edge_z + _RAISED_M))

    def is_a_wall(self, bearings_rad: Floats, ranges_m: Floats) -> Bools:
        """It is not if the beam has been climbing, and this is only a further step."""
        climbed_z = self._climbed_z(bearings_rad, ranges_m)
        top_z = self._along(self._highest, bearings_rad, ranges_m, np.zeros(1))[:, 0]
        # Of one riser the map may have only the foot, and of the next the top.
        steps = np.where(climbed_z > _CREST_M, 2, 1)
        too_high = top_z > climbed_z + steps * self._abilities.step_m + _ERROR_M
        return np.asarray((climbed_z < _RAISED_M) | too_high)

    def is_a_drop(self, bearings_rad: Floats, ranges_m: Floats) -> Bools:
        """Whether there is room to fall beside the mark, and the lidar can see over its edge."""
        edge_z = self._along(self._highest, bearings_rad, ranges_m, _AT_THE_EDGE_M).min(axis=1)
        around = self._square(bearings_rad, ranges_m)
        near_z = self._highest.take(around, mode="clip").min(axis=1)
        far_z = _highest_around(self._highest).take(around, mode="clip").min(axis=1)
        deep = np.where(ranges_m < _SPARSE_M, near_z, far_z) < edge_z - self._abilities.drop_m
        return np.asarray(deep & (self._climbed_z(bearings_rad, ranges_m) <= _CREST_M))

    def is_a_gap(self, bearings_rad: Floats, ranges_m: Floats) -> Bools:
        """A shallow one counts if the ground comes back to the level of the feet."""
        edge_z = self._along(self._highest, bearings_rad, ranges_m, _AT_THE_EDGE_M).min(axis=1, keepdims=True)
        footing = self._highest if self._abilities.gap_m > 3 * _CELL_M else self._tops
        inside_z = self._along(footing, bearings_rad, ranges_m, _BEYOND_M)
        past_z = self._along(self._highest, bearings_rad, ranges_m, _PAST_A_PIT_M)
        level = (past_z > edge_z - _LEVEL_M) & (past_z < edge_z + _LEVEL_M)
        pit = (not self._on_stairs) & (np.abs(edge_z[:, 0]) < _LEVEL_M) & level.all(axis=1)
        pit &= (inside_z < edge_z - _PIT_M).any(axis=1)
        deep = (inside_z < edge_z - self._abilities.drop_m - _STAIRS_SLOPE * _BEYOND_M).any(axis=1)
        # A far stretch of tread may have no point at all, and is no gap for that.
        deep &= ~((self._on_stairs | self.is_between_steps(bearings_rad, ranges_m)) & (ranges_m > _SPARSE_M))
        return np.asarray((pit | deep) & (self._climbed_z(bearings_rad, ranges_m) <= _CREST_M))
