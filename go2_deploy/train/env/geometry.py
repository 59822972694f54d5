"""Where the robots point, and how they stand over the ground."""

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.robots.go2.joints import FOOT_RADIUS_M
from go2_deploy.sim import _sim
from go2_deploy.train import layout
from go2_deploy.train.backends.physics import Physics

STANDING_HEIGHT_M = 0.31
_SCAN_M = layout.FOOT_SCAN_M @ [1, 1j]


def gravity_in_body(quaternion: Floats) -> Floats:
    w, x, y, z = quaternion.T
    return np.column_stack([2 * (w * y - x * z), -2 * (y * z + w * x), 2 * (x * x + y * y) - 1])


def yaw_rad(quaternion: Floats) -> Floats:
    w, x, y, z = quaternion.T
    return np.asarray(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))


def tilting(roll_and_pitch_rad: Floats) -> Floats:
    """The quaternion that rolls and then pitches."""
    cos_roll, cos_pitch = np.cos(roll_and_pitch_rad.T / 2)
    sin_roll, sin_pitch = np.sin(roll_and_pitch_rad.T / 2)
    return np.column_stack([cos_roll * cos_pitch, sin_roll * cos_pitch, cos_roll * sin_pitch, -sin_roll * sin_pitch])


def tilted(quaternion: Floats, roll_and_pitch_rad: Floats) -> Floats:
    """The attitude of something that sits in the body with this tilt."""
    w, x, y, z = quaternion.T
    a, b, c, d = tilting(roll_and_pitch_rad).T
    return np.column_stack(
        [
            w * a - x * b - y * c - z * d,
            w * b + x * a + y * d - z * c,
            w * c - x * d + y * a + z * b,
            w * d + x * c - y * b + z * a,
        ]
    )


def in_frame(quaternion: Floats, vectors: Floats) -> Floats:
    """The vectors as a body with this attitude sees them."""
    axis = quaternion[:, 1:]
    twice = 2 * np.cross(vectors, axis)
    return np.asarray(vectors + quaternion[:, :1] * twice + np.cross(twice, axis))


def turned(xy: Floats, angle_rad: Floats) -> Floats:
    cos = np.cos(angle_rad)
    sin = np.sin(angle_rad)
    return np.stack([cos * xy[..., 0] - sin * xy[..., 1], sin * xy[..., 0] + cos * xy[..., 1]], axis=-1)


def over_the_ground(robots: Physics, terrain: _sim.TerrainBatch) -> tuple[Floats, Floats]:
    """The base's height over the ground around the feet, and each sole's over the points of `FOOT_SCAN_M`."""
    feet = robots.foot_position
    # As complex numbers, since NumPy is several times slower over a last axis of two.
    offsets = _SCAN_M * np.exp(1j * yaw_rad(robots.quaternion))[:, None, None]
    points = np.ascontiguousarray((feet[:, :, :1] + 1j * feet[:, :, 1:2]) + offsets)
    heights = terrain.heights(points.view(float).reshape(len(feet), -1, 2))
    soles = feet[:, :, 2:] - FOOT_RADIUS_M
    # A drop beside the course is not the ground.
    ground = np.maximum(heights.reshape(len(feet), 4, -1), soles - 0.5)
    return robots.position[:, 2] - np.einsum("rfp->r", ground[:, :, :7]) / 28, soles - ground
