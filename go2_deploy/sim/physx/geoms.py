"""Sorts a model's geoms by what PhysX makes of them."""

import mujoco
import numpy as np

from go2_deploy.base.arrays import Bools


def solid(model: mujoco.MjModel) -> Bools:
    """Those that can touch anything."""
    paired = np.isin(np.arange(model.ngeom), [*model.pair_geom1, *model.pair_geom2])
    return np.asarray(((model.geom_contype | model.geom_conaffinity) != 0) | paired)


def moving(model: mujoco.MjModel) -> Bools:
    return np.asarray(model.body_treeid[model.geom_bodyid] >= 0)


def on_robot(model: mujoco.MjModel, base_body: int) -> Bools:
    return np.asarray(model.body_rootid[model.geom_bodyid] == base_body)


def label(model: mujoco.MjModel, geom: int) -> str:
    name = model.geom(geom).name
    return f"the geom '{name}'" if name else f"geom number {geom}"
