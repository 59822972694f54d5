"""What must be settled before rclpy is imported."""

import os
import socket
from importlib import metadata, util
from pathlib import Path

from go2_deploy.base.network import ros_domain
from go2_deploy.errors import SetupError, choices_hint, warn
from go2_deploy.runtime import cyclone_uri

OPT_IN_VARIABLE = "GO2_ROS_NETWORK"
"""ROS's own set-up scripts fill in its variables, so those cannot show what the user wants."""
WHEELS_DISTRO = "jazzy"
_WHEELS = f"ros-{WHEELS_DISTRO}-rclpy"
_ON_PYTHON_3_8 = ("foxy", "galactic")
_BEFORE_IRON = (*_ON_PYTHON_3_8, "humble")
"""These have no discovery range, and they misread how later ones announce their nodes."""
_INSTALLATIONS = Path("/opt/ros")
_CYCLONE = "rmw_cyclonedds_cpp"
_NO_MULTICAST = "<CycloneDDS><Domain><General><AllowMulticast>false</AllowMulticast></General></Domain></CycloneDDS>"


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
    ours = f"ROS 2 {WHEELS_DISTRO.title()}"
    sourced = os.environ.get("ROS_DISTRO") or WHEELS_DISTRO
    danger = f"rclpy comes from wheels of {ours}, whose nodes can crash Humble's and older ones on the same domain"
    remedy = "install go2_deploy in a new environment, with your ROS 2 sourced and without the 'ros' extra"
    if sourced != WHEELS_DISTRO:
        warn(f"'{sourced}' is sourced, but this environment has wheels of {ours}. They do not mix, so {remedy}.")
    elif older := [_INSTALLATIONS / name for name in _BEFORE_IRON if (_INSTALLATIONS / name).is_dir()]:
        warn(f"{danger}, and this computer has {older[-1]}. Use another ROS_DOMAIN_ID, or {remedy}.")
    elif not stays_on_this_host():
        warn(f"{danger}. If your network has any, use another ROS_DOMAIN_ID.")


def _refuse_unusable_interfaces(named: list[cyclone_uri.Interface]) -> None:
    """With these, Cyclone makes no node at all."""
    known = [name for _, name in socket.if_nameindex()]
    for each in named:
        if each.required and each.name and each.name not in known and "$" not in each.name:
            raise SetupError(
                f"CYCLONEDDS_URI names the interface '{each.name}', which does not exist. Run `unset CYCLONEDDS_URI`, "
                f"or change the name where it is exported, as in Unitree's setup.sh. {choices_hint(each.name, known)}"
            )
    pins_loopback = os.environ.get("ROS_DISTRO") in _BEFORE_IRON and os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    if pins_loopback and any(each.is_loopback for each in named):
        raise SetupError(
            "CYCLONEDDS_URI and ROS_LOCALHOST_ONLY both choose loopback, and Cyclone DDS refuses to have it twice. "
            "Run `unset ROS_LOCALHOST_ONLY`, here and for your own nodes."
        )


def _only_loopback(named: list[cyclone_uri.Interface]) -> bool:
    return bool(named) and all(each.is_loopback for each in named)


def _require_loopback(named: list[cyclone_uri.Interface]) -> None:
    """Humble's Cyclone nodes on loopback never meet those on another interface, so we cannot go there alone."""
    by_variable = not named and os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    if not (_only_loopback(named) or by_variable):
        unset = "unset CYCLONEDDS_URI; " if named else ""
        raise SetupError(
            "With Cyclone DDS on Humble, your nodes use the network, and cannot reach a bridge that stays on this "
            f"computer. Run `{unset}export ROS_LOCALHOST_ONLY=1`, here and for your own nodes. "
            f"Or let the bridge use the network too, with `export {OPT_IN_VARIABLE}=1`."
        )


def _confining_variables() -> dict[str, str]:
    """Those that keep a node on this host, where nodes that were started without them still reach it."""
    on_cyclone = os.environ.get("RMW_IMPLEMENTATION") == _CYCLONE
    uri = os.environ.get("CYCLONEDDS_URI", "") if on_cyclone else ""
    named = cyclone_uri.interfaces(uri, ros_domain())
    _refuse_unusable_interfaces(named)
    if os.environ.get(OPT_IN_VARIABLE) == "1":
        return {}
    if os.environ.get("ROS_DISTRO") in _BEFORE_IRON:
        if not on_cyclone:
            return {"ROS_LOCALHOST_ONLY": "1"}
        _require_loopback(named)
        return {}
    variables = {}
    if os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "OFF":
        variables["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    # ROS puts the user's URI after its own settings, where it could turn multicast back on.
    if uri and not _only_loopback(named) and not uri.endswith(_NO_MULTICAST):
        variables["CYCLONEDDS_URI"] = f"{uri},{_NO_MULTICAST}"
    return variables


def prepare(starts_every_node: bool = False) -> dict[str, str]:
    """Keeps ROS on this host, unless the user has opted in to the network. Returns the variables that do so.

    A caller that `starts_every_node` need not be within reach of those that the user starts.
    """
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
    if starts_every_node and os.environ.get("ROS_DISTRO") in _BEFORE_IRON and os.environ.get(OPT_IN_VARIABLE) != "1":
        os.environ.pop("CYCLONEDDS_URI", None)
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    variables = _confining_variables()
    os.environ.update(variables)
    return variables
