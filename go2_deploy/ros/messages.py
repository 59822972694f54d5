"""Publishers that cost nothing while nobody reads them, and the time stamps of their messages."""

import time
from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header as RosHeader

from go2_deploy import _core
from go2_deploy.recording import ros_messages as encoded
from go2_deploy.recording.ros_messages import Header

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Topic:
    """The frequent messages come encoded. Building rclpy's objects would hold the GIL, and so delay the commands."""

    def __init__(self, node: Node, kind: type, name: str) -> None:
        self._publisher = node.create_publisher(kind, name, 5)

    @property
    def wanted(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def offer(self, build: Callable[..., Any], *arguments: Any) -> None:
        if self.wanted:
            self._publisher.publish(build(*arguments))


class Stamps:
    """A stamp says when a thing was measured: on the node's clock, or with `--speed` on the simulator's."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._clock: Any = None
        self.simulated_s: float | None = None

    def follow(self, telemetry: _core.Telemetry) -> None:
        self.simulated_s = telemetry.time_s if telemetry.sim_time else None
        if telemetry.sim_time:
            self._clock = clock = self._clock or self._node.create_publisher(Clock, "/clock", 1)
            clock.publish(encoded.clock(round(telemetry.time_s * 1e9)))

    def header(self, frame: str, time_s: float) -> Header:
        """`time_s` is on the controller's clock."""
        if self.simulated_s is not None:
            return Header(round(time_s * 1e9), frame)
        stamp_ns = self._node.get_clock().now().nanoseconds - round((time.monotonic() - time_s) * 1e9)
        return Header(max(stamp_ns, 0), frame)

    def now(self, frame: str = "") -> Header:
        return self.header(frame, time.monotonic() if self.simulated_s is None else self.simulated_s)


def as_message(header: Header) -> RosHeader:
    seconds, nanoseconds = divmod(header.stamp_ns, 10**9)
    return RosHeader(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=header.frame)
