"""Everything but the simulator, for unitree_mujoco. A policy that needs a map needs `scene`."""

from go2_deploy.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("--external-sim")
