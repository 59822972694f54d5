"""The stack on a real Go2. `go2 up` refuses --hardware until it can take a robot over safely."""

from go2_deploy.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("--hardware", interface=None)
