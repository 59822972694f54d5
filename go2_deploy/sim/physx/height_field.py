"""A height field as triangles, cut along the same diagonals as in MuJoCo."""

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats, Indices


def _top(model: mujoco.MjModel, field: int) -> tuple[Floats, Indices, Indices]:
    """Its points, their triangles, and the points along its rim, anticlockwise."""
    shares = model.hfield(field).data
    half_x_m, half_y_m, height_m, _ = model.hfield_size[field]
    rows, columns = shares.shape
    x_m, y_m = np.meshgrid(np.linspace(-half_x_m, half_x_m, columns), np.linspace(-half_y_m, half_y_m, rows))
    points_m = np.stack([x_m, y_m, shares * height_m], axis=-1).reshape(-1, 3)
    index = np.arange(rows * columns).reshape(rows, columns)
    below = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:]], axis=-1)
    above = np.stack([index[:-1, :-1], index[1:, 1:], index[1:, :-1]], axis=-1)
    rim = np.concatenate([index[0, :-1], index[:-1, -1], index[-1, :0:-1], index[:0:-1, 0]])
    return points_m, np.concatenate([below, above]).reshape(-1, 3), rim


def _at_bottom(model: mujoco.MjModel, field: int, points_m: Floats) -> Floats:
    return points_m * [1, 1, 0] - [0, 0, model.hfield_size[field, 3]]


def mesh(model: mujoco.MjModel, field: int) -> tuple[Floats, Indices]:
    """The points and the triangles of its top and its four sides."""
    points_m, triangles, rim = _top(model, field)
    feet = len(points_m) + np.arange(len(rim))
    lower = np.column_stack([rim, feet, np.roll(feet, -1)])
    upper = np.column_stack([rim, np.roll(feet, -1), np.roll(rim, -1)])
    return np.vstack([points_m, _at_bottom(model, field, points_m[rim])]), np.vstack([triangles, lower, upper])


def prisms(model: mujoco.MjModel, field: int) -> Floats:
    """The six corners of the column under each triangle."""
    points_m, triangles, _ = _top(model, field)
    tops_m = points_m[triangles]
    return np.concatenate([tops_m, _at_bottom(model, field, tops_m)], axis=1)
