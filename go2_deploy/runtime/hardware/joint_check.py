"""`go2 check-joints`: has the controller move each joint of a hung robot, and sees whether that one follows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from go2_deploy._core import Mode, Request, Telemetry, Verdict
from go2_deploy.base.arrays import Floats
from go2_deploy.base.client import Controller
from go2_deploy.errors import Go2Error
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.runtime.control.explain import VERDICTS, condition

_LEAST_SHARE = 0.4
"""Of the target's travel. The gains are low, so gravity and friction take the rest."""
_TIMEOUT_S = 60.0


@dataclass(frozen=True)
class JointResult:
    joint: str
    asked_rad: float
    moved_rad: float
    problem: str | None


def judge(joint: int, targets_rad: Floats, q: Floats) -> JointResult:
    """From the samples of that joint's turn, by row."""
    asked = targets_rad[:, joint] - targets_rad[0, joint]
    moved = q - q[0]
    peak = np.abs(asked).argmax()
    share = moved[peak, joint] * asked[peak] / max(asked[peak] ** 2, 1e-9)
    most = np.abs(moved[peak]).argmax()
    problem = None
    if most != joint and abs(moved[peak, most]) > _LEAST_SHARE * abs(asked[peak]):
        problem = f"{JOINTS[most]} moved instead"
    elif share < _LEAST_SHARE:
        problem = "it moved the wrong way" if share < -_LEAST_SHARE else "it hardly moved"
    return JointResult(JOINTS[joint], float(asked[peak]), float(moved[peak, joint]), problem)


def check_joints(domain: int, tell: Callable[[str], None]) -> list[JointResult]:
    controller = Controller(domain)
    turns = dict[int, list[tuple[list[float], list[float]]]]()
    modes: set[Mode] = set()

    def ended(telemetry: Telemetry) -> bool:
        joint = telemetry.status.checked_joint
        if joint >= 0:
            if joint not in turns:
                tell(f"Moving {JOINTS[joint]}")
            turns.setdefault(joint, []).append((telemetry.targets_rad, telemetry.status.state.q))
        mode = telemetry.status.mode
        modes.add(mode)
        return mode == Mode.emergency or (mode != Mode.checking_joints and Mode.checking_joints in modes)

    verdict = controller.request(Request.check_joints)
    if verdict != Verdict.accepted:
        raise Go2Error(f"Refused: {VERDICTS[verdict]}")
    try:
        last = controller.wait_for(ended, _TIMEOUT_S)
    except KeyboardInterrupt:
        controller.request(Request.lie_down)
        raise
    if last and last.status.mode == Mode.passive and not turns:
        raise Go2Error("The legs did not unfold. Hang the robot up, with its feet clear of the ground.")
    if last is None or len(turns) < len(JOINTS) or last.status.mode != Mode.passive:
        raise Go2Error(f"The check did not finish. Now: {condition(last.status) if last else 'no answer'}")
    return [judge(joint, *np.array(samples).transpose(1, 0, 2)) for joint, samples in turns.items()]
