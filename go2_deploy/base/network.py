"""Which interface and domain DDS may use, and its configuration for them."""

import html
import os
import socket

from go2_deploy import _core
from go2_deploy.base.libraries import cyclonedds_library
from go2_deploy.errors import InputError, choices_hint

LOOPBACK = "lo"

# Stock Cyclone 0.10 discovers on loopback by unicast and 11 by multicast, so use both.
LOOPBACK_XML = (
    '<CycloneDDS><Domain Id="any"><General><AllowMulticast>spdp</AllowMulticast>'
    f'<Interfaces><NetworkInterface name="{LOOPBACK}" multicast="true"/></Interfaces></General>'
    '<Discovery><Peers><Peer address="127.0.0.1"/></Peers><ParticipantIndex>auto</ParticipantIndex>'
    "<MaxAutoParticipantIndex>32</MaxAutoParticipantIndex></Discovery></Domain></CycloneDDS>"
)


def check_interface(interface: str, hardware: bool = False) -> None:
    if interface == LOOPBACK:
        return
    known = [name for _, name in socket.if_nameindex()]
    if not hardware:
        cause = "could reach a real robot" if interface in known else "does not exist"
        raise InputError(
            f"The interface '{interface}' {cause}. Any but loopback ('{LOOPBACK}') needs --hardware, "
            "and no simulator runs there."
        )
    if interface not in known:
        raise InputError(f"The interface '{interface}' does not exist. {choices_hint(interface, known)}")


def ros_domain() -> int:
    given = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not (given.isdecimal() and int(given) <= 232):
        raise InputError(f"ROS_DOMAIN_ID is {given!r}, which is no number from 0 to 232")
    return int(given)


def check_ros_apart(domain: int, share_domain: bool) -> None:
    """Refuses to run ROS on a real robot's domain. Its Cyclone DDS 0.10 can crash on what newer peers announce."""
    if ros_domain() == domain and not share_domain:
        raise InputError(
            f"ROS would share DDS domain {domain} with the robot. Export another ROS_DOMAIN_ID, such as 42, "
            "here and for your own nodes. Or give --no-ros, or accept it with --share-domain."
        )


def wired_xml(interface: str) -> str:
    """One interface alone: with two, owners have seen the lidar's topics deliver nothing."""
    return (
        f'<CycloneDDS><Domain Id="any"><General><Interfaces><NetworkInterface name="{html.escape(interface)}" '
        'multicast="true"/></Interfaces></General></Domain></CycloneDDS>'
    )


def dds_settings(domain: int, interface: str, hardware: bool = False) -> _core.DdsSettings:
    check_interface(interface, hardware)
    return _core.DdsSettings(
        cyclonedds_library(), domain, LOOPBACK_XML if interface == LOOPBACK else wired_xml(interface)
    )
