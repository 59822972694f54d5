"""The tracks of people and doors. They are kept in the model, where `controller_cpp/sim/movers` reads them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from go2_deploy.base.arrays import Indices

_TRACK = "track/"


class TrackPoint(NamedTuple):
    time_s: float
    x_m: float
    y_m: float
    z_m: float
    yaw_rad: float = 0.0


def add_body(
    spec: mujoco.MjSpec, name: str, points: Sequence[TrackPoint], repeats: bool, polite: bool
) -> mujoco.MjsBody:
    """It stays at the first point until that one's time. A polite one waits while the robot is in its way."""
    first = points[0]
    numbers = [repeats, polite, *np.ravel(points)]
    spec.add_numeric(name=_TRACK + name, data=numbers, size=len(numbers))
    turn = [math.cos(first.yaw_rad / 2), 0, 0, math.sin(first.yaw_rad / 2)]
    return spec.worldbody.add_body(name=name, mocap=True, pos=[first.x_m, first.y_m, first.z_m], quat=turn)


def bodies(model: mujoco.MjModel) -> list[str]:
    """The names of those that have a track, such as `person/ann` and `door/1`."""
    names = (model.numeric(index).name for index in range(model.nnumeric))
    return [name.removeprefix(_TRACK) for name in names if name.startswith(_TRACK)]


def named(model: mujoco.MjModel) -> list[str]:
    """The same, as a message names them."""
    return [
        "the {} '{}'".format(*name.split("/", 1)) if "/" in name else f"the body '{name}'" for name in bodies(model)
    ]


def without_movers(model: mujoco.MjModel, geoms: Indices) -> Indices:
    """A map of the building has no people, and its doors are open."""
    return geoms[~np.isin(model.geom_bodyid[geoms], [model.body(name).id for name in bodies(model)])]


def moving_bodies(model: mujoco.MjModel, base_body: int) -> Indices:
    """All in the scene that can move for any reason, in the order of `_core.Bodies`."""
    moves = (model.body_weldid != 0) | (model.body_mocapid[model.body_rootid] >= 0)
    return np.flatnonzero(moves & (model.body_rootid != base_body) & (model.body_geomnum > 0))
