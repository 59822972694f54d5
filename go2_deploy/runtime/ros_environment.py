"""What must be settled before rclpy is imported."""

import os
from importlib import metadata, util
from pathlib import Path

from go2_deploy.errors import SetupError, warn

OPT_IN_VARIABLE = "GO2_ROS_NETWORK"
"""ROS's own set-up scripts fill in its variables, so those cannot show what the user wants."""
WHEELS_DISTRO = "jazzy"
_WHEELS = f"ros-{WHEELS_DISTRO}-rclpy"
_ON_PYTHON_3_8 = ("foxy", "galactic")
_BEFORE_IRON = (*_ON_PYTHON_3_8, "humble")
"""These have no discovery range, and they misread how later ones announce their nodes."""
_INSTALLATIONS = Path("/opt/ros")


def stays_on_this_host() -> bool:
    return (
        os.environ.get(OPT_IN_VARIABLE) != "1"
        or os.environ.get("ROS_LOCALHOST_ONLY") == "1"
        or os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
    )


def _installed(distribution: str) -> bool:
    return any(metadata.distributions(name=distribution))


def _refuse_old_distros() -> None:
    """Their rclpy is found, and fails only once the bridge starts."""
    spec = util.find_spec("rclpy")
    found = Path(spec.origin) if spec and spec.origin else Path()
    for name in _ON_PYTHON_3_8:
        if os.environ.get("ROS_DISTRO") == name or found.is_relative_to(_INSTALLATIONS / name):
            raise SetupError(
                f"ROS 2 {name.title()} is sourced, and cannot be used: it is built for Python 3.8, and go2 needs 3.10 "
                "or later. Run `go2 up --no-ros`, and drive with the remote or `go2 teleop`. For ROS, use the Docker "
                "image, or a computer with Humble or Jazzy. On x86_64, the 'ros' extra also works, in a shell that "
                f"has not sourced {name.title()}. See docs/real-robot.md."
            )


def _refuse_missing_middleware() -> None:
    """Unitree's set-up chooses Cyclone DDS, which the wheels lack, and that choice outlasts its Foxy."""
    chosen = os.environ.get("RMW_IMPLEMENTATION")
    on_wheels = _installed(_WHEELS) and not os.environ.get("ROS_DISTRO")
    if chosen and on_wheels and not _installed(f"ros-{chosen}"):
        raise SetupError(
            f"RMW_IMPLEMENTATION is {chosen}, which the wheels of ROS 2 {WHEELS_DISTRO.title()} do not have. "
            "Run `unset RMW_IMPLEMENTATION`, or source a ROS 2 that has it, or run with --no-ros."
        )


def _warn_of_other_distros() -> None:
    """Whoever has the wheels did not choose their distribution, and may not know it."""
    if not _installed(_WHEELS):
        return
    ours, sourced = f"ROS 2 {WHEELS_DISTRO.title()}", os.environ.get("ROS_DISTRO") or WHEELS_DISTRO
    danger = f"rclpy comes from wheels of {ours}, whose nodes can crash Humble's and older ones on the same domain"
    remedy = "install go2_deploy in a new environment, with your ROS 2 sourced and without the 'ros' extra"
    if sourced != WHEELS_DISTRO:
        warn(f"'{sourced}' is sourced, but this environment has wheels of {ours}. They do not mix, so {remedy}.")
    elif older := [_INSTALLATIONS / name for name in _BEFORE_IRON if (_INSTALLATIONS / name).is_dir()]:
        warn(f"{danger}, and this computer has {older[-1]}. Use another ROS_DOMAIN_ID, or {remedy}.")
    elif not stays_on_this_host():
        warn(f"{danger}. If your network has any, use another ROS_DOMAIN_ID.")


def prepare() -> None:
    """Keeps ROS on this host, unless the user has opted in to the network."""
    _refuse_old_distros()
    if util.find_spec("rclpy") is None:
        raise SetupError(
            "rclpy is not installed. Source a ROS 2 installation, or on x86_64 install the 'ros' extra "
            "(`make install` does, where it can), or run with --no-ros."
        )
    _refuse_missing_middleware()
    _warn_of_other_distros()
    if not util.find_spec("tf2_msgs") and not util.find_spec("cyclonedds"):
        raise SetupError("This ROS 2 has no tf2_msgs. Install ros-$ROS_DISTRO-tf2-msgs, or run with --no-ros.")
    if os.environ.get(OPT_IN_VARIABLE) == "1":
        return
    if os.environ.get("ROS_DISTRO") in _BEFORE_IRON:
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    elif os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "OFF":
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
