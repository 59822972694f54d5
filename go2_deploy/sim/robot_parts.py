"""Tells which robot a model holds, and finds the parts of it that the plant needs."""

from pathlib import Path

import mujoco
import numpy as np

from go2_deploy.errors import InputError
from go2_deploy.robots.catalogue import GO2, ROBOTS, Robot
from go2_deploy.sim import _sim, actuators, payload

_IMU = "sdk2_imu"


def robot_in(spec: mujoco.MjSpec) -> Robot | None:
    """By the names of its joints."""
    names = {joint.name for joint in spec.joints}
    return next((robot for robot in ROBOTS.values() if names & set(robot.joints)), None)


def prepare_robot(spec: mujoco.MjSpec, source: Path | str) -> Robot:
    """Checks that it has all of a robot's joints, and gives it that robot's accelerometer and room for a payload."""
    robot = robot_in(spec) or GO2
    for name in robot.joints:
        if spec.joint(name) is None:
            raise InputError(f"{source}: the robot has no joint '{name}'. It needs these: {', '.join(robot.joints)}")
        if spec.joint(name).type != mujoco.mjtJoint.mjJNT_HINGE:
            raise InputError(f"{source}: the joint '{name}' must be a hinge")
    base = spec.joint(robot.joints[0]).parent.parent
    imu = robot.spec.skeleton.imu_m
    if not any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in base.joints):
        raise InputError(f"{source}: the body that carries the hips, '{base.name}', needs a free joint")
    base.add_site(name=_IMU, pos=[imu.x, imu.y, imu.z])
    payload.make_room(base)
    for leg in robot.legs if "calf" in robot.leg_parts else ():
        # A real calf folds further than the model's, and passes the hip's motor as it does.
        hip, calf = (spec.joint(f"{leg}_{part}_joint").parent.name for part in ("hip", "calf"))
        if hip and calf and (hip, calf) not in ((each.bodyname1, each.bodyname2) for each in spec.excludes):
            spec.add_exclude(bodyname1=hip, bodyname2=calf)
    spec.add_sensor(
        name=_IMU, type=mujoco.mjtSensor.mjSENS_ACCELEROMETER, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=_IMU
    )
    return robot


def base_body(model: mujoco.MjModel, prefix: str, robot: Robot) -> int:
    return int(model.body_rootid[model.joint(prefix + robot.joints[0]).bodyid[0]])


def _foot_geoms(data: mujoco.MjData, last_joint: int, robot: Robot, leg: str, source: Path | str) -> list[int]:
    """A flat foot is all of its link. A round one is the farthest sphere on its calf."""
    model = data.model
    link = model.jnt_bodyid[last_joint]
    solid = (model.body_weldid[model.geom_bodyid] == link) & ((model.geom_contype | model.geom_conaffinity) != 0)
    if robot.spec.skeleton.foot.half_length_m:
        if not solid.any():
            raise InputError(f"{source}: the {leg} foot has no colliding shape")
        return np.flatnonzero(solid).tolist()
    spheres = np.flatnonzero(solid & (model.geom_type == mujoco.mjtGeom.mjGEOM_SPHERE))
    if not len(spheres):
        raise InputError(f"{source}: the {leg} calf has no colliding sphere to be its foot")
    return [int(spheres[np.linalg.norm(data.geom_xpos[spheres] - data.xpos[link], axis=1).argmax()])]


def find_parts(model: mujoco.MjModel, prefix: str, robot: Robot, source: Path | str) -> _sim.RobotParts:
    joints = [model.joint(prefix + name).id for name in robot.joints]
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    per_leg = robot.spec.skeleton.joints_per_leg
    feet = [_foot_geoms(data, joints[(i + 1) * per_leg - 1], robot, leg, source) for i, leg in enumerate(robot.legs)]
    return _sim.RobotParts(
        base_body=base_body(model, prefix, robot),
        accelerometer=model.sensor(prefix + _IMU).id,
        joints=joints,
        foot_geoms=[geom for foot in feet for geom in foot],
        torque_limit_nm=actuators.torque_limits_nm(model, joints, robot, source),
        leg_of_foot_geom=[leg for leg, foot in enumerate(feet) for _ in foot],
        robot=robot.kind,
    )
