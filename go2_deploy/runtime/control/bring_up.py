"""From lying down to following velocities."""

import time
from collections.abc import Callable

from go2_deploy._core import Mode, Request, Verdict
from go2_deploy.base.client import Controller
from go2_deploy.errors import Go2Error
from go2_deploy.runtime.control.explain import VERDICTS, situation

_TIMEOUT_S = 30.0
_SETTLE_S = 3.0
"""unitree_mujoco drops its robot from a height, so a refusal may be over in a moment."""


def bring_up(controller: Controller, interrupted: Callable[[], object]) -> None:
    """Returns once the policy is running, or as soon as `interrupted` says so."""
    started_s = time.monotonic()
    while not interrupted():
        waited_s = time.monotonic() - started_s
        if waited_s > _TIMEOUT_S:
            raise Go2Error(f"The robot did not stand up within {_TIMEOUT_S:g} s")
        telemetry = controller.poll(0.05)
        if telemetry is None:
            continue
        mode = telemetry.status.mode
        if mode == Mode.walking:
            return
        if mode == Mode.emergency:
            raise Go2Error(f"The robot did not stand up. {situation(telemetry)}")
        if mode in (Mode.passive, Mode.standing):
            verdict = controller.request(Request.stand if mode == Mode.passive else Request.walk, _TIMEOUT_S)
            if verdict != Verdict.accepted and waited_s > _SETTLE_S:
                raise Go2Error(f"The controller refused to stand up: {VERDICTS[verdict]}")
