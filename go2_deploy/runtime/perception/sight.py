"""What a navigator is given of the lidar. The ROS topics and Python's `Sensors` are both made here."""

from dataclasses import dataclass

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.base.settings.controller import Controller
from go2_deploy.runtime.perception import far_scan, obstacles


def scan_limits(settings: Controller) -> _core.Abilities:
    """Beyond these, a step, a drop or a gap is an obstacle in the scan."""
    return _core.Abilities(step_m=0.25, drop_m=settings.max_drop_height_m or 0.28, gap_m=0.2)


def elevation_points(grid: _core.Grid) -> Floats:
    """One for each cell that was measured, in the odometry's frame."""
    mean = grid.heights()[0]
    rows, columns = np.nonzero(np.isfinite(mean))
    x = grid.origin.x + (columns + 0.5) * grid.CELL_M
    y = grid.origin.y + (rows + 0.5) * grid.CELL_M
    return np.column_stack([x, y, mean[rows, columns]])


@dataclass(frozen=True)
class Sight:
    """All that had arrived at one moment. Nothing in it changes afterwards, so it can be read at any later time."""

    grid: _core.Grid
    sightings: tuple[far_scan.Sighting, ...]
    limits: _core.Abilities

    def scan(self, odometry: _core.Odometry) -> Floats:
        return obstacles.scan_ranges(self.grid, odometry, self.limits)

    def scan_far(self, odometry: _core.Odometry) -> Floats:
        return far_scan.ranges(self.sightings, odometry.pose)
