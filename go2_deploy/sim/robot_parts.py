"""Checks that a model's robot is a Go2, and finds the parts of it that the plant needs."""

from pathlib import Path

import mujoco
import numpy as np

from go2_deploy import _core
from go2_deploy.errors import InputError
from go2_deploy.robots.go2.joints import JOINTS, LEGS
from go2_deploy.sim import _sim, actuators

_IMU = "sdk2_imu"


def has_robot(spec: mujoco.MjSpec) -> bool:
    return any(joint.name in JOINTS for joint in spec.joints)


def prepare_robot(spec: mujoco.MjSpec, source: Path | str) -> None:
    """Checks that it is a Go2, and gives it the robot's accelerometer."""
    for name in JOINTS:
        if spec.joint(name) is None:
            raise InputError(f"{source}: the robot has no joint '{name}'. It needs these: {', '.join(JOINTS)}")
        if spec.joint(name).type != mujoco.mjtJoint.mjJNT_HINGE:
            raise InputError(f"{source}: the joint '{name}' must be a hinge")
    base = spec.joint(JOINTS[0]).parent.parent
    if not any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in base.joints):
        raise InputError(f"{source}: the body that carries the hips, '{base.name}', needs a free joint")
    base.add_site(name=_IMU, pos=_core.IMU_POSITION_M)
    spec.add_sensor(
        name=_IMU, type=mujoco.mjtSensor.mjSENS_ACCELEROMETER, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=_IMU
    )


def base_body(model: mujoco.MjModel, prefix: str = "") -> int:
    return int(model.body_rootid[model.joint(prefix + JOINTS[0]).bodyid[0]])


def _foot_geom(model: mujoco.MjModel, data: mujoco.MjData, calf_joint: int, leg: str, source: Path | str) -> int:
    calf = model.jnt_bodyid[calf_joint]
    on_calf, solid = model.body_weldid[model.geom_bodyid] == calf, (model.geom_contype | model.geom_conaffinity) != 0
    spheres = np.flatnonzero(on_calf & solid & (model.geom_type == mujoco.mjtGeom.mjGEOM_SPHERE))
    if not len(spheres):
        raise InputError(f"{source}: the {leg} calf has no colliding sphere to be its foot")
    return int(spheres[np.linalg.norm(data.geom_xpos[spheres] - data.xpos[calf], axis=1).argmax()])


def find_parts(model: mujoco.MjModel, prefix: str, source: Path | str) -> _sim.RobotParts:
    joints, data = [model.joint(prefix + name).id for name in JOINTS], mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    return _sim.RobotParts(
        base_body=base_body(model, prefix),
        accelerometer=model.sensor(prefix + _IMU).id,
        joints=joints,
        foot_geoms=[_foot_geom(model, data, joint, leg, source) for joint, leg in zip(joints[2::3], LEGS, strict=True)],
        torque_limit_nm=actuators.torque_limits_nm(model, joints, source),
    )
