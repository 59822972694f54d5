"""Publishes `/cmd_vel`, as a navigation node would."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from geometry_msgs.msg import Twist, Vector3
from rclpy.node import Node

from go2_deploy import _core
from go2_deploy.ros.session import session


@contextmanager
def cmd_vel_publisher() -> Iterator[Callable[[_core.Twist], None]]:
    with session():
        node = Node("go2_pilot")
        publisher = node.create_publisher(Twist, "cmd_vel", 1)
        try:
            yield lambda t: publisher.publish(Twist(linear=Vector3(x=t.vx, y=t.vy), angular=Vector3(z=t.wz)))
        finally:
            node.destroy_node()
