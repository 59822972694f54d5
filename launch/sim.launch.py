"""The whole stack, on the built-in simulator."""

import runpy
from pathlib import Path

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    describe = runpy.run_path(str(Path(__file__).with_name("common.py")))["describe"]
    return describe(scene="building")
