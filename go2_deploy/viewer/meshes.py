"""A MuJoCo model's shapes as triangles, for the two browser views."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import cast

import mujoco
import numpy as np
import trimesh

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.robots.go2.model import Geom

Colour = tuple[int, int, int]

FLOOR_COLOUR = (226, 229, 233)
TERRAIN_COLOUR = (176, 168, 156)
_PLAIN_GREY = 0.5
_ENDLESS_M = 100.0
_MOST_PIECES = 400
_PIECE_M = 3.0


@dataclass(frozen=True)
class Mesh:
    body: int
    colour: Colour
    vertices: Floats
    """In the body's frame."""
    faces: Indices
    geoms: tuple[int, ...]


def _height_field(model: mujoco.MjModel, index: int) -> trimesh.Trimesh:
    field = model.hfield(index)
    (rows, columns) = field.data.shape
    (half_x, half_y, top, _) = field.size
    x, y = np.meshgrid(np.linspace(-half_x, half_x, columns), np.linspace(-half_y, half_y, rows))
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    faces = (corner + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)
    return trimesh.Trimesh(np.column_stack([x.ravel(), y.ravel(), field.data.ravel() * top]), faces)


def _shape(model: mujoco.MjModel, geom: int) -> trimesh.Trimesh:
    kind = model.geom_type[geom]
    size = model.geom_size[geom]
    asset = model.geom_dataid[geom]
    make = trimesh.creation
    if kind == Geom.mjGEOM_PLANE:
        return make.box([*(2 * (half or _ENDLESS_M) for half in size[:2]), 0.02]).apply_translation([0, 0, -0.012])
    if kind == Geom.mjGEOM_HFIELD:
        return _height_field(model, asset)
    if kind == Geom.mjGEOM_MESH:
        vertices = model.mesh_vert[model.mesh_vertadr[asset] :][: model.mesh_vertnum[asset]]
        return trimesh.Trimesh(vertices, model.mesh_face[model.mesh_faceadr[asset] :][: model.mesh_facenum[asset]])
    if kind == Geom.mjGEOM_BOX:
        return make.box(2 * size)
    if kind == Geom.mjGEOM_CYLINDER:
        return make.cylinder(size[0], 2 * size[1], sections=24)
    if kind == Geom.mjGEOM_CAPSULE:
        return make.capsule(2 * size[1], size[0], count=[8, 8])
    return make.icosphere(2).apply_scale(size if kind == Geom.mjGEOM_ELLIPSOID else size[0])


def colour_of(model: mujoco.MjModel, geom: int) -> Colour:
    rgb = model.geom_rgba[geom, :3]
    if model.geom_type[geom] == Geom.mjGEOM_PLANE:
        return FLOOR_COLOUR
    red, green, blue = (round(255 * float(each)) for each in rgb)
    return TERRAIN_COLOUR if (rgb == _PLAIN_GREY).all() else (red, green, blue)


def _joined(model: mujoco.MjModel, geoms: list[int]) -> Mesh:
    shapes = []
    for geom in geoms:
        transform = trimesh.transformations.quaternion_matrix(model.geom_quat[geom])
        transform[:3, 3] = model.geom_pos[geom]
        shapes.append(_shape(model, geom).apply_transform(transform))
    whole = cast(trimesh.Trimesh, trimesh.util.concatenate(shapes))
    body = int(model.geom_bodyid[geoms[0]])
    colour = colour_of(model, geoms[0])
    return Mesh(body, colour, whole.vertices.astype(np.float32), whole.faces.astype(np.uint32), tuple(geoms))


def meshes_of(model: mujoco.MjModel, piece: Callable[[int], Hashable] = lambda _: 0) -> list[Mesh]:
    """One for each colour of each body, and for each piece that `piece` assigns geoms to."""
    groups = defaultdict(list)
    for geom in range(model.ngeom):
        groups[int(model.geom_bodyid[geom]), colour_of(model, geom), piece(geom)].append(geom)
    return [_joined(model, geoms) for geoms in groups.values()]


def pieces_of(scenery: mujoco.MjModel) -> list[Mesh]:
    """Meshes that can fade one by one. In a large site neighbours share one, since each costs a draw call."""
    if scenery.ngeom <= _MOST_PIECES:
        return meshes_of(scenery, lambda geom: geom)
    return meshes_of(scenery, lambda geom: tuple(scenery.geom_pos[geom] // _PIECE_M))
