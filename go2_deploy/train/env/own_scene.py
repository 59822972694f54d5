"""A user's scene as training terrain."""

import functools
import hashlib

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.base.places import Origin
from go2_deploy.errors import InputError
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import tracks
from go2_deploy.sim.scene import load_scene


@functools.cache
def scene_boxes(path: str) -> tuple[Floats, float]:
    """Rows for `TerrainBatch.assign`, and the height of the ground at the origin, both over the floor."""
    scene = load_scene(path)
    model = scene.model
    data = scene.at_rest()
    geoms = scene.terrain_geoms()
    origin = scene.origin
    movers = tracks.named(model)
    if movers:
        raise InputError(f"{path}: training takes no people or doors that move, such as {movers[0]}")
    if any(model.material(each).name.startswith("surface/") for each in set(model.geom_matid[geoms]) - {-1}):
        raise InputError(f"{path}: training takes no glass or black surface")
    planes, boxes = (geoms[model.geom_type[geoms] == kind] for kind in (Geom.mjGEOM_PLANE, Geom.mjGEOM_BOX))
    if len(planes) != 1 or len(boxes) + 1 < len(geoms) or data.geom_xmat[planes[0], 8] < 0.9999:
        raise InputError(f"{path}: training takes scenes of boxes over one level floor plane")
    if model.body_weldid[model.geom_bodyid[geoms]].any():
        raise InputError(f"{path}: training takes no deck or other body that moves")
    if origin != Origin():
        raise InputError(f"{path}: training starts at the origin, so it takes no scene with a start of its own")
    rows = np.ones((len(boxes), 11))
    floor_z = data.geom_xpos[planes[0], 2]
    rows[:, :3] = data.geom_xpos[boxes] - [0, 0, floor_z]
    rows[:, 7:10] = model.geom_size[boxes]
    for row, geom in zip(rows, boxes, strict=True):
        mujoco.mju_mat2Quat(row[3:7], data.geom_xmat[geom])
    return rows, scene.standing_z(0, 0) - floor_z


def scene_hash(path: str) -> str:
    """Of what training takes from the scene, to a tenth of a millimetre."""
    rows, ground_z = scene_boxes(path)
    return hashlib.sha256(np.rint(np.append(rows, ground_z) * 1e4).astype("<i8").tobytes()).hexdigest()
