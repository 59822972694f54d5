"""One crossing with the live stack, steered only through velocity commands."""

import math
import time
from collections.abc import Callable
from typing import Any

from go2_deploy import _core
from go2_deploy.control.client import Stream, truth_stream
from go2_deploy.errors import Go2Error, SetupError
from go2_deploy.stack.stack import Stack
from go2_deploy.trials.lane import COMMAND_PERIOD_S, Lane, Referee

REST_SPEED, REST_YAW_RATE = 0.05, 0.1
_PATIENCE_S = 20.0
_WATCH_REST_S = 2.5


def speed(truth: _core.Truth) -> float:
    return (truth.velocity.x**2 + truth.velocity.y**2) ** 0.5


def time_to_rest_s(truths: Stream[_core.Truth], since: _core.Truth, watch_s: float = _WATCH_REST_S) -> float | None:
    """From `since` until the robot last moved, in simulated time; None if it had not stopped by the end."""
    truth = moving = since
    while truth.sim_time_s - since.sim_time_s < watch_s:
        truth = _next(truths)
        if speed(truth) > REST_SPEED or abs(truth.gyro.z) > REST_YAW_RATE:
            moving = truth
    return moving.sim_time_s - since.sim_time_s if truth.sim_time_s - moving.sim_time_s > 0.2 else None


def _next(truths: Stream[_core.Truth]) -> _core.Truth:
    if (truth := truths.wait_for(lambda _: True, _PATIENCE_S)) is None:
        raise SetupError("The simulator has stopped reporting")
    return truth


def drive(
    stack: Stack, domain: int, lane: Lane, publish: Callable[[_core.Twist], None], show: Callable[[_core.Telemetry, float], None]
) -> dict[str, Any]:
    """At the goal the commands simply cease, so that the watchdog stops the robot."""
    truths, referee, outcome = truth_stream(domain), None, None
    start = truth = _next(truths)
    asked_s, max_tilt_rad, top_z, blind_ticks, ticks = time.monotonic(), 0.0, truth.base.position.z, 0, 0
    while outcome is None:
        publish(lane.steer(truth.base))
        last_command = truth
        time.sleep(COMMAND_PERIOD_S)
        stack.supervisor.check()
        if stack.stop:
            raise Go2Error("Interrupted before the goal")
        stack.controller.poll()
        truths.poll()
        truth, telemetry = truths.latest or truth, stack.controller.latest
        assert telemetry is not None
        if referee is None and telemetry.status.command.requested.vx == 0:
            # The clock starts once ROS has connected the publisher to the bridge.
            if time.monotonic() - asked_s > _PATIENCE_S:
                raise SetupError("Nothing published on /cmd_vel reaches the controller")
            start = truth
            continue
        if truths.silent_s > _PATIENCE_S:
            raise SetupError("The simulator has stopped reporting")
        referee = referee or Referee(lane, start)
        outcome = referee.outcome(truth, telemetry.status)
        max_tilt_rad, top_z = max(max_tilt_rad, truth.base.orientation.tilt()), max(top_z, truth.base.position.z)
        ticks, blind_ticks = ticks + 1, blind_ticks + telemetry.status.degraded
        show(telemetry, referee.distance_m)
    assert referee is not None and telemetry is not None
    return referee.result(outcome, telemetry.status) | {
        "climbed_m": top_z - start.base.position.z,
        "max_tilt_deg": math.degrees(max_tilt_rad),
        "degraded_share": blind_ticks / ticks,
        "real_time_factor": (truth.sim_time_s - start.sim_time_s) / (truth.time_s - start.time_s),
        "time_to_rest_s": time_to_rest_s(truths, last_command) if outcome == "crossed" else None,
    }
