"""Thins a scan's points evenly, and finds the surface at each."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from go2_deploy.base.arrays import Bools, Floats, Indices

FINEST_M = 0.03
_MOST_POINTS = 2_500_000
_NEIGHBOURS = 14
_CHUNK = 100_000
_PROBES = 2000
_WIDEST_SPACING_M = 0.2
_STEEPEST_NORMAL_Z = 0.7


@dataclass(frozen=True)
class Surface:
    points: Floats
    """Where a point is on the ground, its height is smoothed."""
    neighbours: Indices
    normals: Floats
    spacings_m: Floats
    """How far apart the points are around each one."""
    roughness_m: Floats
    """It is infinite where a point is on no ground: on a wall, an edge or by itself."""
    noise_m: float

    @property
    def stray(self) -> Bools:
        return self.spacings_m > _WIDEST_SPACING_M


def thinned(points: Floats, weights: Floats, voxel_m: float) -> tuple[Floats, Floats]:
    """The mean of the points in each voxel, and their weight."""
    # Off the round numbers, on which a drawn surface would lie.
    cells = ((points - points.min(axis=0)) / voxel_m + 0.37).astype(np.int64)
    _, voxels = np.unique(np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1), return_inverse=True)
    totals = np.bincount(voxels, weights).astype(float)
    return np.column_stack([np.bincount(voxels, weights * along) / totals for along in points.T]), totals


def _spread(around: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """For each group of points: its mean, its deviations from the least up, and the direction of the least."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    means = (shares[:, None] @ around)[:, 0]
    offsets = around - means[:, None]
    variances, directions = np.linalg.eigh((offsets * shares[..., None]).transpose(0, 2, 1) @ offsets)
    return means, np.sqrt(np.abs(variances)), directions[..., 0]


def _noise_m(points: Floats, weights: Floats) -> float:
    """Judged by the flatter places, since the others have edges in them."""
    probes = points[:: max(len(points) // _PROBES, 1)]
    _, near = KDTree(points, balanced_tree=False).query(probes, min(2 * _NEIGHBOURS, len(points)))
    return float(np.quantile(_spread(points[near], weights[near])[1][:, 0], 0.25))


def _level_heights(points: Floats, around: Floats, spacings_m: Floats, band_m: float) -> Floats:
    """Of the level face that each point is on, or NaN. This finds a tread that is too narrow for a plane's fit."""
    offsets = around - points[:, None]
    level = np.abs(offsets[..., 2]) < band_m
    _, deviations_m, _ = _spread(offsets[..., :2], level.astype(float))
    overhead = (offsets[..., 2] > 2 * band_m) & (np.linalg.norm(offsets[..., :2], axis=2) < 0.6 * spacings_m[:, None])
    wide = (deviations_m[:, 0] > np.maximum(0.35 * spacings_m, 0.7 * band_m)) & (level.sum(axis=1) >= 5)
    heights = (around[..., 2] * level).sum(axis=1) / level.sum(axis=1)
    return np.where(wide & ~overhead.any(axis=1), heights, np.nan)


def _fitted(
    points: Floats, around: Floats, weights: Floats, spacings_m: Floats, noise_m: float
) -> tuple[Floats, Floats, Floats]:
    """Each point's smoothed height, its normal and its roughness."""
    means, deviations_m, normals = _spread(around, weights)
    normals *= np.copysign(1, normals[:, 2:])
    flat_m = max(0.004, 1.6 * noise_m)
    flat = (deviations_m[:, 0] < flat_m) & (deviations_m[:, 1] > 0.35 * spacings_m)
    ground = flat & (normals[:, 2] > _STEEPEST_NORMAL_Z)
    heights = points[:, 2].copy()
    heights[ground] -= ((points - means) * normals).sum(axis=1)[ground] / normals[ground, 2]
    roughness_m = np.where(ground, deviations_m[:, 0], np.inf)

    bent = np.flatnonzero(~flat)
    level_z = _level_heights(points[bent], around[bent], spacings_m[bent], max(0.006, 2.5 * noise_m))
    level = bent[np.isfinite(level_z)]
    heights[level] = level_z[np.isfinite(level_z)]
    normals[level] = 0, 0, 1
    roughness_m[level] = flat_m + deviations_m[level, 0]
    return heights, normals, roughness_m


def surface_of(points: Floats, voxel_m: float = FINEST_M) -> Surface:
    """Raises `ValueError` if the points make none."""
    points, weights = thinned(points, np.ones(len(points)), voxel_m)
    if len(points) < 2 * _NEIGHBOURS:
        raise ValueError("it has too few points to make a surface")
    noise_m = _noise_m(points, weights)
    coarser_m = min(4 * noise_m, 0.1)  # or a point's neighbours would be a ball of noise
    while coarser_m > voxel_m or len(points) > _MOST_POINTS:
        voxel_m = max(coarser_m, 1.2 * voxel_m)
        points, weights = thinned(points, weights, voxel_m)

    tree = KDTree(points, balanced_tree=False)
    neighbours = np.empty((len(points), _NEIGHBOURS), np.int32)
    smoothed = points.copy()
    normals = np.empty_like(points)
    spacings_m = np.empty(len(points))
    roughness_m = np.empty(len(points))
    for first in range(0, len(points), _CHUNK):
        some = slice(first, first + _CHUNK)
        distances_m, near = tree.query(points[some], _NEIGHBOURS)
        neighbours[some] = near
        spacings_m[some] = np.maximum(distances_m[:, -1] * np.sqrt(np.pi / _NEIGHBOURS), voxel_m)
        fitted = _fitted(points[some], points[near], weights[near], spacings_m[some], noise_m)
        smoothed[some, 2], normals[some], roughness_m[some] = fitted
    surface = Surface(smoothed, neighbours.astype(np.int64), normals, spacings_m, roughness_m, noise_m)
    if surface.stray.mean() > 0.5:
        raise ValueError(
            f"its points are about {np.median(spacings_m):.2g} m apart, and over {_WIDEST_SPACING_M:g} m they make no "
            "surface. It is too sparse, or not in metres"
        )
    roughness_m[surface.stray] = np.inf
    return surface
