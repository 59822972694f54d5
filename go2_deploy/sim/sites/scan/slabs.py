"""Gives each patch of ground its outline and its depth."""

from collections.abc import Iterator

import contourpy
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.sim.sites.scan import polygons
from go2_deploy.sim.sites.scan.patches import Patch
from go2_deploy.sim.sites.scan.surface import Surface
from go2_deploy.sim.sites.shapes import Piece

_THINNEST_M = 0.08
_HOLE_M = 0.25
"""A hole in which nothing lower was seen is closed up to this width."""
_REACH_M = 0.2
"""How far a slab goes on under what is higher."""
_STEP_M = 0.27
"""A slab is solid down to ground that lies beside it, if that is no further down than this."""
_LIP_M = 0.004
_LAYER_M = 0.025
_DEEPEST_M = 1.0


class _Raster:
    """A fine grid around one patch."""

    def __init__(self, places: Floats, margin_m: float, spacing_m: float) -> None:
        self.low = places.min(axis=0) - margin_m
        self.high = places.max(axis=0) + margin_m
        self.cell_m = max(spacing_m / 3, float((self.high - self.low).max()) / 600)
        self._shape = tuple(self.cells(self.high[None])[axis][0] + 1 for axis in (0, 1))

    def cells(self, places: Floats) -> tuple[Indices, ...]:
        return tuple(np.rint((places[:, :2] - self.low) / self.cell_m).astype(int).T)

    def distances_m(self, places: Floats) -> Floats:
        """From each cell to the nearest of these."""
        if not len(places):
            return np.full(self._shape, np.inf)
        empty = np.ones(self._shape, bool)
        empty[self.cells(places)] = False
        return self.depths_m(empty)

    def depths_m(self, mask: Bools) -> Floats:
        """How far each cell is inside the mask."""
        return np.asarray(ndimage.distance_transform_edt(mask, self.cell_m))

    def closed(self, distances_m: Floats, radius_m: float, rim_m: float) -> Bools:
        """Around some places and between them, wherever a disc of this radius cannot get."""
        return self.depths_m(np.pad(distances_m[1:-1, 1:-1] <= radius_m, 1)) > radius_m - rim_m

    def outline(self, mask: Bools, spacing_m: float) -> list[Floats]:
        """Rings with straight sides, and without the ripple of single points."""
        blurred = np.pad(ndimage.gaussian_filter(mask.astype(float), spacing_m / 2 / self.cell_m), 1)
        lines = contourpy.contour_generator(z=blurred.T, line_type="Separate").lines(0.5)
        rings = (self.low + (np.asarray(line)[:-1] - 1) * self.cell_m for line in lines)
        straight = (polygons.straightened(ring, 0.6 * spacing_m) for ring in rings)
        return [ring for ring in straight if len(ring) > 2]


class Slabs:
    def __init__(self, surface: Surface, patches: list[Patch]) -> None:
        self._surface = surface
        self._points = surface.points.copy()
        self._labels = np.full(len(surface.points), -1)
        for label, patch in enumerate(patches):
            self._labels[patch.members] = label
            self._points[patch.members, 2] = patch.z_at(surface.points[patch.members])
        self._from_above = KDTree(self._points[:, :2], balanced_tree=False)
        self._covered = np.zeros(len(surface.points), bool)
        self.explained = (self._labels >= 0) | surface.stray
        """The points that the slabs so far stand for."""

    def _within(self, raster: _Raster) -> Indices:
        half_m = (raster.high - raster.low) / 2
        found = self._from_above.query_ball_point(raster.low + half_m, half_m.max(), p=np.inf, return_sorted=False)
        near = np.array(found)
        return np.asarray(near[(np.abs(self._points[near, :2] - raster.low - half_m) < half_m).all(axis=1)])

    def _lower_ground(self, near: Indices, heights_m: Floats, apart_m: Floats, spacing_m: float) -> Bools:
        """Which points bound a patch. Those of a surface that runs on beneath it, such as a ceiling, do not."""
        lower = (self._labels[near] >= 0) & (heights_m < -_LIP_M) & (heights_m > -_DEEPEST_M) & (apart_m < 2 * _REACH_M)
        deep = np.flatnonzero(lower & (heights_m < -_LAYER_M))
        _, patches = np.unique(self._labels[near[deep]], return_inverse=True)
        covered = np.bincount(patches, apart_m[deep] < spacing_m)
        close = np.bincount(patches, apart_m[deep] < 4 * spacing_m)
        lower[deep[(covered > 0.7 * close)[patches]]] = False
        return lower

    def of(self, patch: Patch, least_depth_m: float = 0.0) -> Iterator[Piece]:
        """There is none for a patch that earlier slabs have in them, so take the large patches first."""
        if self._covered[patch.members].mean() > 0.9:
            return
        own = self._points[patch.members]
        spacing_m = float(np.median(self._surface.spacings_m[patch.members]))
        radius_m = max(_HOLE_M / 2, 2 * spacing_m)
        raster = _Raster(own[:, :2], _REACH_M + radius_m, spacing_m)
        near = self._within(raster)
        points = self._points[near]
        cells = raster.cells(points)
        heights_m = points[:, 2] - patch.z_at(points)

        to_own_m = raster.distances_m(own)
        lower = self._lower_ground(near, heights_m, to_own_m[cells], spacing_m)
        upon = (heights_m >= -_LIP_M) & (heights_m < _STEP_M) & ~self._surface.stray[near]
        mask = raster.closed(raster.distances_m(points[upon]), radius_m, 0.6 * spacing_m) & (to_own_m < _REACH_M)
        if lower.any():
            mask &= to_own_m < raster.distances_m(points[lower])
            mask |= raster.closed(to_own_m, spacing_m, 0)  # a nosing has ground under it

        steps_m = -heights_m[lower & (heights_m > -_STEP_M) & (to_own_m[cells] < _REACH_M)]
        depth_m = max(_THINNEST_M, least_depth_m, np.quantile(steps_m, 0.9) + 0.02 if len(steps_m) else 0)
        slack_m = max(0.025, 3 * self._surface.noise_m)
        beside = raster.depths_m(~mask)[cells] < max(slack_m, spacing_m)
        self.explained[near[beside & (heights_m < slack_m) & (heights_m > -depth_m - slack_m)]] = True

        self._covered[near[mask[cells] & (heights_m < 2 * _LIP_M) & (heights_m > -depth_m)]] = True

        needed = raster.outline(raster.closed(to_own_m, radius_m, 0.6 * spacing_m), spacing_m)
        for polygon in polygons.convex_cover(needed, raster.outline(mask, spacing_m)):
            top = np.column_stack([polygon, patch.z_at(polygon)])
            yield Piece(np.vstack([top, top - [0, 0, depth_m]]), False)
