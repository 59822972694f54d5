"""The robot's state as encoded ROS 2 messages, by REP-103 and REP-105. The bridge publishes the very same ones."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.arrays import Floats
from go2_deploy.recording.cdr import Writer
from go2_deploy.robots.catalogue import Robot, robot_of

IMU_FRAME = "imu"
LIDAR_FRAME = "utlidar_lidar"

# Variances of what the IMU gives, and the filter takes as it comes.
_TILT = 0.01**2
_GYRO = 0.01**2
_ACCELEROMETER = 0.3**2
_FIELD_TYPES = {"<u2": 4, "<f4": 7}
"""As `sensor_msgs/PointField` numbers them."""
_XYZ = np.dtype([(axis, "<f4") for axis in "xyz"])
_L1_FIELDS = {
    "x": ("<f4", 0),
    "y": ("<f4", 4),
    "z": ("<f4", 8),
    "intensity": ("<f4", 16),
    "ring": ("<u2", 20),
    "time": ("<f4", 24),
}
_L1_POINT = np.dtype(
    {
        "names": list(_L1_FIELDS),
        "formats": [kind for kind, _ in _L1_FIELDS.values()],
        "offsets": [offset for _, offset in _L1_FIELDS.values()],
        "itemsize": 32,
    }
)


class Header(NamedTuple):
    stamp_ns: int
    frame: str


def mounts(robot: Robot) -> dict[str, _core.Pose]:
    """Where its sensors are on its base."""
    lidar = {LIDAR_FRAME: _core.LIDAR_MOUNTING} if robot.has_lidar else {}
    return {IMU_FRAME: _core.Pose(robot.spec.skeleton.imu_m)} | lidar


def urdf(robot: Robot) -> str:
    return (resources.CONFIG_DIR / f"{robot.name}.urdf").read_text()


def _stamped(header: Header, writer: Writer | None = None) -> Writer:
    return (writer or Writer()).put("I", *divmod(header.stamp_ns, 10**9)).text(header.frame)


def xyz(v: _core.Vec3) -> tuple[float, float, float]:
    return v.x, v.y, v.z


def _xyzw(q: _core.Quat) -> tuple[float, float, float, float]:
    return q.x, q.y, q.z, q.w


def _pose(pose: _core.Pose) -> tuple[float, ...]:
    return *xyz(pose.position), *_xyzw(pose.orientation)


def _diagonal(x: float, y: float, z: float) -> tuple[float, ...]:
    return x, 0, 0, 0, y, 0, 0, 0, z


def _joined(linear: Sequence[float], angular: Sequence[float]) -> tuple[float, ...]:
    """Two 3 x 3 covariances as one of 6 x 6."""
    a = linear
    b = angular
    gap = (0, 0, 0)
    return *a[:3], *gap, *a[3:6], *gap, *a[6:], *gap, *gap, *b[:3], *gap, *b[3:6], *gap, *b[6:]


def edges(*each: tuple[Header, str, _core.Pose]) -> bytes:
    """Transforms, each as its parent, its child and the child's pose."""
    writer = Writer().put("I", len(each))
    for parent, child, pose in each:
        _stamped(parent, writer).text(child).put("d", *_pose(pose))
    return writer.done()


def transforms(parent: Header, children: dict[str, _core.Pose]) -> bytes:
    return edges(*((parent, child, pose) for child, pose in children.items()))


def clock(time_ns: int) -> bytes:
    return Writer().put("I", *divmod(time_ns, 10**9)).done()


def odometry(header: Header, child: str, status: _core.Status) -> bytes:
    estimate = status.odometry
    pose_covariance = _joined(estimate.position_covariance, _diagonal(_TILT, _TILT, estimate.heading_variance))
    twist = *xyz(estimate.velocity), *xyz(status.state.gyro)
    twist_covariance = _joined(estimate.velocity_covariance, _diagonal(_GYRO, _GYRO, _GYRO))
    values = *_pose(estimate.pose), *pose_covariance, *twist, *twist_covariance
    return _stamped(header).text(child).put("d", *values).done()


def true_odometry(header: Header, child: str, truth: _core.Truth) -> bytes:
    base = truth.base
    exact = [0] * 36
    twist = *xyz(base.orientation.unrotate(truth.velocity)), *xyz(truth.gyro)
    return _stamped(header).text(child).put("d", *_pose(base), *exact, *twist, *exact).done()


def joint_state(header: Header, status: _core.Status) -> bytes:
    robot = robot_of(status.robot)
    state = status.state
    writer = _stamped(header).put("I", len(robot.joints)).text(*robot.joints)
    for values in (state.q, state.dq, state.torque):
        writer.sequence("d", robot.each(values))
    return writer.done()


def imu(header: Header, status: _core.Status) -> bytes:
    state = status.state
    estimate = status.odometry
    values = (
        *(*_xyzw(estimate.pose.orientation), *_diagonal(_TILT, _TILT, estimate.heading_variance)),
        *(*xyz(state.gyro), *_diagonal(_GYRO, _GYRO, _GYRO)),
        *(*xyz(state.accelerometer), *_diagonal(_ACCELEROMETER, _ACCELEROMETER, _ACCELEROMETER)),
    )
    return _stamped(header).put("d", *values).done()


def twist_stamped(header: Header, twist: _core.Twist) -> bytes:
    return _stamped(header).put("d", twist.vx, twist.vy, 0, 0, 0, twist.wz).done()


def battery_state(header: Header, health: _core.Health) -> bytes:
    present = health.battery_v > 0
    unknown = math.nan
    volts, amps, share = (
        (health.battery_v, health.battery_a, health.battery_percent / 100) if present else [unknown] * 3
    )
    writer = _stamped(header).put("f", volts, unknown, amps, unknown, unknown, unknown, share)
    return writer.put("B", 0, 0, 0, present).put("I", 0, 0).text("", "").done()


def _cloud(header: Header, points: NDArray[Any]) -> bytes:
    fields: Mapping[str, Any] = points.dtype.fields or {}
    data = points.tobytes()
    writer = _stamped(header).put("I", 1, len(points), len(fields))
    for name, (kind, offset, *_) in fields.items():
        writer.text(name).put("I", offset).put("B", _FIELD_TYPES[kind.str]).put("I", 1)
    return writer.put("?", False).put("I", points.itemsize, len(data)).block(len(data), data).put("?", True).done()


def point_cloud(header: Header, points: Floats) -> bytes:
    return _cloud(header, np.ascontiguousarray(points, "<f4").ravel().view(_XYZ))


def l1_cloud(header: Header, cloud: _core.RawCloud) -> bytes:
    """In the real sensor's layout, which its users' odometry packages expect."""
    columns = cloud.points().T
    points = np.zeros(columns.shape[1], _L1_POINT)
    points["x"], points["y"], points["z"], points["time"], points["intensity"] = columns
    return _cloud(header, points)


def laser_scan(header: Header, bearings_rad: Floats, reach_m: tuple[float, float], ranges_m: Floats) -> bytes:
    first, second, last = bearings_rad[[0, 1, -1]]
    writer = _stamped(header).put("f", first, last, second - first, 0, 0, *reach_m)
    return writer.block(len(ranges_m), ranges_m.astype("<f4").tobytes()).put("I", 0).done()


def float_array(label: str, values: Floats | Sequence[float]) -> bytes:
    writer = Writer().put("I", 1).text(label).put("I", len(values), len(values), 0)
    return writer.block(len(values), np.asarray(values, "<f4").tobytes()).done()


def string(text: str) -> bytes:
    return Writer().text(text).done()
