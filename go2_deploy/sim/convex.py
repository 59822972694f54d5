"""Cuts a mesh into convex pieces that have its very shape, since MuJoCo collides only with those."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold, ManifoldError, Mesh64

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.sim.sites.shapes import Piece

TOLERANCE_M = 0.005
"""A hollow that is shallower than this is filled."""
SHEET_M = 0.04
"""The thickness that a surface with no inside is given, behind it."""
_CANDIDATES = 48
_LEAST_M3 = 1e-8
_THINNEST_M = 5e-4


def _planes(solid: Manifold) -> tuple[Floats, Floats, Floats]:
    """Its corners, and its faces' planes as normals and offsets, from the largest."""
    mesh = solid.to_mesh64()
    points = np.asarray(mesh.vert_properties)[:, :3]
    first, second, third = points[np.asarray(mesh.tri_verts)].transpose(1, 0, 2)
    crossed = np.cross(second - first, third - first)
    areas = np.linalg.norm(crossed, axis=1)
    real = areas > 1e-9
    normals = crossed[real] / areas[real, None]
    planes = np.column_stack([normals, (normals * first[real]).sum(axis=1)])
    _, some, which = np.unique(planes.round(4) + 0.0, axis=0, return_index=True, return_inverse=True)
    planes = planes[some[np.argsort(-np.bincount(which.ravel(), areas[real]), kind="stable")]]
    return points, planes[:, :3], planes[:, 3]


def _cut(points: Floats, normals: Floats, offsets: Floats) -> int | None:
    """A face's plane that passes through the solid. Large faces and even halves make the fewest pieces."""
    for first in range(0, len(normals), _CANDIDATES):
        heights = normals[first : first + _CANDIDATES] @ points.T - offsets[first : first + _CANDIDATES, None]
        outside = (heights > TOLERANCE_M).sum(axis=1)
        inside = (heights < 0).sum(axis=1)
        if outside.any():
            return first + int((np.minimum(outside, inside + 1) / (4 + np.arange(len(outside)))).argmax())
    return None


def _piece(solid: Manifold, points: Floats, normals: Floats) -> Piece:
    across = normals[np.abs(normals @ normals[0]).argmin()]
    axes = np.array([normals[0], across, np.cross(normals[0], across)])
    along = points @ axes.T
    low = along.min(axis=0)
    high = along.max(axis=0)
    if abs(across @ normals[0]) < 1e-5 and np.isclose(np.prod(high - low), solid.volume(), rtol=1e-4):
        return Piece(np.vstack([(low + high) / 2 @ axes, axes * (high - low)[:, None] / 2]), True)
    return Piece(points, False)


def _split(whole: Manifold) -> Iterator[Piece]:
    waiting = whole.decompose()
    while waiting:
        solid = waiting.pop()
        if solid.volume() < max(_LEAST_M3, _THINNEST_M * solid.surface_area() / 2):
            continue
        points, normals, offsets = _planes(solid)
        cut = _cut(points, normals, offsets)
        if cut is None:
            yield _piece(solid, points, normals)
        else:
            # Just outside the face, so that rounding leaves no skin of it on the other half.
            halves = solid.split_by_plane(tuple(normals[cut]), offsets[cut] + 1e-7)
            waiting += [part for half in halves for part in half.simplify(1e-5).decompose()]


def solid_of(points: Floats, faces: Indices) -> Manifold:
    """It is empty unless the faces close."""
    used, renumbered = np.unique(faces, return_inverse=True)
    try:
        return Manifold(Mesh64(np.ascontiguousarray(points[used]), renumbered.reshape(-1, 3).astype(np.uint64)))
    except ManifoldError:
        return Manifold()


def _sheets(triangles: Floats) -> Iterator[Manifold]:
    """One for each plane. Level ones reach downward, whichever way they face, so that a floor keeps its height."""
    normals, real = trimesh.triangles.normals(triangles)
    triangles = triangles[real]
    down = normals[:, 2] < -0.7
    triangles[down] = triangles[down, ::-1]
    normals[down] = -normals[down]
    planes = np.column_stack([normals, (normals * triangles[:, 0]).sum(axis=1)])
    for group in trimesh.grouping.group_rows(planes, digits=3):
        to_level = trimesh.geometry.plane_transform(triangles[group[0], 0], normals[group[0]])
        outlines = trimesh.transform_points(triangles[group].reshape(-1, 3), to_level)[:, :2].reshape(-1, 3, 2)
        flat = CrossSection(list(outlines)).simplify(1e-4)
        yield flat.extrude(SHEET_M).translate((0, 0, -SHEET_M)).transform(np.linalg.inv(to_level)[:3])


def _holds(outer: Manifold, inner: Manifold) -> bool:
    around = np.array(outer.bounding_box())
    within = np.array(inner.bounding_box())
    return bool((around[:3] < within[:3]).all() and (around[3:] > within[3:]).all())


def parts_of(mesh: trimesh.Trimesh) -> list[Indices]:
    """The faces of each connected part."""
    parts = trimesh.graph.connected_components(mesh.face_adjacency, nodes=np.arange(len(mesh.faces)))
    return [np.asarray(part) for part in parts]


def _solids(points: Floats, faces: Indices) -> list[Manifold]:
    mesh = trimesh.Trimesh(points, faces)
    solids: list[Manifold] = []
    rooms: list[Indices] = []
    loose: list[Indices] = []
    for part in parts_of(mesh):
        solid = solid_of(mesh.vertices, mesh.faces[part])
        volume = solid.volume()
        if volume > _THINNEST_M * solid.surface_area():
            solids.append(solid)
        else:
            (rooms if volume < -_LEAST_M3 else loose).append(part)
    for part in rooms:  # closed, and facing inward
        room = solid_of(mesh.vertices, mesh.faces[part][:, ::-1])
        outer = next((at for at, solid in enumerate(solids) if _holds(solid, room)), None)
        if outer is None:
            loose.append(part)
        else:
            solids[outer] -= room
    return solids + (list(_sheets(mesh.triangles[np.concatenate(loose)])) if loose else [])


def pieces_of(points: Floats, faces: Indices, most: int) -> list[Piece] | None:
    """`None` if it needs more than `most`."""
    pieces = list(islice((piece for solid in _solids(points, faces) for piece in _split(solid)), most + 1))
    return pieces if len(pieces) <= most else None
