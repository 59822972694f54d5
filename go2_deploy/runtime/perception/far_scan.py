"""From the lidar's clouds to a level laser scan of the walls, for a localiser."""

from collections import deque

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats

BEAMS = 360
BEARINGS_RAD = np.linspace(-np.pi, np.pi, BEAMS, endpoint=False)
MIN_RANGE_M, MAX_RANGE_M = 0.45, 30.0
_GATHER_S = 0.5
"""One cloud has only about a hundred points above the horizon."""
_LOWEST_M, _LOWEST_PER_M, _HIGHEST_M = 0.12, 0.01, 1.9
"""Above the ground. An error in the robot's tilt lifts far ground, and a lintel is no wall."""
_STEP_M, _BESIDE_BEAMS, _BEHIND_M = 0.5, 4, 1.0
"""A point this low is no wall, if a beam this near has one that much farther away."""
_POSES = 100


def _moved(pose: _core.Pose, points: Floats) -> Floats:
    axes = (pose.orientation.rotate(_core.Vec3(*axis)) for axis in np.eye(3))
    return points @ np.array([[v.x, v.y, v.z] for v in axes]) + [pose.position.x, pose.position.y, pose.position.z]


class FarScan:
    def __init__(self) -> None:
        self._poses = deque[tuple[float, _core.Pose]](maxlen=_POSES)
        self._clouds = deque[tuple[float, Floats]]()

    def follow(self, status: _core.Status) -> None:
        pose = status.odometry.pose
        self._poses.append((status.state_time_s, _core.Pose(pose.position, pose.orientation)))

    def add(self, cloud: _core.Cloud, ground_z: float) -> None:
        base = min(self._poses, key=lambda each: abs(each[0] - cloud.time_s))[1]
        seen = cloud.points()
        points = _moved(base, _moved(_core.LIDAR_MOUNTING, seen))
        heights_m, lowest_m = points[:, 2] - ground_z, _LOWEST_M + _LOWEST_PER_M * np.linalg.norm(seen, axis=1)
        kept = (heights_m > lowest_m) & (heights_m < _HIGHEST_M)
        self._clouds.append((cloud.time_s, points[kept] - [0, 0, ground_z]))
        while not 0 <= cloud.time_s - self._clouds[0][0] < _GATHER_S:
            self._clouds.popleft()

    def ranges(self, base: _core.Pose) -> Floats:
        """Each beam has its farthest point, so that it passes over stairs to the wall. It is NaN without one."""
        x, y, z = (np.concatenate([points for _, points in self._clouds]) - [base.position.x, base.position.y, 0]).T
        beams = np.round((np.arctan2(y, x) - base.orientation.yaw() + np.pi) * BEAMS / (2 * np.pi)).astype(int)
        ranges_m, tops_m = np.zeros((2, BEAMS))
        np.maximum.at(ranges_m, beams % BEAMS, np.hypot(x, y))
        np.maximum.at(tops_m, beams % BEAMS, z)
        beside_m = np.max([np.roll(ranges_m, shift) for shift in range(-_BESIDE_BEAMS, _BESIDE_BEAMS + 1)], axis=0)
        seen_over = (tops_m < _STEP_M) & (beside_m > ranges_m + _BEHIND_M)
        return np.where((ranges_m > MIN_RANGE_M) & (ranges_m < MAX_RANGE_M) & ~seen_over, ranges_m, np.nan)
