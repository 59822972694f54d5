"""Which floor a goal or a waypoint is on, and so at which heights a robot has reached it."""

import math
from dataclasses import dataclass

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError

_SAME_FLOOR_M = 0.35
_UNDER_M = 0.15
"""The base may be this far below the floor, as at the top of a step. It is lower still if the robot is underneath."""
_OVER_M = 1.5


@dataclass(frozen=True)
class Goal:
    """A waypoint is one too."""

    xy_m: tuple[float, float]
    floor_z: float | None = None
    """Without it, any floor will do."""
    next_floor_z: float = math.inf

    def is_level_with(self, base_z: float) -> bool:
        if self.floor_z is None:
            return True
        return self.floor_z - _UNDER_M < base_z < min(self.next_floor_z, self.floor_z + _OVER_M)


def marked(xy_m: tuple[float, float], z: float, floors_z: Floats) -> Goal:
    """A marker may float over its floor, or be buried in it. `floors_z` are that place's, from the lowest up."""
    if not len(floors_z):
        return Goal(xy_m)
    index = max(int(np.searchsorted(floors_z, z + _SAME_FLOOR_M)) - 1, 0)
    return Goal(xy_m, *floors_z[index : index + 2].tolist())


def stated(name: str, xy_m: tuple[float, float], z: float, floors_z: Floats) -> Goal:
    """Raises `InputError` unless the place has a floor at about that height."""
    goal = marked(xy_m, z, floors_z)
    if goal.floor_z is None or abs(goal.floor_z - z) > _SAME_FLOOR_M:
        heights = ", ".join(f"{each:.2f}" for each in floors_z)
        hint = f". That place has one at z = {heights}" if heights else ""
        raise InputError(f"there is no floor for {name} at x = {xy_m[0]:.2f}, y = {xy_m[1]:.2f}, z = {z:.2f}{hint}")
    return goal
