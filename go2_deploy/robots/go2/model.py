"""The Go2 as a MuJoCo model, built from Unitree's published figures.

Figures are given for the front left leg; the other three are its mirror images.
"""

from dataclasses import dataclass

import mujoco
import numpy as np

from go2_deploy._core import IMU_POSITION_M
from go2_deploy.robots.go2.joints import FOOT_RADIUS_M, JOINTS, LEGS, MOTOR_TORQUE_NM, joint_range_rad
from go2_deploy.robots.go2.motors import IDEAL_JOINT

Triple = tuple[float, float, float]
Geom = mujoco.mjtGeom

BASE = "base_link"
COLLISION_GROUP = 3
FOOT_FRICTION = (0.8, 0.02, 0.01)
"""Sliding, then torsional and rolling in metres."""
FOOT_POSITION_M = (-0.002, 0.0, -0.213)


@dataclass(frozen=True)
class Link:
    origin_m: Triple
    mass_kg: float
    centre_of_mass_m: Triple
    moments: Triple
    """Ixx, Iyy, Izz about the centre of mass, kg m^2."""
    products: Triple
    """Ixy, Ixz, Iyz."""


LINKS = {
    "base": Link(
        (0.0, 0.0, 0.445), 6.921, (0.021112, 0.0, -0.005366), (0.02448, 0.09808, 0.107), (0.000122, 0.00148, -3.12e-05)
    ),
    "hip": Link(
        (0.1934, 0.0465, 0.0),
        0.678,
        (-0.0054, 0.00194, -0.000105),
        (0.00048, 0.000884, 0.000596),
        (-3.01e-06, 1.11e-06, -1.42e-06),
    ),
    "thigh": Link(
        (0.0, 0.0955, 0.0),
        1.152,
        (-0.00374, -0.0223, -0.0327),
        (0.00584, 0.0058, 0.00103),
        (8.72e-05, -0.000289, 0.000808),
    ),
    "calf": Link(
        (0.0, 0.0, -0.213),
        0.241352,
        (0.0062959, -0.00062212, -0.14142),
        (0.001464, 0.00149, 5.327e-05),
        (2.18e-07, 5.97e-06, 1.22e-05),
    ),
}


def _add_link(parent: mujoco.MjsBody, name: str, link: Link, x: float = 1, y: float = 1) -> mujoco.MjsBody:
    """Adds `link`, mirrored along each axis whose sign is negative."""
    mirror = np.array([x, y, 1.0])
    return parent.add_body(
        name=name,
        pos=mirror * link.origin_m,
        mass=link.mass_kg,
        ipos=mirror * link.centre_of_mass_m,
        fullinertia=[*link.moments, *(np.array([x * y, x, y]) * link.products)],
        explicitinertial=True,
    )


def add_shape(body: mujoco.MjsBody, shape: mujoco.mjtGeom, size: list[float], **placing: object) -> mujoco.MjsGeom:
    """A frictionless collision shape; only the feet grip."""
    return body.add_geom(
        type=shape,
        size=size + [0.0] * (3 - len(size)),
        group=COLLISION_GROUP,
        condim=1,
        friction=[0.4, 0.005, 0.0001],
        margin=0.001,
        rgba=[0.7, 0.72, 0.76, 1],
        **placing,
    )


