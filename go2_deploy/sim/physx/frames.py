"""Rigid transforms in double precision. PhysX's own have only single."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from go2_deploy.base.arrays import Floats
from go2_deploy.sim.physx.extra import sapien


@dataclass(frozen=True)
class Frame:
    position_m: Floats
    axes: Floats
    """As the columns of a matrix."""

    @staticmethod
    def of(position_m: ArrayLike, axes: ArrayLike = (1, 0, 0, 0, 1, 0, 0, 0, 1)) -> "Frame":
        return Frame(np.array(position_m, float), np.array(axes, float).reshape(3, 3))

    @staticmethod
    def along(x_axis: ArrayLike, position_m: ArrayLike = (0, 0, 0)) -> "Frame":
        """Any frame with this unit vector as its x axis."""
        x = np.array(x_axis, float)
        y = np.cross(np.eye(3)[np.abs(x).argmin()], x)
        y /= np.linalg.norm(y)
        return Frame.of(position_m, np.column_stack([x, y, np.cross(x, y)]))

    def __matmul__(self, inner: "Frame") -> "Frame":
        return Frame(self.position_m + self.axes @ inner.position_m, self.axes @ inner.axes)

    def seen_from(self, other: "Frame") -> "Frame":
        return Frame(other.axes.T @ (self.position_m - other.position_m), other.axes.T @ self.axes)

    def pose(self) -> Any:
        turn = np.zeros(4)
        mujoco.mju_mat2Quat(turn, self.axes.ravel())
        return sapien().Pose(self.position_m, turn)
