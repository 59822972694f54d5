"""Everything but the simulator, for unitree_mujoco. A policy that needs a map needs `scene`."""

import runpy
from pathlib import Path

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    describe = runpy.run_path(str(Path(__file__).with_name("common.py")))["describe"]
    return describe("--external-sim")
