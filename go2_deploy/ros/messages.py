"""From the core's types to ROS messages, and publishers that cost nothing while nobody reads them."""

import array
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from go2_deploy import _core
from go2_deploy.base.arrays import Floats

IMU_FRAME, LIDAR_FRAME = "imu", "utlidar_lidar"
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Topic:
    def __init__(self, node: Node, kind: type, name: str) -> None:
        self._publisher = node.create_publisher(kind, name, 5)

    @property
    def wanted(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def offer(self, build: Callable[..., Any], *arguments: Any) -> None:
        if self.wanted:
            self._publisher.publish(build(*arguments))


def header(node: Node, frame: str, monotonic_s: float) -> Header:
    """Stamped with when the thing was measured, on the node's clock."""
    stamp_ns = node.get_clock().now().nanoseconds - round((time.monotonic() - monotonic_s) * 1e9)
    return Header(stamp=Time(nanoseconds=max(stamp_ns, 0)).to_msg(), frame_id=frame)


def vector(v: _core.Vec3) -> Vector3:
    return Vector3(x=v.x, y=v.y, z=v.z)


def quaternion(q: _core.Quat) -> Quaternion:
    return Quaternion(x=q.x, y=q.y, z=q.z, w=q.w)


def pose(p: _core.Pose) -> Pose:
    return Pose(position=Point(x=p.position.x, y=p.position.y, z=p.position.z), orientation=quaternion(p.orientation))


def transform(parent: Header, child: str, p: _core.Pose) -> TransformStamped:
    return TransformStamped(
        header=parent,
        child_frame_id=child,
        transform=Transform(translation=vector(p.position), rotation=quaternion(p.orientation)),
    )


def covariance(*deviations: float) -> Floats:
    return np.diag(np.square(deviations)).ravel()


def cloud(stamped: Header, points: Floats) -> PointCloud2:
    fields = [PointField(name=axis, offset=4 * i, datatype=PointField.FLOAT32, count=1) for i, axis in enumerate("xyz")]
    data = array.array("B", points.astype("<f4").tobytes())
    return PointCloud2(
        header=stamped,
        height=1,
        width=len(points),
        fields=fields,
        point_step=12,
        row_step=len(data),
        data=data,
        is_dense=True,
    )
