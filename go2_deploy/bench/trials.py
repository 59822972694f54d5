"""Lockstep against bare physics, and how suites scale."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import psutil
from mujoco import rollout

from go2_deploy import _core
from go2_deploy.api.simulation import Simulation
from go2_deploy.base.settings import load_settings
from go2_deploy.bench.figure import Figure
from go2_deploy.errors import Go2Error, warn
from go2_deploy.evaluation.suites.plan import Request, load_plan
from go2_deploy.evaluation.suites.runner import run_suite
from go2_deploy.evaluation.trials.rig import COMMAND_PERIOD_S, LockstepRig
from go2_deploy.evaluation.trials.run_plan import FOOT_FRICTION, RunPlan
from go2_deploy.evaluation.trials.tasks import Cross
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.sim.physx import extra
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import load_scene

_BURSTS = 16
_BURST_S = 0.5
_SPEED = 0.5
_STATE = mujoco.mjtState.mjSTATE_FULLPHYSICS
_TORQUES = mujoco.mjtState.mjSTATE_QFRC_APPLIED


def _standing(policy: str, config: dict[str, Any] | None = None) -> tuple[LockstepRig, mujoco.MjData]:
    settings = load_settings(config)
    plant, data = plant_and_data(load_scene("stairs_up"), settings.sim, 0)
    rig = LockstepRig(plant, lineup_for(load_bundle(policy), settings), settings, 0)
    rig.bring_up()
    return rig, data


def _speeds(
    timed: Callable[[], object], period_s: float, twin: LockstepRig, data: mujoco.MjData
) -> tuple[float, float]:
    """The speed over real time of `timed`, and of `mj_step` alone on the same trajectory, in alternating bursts."""
    model = data.model
    command = _core.VelocityCommand(_core.Twist(_SPEED))
    scratch = mujoco.MjData(model)
    state = np.empty(mujoco.mj_stateSize(model, _STATE))
    lockstep_s = bare_s = 0.0
    for _ in range(_BURSTS):
        mujoco.mj_getState(model, data, state, _STATE)
        torques = []
        for step in range(round(_BURST_S / _core.STEP_S)):
            if step % round(COMMAND_PERIOD_S / _core.STEP_S) == 0:
                twin.lockstep.command(command)
            twin.lockstep.advance(_core.STEP_S)
            torques.append(data.qfrc_applied.copy())
        control = np.array(torques)
        started_s = time.thread_time()
        rollout.rollout(model, scratch, state, control, control_spec=_TORQUES)
        between_s = time.thread_time()
        for _ in range(round(_BURST_S / period_s)):
            timed()
        bare_s = bare_s + between_s - started_s
        lockstep_s = lockstep_s + time.thread_time() - between_s
    return _BURSTS * _BURST_S / lockstep_s, _BURSTS * _BURST_S / bare_s


def _simulation() -> Figure:
    config = {"sim": {"foot_friction": FOOT_FRICTION}}
    simulation = Simulation("stairs_up", "blind", config=config)
    (twin, data) = _standing("blind", config)
    twin.advance(simulation.period_s - _core.STEP_S)  # up to the moment at which a Simulation's first step begins
    ours, bare = _speeds(lambda: simulation.step(_SPEED), simulation.period_s, twin, data)
    if simulation.state.true_position[0] != twin.truth().base.position.x:
        raise Go2Error("The simulation and its twin went different ways, so their speeds cannot be compared")
    return Figure("Simulation.step / bare mj_step, blind", ours / bare, at_least=0.65)


def _physx() -> list[Figure]:
    """A whole trial up the stairs, with the building of its world."""
    if not extra.installed():
        warn(f"Leaving out PhysX, which is not installed. {extra.how_to_install()}")
        return []
    extra.sapien()
    settings = load_settings({"sim": {"engine": "physx"}})
    scene = load_scene("stairs_up")
    figures = []
    for policy in ("blind", "student"):
        plan = RunPlan(scene, lineup_for(load_bundle(policy), settings), Cross(vx=_SPEED), settings, 0)
        started_s = time.thread_time()
        _, run = plan.in_lockstep()
        speed = run.rig.truth().sim_time_s / (time.thread_time() - started_s)
        figures.append(Figure(f"trial in PhysX, {policy}", speed, "x real time", at_least=3))
    return figures


def lockstep() -> list[Figure]:
    figures = []
    for policy, least in (("blind", 0.7), ("student", 0.4)):
        drive = partial(_standing(policy)[0].drive, _core.VelocityCommand(_core.Twist(_SPEED)))
        ours, bare = _speeds(drive, COMMAND_PERIOD_S, *_standing(policy))
        figures += [
            Figure(f"lockstep, {policy}", ours, "x real time"),
            Figure(f"lockstep / bare mj_step, {policy}", ours / bare, at_least=least),
        ]
    return [*figures, _simulation(), *_physx()]


def _suite(request: Request, workers: int) -> tuple[float, float]:
    """Its wall time, and the most memory that this process and its workers held."""
    peak = 0
    process = psutil.Process()

    def watch(*_: object) -> None:
        nonlocal peak
        peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))

    plan = load_plan(request)
    started_s = time.monotonic()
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
