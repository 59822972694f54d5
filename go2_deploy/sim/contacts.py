"""A foot's contact with the ground: what MuJoCo makes of the two geoms, and how to change only its friction."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np

from go2_deploy.base.arrays import Bools, Indices
from go2_deploy.errors import warn
from go2_deploy.sim import _sim

_CONDIM_FOR_AXIS = (3, 4, 6)
"""The least that sliding, torsional and rolling friction each need."""
_PAIR_COLUMNS = (slice(0, 2), slice(2, 3), slice(3, 5))
_PLAIN = mujoco.MjSpec()


class Contact(NamedTuple):
    condim: int
    friction: tuple[float, ...]
    solref: tuple[float, ...]
    solimp: tuple[float, ...]

    @property
    def grip(self) -> float:
        return self.friction[0] if self.condim > 1 else 0.0


def _own(model: mujoco.MjModel, geom: int) -> Contact:
    return Contact(
        int(model.geom_condim[geom]), *(tuple(getattr(model, f"geom_{f}")[geom]) for f in Contact._fields[1:])
    )


def contact(model: mujoco.MjModel, foot: int, ground: int) -> Contact:
    """By the rules in MuJoCo's manual, under "Contact parameters"."""
    if model.geom_priority[foot] != model.geom_priority[ground]:
        return _own(model, max(foot, ground, key=model.geom_priority.__getitem__))
    ours = _own(model, foot)
    theirs = _own(model, ground)
    weights = model.geom_solmix[[foot, ground]] if model.geom_solmix[[foot, ground]].any() else None
    solrefs = np.array([ours.solref, theirs.solref])
    return Contact(
        max(ours.condim, theirs.condim),
        tuple(np.maximum(ours.friction, theirs.friction)),
        tuple(np.average(solrefs, 0, weights) if solrefs[:, 0].min() > 0 else solrefs.min(0)),
        tuple(np.average([ours.solimp, theirs.solimp], 0, weights)),
    )


def grounds(model: mujoco.MjModel, parts: _sim.RobotParts) -> Indices:
    """One solid geom of each kind in the terrain, by what decides a contact. The floor's kind is the first."""
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    geoms = np.flatnonzero(solid & (model.body_rootid[model.geom_bodyid] != parts.base_body))
    geoms = geoms[np.argsort(model.geom_type[geoms] > mujoco.mjtGeom.mjGEOM_HFIELD.value, kind="stable")]
    traits = [getattr(model, f"geom_{name}")[geoms] for name in (*Contact._fields, "priority", "solmix")]
    return geoms[np.sort(np.unique(np.column_stack(traits), axis=0, return_index=True)[1])]


def foot_contacts(model: mujoco.MjModel, parts: _sim.RobotParts) -> list[list[Contact]]:
    """By foot, and then by kind of ground."""
    kinds = grounds(model, parts)
    return [[contact(model, foot, ground) for ground in kinds] for foot in parts.foot_geoms]


def _foot_pairs(model: mujoco.MjModel, parts: _sim.RobotParts) -> Bools:
    return np.isin(model.pair_geom1, parts.foot_geoms) | np.isin(model.pair_geom2, parts.foot_geoms)


def ground_decides(model: mujoco.MjModel, parts: _sim.RobotParts) -> bool:
    """Whether the scene has a say in the feet's contacts on purpose: by a `priority`, or by a `<pair>`."""
    least = max(model.geom_priority[parts.foot_geoms].min(), 1)
    return bool((model.geom_priority[grounds(model, parts)] >= least).any() or _foot_pairs(model, parts).any())


def _overruled(model: mujoco.MjModel, parts: _sim.RobotParts, name: str) -> bool:
    """Whether the terrain sets this attribute in vain, since the feet have the higher priority."""
    kinds = grounds(model, parts)
    values = getattr(model, f"geom_{name}")
    outranked = kinds[model.geom_priority[kinds] < model.geom_priority[parts.foot_geoms].min()]
    harmless = getattr(_PLAIN.default.geom, name), values[parts.foot_geoms[0]]
    return any(not any(np.array_equal(value, each) for each in harmless) for value in values[outranked])


def set_foot_friction(model: mujoco.MjModel, parts: _sim.RobotParts, frictions: Sequence[float | None]) -> None:
    """Sliding, torsional and rolling, on any ground. `None` keeps the model's own.

    For that the feet must take priority, and then all else about the contact is theirs too. So they first take on
    what they had with the floor.
    """
    given = {axis: friction for axis, friction in enumerate(frictions) if friction is not None}
    if not given:
        return
    for foot, (on_floor, *_) in zip(parts.foot_geoms, foot_contacts(model, parts), strict=True):
        for name, value in on_floor._asdict().items():
            getattr(model, f"geom_{name}")[foot] = value
    feet = parts.foot_geoms
    pairs = np.flatnonzero(_foot_pairs(model, parts))
    model.geom_priority[feet] = model.geom_priority.max() + 1
    for axis, friction in given.items():
        model.geom_friction[feet, axis] = model.pair_friction[pairs, _PAIR_COLUMNS[axis]] = friction
        model.geom_condim[feet] = np.maximum(model.geom_condim[feet], _CONDIM_FOR_AXIS[axis])
        model.pair_dim[pairs] = np.maximum(model.pair_dim[pairs], _CONDIM_FOR_AXIS[axis])


def uneven(model: mujoco.MjModel, parts: _sim.RobotParts) -> list[str]:
    """What differs from one ground to another, which `set_foot_friction` makes the same everywhere."""
    contacts = foot_contacts(model, parts)
    return [name for name in Contact._fields if any(len({getattr(c, name) for c in row}) > 1 for row in contacts)]


def warn_of_losses(
    model: mujoco.MjModel, parts: _sim.RobotParts, frictions: Sequence[float | None], source: Path
) -> None:
    """Warns of what the scene says about its ground that will have no effect on the feet."""
    if any(friction is not None for friction in frictions):
        lost = uneven(model, parts)
        if lost:
            warn(
                f"{source}: the settings set the feet's friction, so each ground feels like the floor, "
                f"although they differ in {', '.join(lost)}."
            )
    elif overruled := [name for name in Contact._fields if _overruled(model, parts, name)]:
        warn(
            f"{source}: the feet have the higher priority, so they do not feel the ground's {', '.join(overruled)}. "
            f'Give such geoms priority="{model.geom_priority[parts.foot_geoms].max() + 1}".'
        )
