"""What the robot carries."""

import mujoco
import numpy as np

from go2_deploy.base.settings.sim import Payload
from go2_deploy.robots.go2.model import COLLISION_GROUP
from go2_deploy.sim import _sim

_BOX = "sdk2_payload"
LUMP_POSITION_M = (0.0, 0.0, 0.1)


def make_room(base: mujoco.MjsBody) -> None:
    """A compiled model cannot gain a shape, so each has a speck of a box, which `switch_off` makes intangible."""
    body = base.add_body(name=_BOX)
    body.add_geom(
        name=_BOX,
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=[1e-3] * 3,
        mass=0,
        group=COLLISION_GROUP,
        contype=1,
        conaffinity=1,
    )


def _box(model: mujoco.MjModel, parts: _sim.RobotParts) -> int:
    children = np.flatnonzero(model.body_parentid == parts.base_body)
    return next(int(body) for body in children if model.body(body).name.endswith(_BOX))


def switch_off(model: mujoco.MjModel, parts: _sim.RobotParts) -> None:
    body = _box(model, parts)
    geom = model.body_geomadr[body]
    model.geom_contype[geom] = model.geom_conaffinity[geom] = 0
    model.body_contype[body] = model.body_conaffinity[body] = 0


def add_box(model: mujoco.MjModel, parts: _sim.RobotParts, payload: Payload) -> None:
    """It collides with whatever the feet do. Call `mj_setConst` next."""
    body = _box(model, parts)
    geom = model.body_geomadr[body]
    foot = parts.foot_geoms[0]
    size_m = np.array(payload.size_m)
    model.body_pos[body] = payload.position_m
    model.body_mass[body] = payload.mass_kg
    model.body_inertia[body] = payload.mass_kg * (size_m @ size_m - size_m**2) / 12
    model.geom_size[geom] = model.geom_aabb[geom, 3:] = model.bvh_aabb[model.body_bvhadr[body], 3:] = size_m / 2
    model.geom_rbound[geom] = np.linalg.norm(size_m) / 2
    model.geom_contype[geom] = model.body_contype[body] = model.geom_contype[foot]
    model.geom_conaffinity[geom] = model.body_conaffinity[body] = model.geom_conaffinity[foot]
    model.geom_group[geom] = model.geom_group[foot]


def add_lump(model: mujoco.MjModel, parts: _sim.RobotParts, mass_kg: float) -> None:
    """A mass on the back that touches nothing. Call `mj_setConst` next."""
    base = model.body(parts.base_body)
    shift_m = (LUMP_POSITION_M - base.ipos) * mass_kg / (base.mass[0] + mass_kg)
    base.ipos += shift_m
    base.mass += mass_kg
    # MuJoCo keeps a body's bounding boxes about its centre of mass, and misses a contact outside them.
    to_inertial = np.zeros(4)
    shift_there_m = np.zeros(3)
    mujoco.mju_negQuat(to_inertial, base.iquat)
    mujoco.mju_rotVecQuat(shift_there_m, shift_m, to_inertial)
    first = model.body_bvhadr[parts.base_body]
    model.bvh_aabb[first : first + model.body_bvhnum[parts.base_body], :3] -= shift_there_m
