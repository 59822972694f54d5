"""What must be settled before rclpy is imported."""

import os
from importlib import util

from go2_deploy.errors import SetupError

OPT_IN_VARIABLE = "GO2_ROS_NETWORK"
"""ROS's own set-up scripts fill in its variables, so those cannot show what the user wants."""
_WITHOUT_DISCOVERY_RANGE = ("foxy", "galactic", "humble")


def prepare() -> None:
    """Keeps ROS on this host, unless the user has opted in to the network."""
    if util.find_spec("rclpy") is None:
        raise SetupError(
            "rclpy is not installed. Source a ROS 2 installation, or install the 'ros' extra "
            "(`make install` does, where it can), or run with --no-ros."
        )
    if os.environ.get(OPT_IN_VARIABLE) == "1":
        return
    if os.environ.get("ROS_DISTRO") in _WITHOUT_DISCOVERY_RANGE:
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    elif os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "OFF":
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
