"""Publishes `/cmd_vel`, as a navigation node would."""

from collections.abc import Iterator
from contextlib import contextmanager

from geometry_msgs.msg import Twist, Vector3
from rclpy.node import Node
from std_msgs.msg import Float32

from go2_deploy import _core
from go2_deploy.ros.session import running_node


class Pilot:
    def __init__(self, node: Node) -> None:
        self.node = node
        self._velocities = node.create_publisher(Twist, "cmd_vel", 1)
        self._swing_heights = node.create_publisher(Float32, "cmd_swing_height", 1)

    def publish(self, command: _core.VelocityCommand) -> None:
        if command.swing_height_m:
            self._swing_heights.publish(Float32(data=command.swing_height_m))
        twist = command.twist
        self._velocities.publish(Twist(linear=Vector3(x=twist.vx, y=twist.vy), angular=Vector3(z=twist.wz)))


@contextmanager
def piloting(namespace: str = "") -> Iterator[Pilot]:
    with running_node("go2_pilot", namespace) as node:
        yield Pilot(node)
