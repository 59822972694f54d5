"""From a mesh to its pieces. What was drawn is cut exactly, and what was scanned is simplified as its points are."""

import math

import numpy as np
import trimesh

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.sim import convex, limits
from go2_deploy.sim.sites.scan.solids import shapes_of_points
from go2_deploy.sim.sites.scan.surface import FINEST_M
from go2_deploy.sim.sites.shapes import Piece, Shapes, bounds_of

_FACET_M2 = 0.05
"""A plane that is smaller than this is too narrow to bear a foot by itself."""
_MANY_LEVEL_FACETS = 100
_MANY_FACETS = 1000
_SAMPLE_SPACING_M = 0.0125
_MOST_SAMPLES = 5_000_000


def _rough_faces(mesh: trimesh.Trimesh) -> Bools:
    """Those of the parts that are made of many small planes."""
    normals = mesh.face_normals
    planes = np.column_stack([normals, (normals * mesh.triangles_center).sum(axis=1)])
    plane_of = np.unique(planes.round(3) + 0.0, axis=0, return_inverse=True)[1].ravel()
    small = np.bincount(plane_of, mesh.area_faces)[plane_of] < _FACET_M2
    level = np.abs(normals[:, 2]) > 0.7

    def has_many(faces: Indices) -> bool:
        facets = faces[small[faces]]
        many_level = len(np.unique(plane_of[facets[level[facets]]])) > _MANY_LEVEL_FACETS
        return many_level or len(np.unique(plane_of[facets])) > _MANY_FACETS

    rough = np.zeros(len(mesh.faces), bool)
    scraps = rough.copy()
    for part in convex.parts_of(mesh):
        share = mesh.area_faces[part[small[part]]].sum() / max(mesh.area_faces[part].sum(), 1e-12)
        solid = convex.solid_of(mesh.vertices, mesh.faces[part])
        if solid.is_empty():
            rough[part] = has_many(part)
            scraps[part] = share > 0.5
        elif share > 0.1 and has_many(part):
            rough[part] = solid.hull().volume() - solid.volume() > convex.TOLERANCE_M / 5 * solid.surface_area()
    # A scan may come in scraps, none of which has many planes.
    return rough | scraps if has_many(np.flatnonzero(scraps)) else rough


def _simplified(points: Floats, faces: Indices) -> Shapes:
    origins = points[faces[:, 0]]
    firsts = points[faces[:, 1]] - origins
    seconds = points[faces[:, 2]] - origins
    areas_m2 = np.cumsum(np.linalg.norm(np.cross(firsts, seconds), axis=1) / 2)
    if areas_m2[-1] > limits.MAX_SCANNED_M2:
        raise ValueError(
            f"its {areas_m2[-1]:,.0f} m² of surface are beyond the limit of {limits.MAX_SCANNED_M2:,} m². Crop it"
        )
    spacing_m = max(_SAMPLE_SPACING_M, math.sqrt(areas_m2[-1] / _MOST_SAMPLES))
    chosen = np.searchsorted(areas_m2, np.arange(0, areas_m2[-1], spacing_m**2))
    # Multiples of these two fill a square more evenly than random numbers do. Its far half is folded back.
    shares = np.arange(len(chosen))[:, None] * [0.7548776662466927, 0.5698402909980532] % 1
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    samples = origins[chosen] + shares[:, :1] * firsts[chosen] + shares[:, 1:] * seconds[chosen]
    if len(samples) < 1000:  # a thing of the size of a shoe
        return Shapes([Piece(trimesh.convex.convex_hull(points[faces.ravel()]).vertices, False)], bounds_of(points))
    return shapes_of_points(samples, max(FINEST_M, 2 * spacing_m))


def shapes_of_mesh(points: Floats, faces: Indices) -> Shapes:
    """With no faces it is a point cloud. Raises `ValueError` with the cause if it makes no site."""
    if not len(faces):
        return shapes_of_points(points)
    if len(faces) > limits.MAX_EXACT_TRIANGLES:
        return _simplified(points, faces)
    mesh = trimesh.Trimesh(points, faces)
    rough = _rough_faces(mesh)
    if rough.all():
        return _simplified(points, faces)
    exact = convex.pieces_of(mesh.vertices, mesh.faces[~rough], limits.MAX_GEOMS // 2)
    if exact is None:
        return _simplified(points, faces)
    if not rough.any():
        return Shapes(exact, bounds_of(points))
    simplified = _simplified(mesh.vertices, mesh.faces[rough])
    return Shapes(exact + simplified.pieces, bounds_of(points), simplified.warnings)
