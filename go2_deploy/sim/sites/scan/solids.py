"""From a scan's points to its pieces."""

import itertools

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.sim import limits
from go2_deploy.sim.sites.scan.obstacles import boxes_around
from go2_deploy.sim.sites.scan.patches import Patch, patches_of
from go2_deploy.sim.sites.scan.slabs import Slabs
from go2_deploy.sim.sites.scan.surface import FINEST_M, Surface, surface_of
from go2_deploy.sim.sites.shapes import Piece, Shapes, bounds_of

_TOLERANCES_M = (0.006, 0.012, 0.024)
"""Of a smoothed point from its patch's plane. With the first, the ground is right to within 1 cm."""
_MOST_PATCHES = 3000
_MOST_BOXES = 4000
_NOTABLE_M = 0.1


def _ground(surface: Surface) -> tuple[list[Patch], float]:
    for tolerance_m in _TOLERANCES_M:
        patches = list(itertools.islice(patches_of(surface, tolerance_m), _MOST_PATCHES + 1))
        if len(patches) <= _MOST_PATCHES:
            return patches, tolerance_m
    raise ValueError(f"its ground needs more than the limit of {_MOST_PATCHES:,} flat patches. Crop it")


def _reaching(box: Piece, bottom_z: float) -> Piece:
    points = box.points.copy()
    growth_m = max(points[0, 2] - points[3, 2] - bottom_z, 0) / 2
    points[0, 2] -= growth_m
    points[3, 2] += growth_m
    return Piece(points, True)


def shapes_of_points(points: Floats, voxel_m: float = FINEST_M, solid_below: bool = False) -> Shapes:
    """`solid_below` is for heights that were seen from above. Raises `ValueError` if the points make no site."""
    surface = surface_of(points, voxel_m)
    patches, tolerance_m = _ground(surface)
    slabs = Slabs(surface, patches)
    lowest_z = float(points[:, 2].min())
    pieces: list[Piece] = []
    for patch in sorted(patches, key=lambda patch: -len(patch.members)):
        pieces += slabs.of(patch, patch.anchor[2] - lowest_z if solid_below else 0.0)
        excess = limits.excess(len(pieces))
        if excess:
            raise ValueError(f"{excess}. Crop it")
    tops = [piece.points[: len(piece.points) // 2] for piece in pieces]
    boxes, excess_m = boxes_around(surface, ~slabs.explained, _MOST_BOXES)
    if not pieces + boxes:
        raise ValueError("its points make no surface")
    bounds_m = bounds_of(np.vstack(tops + [box.corners() for box in boxes]))
    if tops:  # a box reaches a little into the ground
        bounds_m[0, 2] = np.vstack(tops)[:, 2].min()
    pieces += [_reaching(box, lowest_z) for box in boxes] if solid_below else boxes

    warnings = []
    if tolerance_m > _TOLERANCES_M[0]:
        error_cm = tolerance_m / _TOLERANCES_M[0]
        warnings.append(f"it has so much uneven ground that this is kept only to within {error_cm:g} cm. Crop it")
    if excess_m > _NOTABLE_M:
        warnings.append(f"it has so many obstacles that some are {100 * excess_m:.0f} cm too large. Crop it")
    return Shapes(pieces, bounds_m, warnings, from_points=True)
