"""The G1 as a MuJoCo model, built from the core's table of Unitree's published figures."""

import mujoco

from go2_deploy import _core
from go2_deploy.robots.catalogue import G1
from go2_deploy.robots.g1.joints import LEGS
from go2_deploy.robots.go2.model import BASE, Geom, add_shape

_ARMATURES = {88.0: 0.01018, 139.0: 0.0251, 50.0: 0.00722, 25.0: 0.00361, 5.0: 0.00425}
"""Of each size of motor, by its torque."""
_VISCOUS_FRICTION = 0.05
_DRY_FRICTION_NM = 0.1
"""Assumptions, since no measurement is published."""
_CORNER_SHARE = 0.9
"""Of a motor's top speed. From there its torque is assumed to fall to zero."""

_Capsule = tuple[float, list[float]]
_TRUNK: dict[str, list[_Capsule]] = {
    BASE: [(0.065, [0, -0.02, -0.075, 0, 0.02, -0.075])],
    "waist_pitch": [(0.085, [0.005, 0, 0.1, 0.005, 0, 0.22]), (0.06, [0.01, 0, 0.39, 0.01, 0, 0.41])],
}
_LIMBS: dict[str, list[_Capsule]] = {
    "hip_yaw": [(0.05, [-0.01, 0, -0.02, -0.065, 0, -0.16])],
    "knee": [(0.04, [0.005, 0, -0.01, 0.005, 0, -0.23])],
    "shoulder_yaw": [(0.032, [0, 0, 0.06, 0, 0, -0.07])],
    "elbow": [(0.03, [0, 0, -0.01, 0.1, 0, -0.01])],
    "wrist_yaw": [(0.028, [0.01, 0, 0, 0.12, 0, 0])],
}
_SOLE_RADIUS_M = 0.008


def _xyz(vector: _core.Vec3) -> list[float]:
    return [vector.x, vector.y, vector.z]


def _add_link(parent: mujoco.MjsBody, name: str, mount: _core.Pose, inertia: _core.LinkInertia) -> mujoco.MjsBody:
    turn = mount.orientation
    return parent.add_body(
        name=name,
        pos=_xyz(mount.position),
        quat=[turn.w, turn.x, turn.y, turn.z],
        mass=inertia.mass_kg,
        ipos=_xyz(inertia.centre_m),
        fullinertia=[*_xyz(inertia.moments), *_xyz(inertia.products)],
        explicitinertial=True,
    )


def _add_sole(link: mujoco.MjsBody, foot: _core.FootShape) -> None:
    """Two rails, along its edges."""
    x, _, z = _xyz(foot.centre_m)
    for edge, y in (("right", -foot.half_width_m), ("left", foot.half_width_m)):
        ends = [value for way in (-1, 1) for value in (x + way * foot.half_length_m, y, z + _SOLE_RADIUS_M)]
        rail = add_shape(link, Geom.mjGEOM_CAPSULE, [_SOLE_RADIUS_M], fromto=ends, name=f"{link.name}_{edge}_edge")
        rail.priority = 1
        rail.condim = 3
        rail.friction = [0.8, 0.005, 0.0001]
        rail.margin = 0


def link_name(joint: str) -> str:
    return joint.removesuffix("_joint") + "_link"


def g1_spec() -> mujoco.MjSpec:
    """The robot alone, with torque motors in SDK2's order."""
    spec = mujoco.MjSpec()
    robot = G1.spec
    skeleton = G1.spec.skeleton
    spec.modelname = "g1"
    spec.compiler.degree = False
    spec.option.timestep = 0.002
    links = [_add_link(spec.worldbody, BASE, _core.Pose(_core.Vec3(0, 0, 0.793)), skeleton.base)]
    links[0].add_freejoint()
    for name, bone, limits, torque_nm in zip(
        G1.joints, skeleton.bones, robot.range_rad, robot.rated_torque_nm, strict=False
    ):
        links.append(_add_link(links[bone.parent + 1], link_name(name), bone.mount, bone.inertia))
        links[-1].add_joint(
            name=name,
            axis=_xyz(bone.axis),
            range=[limits.low, limits.high],
            armature=_ARMATURES[torque_nm],
            damping=_VISCOUS_FRICTION,
            frictionloss=_DRY_FRICTION_NM,
        )
        spec.add_actuator(
            name=name.removesuffix("_joint"),
            target=name,
            trntype=mujoco.mjtTrn.mjTRN_JOINT,
            ctrlrange=[-torque_nm, torque_nm],
        )
    shapes = _TRUNK | {f"{side}_{part}": capsules for side in LEGS for part, capsules in _LIMBS.items()}
    for part, capsules in shapes.items():
        for radius_m, ends in capsules:
            add_shape(
                spec.body(part if part == BASE else link_name(part)), Geom.mjGEOM_CAPSULE, [radius_m], fromto=ends
            )
    for side in LEGS:
        _add_sole(spec.body(link_name(f"{side}_ankle_roll")), skeleton.foot)
    return spec


def motor_specs(limits_nm: list[float], strength: float, speed_limited: bool) -> list[_core.MotorSpec]:
    specs = [_core.MotorSpec(limit_nm=limit, strength=strength) for limit in limits_nm]
    for spec, top_speed in zip(specs if speed_limited else [], G1.spec.no_load_speed, strict=False):
        spec.driving_nm = spec.braking_nm = spec.limit_nm
        spec.corner_speed = _CORNER_SHARE * top_speed
        spec.no_load_speed = top_speed
    return specs
