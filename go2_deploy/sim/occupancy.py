"""A scene as an occupancy map, for a planner."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from go2_deploy.sim.scene import Scene

CELL_M = 0.05
_MARGIN_M, _MAX_REACH_M, _ABOVE_M = 1.0, 50.0, 100.0


def occupancy(scene: Scene, max_step_m: float) -> tuple[NDArray[np.int8], tuple[float, float]]:
    """Cells by (y, x), 100 beside any edge higher than `max_step_m`, and the corner with the least x and y.

    The scene is seen from above, so a ceiling or an upper storey hides what is under it.
    """
    model, data = scene.model, mujoco.MjData(scene.model)
    mujoco.mj_forward(model, data)
    bounded = model.geom_type != mujoco.mjtGeom.mjGEOM_PLANE
    reach = np.einsum("gij,gj->gi", np.abs(data.geom_xmat.reshape(-1, 3, 3)), model.geom_aabb[:, 3:])[bounded, :2]
    low = np.maximum((data.geom_xpos[bounded, :2] - reach).min(axis=0) - _MARGIN_M, -_MAX_REACH_M)
    high = np.minimum((data.geom_xpos[bounded, :2] + reach).max(axis=0) + _MARGIN_M, _MAX_REACH_M)
    xs, ys = (np.arange(start, stop, CELL_M) + CELL_M / 2 for start, stop in zip(low, high, strict=True))
    heights = np.array(scene.ground_under((x, y, _ABOVE_M) for y in ys for x in xs), dtype=float).reshape(
        len(ys), len(xs)
    )
    padded = np.pad(heights, 1, mode="edge")
    neighbours = (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:])
    passable = np.all([np.abs(heights - each) <= max_step_m for each in neighbours], axis=0)
    return np.where(passable, 0, 100).astype(np.int8), (float(low[0]), float(low[1]))
