"""Makes the links of a PhysX articulation from a tree of MuJoCo's bodies."""

from typing import Any, NamedTuple

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.sim.physx.extra import sapien
from go2_deploy.sim.physx.frames import Frame
from go2_deploy.sim.physx.shapes import Shapes

UNLIMITED = (-1e5, 1e5)
"""A joint that PhysX takes for free could not be given a range later."""
_BETWEEN_SHARE = 1e-4
"""PhysX has one joint to a link, so a body with more needs links in between. Each has this share of its mass."""
_HOLDING_DAMPING = 1e6
"""Dry friction is a drive towards rest with a limit on its force, since PhysX's own grows with the joint's load."""
_MAX_DEPENETRATION_M_PER_S = 1.0
_MAX_SPIN_RAD_PER_S = 1000.0


class Links(NamedTuple):
    links: list[Any]
    """The root is the first."""
    joint_of: dict[Any, int]
    """MuJoCo's joint for each link that has a hinge or a slide."""


class _Inertia(NamedTuple):
    mass_kg: float
    principal: Frame
    moments_kg_m2: Floats


def _inertia(rest: mujoco.MjData, body: int) -> _Inertia:
    """With all that is welded to the body, such as a payload."""
    model = rest.model
    members = np.flatnonzero(model.body_weldid == body)
    masses_kg = model.body_mass[members]
    centre_m = np.average(rest.xipos[members], axis=0, weights=masses_kg)
    tensor_kg_m2 = np.zeros((3, 3))
    for member in members:
        axes = rest.ximat[member].reshape(3, 3)
        arm_m = rest.xipos[member] - centre_m
        tensor_kg_m2 += axes * model.body_inertia[member] @ axes.T
        tensor_kg_m2 += model.body_mass[member] * (arm_m @ arm_m * np.eye(3) - np.outer(arm_m, arm_m))
    moments_kg_m2, axes = np.linalg.eigh(tensor_kg_m2)
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    return _Inertia(float(masses_kg.sum()), Frame.of(centre_m, axes), moments_kg_m2)


def _link(parent: Any, frame: Frame, inertia: _Inertia, share: float) -> Any:
    link = sapien().physx.PhysxArticulationLinkComponent(parent)
    link.mass = share * inertia.mass_kg
    link.inertia = share * inertia.moments_kg_m2
    link.cmass_local_pose = inertia.principal.seen_from(frame).pose()
    link.linear_damping = 0
    link.angular_damping = 0
    link.max_angular_velocity = _MAX_SPIN_RAD_PER_S
    link.max_depenetration_velocity = _MAX_DEPENETRATION_M_PER_S
    return link


def _join(link: Any, rest: mujoco.MjData, joint: int, frame: Frame, parent_frame: Frame) -> None:
    model = rest.model
    anchor = Frame.along(rest.xaxis[joint], rest.xanchor[joint])
    slides = model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE.value
    link.joint.type = "prismatic" if slides else "revolute_unwrapped"
    link.joint.pose_in_child = anchor.seen_from(frame).pose()
    link.joint.pose_in_parent = anchor.seen_from(parent_frame).pose()
    link.joint.limits = [UNLIMITED]
    link.joint.friction = 0
    link.joint.max_velocity = _MAX_SPIN_RAD_PER_S
    dry_friction = model.dof_frictionloss[model.jnt_dofadr[joint]]
    if dry_friction:
        link.joint.set_drive_properties(0, _HOLDING_DAMPING, dry_friction)


def make_links(rest: mujoco.MjData, tree: int, origin: Frame, shapes: Shapes) -> Links:
    """`rest` has the model's reference pose. A tree without a free joint gets a root that is fixed at `origin`."""
    model = rest.model
    made = Links([], {})
    by_body: dict[int, tuple[Any, Frame]] = {}
    for body in np.flatnonzero((model.body_treeid == tree) & (model.body_jntnum > 0)).tolist():
        frame = Frame.of(rest.xpos[body], rest.xmat[body])
        inertia = _inertia(rest, body)
        joints = range(model.body_jntadr[body], model.body_jntadr[body] + model.body_jntnum[body])
        if model.jnt_type[joints[0]] == mujoco.mjtJoint.mjJNT_FREE.value:
            link = _link(None, frame, inertia, 1)
            made.links.append(link)
        else:
            if not by_body:
                made.links.append(_link(None, frame, inertia, 1))
                made.links[0].joint.type = "fixed"
            link, parent_frame = by_body.get(model.body_weldid[model.body_parentid[body]], (made.links[0], origin))
            for joint in joints:
                link = _link(link, frame, inertia, 1 if joint == joints[-1] else _BETWEEN_SHARE)
                _join(link, rest, joint, frame, parent_frame)
                parent_frame = frame
                made.links.append(link)
                made.joint_of[link] = joint
        by_body[body] = (link, frame)
        for geom in np.flatnonzero(model.body_weldid[model.geom_bodyid] == body).tolist():
            shapes.attach(link, geom, Frame.of(rest.geom_xpos[geom], rest.geom_xmat[geom]).seen_from(frame))
    return made
