"""Whether the robot has room at a pose, and on which floor it stands there."""

import math

import mujoco
import numpy as np

from go2_deploy.base.arrays import Indices
from go2_deploy.errors import InputError
from go2_deploy.sim.floors import Floors, Grid

_CELL_M = 0.05
_ALONG_M = _CELL_M * np.arange(-6, 8)
_ACROSS_M = _CELL_M * np.arange(-3, 4)
"""What the robot covers, about its base."""
_CELLS = np.arange(len(_ACROSS_M) * len(_ALONG_M)).reshape(len(_ACROSS_M), -1)
_MIDDLE = int(_CELLS[3, 6])
_FEET = _CELLS[[0, 0, -1, -1], [2, 10, 2, 10]]
_UNEVEN_M = 0.35
"""How far the ground under the robot may be from that under its middle, as on stairs."""
_STEP_M = 0.25
_HEIGHT_M = 0.45
_SURVEYED_M = 8.0
_SURVEY_CELL_M = 0.1


def _is_perch(model: mujoco.MjModel, data: mujoco.MjData, geoms: Indices, x: float, y: float, z: float) -> bool:
    """Whether this floor is only the top of something: no walk leads down from it, or far, or to the origin."""
    half = round(_SURVEYED_M / _SURVEY_CELL_M)
    along = _SURVEY_CELL_M * np.arange(-half, half + 1)
    floors = Floors(model, data, geoms, Grid(x + along, y + along, _SURVEY_CELL_M))
    middle = len(along) ** 2 // 2
    reached = floors.reachable(middle, float(floors.nearest(z)[middle]), _STEP_M)
    rows, columns = np.nonzero(reached.any(axis=0).reshape(floors.grid.shape))
    wide = min(np.ptp(rows), np.ptp(columns)) >= half
    at_origin = np.hypot(x + along[columns], y + along[rows]).min() < _SURVEY_CELL_M
    long_way_down = max(np.ptp(rows), np.ptp(columns)) >= half and floors.heights[reached].min() < z - _STEP_M
    return not (wide or at_origin or long_way_down or floors.heights[reached].min() <= _STEP_M)


def standing_z(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: Indices, x: float, y: float, yaw_rad: float, z: float | None
) -> float:
    """The highest ground under the robot, on the floor at about `z`, or else on the one that is nearest to z = 0.

    Raises `InputError` with the cause if the pose is not free.
    """
    if not all(map(math.isfinite, (x, y, yaw_rad, z or 0))):
        raise InputError("the start has a value that is not a finite number")
    floors = Floors(model, data, geoms, Grid(_ALONG_M, _ACROSS_M, _CELL_M, (x, y), yaw_rad))
    where = f"x = {x:.2f}, y = {y:.2f}" + ("" if z is None else f", z = {z:.2f}")
    level_z = z or 0.0
    middle_z = float(floors.nearest(level_z)[_MIDDLE])
    under = floors.nearest(middle_z)
    under[np.abs(under - middle_z) > _UNEVEN_M] = np.nan
    supported = not np.isnan(under[[_MIDDLE, *_FEET]]).any()

    around = floors.solid_between(level_z + _STEP_M, level_z + _HEIGHT_M, _CELLS[3, 6:7])
    elsewhere = not abs(middle_z - level_z) <= _UNEVEN_M
    if around and elsewhere and (z is not None or not supported or _is_perch(model, data, geoms, x, y, middle_z)):
        on_top = f". To start on top of it, give the height z = {middle_z:.2f}" if supported else ""
        raise InputError(f"the start at {where} is inside {around}{on_top}")
    if math.isnan(middle_z):
        raise InputError(f"there is no ground to start on at {where}")
    if elsewhere and z is not None:
        heights = ", ".join(f"{each:.2f}" for each in floors.heights[:, _MIDDLE] if not math.isnan(each))
        raise InputError(f"there is no floor to start on at {where}. That place has one at z = {heights}")
    top_z = float(np.nanmax(under))
    beside = floors.solid_between(top_z + 1e-3, top_z + _HEIGHT_M, _CELLS.ravel())
    if beside:
        above = [each for each in floors.heights[:, _MIDDLE] if each > middle_z]
        hint = f". To start on the floor above, give the height z = {above[0]:.2f}" if above else ""
        raise InputError(f"the start at {where} is inside {beside}, with a part of the robot{hint}")
    if not supported:
        raise InputError(f"there is no ground to start on at {where}, under one of the feet")
    return top_z
