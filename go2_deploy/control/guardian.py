"""`go2 guardian`: damps the motors if the controller is killed or frozen while it owns them."""

import logging
import select
import time
from typing import Any

from go2_deploy import _core, process
from go2_deploy.settings import Settings

log = logging.getLogger("guardian")

_WATCH_S = 0.05
_SINK_S = 2.0
"""A damped robot takes this long to reach the ground."""
_NEWS = {
    _core.Watch.damping: "The controller fell silent. Damping the motors until a new one starts.",
    _core.Watch.yielded: "Another program writes rt/lowcmd, so the damping has ended",
}


def answers(domain: int, timeout_s: float) -> bool:
    """Asks with anything but a heartbeat, which would change what the guardian watches."""
    endpoint, deadline_s = _core.Endpoint(), time.monotonic() + timeout_s
    while time.monotonic() < deadline_s:
        endpoint.send(_core.guardian_port(domain), _core.GuardianAnswer())
        select.select([endpoint], [], [], _WATCH_S)
        if isinstance(endpoint.receive(), _core.GuardianAnswer):
            return True
    return False


def run(dds: _core.DdsSettings, settings: Settings) -> dict[str, Any]:
    """Asked to stop, it first sees the controller out. A second signal ends it at once."""
    stop = process.StopSignals()
    if settings.realtime_priority:
        process.try_realtime(settings.realtime_priority + 2)  # above a control loop that spins
    with process.claiming("guardian", dds.domain):
        guardian = _core.Guardian(dds, settings.controller.guardian_timeout_s, settings.controller.damping_kd)
    process.try_locking_memory()
    log.info("Watching domain %d", dds.domain)
    process.announce(process.Phase.ready)
    watch, since_s = guardian.watch(), time.monotonic()
    while stop.count < 2:
        time.sleep(_WATCH_S)
        if (now := guardian.watch()) != watch:
            watch, since_s = now, time.monotonic()
            if watch in _NEWS:
                log.warning(_NEWS[watch])
        sinking = watch == _core.Watch.damping and time.monotonic() - since_s < _SINK_S
        if stop and watch != _core.Watch.armed and not sinking:
            break
    return {"takeovers": guardian.takeovers()}
