"""Lockstep against bare physics, and how suites scale."""

import tempfile
import time
from pathlib import Path

import mujoco
import numpy as np
import psutil
from mujoco import rollout

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.bench.figure import Figure
from go2_deploy.evaluation.suites.plan import Request, load_plan
from go2_deploy.evaluation.suites.runner import run_suite
from go2_deploy.evaluation.trials.rig import COMMAND_PERIOD_S, LockstepRig
from go2_deploy.policy.bundle import load_bundle, with_fallback
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import load_scene

_BURSTS, _BURST_S = 16, 0.5
_STATE, _TORQUES = mujoco.mjtState.mjSTATE_FULLPHYSICS, mujoco.mjtState.mjSTATE_QFRC_APPLIED


def _standing(policy: str) -> tuple[LockstepRig, mujoco.MjData]:
    settings = load_settings()
    plant, data = plant_and_data(load_scene("stairs_up"), settings.sim, 0)
    rig = LockstepRig(plant, with_fallback(load_bundle(policy)), settings, 0)
    rig.bring_up()
    return rig, data


def _speeds(policy: str) -> tuple[float, float]:
    """Times real time, of lockstep and of `mj_step` alone along the very same trajectory, in alternating bursts."""
    (timed, _), (twin, data) = _standing(policy), _standing(policy)
    model, command = data.model, _core.VelocityCommand(_core.Twist(0.5))
    scratch, state = mujoco.MjData(model), np.empty(mujoco.mj_stateSize(model, _STATE))
    lockstep_s = bare_s = 0.0
    for _ in range(_BURSTS):
        mujoco.mj_getState(model, data, state, _STATE)
        torques = []
        for step in range(round(_BURST_S / _core.STEP_S)):
            if step % round(COMMAND_PERIOD_S / _core.STEP_S) == 0:
                twin.lockstep.command(command)
            twin.lockstep.advance(_core.STEP_S)
            torques.append(data.qfrc_applied.copy())
        control, started_s = np.array(torques), time.thread_time()
        rollout.rollout(model, scratch, state, control, control_spec=_TORQUES)
        between_s = time.thread_time()
        for _ in range(round(_BURST_S / COMMAND_PERIOD_S)):
            timed.drive(command)
        bare_s, lockstep_s = bare_s + between_s - started_s, lockstep_s + time.thread_time() - between_s
    return _BURSTS * _BURST_S / lockstep_s, _BURSTS * _BURST_S / bare_s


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
