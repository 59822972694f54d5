"""`go2 guardian`: damps the motors if the controller is killed or frozen while it owns them."""

import logging
import select
import time
from collections.abc import Callable
from typing import Any

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.settings import Settings
from go2_deploy.recording.files import flight_folder, keep_abandoned
from go2_deploy.robots.catalogue import Robot

log = logging.getLogger("guardian")

_WATCH_S = 0.05
_ON_DUTY = (_core.Watch.damping, _core.Watch.yielded)


def answers(domain: int, timeout_s: float) -> bool:
    """Asks the guardian without a heartbeat, since a heartbeat would change what it watches."""
    endpoint = _core.Endpoint()
    deadline_s = time.monotonic() + timeout_s
    while time.monotonic() < deadline_s:
        endpoint.send(_core.guardian_port(domain), _core.GuardianAnswer())
        select.select([endpoint], [], [], _WATCH_S)
        if isinstance(endpoint.receive(), _core.GuardianAnswer):
            return True
    return False


def _see_out(guardian: _core.Guardian, signals: Callable[[], int], settings: Settings, hardware: bool) -> None:
    watch = _core.Watch.idle
    takeovers = 0
    while not guardian.has_left():
        guardian.ask_to_leave(signals())
        time.sleep(_WATCH_S)
        before = watch
        watch = guardian.watch()
        takeovers_before = takeovers
        takeovers = guardian.takeovers()
        if takeovers > takeovers_before:
            log.warning("The controller fell silent. Damping the motors.")
        if watch == _core.Watch.yielded and watch != before:
            log.warning("Another program writes rt/lowcmd, so the guardian waits for it to fall quiet")
        if watch in _ON_DUTY and hardware:
            keep_abandoned(flight_folder(settings))
    if watch == _core.Watch.damping:
        log.warning("The guardian has ended. Its last command was damping, and nothing writes rt/lowcmd now.")
    elif watch == _core.Watch.yielded:
        log.warning("The guardian has ended, and left the motors to the other program.")


def stand_in(dds: _core.DdsSettings, settings: Settings, hardware: bool, robot: Robot) -> None:
    """Damps the motors from this process, for when the controller and its guardian are both gone."""
    controller = settings.controller
    guardian = _core.Guardian(robot.kind, dds, controller.guardian_timeout_s, controller.damping_kd, take_over=True)
    _see_out(guardian, lambda: 1, settings, hardware)


def run(dds: _core.DdsSettings, settings: Settings, hardware: bool, sim_time: bool, robot: Robot) -> dict[str, Any]:
    """When asked to stop, it waits for the controller to end. No number of signals makes it leave stiff motors."""
    stop = process.StopSignals()
    if settings.realtime_priority and not sim_time:
        process.try_realtime(settings.realtime_priority + 2)  # to outrank a control loop that is stuck
    with process.claiming("guardian", dds.domain):
        limits = settings.controller
        guardian = _core.Guardian(robot.kind, dds, limits.guardian_timeout_s, limits.damping_kd, sim_time=sim_time)
    process.try_locking_memory()
    log.info("Watching domain %d", dds.domain)
    process.announce(process.Phase.ready)
    _see_out(guardian, lambda: stop.count, settings, hardware)
    return {"takeovers": guardian.takeovers()}
