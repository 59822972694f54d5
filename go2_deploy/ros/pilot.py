"""Publishes `/cmd_vel`, as a navigation node would."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from geometry_msgs.msg import Twist, Vector3
from std_msgs.msg import Float32

from go2_deploy import _core
from go2_deploy.ros.session import running_node


@contextmanager
def cmd_vel_publisher(namespace: str = "") -> Iterator[Callable[[_core.VelocityCommand], None]]:
    with running_node("go2_pilot", namespace) as node:
        velocities = node.create_publisher(Twist, "cmd_vel", 1)
        swing_heights = node.create_publisher(Float32, "cmd_swing_height", 1)

        def publish(command: _core.VelocityCommand) -> None:
            if command.swing_height_m:
                swing_heights.publish(Float32(data=command.swing_height_m))
            twist = command.twist
            velocities.publish(Twist(linear=Vector3(x=twist.vx, y=twist.vy), angular=Vector3(z=twist.wz)))

        yield publish
