"""The real map path at ten times the L1's rate of points: from taking a PointCloud2 to the finished grid."""

import time

import numpy as np

from go2_deploy import _core
from go2_deploy.base.network import LOOPBACK, dds_settings
from go2_deploy.base.settings import load_settings
from go2_deploy.bench.figure import Figure
from go2_deploy.sim import _sim
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import load_scene

_POINTS_PER_S = 10 * 21600
_CLOUD_HZ = 15
_CLOUDS = 150
_SPEED = 0.1
_STANDING_RAD = [0.0, 0.8, -1.5] * 4


def measure(domain: int) -> list[Figure]:
    """The robot glides toward a flight of stairs. Each cloud is filled up with copies of its points, moved a little."""
    dds = dds_settings(domain, LOOPBACK)
    rng = np.random.default_rng(0)
    robot = _core.Onboard(dds)
    source = _core.CloudSource(dds, _core.CLOUD_TOPIC, 1)
    plant = make_plant(load_scene("stairs_up"), load_settings().sim, 0)
    mapper = _core.RealMap(_core.Mounting.a, 0)
    steady = {"frame_rate_hz": _CLOUD_HZ, "latency_s": 0, "dropped_share": 0, "outage_s": 0}
    lidar = _sim.L1Emulator(_sim.L1Settings(**{key: _core.Interval(value, value) for key, value in steady.items()}), 0)
    now_s = 1.0
    used_s = 0.0
    grids = 0
    while now_s < 1 + _CLOUDS / _CLOUD_HZ:
        now_s += 0.02
        pose = _core.Pose(_core.Vec3(_SPEED * now_s, 0, 0.32))
        state = _core.RobotState(q=_STANDING_RAD)
        plant.pose(pose, _STANDING_RAD)
        lidar.sweep(now_s, plant, pose, _STANDING_RAD)
        mapper.follow(_core.Status(state=state, state_time_s=now_s, odometry=_core.Odometry(pose=pose)))
        cloud = lidar.deliver_raw(now_s)
        if cloud:
            points = cloud.points()[np.sort(rng.integers(len(cloud.points()), size=_POINTS_PER_S // _CLOUD_HZ))]
            points[:, :3] += rng.normal(0, 0.01, (len(points), 3))
            robot.cloud(_core.RawCloud(cloud.stamp_s, points))
            started_s = time.thread_time()
            taken = source.take()
            if taken:
                mapper.add(taken, now_s)
                grids += mapper.fuse(now_s) is not None
            used_s += time.thread_time() - started_s
    return [Figure("mapper at 216,000 points/s", used_s / grids * _CLOUD_HZ, "cores", at_most=0.25)]
