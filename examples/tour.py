#!/usr/bin/env python3
"""Tours the scene `building`, through the public topics alone. Start `go2 up --scene building` first.

It steers by the robot's own odometry, so the robot must be at its start: `go2 mode reset-simulation` puts it there.
"""

import math

import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node

WAYPOINTS_M = [(6.3, 0.0), (6.3, 2.4), (2.8, 2.4), (2.8, 0.0), (0.6, 0.0)]
SPEED, MAX_TURN_RATE, ARRIVED_M = 0.7, 1.0, 0.2


class Tour(Node):
    def __init__(self) -> None:
        super().__init__("tour")
        self.remaining = list(WAYPOINTS_M)
        self._commands = self.create_publisher(Twist, "cmd_vel", 1)
        # One command for each pose: if poses stop, so do commands, and the robot halts by itself.
        self.create_subscription(Odometry, "odom", self._steer, 1)

    def _steer(self, odometry: Odometry) -> None:
        position, q = odometry.pose.pose.position, odometry.pose.pose.orientation
        yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))
        east, north = self.remaining[0][0] - position.x, self.remaining[0][1] - position.y
        command = Twist()
        if math.hypot(east, north) < ARRIVED_M:
            self.get_logger().info(f"Reached {self.remaining.pop(0)}")
        else:
            askew = math.remainder(math.atan2(north, east) - yaw, math.tau)
            command.linear.x = SPEED * max(math.cos(askew), 0.0) ** 8
            command.angular.z = max(-MAX_TURN_RATE, min(MAX_TURN_RATE, 2.5 * askew))
        self._commands.publish(command)


def main() -> None:
    rclpy.init()
    tour = Tour()
    while tour.remaining:
        rclpy.spin_once(tour)
    rclpy.shutdown()


if __name__ == "__main__":
    main()
