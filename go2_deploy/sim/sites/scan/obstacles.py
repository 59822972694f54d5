"""Puts upright boxes around the points that are no ground: walls, furniture and the like."""

import heapq
import itertools
import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.sim.sites.scan.surface import Surface, thinned
from go2_deploy.sim.sites.shapes import Piece

_VOXEL_M = 0.05
_FEWEST_NEIGHBOURS = 3
_THINNEST_M = 0.04
_BULGE_M = 0.07
"""How far any part of a box may be from a point."""
_WALL_HOLE_M = 0.12
"""The same for a thin box, in which that is half the width of a hole."""
_FAR_M = 0.6
_MOST_PROBES = 1500


@dataclass(frozen=True)
class _Box:
    members: Indices
    axes: Floats
    low: Floats
    high: Floats
    """These two are along its axes."""

    def piece(self) -> Piece:
        middle = (self.low + self.high) / 2 @ self.axes
        return Piece(np.vstack([middle, self.axes * (self.high - self.low)[:, None] / 2]), True)


def _turned(yaw_rad: float) -> Floats:
    cos = math.cos(yaw_rad)
    sin = math.sin(yaw_rad)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


class _Boxer:
    def __init__(self, surface: Surface, chosen: Bools) -> None:
        originals = np.flatnonzero(chosen)
        points, _ = thinned(surface.points[originals], np.ones(len(originals)), _VOXEL_M)
        sources = originals[KDTree(surface.points[originals], balanced_tree=False).query(points)[1]]
        spacings_m = np.maximum(surface.spacings_m[sources], _VOXEL_M)
        company_m = KDTree(points, balanced_tree=False).query(points, [_FEWEST_NEIGHBOURS + 1])[0][:, 0]
        # A speck that floats near a surface has neighbours in the scan, but none among these.
        kept = company_m < 2.3 * np.minimum(spacings_m, 2 * np.median(surface.spacings_m))
        normals = surface.normals[sources[kept]]
        self.points = points[kept]
        self._spacings_m = spacings_m[kept]
        self._facings = (normals[:, 0] + 1j * normals[:, 1]) ** 4  # the same for walls at right angles
        self._tree = KDTree(self.points, balanced_tree=False)
        self._thin_m = 0.07 + 6 * surface.noise_m

    def around(self, members: Indices) -> _Box:
        points = self.points[members]
        offsets = (points[:, 0] + 1j * points[:, 1]) - complex(*points[:, :2].mean(axis=0))
        yaws_rad = float(np.angle(self._facings[members].sum())) / 4, float(np.angle((offsets**2).sum())) / 2
        axes = min(map(_turned, yaws_rad), key=lambda axes: np.prod(np.ptp(points @ axes[:2].T, axis=0) + _VOXEL_M))
        along = points @ axes.T
        low = along.min(axis=0)
        high = along.max(axis=0)
        # It grows to meet its neighbours, but neither out of a wall's face nor up into the way of a foot.
        gap_m = self._spacings_m[members].mean()
        growth_m = np.where(high - low > self._thin_m, gap_m, np.maximum(_THINNEST_M - (high - low), 0))
        return _Box(members, axes, low - growth_m * [0.5, 0.5, 1], high + growth_m * [0.5, 0.5, 0])

    def excess_m(self, box: _Box) -> float:
        """By how much it reaches further from the points than it may."""
        sizes_m = box.high - box.low
        step_m = max(_BULGE_M, math.sqrt(np.prod(np.sort(sizes_m)[1:]) / _MOST_PROBES))
        step_m = max(step_m, float(np.cbrt(sizes_m.prod() / _MOST_PROBES)))
        counts = np.ceil(sizes_m / step_m).astype(int) + 1
        probes = box.low + np.indices(counts).reshape(3, -1).T * sizes_m / (counts - 1)
        furthest_m = self._tree.query(probes @ box.axes, distance_upper_bound=_FAR_M)[0].max()
        spacing_m = self._spacings_m[box.members].mean()
        allowed_m = _WALL_HOLE_M if sizes_m[:2].min() <= self._thin_m else _BULGE_M
        return float(min(furthest_m, _FAR_M + sizes_m.prod()) - allowed_m * spacing_m / _VOXEL_M)

    def halves(self, box: _Box) -> list[_Box]:
        """By the cut that leaves the points in the least room."""
        along = self.points[box.members] @ box.axes.T
        counts = np.arange(1, len(along))
        cuts = []
        for axis in range(3):
            order = np.argsort(along[:, axis], kind="stable")
            before, after = (
                (np.maximum.accumulate(run) - np.minimum.accumulate(run) + _VOXEL_M).prod(axis=1)[:-1]
                for run in (along[order], along[order[::-1]])
            )
            costs = before * counts + (after * counts)[::-1]
            cuts.append((costs.min(), np.split(box.members[order], [costs.argmin() + 1])))
        return [self.around(members) for members in min(cuts, key=lambda cut: cut[0])[1]]


def boxes_around(surface: Surface, chosen: Bools, most: int) -> tuple[list[Piece], float]:
    """The worst box is halved until all fit, or there are `most`. It also returns by how much the worst does not."""
    if chosen.sum() <= _FEWEST_NEIGHBOURS:
        return [], 0.0
    boxer = _Boxer(surface, chosen)
    if not len(boxer.points):
        return [], 0.0
    turns = itertools.count()
    boxes: list[tuple[float, int, _Box]] = []
    fresh = [boxer.around(np.arange(len(boxer.points)))]
    while True:
        for box in fresh:
            heapq.heappush(boxes, (-boxer.excess_m(box) if len(box.members) > 1 else 0.0, next(turns), box))
        if boxes[0][0] >= 0 or len(boxes) >= most:
            return [box.piece() for _, _, box in boxes], max(-boxes[0][0], 0.0)
        fresh = boxer.halves(heapq.heappop(boxes)[2])
