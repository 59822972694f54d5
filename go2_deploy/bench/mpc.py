"""The MPC's solves, beside OSQP's of the same programs."""

import math
import time

import daqp
import numpy as np

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.arrays import Floats
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.settings import load_settings
from go2_deploy.bench.figure import Figure
from go2_deploy.errors import SetupError
from go2_deploy.policy.bundle import Bundle, Mpc, load_bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.sim import _sim
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import load_scene

_COMMANDS = ((0, 0, 0), (0.1, 0, 0), (0.3, 0, 0.4), (1.2, 0, 0), (0, 0.2, 0))
_LOG_BYTES = 2**24
_COMMAND_S = 0.1


def problems_of(bundle: Bundle, each_s: float = 3.0) -> list[Floats]:
    """What it asks of its planner as it stands, walks, turns and runs."""
    settings = load_settings().for_robot(bundle.robot)
    log = _core.StepLog(bundle.robot.kind, _LOG_BYTES, math.inf)
    plant = make_plant(load_scene(resources.SHIPPED + "flat", settings.sim), settings.sim, 0)
    lidar = _sim.L1Settings()
    library = onnxruntime_library()
    lockstep = _sim.Lockstep(bundle.robot.kind, plant, settings.core(), Lineup(bundle).core(), library, lidar, 0, log)
    for request, wait_s in ((_core.Request.stand, 0.3), (_core.Request.walk, 2.3)):
        lockstep.advance(wait_s)
        lockstep.request(request)
    problems: list[Floats] = []
    for command in _COMMANDS:
        for _ in range(round(each_s / _COMMAND_S)):
            lockstep.command(_core.VelocityCommand(_core.Twist(*command)))
            lockstep.advance(_COMMAND_S)
        for _, notes in iter(log.drain, (b"", [])):
            problems += filter(len, (np.array(note.observation()) for note in notes))
    return problems


def by_osqp(planner: _core.Planner, **settings: float) -> tuple[Floats, float]:
    """The solution of the planner's last program, and the time that OSQP itself says that it took."""
    try:
        import osqp
        from scipy import sparse
    except ModuleNotFoundError:
        raise SetupError("This benchmark needs OSQP. Run `make bench`, or `pip install osqp`.") from None

    hessian, gradient, rows, lower, upper = map(np.array, planner.program())
    count = len(gradient)
    solver = osqp.OSQP()
    limits = sparse.csc_matrix(np.vstack([np.eye(count), rows.reshape(-1, count)]))
    solver.setup(
        sparse.csc_matrix(np.triu(hessian.reshape(count, -1))),
        gradient,
        limits,
        lower,
        upper,
        verbose=False,
        **settings,
    )
    result = solver.solve(raise_error=False)
    return result.x, result.info.setup_time + result.info.solve_time


def _by_daqp_s(planner: _core.Planner) -> float:
    """The solver that the planner calls, on the written program. This includes its Python wrapper."""
    hessian, gradient, rows, lower, upper = map(np.array, planner.program())
    matrices = hessian.reshape(len(gradient), -1), gradient, rows.reshape(-1, len(gradient))
    started_s = time.perf_counter()
    daqp.solve(*matrices, upper, lower)
    return time.perf_counter() - started_s


def _of(name: str, has_targets: bool) -> list[Figure]:
    bundle = load_bundle(resources.SHIPPED + name)
    assert isinstance(bundle, Mpc)
    planner = _core.Planner(bundle.robot.kind, bundle.spec)
    ours_ms = []
    solver_ms = []
    theirs_ms = []
    for problem in problems_of(bundle):
        started_s = time.perf_counter()
        planner.solve(problem)
        ours_ms.append((time.perf_counter() - started_s) * 1e3)
        solver_ms.append(_by_daqp_s(planner) * 1e3)
        theirs_ms.append(by_osqp(planner)[1] * 1e3)
    median_ms, p99_ms = map(float, np.percentile(ours_ms, [50, 99]))
    daqp_ms = float(np.median(solver_ms))
    osqp_ms = float(np.median(theirs_ms))
    most = (0.5, 1.5, 0.2) if has_targets else (None, None, None)
    return [
        Figure(f"{name}: writing and solving a program, median", median_ms, "ms", at_most=most[0]),
        Figure(f"{name}: the same, p99", p99_ms, "ms", at_most=most[1]),
        Figure(f"{name}: DAQP on the written program, median", daqp_ms, "ms"),
        Figure(f"{name}: OSQP on the written program, median", osqp_ms, "ms"),
        Figure(f"{name}: DAQP / OSQP", daqp_ms / osqp_ms, at_most=most[2]),
    ]


def measure() -> list[Figure]:
    return _of("mpc", has_targets=True) + _of("g1-mpc", has_targets=False)
