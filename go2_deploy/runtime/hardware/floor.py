"""Finds the floor in the lidar's points, to tell whether the mounting is the configured one."""

import math
from dataclasses import dataclass

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats

_RANGE_M = (0.15, 2.5)
_ON_PLANE_M = 0.025
_MOST_TILT_RAD = math.radians(45)
"""Anything steeper is a wall."""
_LEAST_POINTS = 300
_MOST_POINTS = 4000
_TRIES = 200


@dataclass(frozen=True)
class Floor:
    tilt_deg: float
    below_base_m: float


def _levelled(points: Floats, mounting: _core.Mounting, orientation: _core.Quat) -> Floats:
    """From the lidar's frame to one at the base, with z against gravity."""
    pose = _core.lidar_mounting(mounting)
    axes = [(orientation * pose.orientation).rotate(_core.Vec3(*axis)) for axis in np.eye(3).tolist()]
    *rows, origin = ([v.x, v.y, v.z] for v in (*axes, orientation.rotate(pose.position)))
    return np.asarray(points @ np.array(rows) + origin)


def find_floor(points: Floats, mounting: _core.Mounting, orientation: _core.Quat) -> Floor | None:
    """The plane that holds the most points, or None if none holds enough."""
    rng = np.random.default_rng(0)
    ranges = np.linalg.norm(points, axis=1)
    points = rng.permutation(points[(ranges > _RANGE_M[0]) & (ranges < _RANGE_M[1])])[:_MOST_POINTS]
    if len(points) < _LEAST_POINTS:
        return None
    points = _levelled(points, mounting, orientation)
    a, b, c = rng.choice(points, (3, _TRIES))
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-9)
    near = np.abs(points @ normals.T - (a * normals).sum(axis=1)) < _ON_PLANE_M
    near[:, np.abs(normals[:, 2]) < math.cos(_MOST_TILT_RAD)] = False
    plane = points[near[:, near.sum(axis=0).argmax()]]
    if len(plane) < _LEAST_POINTS:
        return None
    *slopes, height_m = np.linalg.lstsq(np.c_[plane[:, :2], np.ones(len(plane))], plane[:, 2], rcond=None)[0]
    return Floor(math.degrees(math.atan(math.hypot(*slopes))), -float(height_m))
