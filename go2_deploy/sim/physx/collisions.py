"""Which geoms touch, and with what friction, in PhysX's terms.

MuJoCo picks a contact's friction by priority, but PhysX takes the mean of the two shapes'. So each geom of the scene
gets one shape for each class of the robot's geoms, such as the feet, with the friction that makes the mean right.
"""

from collections import defaultdict
from typing import NamedTuple

import mujoco
import numpy as np

from go2_deploy.base.arrays import Indices
from go2_deploy.errors import InputError
from go2_deploy.sim import contacts
from go2_deploy.sim.physx import geoms

_CLASSES = 12
_OWN_BITS = 10
"""Of a shape's 32, the classes have the lowest. The robot's own contacts follow, and then the scene's own."""
_EXCLUDES = 32
_APART = -1.0
"""In place of a friction, for geoms that never touch."""


class Surface(NamedTuple):
    """Two shapes touch if one's `type_bits` meet the other's `affinity_bits`, unless their `apart_bits` meet."""

    friction: float
    type_bits: int
    affinity_bits: int
    apart_bits: int


def _excluded(model: mujoco.MjModel) -> list[tuple[int, int]]:
    return [divmod(int(signature), 1 << 16) for signature in model.exclude_signature]


def _friction(model: mujoco.MjModel, geom: int, ground: int) -> float:
    for pair in range(model.npair):
        if {model.pair_geom1[pair], model.pair_geom2[pair]} == {geom, ground}:
            return float(model.pair_friction[pair, 0]) if model.pair_dim[pair] > 1 else 0.0
    bodies = sorted(model.geom_bodyid[[geom, ground]])
    attracted = model.geom_contype[geom] & model.geom_conaffinity[ground]
    attracted |= model.geom_conaffinity[geom] & model.geom_contype[ground]
    if not attracted or tuple(bodies) in _excluded(model):
        return _APART
    return contacts.contact(model, geom, ground).grip


def _kinds(model: mujoco.MjModel, grounds: Indices) -> tuple[Indices, Indices]:
    """One ground of each kind, and the kind of each ground. A scene may have thousands, but few kinds."""
    traits = [getattr(model, f"geom_{name}") for name in ("contype", "conaffinity", "condim", "priority", "friction")]
    paired = np.isin(np.arange(model.ngeom), [*model.pair_geom1, *model.pair_geom2])
    traits += [np.where(paired, np.arange(model.ngeom), -1), model.geom_bodyid * bool(model.nexclude)]
    _, firsts, kinds = np.unique(np.column_stack(traits)[grounds], axis=0, return_index=True, return_inverse=True)
    return grounds[firsts], kinds.ravel()


def _among_themselves(model: mujoco.MjModel, side: Indices, first_bit: int) -> dict[int, Surface]:
    """For the contacts within the robot, or within the scene."""
    used = np.bitwise_or.reduce(model.geom_contype[side]) & np.bitwise_or.reduce(model.geom_conaffinity[side])
    places = [place for place in range(32) if int(used) >> place & 1]
    if len(places) > _OWN_BITS:
        raise InputError(f"PhysX cannot simulate over {_OWN_BITS} bits of contype and conaffinity")
    bodies = set(model.geom_bodyid[side].tolist())
    excluded = [pair for pair in _excluded(model) if bodies.issuperset(pair)]
    if len(excluded) > _EXCLUDES:
        raise InputError(f"PhysX cannot simulate over {_EXCLUDES} of <exclude>")

    def packed(mask: int) -> int:
        return sum((int(mask) >> place & 1) << bit for bit, place in enumerate(places, first_bit))

    return {
        int(geom): Surface(
            friction=float(model.geom_friction[geom, 0]) if model.geom_condim[geom] > 1 else 0.0,
            type_bits=packed(model.geom_contype[geom]),
            affinity_bits=packed(model.geom_conaffinity[geom]),
            apart_bits=sum(1 << bit for bit, pair in enumerate(excluded) if model.geom_bodyid[geom] in pair),
        )
        for geom in side
    }


def surfaces(model: mujoco.MjModel, base_body: int) -> dict[int, list[Surface]]:
    """For each solid geom, one for each shape that stands for it."""
    solid = geoms.solid(model)
    on_robot = geoms.on_robot(model, base_body)
    grounds = np.flatnonzero(solid & ~on_robot)
    examples, kinds = _kinds(model, grounds)
    own = _among_themselves(model, np.flatnonzero(solid & on_robot), _CLASSES)
    classes = defaultdict(list)
    for geom, surface in own.items():
        frictions = tuple(_friction(model, geom, ground) for ground in examples)
        # No more than would leave a ground with a negative share.
        share = min([surface.friction, *(2 * friction for friction in frictions if friction != _APART)])
        classes[share, frictions].append(geom)
    if len(classes) > _CLASSES:
        raise InputError(f"PhysX cannot simulate a robot whose geoms have over {_CLASSES} kinds of contact")

    found = defaultdict(list)
    for bit, ((share, frictions), members) in enumerate(classes.items()):
        for geom in members:
            found[geom].append(own[geom]._replace(friction=share, type_bits=own[geom].type_bits | 1 << bit))
        for ground, kind in zip(grounds.tolist(), kinds, strict=True):
            if frictions[kind] != _APART:
                found[ground].append(Surface(2 * frictions[kind] - share, 0, 1 << bit, 0))
    if geoms.moving(model)[grounds].any():
        for ground, surface in _among_themselves(model, grounds, _CLASSES + _OWN_BITS).items():
            found[ground].append(surface)
    return dict(found)
