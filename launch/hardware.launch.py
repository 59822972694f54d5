"""The stack on a real Go2. A launch has no terminal to ask at, so it needs `confirmed:=true`."""

from go2_deploy.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("--hardware", interface=None, confirmed=None)
