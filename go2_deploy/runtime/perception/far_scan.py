"""From the lidar's clouds to a level laser scan of the walls, for a localiser."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats

BEAMS = 360
BEARINGS_RAD = np.linspace(-np.pi, np.pi, BEAMS, endpoint=False)
MIN_RANGE_M = 0.45
MAX_RANGE_M = 30.0
_GATHER_S = 0.5
"""One cloud has only about a hundred points above the horizon."""
_LOWEST_M = 0.12
_LOWEST_PER_M = 0.01
_HIGHEST_M = 1.9
"""Above the ground. An error in the robot's tilt lifts far ground, and a lintel is no wall."""
_STEP_M = 0.5
_BESIDE_BEAMS = 4
_BEHIND_M = 1.0
"""A point this low is no wall, if a beam this near has one that much farther away."""
_BESIDE = np.add.outer(np.arange(-_BESIDE_BEAMS, _BESIDE_BEAMS + 1), np.arange(BEAMS)) % BEAMS
_POSES = 100
_AXES = (_core.Vec3(1, 0, 0), _core.Vec3(0, 1, 0), _core.Vec3(0, 0, 1))


def _moved(pose: _core.Pose, points: Floats) -> Floats:
    axes = map(pose.orientation.rotate, _AXES)
    return points @ np.array([[v.x, v.y, v.z] for v in axes]) + [pose.position.x, pose.position.y, pose.position.z]


@dataclass(frozen=True)
class Sighting:
    """One cloud. Its points are worked out once, and only if they are wanted."""

    cloud: _core.Cloud
    base: _core.Pose
    """The estimate, at the cloud's time."""
    ground_z: float

    def in_odometry(self) -> Floats:
        return _moved(self.base, _moved(_core.LIDAR_MOUNTING, self.cloud.points()))

    @cached_property
    def on_walls(self) -> Floats:
        """With heights above the ground."""
        points = self.in_odometry() - [0, 0, self.ground_z]
        lowest_m = _LOWEST_M + _LOWEST_PER_M * np.linalg.norm(self.cloud.points(), axis=1)
        return points[(points[:, 2] > lowest_m) & (points[:, 2] < _HIGHEST_M)]


def gathered(earlier: tuple[Sighting, ...], newest: Sighting) -> tuple[Sighting, ...]:
    return (*(each for each in earlier if 0 <= newest.cloud.time_s - each.cloud.time_s < _GATHER_S), newest)


def ranges(sightings: tuple[Sighting, ...], base: _core.Pose) -> Floats:
    """Each beam has its farthest point, so that it passes over stairs to the wall. It is NaN without one."""
    points = np.concatenate([np.empty((0, 3)), *(each.on_walls for each in sightings)])
    x, y, z = (points - [base.position.x, base.position.y, 0]).T
    beams = np.round((np.arctan2(y, x) - base.orientation.yaw() + np.pi) * BEAMS / (2 * np.pi)).astype(int)
    ranges_m, tops_m = np.zeros((2, BEAMS))
    np.maximum.at(ranges_m, beams % BEAMS, np.hypot(x, y))
    np.maximum.at(tops_m, beams % BEAMS, z)
    beside_m = ranges_m[_BESIDE].max(axis=0)
    seen_over = (tops_m < _STEP_M) & (beside_m > ranges_m + _BEHIND_M)
    return np.where((ranges_m > MIN_RANGE_M) & (ranges_m < MAX_RANGE_M) & ~seen_over, ranges_m, np.nan)


class FarScan:
    """For a live process, which gets the poses and the clouds apart."""

    def __init__(self) -> None:
        self._poses = deque[tuple[float, _core.Pose]](maxlen=_POSES)
        self.sightings: tuple[Sighting, ...] = ()

    def follow(self, status: _core.Status) -> None:
        pose = status.odometry.pose
        self._poses.append((status.state_time_s, _core.Pose(pose.position, pose.orientation)))

    def add(self, cloud: _core.Cloud, ground_z: float) -> None:
        base = min(self._poses, key=lambda each: abs(each[0] - cloud.time_s))[1]
        self.sightings = gathered(self.sightings, Sighting(cloud, base, ground_z))

    def ranges(self, base: _core.Pose) -> Floats:
        return ranges(self.sightings, base)
