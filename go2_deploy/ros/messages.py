"""Publishers that cost nothing while nobody reads them, and the time stamps of their messages."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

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


def header(node: Node, frame: str, monotonic_s: float) -> Header:
    """Stamped with when the thing was measured, on the node's clock."""
    stamp_ns = node.get_clock().now().nanoseconds - round((time.monotonic() - monotonic_s) * 1e9)
    return Header(max(stamp_ns, 0), frame)
