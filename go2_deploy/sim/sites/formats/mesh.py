"""What a file holds, and how its polygons become triangles."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from manifold3d import triangulate

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.sim import limits


@dataclass(frozen=True)
class Mesh:
    points: Floats
    faces: Indices = field(default_factory=lambda: np.zeros((0, 3), int))
    """Triangles. A point cloud has none."""
    up: str | None = None
    """The axis, if the format says."""


def require_few(count: int, what: str) -> None:
    if count > limits.MAX_SCAN:
        raise ValueError(f"its {count:,} {what} are beyond the limit of {limits.MAX_SCAN:,}. Crop it, or thin it")


def joined(meshes: Sequence[Mesh], up: str | None = None) -> Mesh:
    firsts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    points = np.vstack([np.zeros((0, 3)), *(mesh.points for mesh in meshes)])
    faces = [mesh.faces + first for mesh, first in zip(meshes, firsts, strict=False)]
    return Mesh(points, np.vstack([np.zeros((0, 3), int), *faces]), up)


def transformed(mesh: Mesh, matrix: Floats) -> Mesh:
    """A mirror would turn the faces inside out, so they are turned back."""
    faces = mesh.faces[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else mesh.faces
    return Mesh(mesh.points @ matrix[:3, :3].T + matrix[:3, 3], faces, mesh.up)


def _concave(corners: Floats, normal: Floats) -> Indices:
    across = int(np.abs(normal).argmax())
    flat = corners[:, [(across + 1) % 3, (across + 2) % 3]] * [np.sign(normal[across]), 1]
    return np.asarray(triangulate([np.ascontiguousarray(flat)]), int)


def triangles_of(points: Floats, corners: Indices, counts: Indices) -> Indices:
    """`corners` has the polygons' points in a row, and `counts` says how many each has. A polygon may be concave."""
    if len(corners) and not 0 <= corners.min() <= corners.max() < len(points):
        raise ValueError("a face names a vertex that the file does not have")
    require_few(int(np.maximum(counts - 2, 0).sum()), "triangles")
    firsts = np.cumsum(counts) - counts
    triangles = [corners[firsts[counts == 3, None] + np.arange(3)]]
    for count in np.unique(counts[counts > 3]).tolist():
        polygons = corners[firsts[counts == count, None] + np.arange(count)]
        spokes = points[polygons[:, 1:]] - points[polygons[:, :1]]
        crossed = np.cross(spokes[:, :-1], spokes[:, 1:])
        normals = crossed.sum(axis=1)
        # A fan from the first corner is right unless one of its triangles folds back.
        folded = (np.einsum("pti,pi->pt", crossed, normals) < 0).any(axis=1)
        fan = [(0, at, at + 1) for at in range(1, count - 1)]
        triangles.append(polygons[~folded][:, fan].reshape(-1, 3))
        for polygon, normal in zip(polygons[folded], normals[folded], strict=True):
            triangles.append(polygon[_concave(points[polygon] - points[polygon[0]], normal)])
    return np.vstack(triangles).astype(np.int64)
