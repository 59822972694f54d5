"""Plane geometry: straight sides for a ragged outline, and convex polygons that cover a shape."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from manifold3d import CrossSection, JoinType, triangulate

from go2_deploy.base.arrays import Floats

_OVERLAP_M = 0.15
_SLACK_M = 0.01
"""The pieces may fall this far short of an outline."""
_CRACK_M = 0.002
"""What is narrower than this is not worth a piece."""
_LEAST_M2 = 1e-3
_TOUCH_M = 1e-6
_LEFT = np.array([[0, 1], [-1, 0]])
"""A row vector times this is turned a quarter to the left."""


def _nearest_on(starts: Floats, ends: Floats, points: Floats) -> Floats:
    """The points of segments that are nearest to `points`."""
    along = ends - starts
    shares = ((points - starts) * along).sum(axis=-1) / np.maximum((along * along).sum(axis=-1), 1e-18)
    return np.asarray(starts + shares.clip(0, 1)[..., None] * along)


def bends(line: Floats, tolerance_m: float) -> list[int]:
    """The points, with both ends, that keep a line within the tolerance. This is Douglas and Peucker's method."""
    kept = [0]
    waiting = [len(line) - 1]
    while waiting:
        stretch = line[kept[-1] : waiting[-1] + 1]
        errors_m = np.linalg.norm(stretch - _nearest_on(stretch[0], stretch[-1], stretch), axis=1)
        if errors_m.max() > tolerance_m:
            waiting.append(kept[-1] + int(errors_m.argmax()))
        else:
            kept.append(waiting.pop())
    return kept


def straightened(ring: Floats, tolerance_m: float) -> Floats:
    """Each side is fitted to its stretch of the ring, since a side from bend to bend would keep their noise."""
    ring = np.roll(ring, -int(np.linalg.norm(ring - ring.mean(axis=0), axis=1).argmax()), axis=0)
    ring = np.vstack([ring, ring[:1]])
    kept = bends(ring, tolerance_m)
    if len(kept) < 4:
        return ring[: -1 : max(len(ring) // 8, 1)]
    stretches = [ring[first : last + 1] for first, last in pairwise(kept)]
    middles = np.array([stretch.mean(axis=0) for stretch in stretches])
    scatters = [(stretch - middle).T @ (stretch - middle) for stretch, middle in zip(stretches, middles, strict=True)]
    normals = np.linalg.eigh(np.array(scatters))[1][..., 0]
    across = normals[:, :, None] * normals[:, None]
    pulls = across @ middles[..., None]
    # A corner is where its two sides meet. A weak pull keeps it near its bend if they are nearly parallel.
    weak = 0.03
    stiffness = across + np.roll(across, 1, axis=0) + weak * np.eye(2)
    return np.linalg.solve(stiffness, pulls + np.roll(pulls, 1, axis=0) + weak * ring[kept[:-1], :, None])[..., 0]


def _inner_point(shape: CrossSection) -> Floats:
    rings = shape.to_polygons()
    triangles = np.vstack(rings)[triangulate(rings)]
    areas = np.abs(np.linalg.det(triangles[:, 1:] - triangles[:, :1]))
    return np.asarray(triangles[areas.argmax()].mean(axis=0))


def _clipped(polygon: Floats, normal: Floats, limit: float) -> Floats:
    beyond = (polygon @ normal - limit).tolist()
    kept = []
    for at, here in enumerate(beyond):
        before = beyond[at - 1]
        if before * here < 0:
            kept.append(polygon[at - 1] + (polygon[at] - polygon[at - 1]) * before / (before - here))
        if here <= 0:
            kept.append(polygon[at])
    return np.array(kept)


def _clear_of(polygon: Floats, starts: Floats, ends: Floats, seed: Floats) -> Floats:
    """A large convex part of the polygon around the seed, which none of the sides enters."""
    while len(starts):
        toward = _nearest_on(starts, ends, seed) - seed
        distances_m = np.linalg.norm(toward, axis=1)
        side = int(distances_m.argmin())
        if distances_m[side] > np.linalg.norm(polygon - seed, axis=1).max():
            break
        normal = (ends[side] - starts[side]) @ _LEFT
        normal /= np.copysign(np.linalg.norm(normal) + 1e-15, normal @ toward[side])
        if normal @ toward[side] < distances_m[side] / 2:  # the side's own line would pass close by the seed
            normal = toward[side] / distances_m[side]
        limit = float(normal @ (seed + toward[side]))
        polygon = _clipped(polygon, normal, limit)
        at_start = starts @ normal - limit
        at_end = ends @ normal - limit
        left = np.minimum(at_start, at_end) < -_TOUCH_M
        left[side] = False
        shares = at_start / np.where(at_start == at_end, 1, at_start - at_end)
        crossings = starts + shares[:, None] * (ends - starts)
        starts = np.where(at_start[:, None] > 0, crossings, starts)[left]
        ends = np.where(at_end[:, None] > 0, crossings, ends)[left]
    return polygon


def _matters(shape: CrossSection) -> bool:
    bounds = np.reshape(shape.bounds(), (2, 2))
    return bool(shape.area() > max(_LEAST_M2, _CRACK_M * np.linalg.norm(bounds[1] - bounds[0])))


def convex_cover(needed: list[Floats], allowed: list[Floats]) -> Iterator[Floats]:
    """Convex polygons that cover one shape and stay inside another. They overlap, so that no seam runs between them."""
    whole = CrossSection.even_odd(allowed)
    if whole.is_empty():
        return
    starts = np.vstack(whole.to_polygons())
    ends = np.vstack([np.roll(ring, -1, axis=0) for ring in whole.to_polygons()])
    waiting = (CrossSection.even_odd(needed) ^ whole.offset(-_SLACK_M, JoinType.Miter)).decompose()
    for _ in range(4 * len(starts)):
        while waiting and not _matters(waiting[-1]):
            waiting.pop()
        if not waiting:
            return
        rest = waiting.pop()
        around = rest.hull().offset(_OVERLAP_M, JoinType.Miter).to_polygons()[0]
        polygon = _clear_of(around, starts, ends, _inner_point(rest))
        piece = CrossSection.even_odd([polygon])
        if _matters(piece):
            yield polygon
        waiting += (rest - piece.offset(_CRACK_M / 2, JoinType.Miter)).decompose()
