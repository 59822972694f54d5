"""The plant drives the legs itself, so their actuators only say how much torque there is."""

import math
from pathlib import Path

import mujoco
import numpy as np

from go2_deploy.base.arrays import Indices
from go2_deploy.errors import InputError, warn
from go2_deploy.robots.catalogue import Robot

Span = tuple[float, float]
_ANY: Span = (-math.inf, math.inf)
_HOLD_STIFFNESS = 20.0
_HOLD_DAMPING = 0.5
_ON_A_JOINT = (int(mujoco.mjtTrn.mjTRN_JOINT), int(mujoco.mjtTrn.mjTRN_JOINTINPARENT))


def _drives(model: mujoco.MjModel, joints: list[int]) -> Indices:
    return np.flatnonzero(np.isin(model.actuator_trntype, _ON_A_JOINT) & np.isin(model.actuator_trnid[:, 0], joints))


def _scaled(span: Span, factor: float) -> Span:
    ends = [float(end * factor) if factor else 0.0 for end in span]
    return min(ends), max(ends)


def _common(first: Span, second: Span) -> Span:
    return max(first[0], second[0]), min(first[1], second[1])


def _is_motor(model: mujoco.MjModel, index: int) -> bool:
    return bool(
        model.actuator_biastype[index] == mujoco.mjtBias.mjBIAS_NONE
        and model.actuator_gaintype[index] == mujoco.mjtGain.mjGAIN_FIXED
    )


def _actuator_span(model: mujoco.MjModel, index: int) -> Span:
    actuator = model.actuator(index)
    span = tuple(actuator.forcerange) if actuator.forcelimited[0] else _ANY
    if actuator.ctrllimited[0] and _is_motor(model, index):
        span = _common(span, _scaled(tuple(actuator.ctrlrange), actuator.gainprm[0]))
    return _scaled(span, actuator.gear[0])


def _joint_span(model: mujoco.MjModel, joint: int) -> Span:
    """As in MuJoCo, a joint's actuators add up, and its own range bounds their sum."""
    limited = [span for index in _drives(model, [joint]) if (span := _actuator_span(model, index)) != _ANY]
    span = (sum(low for low, _ in limited), sum(high for _, high in limited)) if limited else _ANY
    return _common(span, tuple(model.jnt_actfrcrange[joint])) if model.jnt_actfrclimited[joint] else span


def torque_limits_nm(model: mujoco.MjModel, joints: list[int], robot: Robot, source: Path | str) -> list[float]:
    """The model's own where it states one, and otherwise the robot's."""
    limits = []
    lopsided = []
    for name, joint, motor_nm in zip(robot.joints, joints, robot.spec.rated_torque_nm, strict=True):
        low, high = span = _joint_span(model, joint)
        if not low < 0 < high:
            raise InputError(f"{source}: {name} must be driven both ways, but its torque is {low:g} to {high:g} N m")
        limits.append(motor_nm if span == _ANY else float(min(-low, high)))
        if not math.isclose(-low, high):
            lopsided.append(f"{name} has {limits[-1]:g} N m, and not {low:g} to {high:g}")
    if lopsided:
        warn(f"{source}: a simulated motor is equally strong both ways, so {'; '.join(lopsided)}.")
    return limits


def release_legs(model: mujoco.MjModel, joints: list[int], source: Path | str) -> None:
    """Turns the legs' actuators off. Any others, such as an arm's or a door's, go on working at a control of zero."""
    legs = _drives(model, joints)
    lagging = (model.actuator_dyntype[legs] != mujoco.mjtDyn.mjDYN_NONE) | (model.actuator_delay[legs] > 0)
    if lagging.any() or not all(_is_motor(model, index) for index in legs):
        warn(
            f"{source}: the gains, filters and delays of the joints' actuators have no effect, "
            "since each motor follows the gains in LowCmd. Their torque limits hold."
        )
    if len(legs) == len(model.actuator_trntype) and not model.jnt_actgravcomp.any():
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_ACTUATION
    else:
        model.actuator_gaintype[legs] = mujoco.mjtGain.mjGAIN_FIXED
        model.actuator_biastype[legs] = mujoco.mjtBias.mjBIAS_NONE
        model.actuator_gainprm[legs] = 0


def hold_other_joints(model: mujoco.MjModel, joints: list[int], base_body: int) -> None:
    """Joints beyond those of LowCmd, such as fingers, get a spring unless a servo or a spring holds them."""
    hinges = (model.body_rootid[model.jnt_bodyid] == base_body) & (model.jnt_type >= mujoco.mjtJoint.mjJNT_SLIDE.value)
    for joint in set(np.flatnonzero(hinges & (model.jnt_stiffness == 0)).tolist()) - set(joints):
        if all(_is_motor(model, index) for index in _drives(model, [joint])):
            model.jnt_stiffness[joint] = _HOLD_STIFFNESS
            model.dof_damping[model.jnt_dofadr[joint]] += _HOLD_DAMPING
