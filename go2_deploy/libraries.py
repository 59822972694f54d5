"""Finds the shared libraries that the wheels ship, and that the C++ side opens at run time."""

import socket
from importlib import metadata, util
from pathlib import Path

from go2_deploy import _core
from go2_deploy.errors import InputError, SetupError, choices_hint

TESTED_CYCLONEDDS = ("11.0.1",)
"""Cyclone DDS promises no stable ABI for its type tables."""
LOOPBACK = "lo"

# Stock Cyclone 0.10 discovers on loopback by unicast and 11 by multicast, so use both.
LOOPBACK_XML = (
    '<CycloneDDS><Domain Id="any"><General><AllowMulticast>spdp</AllowMulticast>'
    f'<Interfaces><NetworkInterface name="{LOOPBACK}" multicast="true"/></Interfaces></General>'
    '<Discovery><Peers><Peer address="127.0.0.1"/></Peers><ParticipantIndex>auto</ParticipantIndex>'
    "<MaxAutoParticipantIndex>32</MaxAutoParticipantIndex></Discovery></Domain></CycloneDDS>"
)


def _shipped_library(package: str, pattern: str) -> str:
    spec = util.find_spec(package)
    found = sorted(Path(spec.origin).parent.parent.glob(pattern)) if spec and spec.origin else []
    if not found:
        raise SetupError(f"The {package} wheel and its shared library are not installed. Run `make install`.")
    return str(found[0])


def onnxruntime_library() -> str:
    return _shipped_library("onnxruntime", "onnxruntime/capi/libonnxruntime.so.*")


def require_loopback(interface: str) -> None:
    if interface != LOOPBACK:
        known = [name for _, name in socket.if_nameindex()]
        cause = "could reach a real robot" if interface in known else "does not exist"
        raise InputError(
            f"The interface '{interface}' {cause}. Any but loopback needs --hardware, which this release "
            f"does not have. {choices_hint(interface, [LOOPBACK])}"
        )


def dds_settings(domain: int, interface: str) -> _core.DdsSettings:
    require_loopback(interface)
    library = _shipped_library("cyclonedds", "cyclonedds.libs/libddsc*")
    if (version := metadata.version("cyclonedds")) not in TESTED_CYCLONEDDS:
        raise SetupError(f"cyclonedds {version} is untested. Install cyclonedds=={TESTED_CYCLONEDDS[-1]}.")
    return _core.DdsSettings(library, domain, LOOPBACK_XML)
