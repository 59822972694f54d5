"""How fast the whole stack runs with `--speed max`, beside a lockstep trial of the same walk."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from go2_deploy import _core
from go2_deploy.bench.figure import Figure
from go2_deploy.errors import Go2Error, SetupError
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.evaluation.trials.timing import COMMAND_PERIOD_S
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.runtime.stack import Plan, Stack, running
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import load_scene

_WALK = _core.VelocityCommand(_core.Twist(0.5))
_PUBLISH_S = 0.01
"""On the host's clock, so that commands outlast the watchdog at up to 50 times real time."""
_PATIENCE_S = 20.0


def _walks(status: _core.Status) -> bool:
    return status.mode == _core.Mode.walking and status.command.twist.vx > 0


def _lockstep_speed(plan: Plan, seconds: float) -> float:
    settings = plan.settings()
    plant = make_plant(load_scene("flat", settings.sim), settings.sim, plan.seed)
    rig = LockstepRig(plant, lineup_for(load_bundle(plan.policy), settings), settings, plan.seed)
    rig.bring_up()
    periods = 0
    started_s = time.monotonic()
    while time.monotonic() - started_s < seconds:
        rig.drive(_WALK)
        periods += 1
    if not _walks(rig.status()):
        raise Go2Error("The robot of the lockstep trial stopped walking")
    return periods * COMMAND_PERIOD_S / (time.monotonic() - started_s)


def _stack_speed(stack: Stack, seconds: float) -> float:
    with ExitStack() as ros:
        publish: Callable[[_core.VelocityCommand], None] = stack.controller.send
        if stack.plan.ros:
            from go2_deploy.ros.pilot import piloting

            publish = ros.enter_context(piloting(stack.plan.namespace)).publish

        def drive() -> _core.Telemetry:
            publish(_WALK)
            time.sleep(_PUBLISH_S)
            if stack.interrupted():
                raise Go2Error("Interrupted")
            stack.controller.poll()
            assert stack.controller.latest, "it has reported while the robot stood up"
            return stack.controller.latest

        deadline_s = time.monotonic() + _PATIENCE_S
        while not _walks((first := drive()).status):
            if time.monotonic() > deadline_s:
                raise SetupError("Nothing published on /cmd_vel reaches the controller")
        last = first
        started_s = time.monotonic()
        while time.monotonic() - started_s < seconds:
            last = drive()
        if not _walks(last.status):
            raise Go2Error("The robot of the live stack stopped walking")
        return (last.time_s - first.time_s) / (time.monotonic() - started_s)


def measure(plan: Plan, seconds: float) -> list[Figure]:
    """Lockstep runs before and after the stack, so that a drift in the machine's speed cancels."""
    before = _lockstep_speed(plan, seconds / 4)
    with running(replace(plan, speed=math.inf)) as stack:
        live = _stack_speed(stack, seconds)
    lockstep = (before + _lockstep_speed(plan, seconds / 4)) / 2
    return [
        Figure("--speed max", live, "x real time"),
        Figure("lockstep", lockstep, "x real time"),
        Figure("--speed max / lockstep", live / lockstep, at_least=0.5),
    ]
