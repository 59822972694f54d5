"""`go2 controller`: starts the C++ loop, watches it, and ends it safely."""

import logging
import math
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.client import Controller
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.network import dds_settings
from go2_deploy.base.settings import Settings
from go2_deploy.errors import SetupError
from go2_deploy.policy.bundle import Bundle, require_pair
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording.files import flight_folder
from go2_deploy.robots.catalogue import ROBOTS
from go2_deploy.runtime.control.bring_up import bring_up
from go2_deploy.runtime.control.explain import situation
from go2_deploy.runtime.control.shadow import Shadow

if TYPE_CHECKING:
    from go2_deploy.runtime.control.recorders import Recorders

log = logging.getLogger("controller")

_WATCH_S = 0.05
_LISTEN_S = 1.0
_LATE_REPORT_S = 10.0
_FIRST_VERDICT_S = 5.0
_LONGEST_SINK_S = 3.0
_SEATS = {"fallback": "falling back to", "limp": "limping on", "rescue": "rescued by"}


@dataclass(frozen=True)
class ControlOptions:
    domain: int
    interface: str
    stand: bool = False
    record: Path | None = None
    hardware: bool = False
    shadow: bool = False
    sim_time: bool = False


def _why_waiting(telemetry: _core.Telemetry, options: ControlOptions, timeout_s: float) -> str:
    status = telemetry.status
    where = f"interface '{options.interface}', domain {options.domain}"
    if not status.has_state and options.sim_time:
        return f"No state on domain {options.domain} within {timeout_s:g} s. --sim-time needs `go2 sim --speed`."
    if not status.has_state:
        unsound = f" ({status.rejected_states} came with a wrong CRC or impossible values)" * bool(
            status.rejected_states
        )
        return (
            f"No LowState on {where} within {timeout_s:g} s{unsound}. "
            "Start `go2 sim`, or give the --interface and --domain that your simulator uses."
        )
    if options.hardware and not telemetry.guarded:
        return f"No guardian answers on domain {options.domain}, so nothing was sent. Start `go2 guardian --hardware`."
    return (
        f"Another program writes rt/lowcmd on {where}, so nothing was sent. Stop it. "
        "If it is the robot's own sport controller, --hardware takes over from it."
    )


def _require_no_other_robot(policy: Bundle, dds: _core.DdsSettings) -> None:
    """Another robot's LowState has the same topic and another type, so the controller does not hear it at all."""
    for other in ROBOTS.values():
        if other is not policy.robot and _core.hears(other.kind, dds, _LISTEN_S):
            require_pair(policy.name, policy.robot, other)


def _await_robot(
    loop: _core.LiveLoop, stop: process.StopSignals, timeout_s: float, options: ControlOptions, policy: Bundle
) -> None:
    deadline_s = time.monotonic() + timeout_s
    while not stop:
        telemetry = loop.telemetry()
        if telemetry.status.has_state and telemetry.status.ownership != _core.Ownership.waiting:
            return
        if time.monotonic() > deadline_s:
            if not (telemetry.status.has_state or options.hardware):
                _require_no_other_robot(policy, dds_settings(options.domain, options.interface))
            raise SetupError(_why_waiting(telemetry, options, timeout_s))
        time.sleep(_WATCH_S)


def _watch(loop: _core.LiveLoop, stop: process.StopSignals, shadow: Shadow | None) -> None:
    told = ""
    late_ticks = 0
    late_report_s = 0.0
    guarded = False
    while not stop:
        failure = loop.failure()
        if failure:
            raise SetupError(f"The control loop failed: {failure}")
        telemetry = loop.telemetry()
        now = situation(telemetry)
        if now != told:
            told = now
            log.info(told)
        if shadow:
            judged_s = shadow.judged_s
            shadow.see(telemetry)
            if judged_s < _FIRST_VERDICT_S <= shadow.judged_s:
                log.warning(shadow.verdict())
        if guarded and not telemetry.guarded:
            log.warning("The guardian does not answer. If the controller dies now, it cannot damp the motors.")
        guarded = telemetry.guarded
        if telemetry.loop.late_ticks > late_ticks and time.monotonic() > late_report_s:
            late_ticks = telemetry.loop.late_ticks
            late_report_s = time.monotonic() + _LATE_REPORT_S
            log.info("%d late ticks so far, the worst by %.1f ms", late_ticks, telemetry.loop.worst_lateness_s * 1e3)
        time.sleep(_WATCH_S)


def _is_down(status: _core.Status) -> bool:
    return status.mode in (_core.Mode.passive, _core.Mode.emergency) and not status.sinking


def _come_to_rest(loop: _core.LiveLoop, stop: process.StopSignals, timeout_s: float, attended: bool) -> None:
    """Lays the robot down where the ground allows. A second signal cuts this short."""
    loop.wind_down(_core.Request.lie_down)
    deadline_s = time.monotonic() + timeout_s
    while time.monotonic() < deadline_s and stop.count < 2 and not loop.failure():
        status = loop.telemetry().status
        if _is_down(status) or status.verdicts[_core.Request.lie_down.value] == _core.Verdict.cannot_lie:
            return
        if status.holding_on_uneven_ground and not attended:
            log.warning("The ground is not level, so the robot sinks where it stands.")
            return
        if status.holding_on_uneven_ground and deadline_s < math.inf:
            log.warning("The ground is not level, so the robot cannot lie down. Take hold of it, and interrupt again.")
            deadline_s = math.inf
        time.sleep(_WATCH_S)


