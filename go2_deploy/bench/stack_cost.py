"""What the live stack costs while it walks, beside a plain Python loop against the same simulator."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.bench.figure import Figure
from go2_deploy.errors import SetupError
from go2_deploy.evaluation.trials.live_rig import live_rig
from go2_deploy.evaluation.trials.timing import COMMAND_PERIOD_S
from go2_deploy.policy.bundle import load_learned
from go2_deploy.runtime.launcher import Launcher
from go2_deploy.runtime.stack import Plan, running
from go2_deploy.runtime.usage import Meter


def _python_loop(python: Path, model: Path, plan: Plan, seconds: float) -> dict[str, Any]:
    arguments = [
        str(python),
        "-I",
        str(Path(__file__).with_name("python_loop.py")),
        str(model),
        str(plan.domain),
        str(seconds),
    ]
    launcher = Launcher(process.StopSignals(), 5)
    try:
        launcher.start(["sim", f"--domain={plan.domain}"])
        launcher.wait_until(process.Phase.ready, 60)
        # Without our library path, which may hold another Cyclone DDS.
        ended = subprocess.run(
            arguments, capture_output=True, text=True, timeout=seconds + 60, env=os.environ | {"LD_LIBRARY_PATH": ""}
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"{python}: {error}") from None
    finally:
        launcher.close(("sim",))
    if ended.returncode:
        raise SetupError(
            f"{python} could not run the reference loop. `make sdk2-peer` sets it up.\n{ended.stderr[-400:]}"
        )
    return json.loads(ended.stdout.splitlines()[-1])


def measure(plan: Plan, seconds: float, sdk2_python: Path | None) -> list[Figure]:
    with running(plan) as stack, live_rig(stack) as rig:
        meter = Meter(stack.launcher.pids() | {"launcher": os.getpid()})
        before = rig.telemetry().loop
        for _ in range(round(seconds / COMMAND_PERIOD_S)):
            rig.drive(_core.VelocityCommand(_core.Twist(0.5)))
        usage = meter.read()
        after = rig.telemetry().loop
    figures = [
        Figure(f"loop lateness, {name}", value, "us")
        for name, value in stack.summaries()["controller"]["lateness_us"].items()
    ]
    figures += [
        Figure("allocations in the live loop", after.allocations - before.allocations, at_most=0),
        Figure("whole stack, CPU", sum(each.cores for each in usage.values()), "cores", at_most=0.5),
        Figure("whole stack, memory", sum(each.resident_mb for each in usage.values()), "MB", at_most=500),
        Figure("controller, CPU", usage["controller"].cores, "cores"),
    ]
    if sdk2_python:
        loop = _python_loop(sdk2_python, load_learned(plan.policy).model.path, plan, seconds)
        figures += [
            Figure("Python loop, CPU", loop["cores"], "cores"),
            Figure("Python loop, LowCmd sent", loop["command_hz"], "Hz"),
            Figure("Python loop, LowState read", loop["state_hz"], "Hz"),
            Figure("controller / Python loop", usage["controller"].cores / loop["cores"], at_most=0.25),
        ]
    return figures
