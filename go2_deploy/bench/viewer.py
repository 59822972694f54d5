"""Whether an open viewer disturbs the control loop: its lateness without and with one, in turn."""

import contextlib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator

from go2_deploy import _core
from go2_deploy.bench.figure import Figure
from go2_deploy.errors import SetupError
from go2_deploy.evaluation.trials.live_rig import live_rig
from go2_deploy.evaluation.trials.rig import COMMAND_PERIOD_S
from go2_deploy.runtime.stack import Plan, Stack, running

_ROUNDS = 3


@contextlib.contextmanager
def _watched(stack: Stack, browser: str) -> Iterator[None]:
    stack.launcher.start(stack.plan.viewer_command(drive=False))
    while not (said := stack.launcher.children["view"].new_warnings()):
        stack.launcher.check()
        time.sleep(0.1)
    flags = [
        "--headless",
        "--enable-unsafe-swiftshader",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags += [f"--user-data-dir={profile}", "--remote-debugging-port=0", *["--no-sandbox"] * (os.geteuid() == 0)]
        with subprocess.Popen([browser, *flags, said[0].split()[-1]], stderr=subprocess.DEVNULL) as page:
            try:
                yield
            finally:
                page.terminate()


def measure(plan: Plan, seconds: float) -> list[Figure]:
    """The browser runs on this machine and draws in software, which is the worst case."""
    browser = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not browser:
        raise SetupError("This benchmark needs chromium on the PATH, or CHROMIUM to name it")
    lateness_us: dict[str, list[float]] = {"closed": [], "open": []}
    for state in ["closed", "open"] * _ROUNDS:
        with running(plan) as stack, live_rig(stack) as rig, contextlib.ExitStack() as page:
            if state == "open":
                page.enter_context(_watched(stack, browser))
            for _ in range(round(seconds / COMMAND_PERIOD_S)):
                rig.drive(_core.VelocityCommand(_core.Twist(0.5)))
        lateness_us[state].append(stack.summaries()["controller"]["lateness_us"]["p99"])
    return [
        Figure(f"p99 lateness, viewer {state}, {name} of {_ROUNDS} runs", pick(values), "us")
        for state, values in lateness_us.items()
        for name, pick in (("least", min), ("median", statistics.median), ("most", max))
    ]
