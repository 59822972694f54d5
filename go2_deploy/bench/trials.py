"""Lockstep against bare physics, and how suites scale."""

import tempfile
import time
from pathlib import Path

import mujoco
import psutil

from go2_deploy import _core
from go2_deploy.bench.figure import Figure
from go2_deploy.policy.bundle import load_bundle, with_fallback
from go2_deploy.settings import load_settings
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import load_scene
from go2_deploy.suites.plan import Request, load_plan
from go2_deploy.suites.runner import run_suite
from go2_deploy.trials.rig import LockstepRig
from go2_deploy.trials.tasks import Cross

_WALK_S, _BURST_STEPS = 8.0, 10


def _speeds(policy: str) -> tuple[float, float]:
    """Times real time, of lockstep and of `mj_step` alone from the same states, in alternating bursts."""
    settings, scene = load_settings(), load_scene("stairs_up")
    plant, data = plant_and_data(scene, settings.sim, 0)
    rig, lane = LockstepRig(plant, with_fallback(load_bundle(policy)), settings, 0), Cross().lane(scene)
    rig.bring_up()
    twin, lockstep_s, bare_s = mujoco.MjData(data.model), 0.0, 0.0
    for _ in range(round(_WALK_S / _core.STEP_S / _BURST_STEPS)):
        mujoco.mj_copyData(twin, data.model, data)
        started_s = time.thread_time()
        rig.lockstep.command(_core.VelocityCommand(lane.steer(plant.truth().base, 0.5)))
        rig.lockstep.advance(_BURST_STEPS * _core.STEP_S)
        between_s = time.thread_time()
        mujoco.mj_step(data.model, twin, _BURST_STEPS)
        lockstep_s, bare_s = lockstep_s + between_s - started_s, bare_s + time.thread_time() - between_s
    return _WALK_S / lockstep_s, _WALK_S / bare_s


def lockstep() -> list[Figure]:
    figures = []
    for policy, least in (("blind", 0.7), ("student", 0.4)):
        ours, bare = _speeds(policy)
        figures += [
            Figure(f"lockstep, {policy}", ours, "x real time"),
            Figure(f"lockstep / bare mj_step, {policy}", ours / bare, at_least=least),
        ]
    return figures


def _suite(request: Request, workers: int) -> tuple[float, float]:
    """Its wall time, and the most memory that this process and its workers held."""
    peak, process = 0, psutil.Process()

    def watch(*_: object) -> None:
        nonlocal peak
        peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))

    plan, started_s = load_plan(request), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        run_suite(plan, Path(folder), workers, progress=watch)
        watch()
    return time.monotonic() - started_s, peak / 1e6


def scaling() -> list[Figure]:
    one, two = (_suite(Request("main", ("blind",)), workers)[0] for workers in (1, 2))
    return [
        Figure("main with blind, 1 worker", one, "s"),
        Figure("2 workers / 1 worker, speed", one / two, at_least=1.8),
    ]


def memory() -> list[Figure]:
    few, many = (
        _suite(Request("pushes", ("blind",), ("push 0.5 m/s standing",), runs=runs), 2)[1] for runs in (65, 650)
    )
    return [
        Figure("suite of 65 runs, memory", few, "MB"),
        Figure("650 runs / 65 runs, memory", many / few, at_most=1.1),
    ]
