"""`go2 demo`: one crossing with the live stack, and what it cost."""

import math
import os
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from go2_deploy import _core
from go2_deploy.base.places import Route
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.live_rig import live_rig
from go2_deploy.evaluation.trials.run import Fell, Rescued, Run
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.evaluation.trials.tasks import Cross
from go2_deploy.policy.bundle import load_bundle, require_pair
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.runtime import ros_environment
from go2_deploy.runtime.stack import Plan, running
from go2_deploy.runtime.usage import Meter
from go2_deploy.sim.scene import load_scene


def run_demo(
    plan: Plan,
    vx: float,
    tell: Callable[[str], None],
    show: Callable[[_core.Telemetry, float, float], None],
    route: Route,
) -> dict[str, Any]:
    """At the goal the commands simply cease, so that the watchdog stops the robot."""
    if vx < 0:
        raise InputError(f"--vx {vx:g}: the demo walks forward. `go2 trial` also walks backward.")
    settings = plan.settings()
    task = Cross(vx=vx)
    scene = load_scene(plan.scene or "demo", settings.sim).routed(route)
    require_pair(plan.policy, plan.robot_kind(), scene.robot)
    if route.goal_m or route.start:  # it faces its route, as in a trial
        yaw_deg = math.degrees(task.heading_rad(scene)) if scene.origin.yaw_deg is None else scene.origin.yaw_deg
        plan = replace(plan, start=str(scene.origin.model_copy(update={"yaw_deg": yaw_deg})))
    length_m = task.lane(scene).length_m
    if plan.ros:
        ros_environment.prepare(starts_every_node=True)
    with running(plan, tell) as stack, live_rig(stack) as rig:
        meter = Meter(stack.launcher.pids() | {"demo": os.getpid()})
        run = Run(rig, lambda run: show(rig.telemetry(), run.figures["distance_m"], length_m))
        result = RunPlan(scene, lineup_for(load_bundle(plan.policy), settings), task, settings, plan.seed).perform(run)
        result["usage"] = {name: asdict(usage) for name, usage in meter.read().items()}
        result["real_time_factor"] = run.time_s / max(run.truth.time_s - run.start.time_s, 1e-9)
        result["climbed_m"] = max(z for _, _, _, z, *_ in run.trace) - run.start.base.position.z
        if result["outcome"] == "crossed":
            try:
                run.come_to_rest(None)
            except Rescued:
                result["outcome"] = "rescued"
            except Fell:
                result["outcome"] = "fell"
            result |= run.figures
    return result | {
        "format": 1,
        "policy": plan.policy,
        "scene": plan.scene,
        "vx": vx,
        "stall": rig.stall,
        "processes": stack.summaries(),
    }
