"""`--hardware` against `go2 sim --like-hardware`: how soon each fault is answered, and a long walk under load."""

import contextlib
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

from go2_deploy import _core
from go2_deploy._core import Limit, Mode, Status, Trip
from go2_deploy.base import process
from go2_deploy.base.client import Simulator
from go2_deploy.base.network import LOOPBACK, dds_settings
from go2_deploy.base.settings import load_settings
from go2_deploy.bench.figure import Figure
from go2_deploy.errors import Go2Error
from go2_deploy.evaluation.trials.live_rig import live_rig
from go2_deploy.runtime.control.bring_up import bring_up
from go2_deploy.runtime.control.operate import restart_simulation
from go2_deploy.runtime.hardware.handover import Handover, Operator
from go2_deploy.runtime.launcher import Launcher
from go2_deploy.runtime.stack import Plan, Stack, running
from go2_deploy.runtime.usage import Meter

_TRIES = 3
_PATIENCE_S = 10.0
_DAMPED = ("stale_state", "frozen_state", "frozen_sensors", "bad_crc", "invalid_state", "tilt", "motor_error",
           "motor_lost", "remote_stop", "command_timeout")  # fmt: skip
_OTHERS: dict[str, tuple[str, Callable[[Status], bool]]] = {
    "remote_lost": ("halting", lambda status: status.command.limit == Limit.remote_lost),
    "hot": ("lying", lambda status: status.mode == Mode.passive),
    "empty_battery": ("lying", lambda status: status.mode == Mode.passive),
}
_FLIGHT_M = (0.8, 4.2)
"""The soak turns round this far along `stairs_up`."""
_WARM_SHARE = 0.1


@contextlib.contextmanager
def _rehearsing(plan: Plan, scene: str, flights: Path = Path("flights")) -> Iterator[Stack]:
    """Up and walking, with the hardware's settings, but at the speed of the trials.

    With a relative `flights`, the recordings go when it ends.
    """
    simulator = Launcher(process.StopSignals(), 5)
    dds = dds_settings(plan.domain, LOOPBACK)
    with tempfile.TemporaryDirectory(prefix="go2-") as folder:
        config = Path(folder, "config.yaml")
        config.write_text(json.dumps({"hardware": {"max_speed": 0.5, "flight_folder": str(flights)}}))

        def take_over() -> None:
            Handover(dds, _PATIENCE_S).take_over(Operator(lambda _: None, lambda *_: None))

        try:
            simulator.start(["sim", "--like-hardware", f"--domain={plan.domain}", f"--scene={scene}"])
            simulator.wait_until(process.Phase.ready, 60)
            with running(replace(plan, hardware=True, config=config), take_over=take_over) as stack:
                bring_up(stack.controller, stack.interrupted)
                try:
                    yield stack
                finally:
                    # It may be on the stairs, where it would otherwise wait to be taken hold of.
                    stop = _core.ModeRequest(0, _core.Request.emergency_stop)
                    stack.controller.endpoint.send(stack.controller.port, stop)
                    for child in stack.launcher.children.values():
                        child.new_warnings()  # it reports the faults that this benchmark injected
                    stack.launcher.stop("controller")  # this benchmark may have killed it already
        finally:
            simulator.close(("sim",))


def _walk(stack: Stack, until: Callable[[], object], timeout_s: float) -> float:
    """Returns the time at which the condition was met."""
    deadline_s = time.monotonic() + timeout_s
    sent_s = 0.0
    while not until() and (now_s := time.monotonic()) < deadline_s:
        if stack.stop:
            raise Go2Error("Interrupted")
        if now_s - sent_s > 0.05:
            sent_s = now_s
            stack.controller.send(_core.VelocityCommand(_core.Twist(0.5)))
        stack.controller.poll(0.0003)
    return time.monotonic()


def _reaction_ms(stack: Stack, cause: Callable[[], object], reacted: Callable[[], object]) -> float:
    _walk(stack, bool, 1.5)
    if reacted():
        raise Go2Error("The robot stopped before it was given a fault")
    started_s = time.monotonic()
    cause()
    return (_walk(stack, reacted, _PATIENCE_S) - started_s) * 1e3


