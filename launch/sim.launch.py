"""The whole stack, on the built-in simulator."""

from go2_deploy.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(scene="building")
