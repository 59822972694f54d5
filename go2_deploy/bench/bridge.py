"""The bridge's latency, rate and CPU time, with nobody listening and with every topic read."""

import time

import numpy as np

from go2_deploy import _core
from go2_deploy.bench.figure import Figure
from go2_deploy.errors import SetupError
from go2_deploy.evaluation.trials.live_rig import LiveRig
from go2_deploy.evaluation.trials.timing import COMMAND_PERIOD_S
from go2_deploy.runtime.stack import Plan, running
from go2_deploy.runtime.usage import Meter

_DISCOVERY_S = 2.0


def _latencies_s(rig: LiveRig, sent_unix_s: dict[float, float], seconds: float) -> list[float]:
    """From the publish call to the controller's socket. Each command is told apart by its speed."""
    found = []
    for _ in range(round(seconds / COMMAND_PERIOD_S)):
        rig.drive(_core.VelocityCommand(_core.Twist(0.4 + len(sent_unix_s) * 1e-7)))
        telemetry = rig.telemetry()
        sent = sent_unix_s.get(telemetry.status.command.requested.vx)
        if sent:
            found.append(telemetry.command_arrived_unix_s - sent)
    if not found:
        raise SetupError("Nothing published on /cmd_vel reaches the controller")
    return found


def measure(plan: Plan, seconds: float) -> list[Figure]:
    with running(plan) as stack:
        from go2_deploy.bench.audience import odometry_rate_hz, subscribe_to_all, transform_reader
        from go2_deploy.ros.pilot import piloting

        with piloting(plan.namespace) as pilot:
            sent_unix_s: dict[float, float] = {}

            def publish(command: _core.VelocityCommand) -> None:
                sent_unix_s[command.twist.vx] = time.time()
                pilot.publish(command)

            rig = LiveRig(stack, publish)
            bridge = {"bridge": stack.launcher.pids()["bridge"]}
            rig.bring_up()
            meter = Meter(bridge)
            _latencies_s(rig, sent_unix_s, seconds / 3)
            unread = meter.read()["bridge"].cores
            subscriptions = subscribe_to_all(pilot.node)
            transforms = transform_reader(pilot.node)
            _latencies_s(rig, sent_unix_s, _DISCOVERY_S)
            meter = Meter(bridge)
            latencies_ms = np.array(_latencies_s(rig, sent_unix_s, seconds)) * 1e3
            return [
                Figure("/cmd_vel to the controller, p50", float(np.median(latencies_ms)), "ms"),
                Figure("/cmd_vel to the controller, p99", float(np.percentile(latencies_ms, 99)), "ms", at_most=2),
                Figure("bridge, no topic read", unread, "cores"),
                Figure(
                    f"bridge, {len(subscriptions)} topics read", meter.read()["bridge"].cores, "cores", at_most=0.25
                ),
                Figure("odometry delivered meanwhile", odometry_rate_hz(transforms), "Hz", at_least=45),
            ]
