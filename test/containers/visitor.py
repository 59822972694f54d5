"""A user's node, in a container beside the stack. It drives the robot, and then watches it until the simulator ends."""

import json
import sys

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry

from go2_deploy.base.client import Controller, Simulator
from go2_deploy.runtime.control.explain import condition

rclpy.init()
node = rclpy.create_node("visitor")
heard = []
node.create_subscription(Odometry, "odom", heard.append, 1)
publisher = node.create_publisher(Twist, "cmd_vel", 1)
simulator = Simulator(1)
controller = Controller(1)
first = simulator.wait_for(bool, 60)
while (truth := simulator.wait_for(bool, 60)).base.position.x - first.base.position.x < 0.5 or not heard:
    status = controller.wait_for(bool, 60).status
    assert not status.halted, condition(status)
    publisher.publish(Twist(linear=Vector3(x=0.5)))
    rclpy.spin_once(node, timeout_sec=0.05)
while not node.count_publishers("tf"):
    rclpy.spin_once(node, timeout_sec=0.05)
print("driven", file=sys.stderr, flush=True)

modes = []
while simulator.wait_for(bool, 5):
    if (telemetry := controller.poll()) and telemetry.status.mode.name not in modes:
        modes.append(telemetry.status.mode.name)
heights_m = {"first_m": first.base.position.z, "last_m": simulator.latest.base.position.z}
print(json.dumps({"modes": modes, **heights_m}))
