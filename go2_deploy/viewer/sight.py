"""What stands between a camera and the robot."""

import copy
import itertools
from collections.abc import Sequence

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.robots.go2.model import Geom

_SEEN = 0
_LEFT_OUT = 1
_GROUPS = np.array([1, 0, 0, 0, 0, 0], np.uint8)
_MOST_LAYERS = 6
_AROUND_M = np.array([[0, 0, 0], [0.4, 0, 0], [-0.4, 0, 0], [0, 0.4, 0], [0, -0.4, 0]])
"""A door's posts fill the view even when the robot shows between them."""


class Sight:
    def __init__(self, scenery: mujoco.MjModel) -> None:
        self._model = model = copy.copy(scenery)
        self._groups = np.where(model.geom_type == Geom.mjGEOM_PLANE, _LEFT_OUT, _SEEN)
        self._data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, self._data)

    def hiding(self, robot: Floats, cameras: Sequence[Floats]) -> set[int]:
        """The geoms, for places in the scenery's frame."""
        self._model.geom_group[:] = self._groups
        found = set()
        geom = np.zeros(1, np.int32)
        for camera, offset in itertools.product(cameras, _AROUND_M):
            for _ in range(_MOST_LAYERS):
                share = mujoco.mj_ray(self._model, self._data, robot, camera + offset - robot, _GROUPS, True, -1, geom)
                if not 0 <= share <= 1:
                    break
                found.add(int(geom[0]))
                self._model.geom_group[geom[0]] = _LEFT_OUT
        return found
