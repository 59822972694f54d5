"""The stack on a real Go2. A launch has no terminal to ask at, so it needs `confirmed:=true`."""

import runpy
from pathlib import Path

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    describe = runpy.run_path(str(Path(__file__).with_name("common.py")))["describe"]
    return describe("--hardware", interface=None, confirmed=None)
