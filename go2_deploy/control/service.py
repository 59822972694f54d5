"""`go2 controller`: starts the C++ loop, watches it, and ends it safely."""

import logging
import time
from pathlib import Path
from typing import Any

from go2_deploy import _core, process
from go2_deploy.control.bring_up import bring_up
from go2_deploy.control.client import Controller
from go2_deploy.control.explain import condition
from go2_deploy.errors import SetupError
from go2_deploy.libraries import dds_settings, onnxruntime_library
from go2_deploy.policy.bundle import Bundle
from go2_deploy.recording.background import BackgroundRecording
from go2_deploy.recording.writer import Recorder
from go2_deploy.settings import Settings

log = logging.getLogger("controller")

_WATCH_S = 0.05
_LATE_REPORT_S = 10.0


def _await_robot(loop: _core.LiveLoop, stop: process.StopSignals, timeout_s: float, where: str) -> None:
    deadline_s = time.monotonic() + timeout_s
    while not stop and not (status := loop.telemetry().status).has_state:
        if time.monotonic() > deadline_s:
            unsound = (
                f" ({status.rejected_states} came with a wrong CRC or impossible values)"
                if status.rejected_states
                else ""
            )
            raise SetupError(
                f"No LowState on {where} within {timeout_s:g} s{unsound}. "
                "Start `go2 sim`, or give the --interface and --domain that your simulator uses."
            )
        time.sleep(_WATCH_S)


def _watch(loop: _core.LiveLoop, stop: process.StopSignals) -> None:
    told, late_ticks, late_report_s = "", 0, 0.0
    while not stop:
        if failure := loop.failure():
            raise SetupError(f"The control loop failed, and damped the motors: {failure}")
        telemetry = loop.telemetry()
        if (now := condition(telemetry.status)) != told:
            log.info(told := now)
        if telemetry.loop.late_ticks > late_ticks and time.monotonic() > late_report_s:
            late_ticks, late_report_s = telemetry.loop.late_ticks, time.monotonic() + _LATE_REPORT_S
            log.info("%d late ticks so far, the worst by %.1f ms", late_ticks, telemetry.loop.worst_lateness_s * 1e3)
        time.sleep(_WATCH_S)


def _lie_down(loop: _core.LiveLoop, stop: process.StopSignals, timeout_s: float) -> None:
    """A second signal cuts this short."""
    loop.wind_down()
    deadline_s, alarmed = time.monotonic() + timeout_s, False
    while time.monotonic() < deadline_s and stop.count < 2:
        status = loop.telemetry().status
        if status.mode in (_core.Mode.passive, _core.Mode.emergency):
            return
        if status.holding_on_uneven_ground and not alarmed:
            alarmed = True
            log.warning("The ground is not level, so the robot cannot lie down. It will be damped where it stands.")
        time.sleep(_WATCH_S)


def _summary(loop: _core.LiveLoop) -> dict[str, Any]:
    telemetry = loop.telemetry()
    return {
        "ticks": telemetry.loop.ticks,
        "late_ticks": telemetry.loop.late_ticks,
        "lateness_us": {
            name: loop.lateness_quantile_s(q) * 1e6 for name, q in (("p50", 0.5), ("p99", 0.99), ("worst", 1.0))
        },
        "late_results": telemetry.status.late_results,
        "rejected_states": telemetry.status.rejected_states,
        "allocations": telemetry.loop.allocations,
        "datagrams": {kind: getattr(telemetry.datagrams, kind) for kind in _core.DatagramCounts.__match_args__},
    }


def run(
    policies: list[Bundle], settings: Settings, domain: int, interface: str, stand: bool, record: Path | None
) -> dict[str, Any]:
    dds, stop, where = (
        dds_settings(domain, interface),
        process.StopSignals(),
        f"interface '{interface}', domain {domain}",
    )
    recorder = Recorder(record, policies, settings) if record else None
    realtime = process.try_realtime(settings.realtime_priority)
    with process.claiming("controller", domain):
        loop = _core.LiveLoop(
            settings.controller.core(),
            [p.spec for p in policies],
            dds,
            onnxruntime_library(),
            recorder.log if recorder else None,  # type: ignore[arg-type]  # the stub omits None
        )
    recording = BackgroundRecording(recorder, loop) if recorder else None
    try:
        names = ", falling back to ".join(f"{p.name} ({p.sha256[:12]})" for p in policies)
        log.info("Running %s on %s, %s real-time priority", names, where, "with" if realtime else "without")
        _await_robot(loop, stop, settings.controller.connect_timeout_s, where)
        process.announce(process.Phase.ready)
        if stand:
            bring_up(Controller(domain), lambda: stop)
        _watch(loop, stop)
        _lie_down(loop, stop, settings.controller.shutdown_timeout_s)
    finally:
        loop.stop()
        if recording:
            recording.finish()
    summary, dropped = _summary(loop), process.describe_drops(loop.telemetry().datagrams)
    log.info(
        "Stopped, with %d late ticks of %d%s",
        summary["late_ticks"],
        summary["ticks"],
        dropped and f". Ignored datagrams: {dropped}",
    )
    return summary | ({"recording_complete": recording.complete} if recording else {})