def faults(plan: Plan) -> list[Figure]:
    """The worst of a few tries, from just before the fault is asked for. Damping is read from the wire."""
    wire = _core.RobotEnd(dds_settings(plan.domain, LOOPBACK))
    simulator = Simulator(plan.domain)
    plan = replace(plan, ros=False)
    limits = load_settings().controller
    figures = []

    def damped() -> bool:
        return not any(wire.command().kp)

    def worst_ms(stack: Stack, fault: str, reacted: Callable[[], object]) -> float:
        times_ms = []
        for _ in range(_TRIES):
            times_ms.append(_reaction_ms(stack, lambda: simulator.inject(fault, math.inf), reacted))
            simulator.inject(fault, 0)
            restart_simulation(plan.domain)
        return max(times_ms)

    def reported(stack: Stack, condition: Callable[[Status], bool]) -> Callable[[], object]:
        return lambda: stack.controller.latest and condition(stack.controller.latest.status)

    sustained_s = dict.fromkeys(_DAMPED, 0.0) | {
        "joint_limit": limits.joint_limit_time_s,
        "torque": limits.torque_time_s,
    }
    with _rehearsing(plan, "flat") as stack:
        for fault, by_design_s in sustained_s.items():
            figures.append(
                Figure(f"{fault}, to damping", worst_ms(stack, fault, damped), "ms", at_most=50 + by_design_s * 1e3)
            )
        for fault, (reaction, condition) in _OTHERS.items():
            figures.append(Figure(f"{fault}, to {reaction}", worst_ms(stack, fault, reported(stack, condition)), "ms"))
        stray_ms = worst_ms(stack, "stray_command", damped)
        figures.append(Figure("stray_command, to damping", stray_ms, "ms", at_most=100))
        silent = reported(stack, lambda status: status.trip == Trip.second_writer)
        taken_ms = _reaction_ms(stack, lambda: simulator.inject("second_writer", math.inf), silent)
        figures.append(Figure("second_writer, to reporting silence", taken_ms, "ms"))
    for number in (signal.SIGKILL, signal.SIGSTOP):
        times_ms = []
        for _ in range(_TRIES):
            with _rehearsing(plan, "flat") as stack:
                times_ms.append(
                    _reaction_ms(stack, partial(os.kill, stack.launcher.pids()["controller"], number), damped)
                )
        figures.append(Figure(f"{number.name} of the controller, to damping", max(times_ms), "ms", at_most=100))
    return figures


def soak(plan: Plan, seconds: float) -> list[Figure]:
    """Up the stairs and backward down them, over `/cmd_vel`, beside a process that takes all the CPU it can."""
    spin = f"import os\nos.nice(19)\nwhile os.getppid() == {os.getpid()}: pass"
    with (
        _rehearsing(plan, "stairs_up", Path("results/soak").resolve()) as stack,
        live_rig(stack) as rig,
        subprocess.Popen([sys.executable, "-c", spin]) as load,
    ):
        meter = Meter(stack.launcher.pids())
        started_s = time.monotonic()
        vx = 0.5
        flights = 0
        warm = None
        stolen_s = psutil.cpu_times().steal
        try:
            while (walked_s := time.monotonic() - started_s) < seconds and rig.status().mode == Mode.walking:
                base = rig.truth().base
                if base.position.x > _FLIGHT_M[1] if vx > 0 else base.position.x < _FLIGHT_M[0]:
                    vx = -vx
                    flights = flights + 1
                rig.drive(_core.VelocityCommand(_core.Twist(vx, -base.position.y, -2 * base.orientation.yaw())))
                warm = warm or (meter.read() if walked_s > _WARM_SHARE * seconds else None)
        finally:
            load.kill()
        usage = meter.read()
        last = rig.telemetry()
    grown_mb = max(usage[name].resident_mb - each.resident_mb for name, each in (warm or usage).items())
    return [
        Figure("walked", walked_s, "s", at_least=seconds),
        Figure("flights of stairs", flights),
        Figure(f"trips ({last.status.trip.name})", int(last.status.trip != Trip.none), at_most=0),
        Figure("worst gap between two LowCmds", last.loop.worst_gap_s * 1e3, "ms"),
        Figure("CPU time that a hypervisor took away", psutil.cpu_times().steal - stolen_s, "s"),
        Figure("most that a process grew, after the first tenth", grown_mb, "MB", at_most=5),
        Figure("real mapper, CPU", usage["map"].cores, "cores"),
        Figure("controller with its flight recorder, CPU", usage["controller"].cores, "cores"),
    ]
