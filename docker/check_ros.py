"""Fails the image's build unless rclpy and the bridge's messages load. It makes no node, so it sends nothing."""

import os
from importlib import import_module

import rclpy
from rclpy.serialization import serialize_message

packages = ["diagnostic_msgs", "geometry_msgs", "nav_msgs", "rosgraph_msgs", "sensor_msgs", "std_msgs"]
if os.environ.get("ROS_DISTRO"):
    packages.append("tf2_msgs")

rclpy.init()
import_module("go2_deploy.ros.bridge")
# Packages that do not fit each other can be imported, and fail only at their first message.
for package in packages:
    for kind in vars(import_module(f"{package}.msg")).values():
        if hasattr(kind, "SLOT_TYPES"):
            serialize_message(kind())
print("rclpy loads, with", ", ".join(packages))
