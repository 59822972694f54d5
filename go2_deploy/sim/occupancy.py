"""A scene as an occupancy map, for a planner."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from go2_deploy.base.arrays import Floats
from go2_deploy.errors import warn
from go2_deploy.sim import tracks
from go2_deploy.sim.floors import Floors, Grid, bounds
from go2_deploy.sim.scene import Scene

CELL_M = 0.05
_MARGIN_M, _MAX_SIDE_M = 1.0, 120.0
_STOREY_M = 1.8
"""A floor with less room under it, such as open stairs, hides the ground there."""


def _grid(scene: Scene, data: mujoco.MjData) -> Grid:
    geoms, start = scene.terrain_geoms(), np.array([scene.origin.x_m, scene.origin.y_m])
    lows, highs = bounds(scene.model, data.geom_xpos[geoms], data.geom_xmat[geoms].reshape(-1, 3, 3), geoms)
    bounded = np.isfinite(lows[:, 0])
    corners = np.vstack([lows[bounded, :2], highs[bounded, :2], start - 0.5, start + 0.5])
    low, high = corners.min(axis=0) - _MARGIN_M, corners.max(axis=0) + _MARGIN_M
    if (high - low > _MAX_SIDE_M).any():
        warn(f"{scene.source}: its map shows only {_MAX_SIDE_M:g} m each way, around the start.")
        low = np.maximum(low, np.minimum(start - _MAX_SIDE_M / 2, high - _MAX_SIDE_M))
        high = np.minimum(high, low + _MAX_SIDE_M)
    xs, ys = (np.arange(first, last, CELL_M) + CELL_M / 2 for first, last in zip(low, high, strict=True))
    return Grid(xs, ys, CELL_M)


def _walked_heights(floors: Floors, scene: Scene, max_step_m: float) -> Floats:
    """The floor that each cell shows, or NaN where it has none but the top of an obstacle."""
    grid, origin = floors.grid, scene.origin
    cell = int(np.abs(grid.ys - origin.y_m).argmin() * len(grid.xs) + np.abs(grid.xs - origin.x_m).argmin())
    start_z = float(np.nan_to_num(floors.nearest(origin.z_m or 0.0)[cell]))
    reached = floors.reachable(cell, start_z, max_step_m)
    walked = floors.nearest(start_z, reached)
    for layer in np.where(reached, floors.heights, np.nan):
        walked = np.where((layer > walked) & (layer < walked + _STOREY_M), layer, walked)
    apart = floors.nearest(start_z)
    return np.where(np.isnan(walked) & (apart <= start_z + max_step_m), apart, walked).reshape(grid.shape)


def occupancy(scene: Scene, max_step_m: float) -> tuple[NDArray[np.int8], tuple[float, float]]:
    """Cells by (y, x), and the corner with the least x and y.

    A cell is 100 in an obstacle, and at the top of an edge higher than `max_step_m`. What the robot can walk under
    is left out. Where storeys lie over each other, the map shows the one that the robot starts on.
    """
    data = scene.at_rest()
    floors = Floors(
        scene.model, data, tracks.without_movers(scene.model, scene.terrain_geoms()), grid := _grid(scene, data)
    )
    heights = _walked_heights(floors, scene, max_step_m)
    padded = np.pad(heights, 1, mode="edge")
    neighbours = (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:])
    blocked = np.isnan(heights) | np.any([heights - each > max_step_m for each in neighbours], axis=0)
    return np.where(blocked, 100, 0).astype(np.int8), (float(grid.xs[0] - CELL_M / 2), float(grid.ys[0] - CELL_M / 2))