def _add_leg(base: mujoco.MjsBody, leg: str) -> None:
    front = leg[0] == "F"
    side = 1.0 if leg[1] == "L" else -1.0
    hip = _add_link(base, f"{leg}_hip", LINKS["hip"], x=1 if front else -1, y=side)
    thigh = _add_link(hip, f"{leg}_thigh", LINKS["thigh"], y=side)
    calf = _add_link(thigh, f"{leg}_calf", LINKS["calf"], y=side)
    for part, body, axis in (("hip", hip, [1, 0, 0]), ("thigh", thigh, [0, 1, 0]), ("calf", calf, [0, 1, 0])):
        body.add_joint(
            name=f"{leg}_{part}_joint",
            axis=axis,
            range=joint_range_rad(f"{leg}_{part}"),
            damping=IDEAL_JOINT.viscous_friction,
            armature=IDEAL_JOINT.armature,
            frictionloss=IDEAL_JOINT.dry_friction,
        )
    add_shape(hip, Geom.mjGEOM_CYLINDER, [0.046, 0.02], pos=[0, 0.08 * side, 0], euler=[np.pi / 2, 0, 0])
    add_shape(thigh, Geom.mjGEOM_BOX, [0.017, 0.01225, 0.1065], pos=[0, 0, -0.1065])
    add_shape(calf, Geom.mjGEOM_CYLINDER, [0.013, 0.06], pos=[0.01, 0, -0.06], euler=[0, -0.2, 0])
    add_shape(calf, Geom.mjGEOM_CYLINDER, [0.011, 0.0325], pos=[0.02, 0, -0.148], euler=[0, 0.05, 0])
    foot = add_shape(calf, Geom.mjGEOM_SPHERE, [FOOT_RADIUS_M], pos=FOOT_POSITION_M, name=leg)
    foot.priority = 1
    foot.condim = 6
    foot.friction = FOOT_FRICTION
    foot.rgba = [0.1, 0.1, 0.1, 1]


def go2_spec() -> mujoco.MjSpec:
    """The robot alone, with torque motors in SDK2's order and its IMU's site."""
    spec = mujoco.MjSpec()
    spec.modelname = "go2"
    spec.compiler.degree = False
    spec.option.timestep = 0.002
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 100
    base = _add_link(spec.worldbody, BASE, LINKS["base"])
    base.add_freejoint()
    base.add_site(name="imu", pos=IMU_POSITION_M)
    add_shape(base, Geom.mjGEOM_BOX, [0.1881, 0.04675, 0.057])
    add_shape(base, Geom.mjGEOM_CYLINDER, [0.05, 0.045], pos=[0.285, 0, 0.01])
    add_shape(base, Geom.mjGEOM_SPHERE, [0.047], pos=[0.293, 0, -0.06])
    for leg in LEGS:
        _add_leg(base, leg)
    for joint, torque_nm in zip(JOINTS, MOTOR_TORQUE_NM, strict=True):
        spec.add_actuator(
            name=joint.removesuffix("_joint"),
            target=joint,
            trntype=mujoco.mjtTrn.mjTRN_JOINT,
            ctrlrange=[-torque_nm, torque_nm],
        )
    return spec


def simplified_spec() -> mujoco.MjSpec:
    """For training: capsules, which collide several times faster, no self-collision, and a coarse solver."""
    spec = go2_spec()
    option = spec.option
    option.timestep = 0.005
    option.iterations = 4
    option.ls_iterations = 6
    option.impratio = 1
    option.cone = mujoco.mjtCone.mjCONE_PYRAMIDAL
    option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    for geom in list(spec.geoms):
        if geom.name not in LEGS:
            spec.delete(geom)
    capsules = [(BASE, 0.057, [-0.2, 0, 0, 0.28, 0, 0.005])]
    for leg in LEGS:
        capsules += [
            (f"{leg}_thigh", 0.019, [0, 0, -0.03, 0, 0, -0.208]),
            (f"{leg}_calf", 0.013, [0.002, 0, -0.02, 0.022, 0, -0.12]),
            (f"{leg}_calf", 0.011, [0.019, 0, -0.12, 0.021, 0, -0.172]),
        ]
    for body, radius, ends in capsules:
        add_shape(spec.body(body), Geom.mjGEOM_CAPSULE, [radius], fromto=ends)
    add_shape(spec.body(BASE), Geom.mjGEOM_SPHERE, [0.047], pos=[0.293, 0, -0.06])
    for geom in spec.geoms:
        geom.contype = 0
    return spec
