"""Whether the bridge's messages really arrive, as another node would get them."""

import time

import rclpy
from nav_msgs.msg import Odometry

from go2_deploy.ros.session import running_node


def odometry_arrives(namespace: str, timeout_s: float) -> bool:
    received: list[Odometry] = []
    deadline_s = time.monotonic() + timeout_s
    with running_node("go2_health", namespace) as node:
        node.create_subscription(Odometry, "odom", received.append, 1)
        while not received and time.monotonic() < deadline_s:
            rclpy.spin_once(node, timeout_sec=0.1)
    return bool(received)