def _sink(loop: _core.LiveLoop, stop: process.StopSignals) -> None:
    """Damping alone would tumble a robot that still stands on or beside stairs. A third signal cuts this short."""
    status = loop.telemetry().status
    if _is_down(status) or status.ground not in (_core.Underfoot.uneven, _core.Underfoot.beside_an_edge):
        return
    loop.wind_down(_core.Request.sink)
    deadline_s = time.monotonic() + _LONGEST_SINK_S
    while time.monotonic() < deadline_s and stop.count < 3 and not loop.failure():
        if _is_down(loop.telemetry().status):
            return
        time.sleep(_WATCH_S)


def _lie_down(loop: _core.LiveLoop, stop: process.StopSignals, timeout_s: float, hardware: bool) -> None:
    """After Ctrl-C someone is there to take hold of a real robot. After SIGTERM, a kill is on its way."""
    _come_to_rest(loop, stop, timeout_s, attended=hardware and stop.first == signal.SIGINT)
    _sink(loop, stop)


def _summary(loop: _core.LiveLoop) -> dict[str, Any]:
    telemetry = loop.telemetry()
    return {
        "ticks": telemetry.loop.ticks,
        "late_ticks": telemetry.loop.late_ticks,
        "lateness_us": {
            name: loop.lateness_quantile_s(q) * 1e6 for name, q in (("p50", 0.5), ("p99", 0.99), ("worst", 1.0))
        },
        "worst_gap_ms": telemetry.loop.worst_gap_s * 1e3,
        "failed_writes": telemetry.loop.failed_writes,
        "late_results": telemetry.status.late_results,
        "rejected_states": telemetry.status.rejected_states,
        "allocations": telemetry.loop.allocations,
        "datagrams": {kind: getattr(telemetry.datagrams, kind) for kind in _core.DatagramCounts.__match_args__},
    }


def _named(lineup: Lineup) -> str:
    def one(bundle: Bundle) -> str:
        return f"{bundle.name} ({bundle.sha256[:12]})"

    helpers = [f"{_SEATS[seat]} {one(each)}" for seat, each in lineup.helpers().items() if each is not lineup.walk]
    return ", ".join([one(lineup.walk), *helpers])


def _recorders(lineup: Lineup, settings: Settings, options: ControlOptions) -> "Recorders | None":
    if not (options.record or options.hardware):
        return None
    from go2_deploy.runtime.control.recorders import Recorders

    return Recorders(lineup, settings, options.record, options.hardware)


def run(lineup: Lineup, settings: Settings, options: ControlOptions) -> dict[str, Any]:
    dds = dds_settings(options.domain, options.interface, options.hardware)
    stop = process.StopSignals()
    recorders = _recorders(lineup, settings, options)
    shadow = Shadow() if options.shadow else None
    link = _core.LinkSettings(
        shadow=options.shadow,
        require_guardian=options.hardware,
        sim_time=options.sim_time,
        heartbeat_timeout_s=settings.controller.heartbeat_timeout_s or 0,
    )
    realtime = process.try_realtime(0 if options.sim_time else settings.realtime_priority)
    with process.claiming("controller", options.domain):
        loop = _core.LiveLoop(
            lineup.robot.kind,
            settings.core(),
            lineup.core(),
            dds,
            onnxruntime_library(),
            link,
            recorders.log.steps if recorders else None,  # type: ignore[arg-type]  # the stub omits None
        )
    process.try_locking_memory()
    recording = recorders.start(loop, options.domain) if recorders else None
    try:
        priority = "with" if realtime else "without"
        log.info(
            "Running %s on interface '%s', domain %d, %s real-time priority",
            "; or ".join(_named(each) for each in lineup.policies()),
            options.interface,
            options.domain,
            priority,
        )
        if options.hardware:
            log.info("The flight recorder writes to %s", flight_folder(settings))
        _await_robot(loop, stop, settings.controller.connect_timeout_s, options, lineup.walk)
        process.announce(process.Phase.ready)
        if options.stand or options.shadow:
            bring_up(Controller(options.domain), lambda: stop)
        _watch(loop, stop, shadow)
        if shadow:
            log.warning(shadow.verdict())
        else:
            _lie_down(loop, stop, settings.controller.shutdown_timeout_s, options.hardware)
    finally:
        loop.stop()
        if recording:
            recording.finish()
    failure = loop.failure()
    if failure:
        raise SetupError(f"The control loop failed: {failure}")
    summary = _summary(loop)
    dropped = process.describe_drops(loop.telemetry().datagrams)
    log.info(
        "Stopped, with %d late ticks of %d%s",
        summary["late_ticks"],
        summary["ticks"],
        dropped and f". Ignored datagrams: {dropped}",
    )
    if shadow:
        summary["shadow"] = {"ready": not (problems := list(shadow.problems())), "problems": problems}
    return summary | ({"recording_complete": recording.complete} if recording and options.record else {})
