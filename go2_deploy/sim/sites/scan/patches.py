"""Sorts the points of the ground into flat patches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.sim.sites.scan.surface import Surface

_FEWEST_POINTS = 5
_FURTHEST_M = 5.0
"""From a patch's first point, along either axis. It bounds the work on one outline."""
_ALIGNED = 0.9
_RIM_STEPS = 2
_SLOPE_WEIGHT_M2 = 0.004
"""Of the first point's own slope, in the fit."""


@dataclass(frozen=True)
class Patch:
    members: Indices
    anchor: Floats
    """A point of its plane."""
    slope: Floats
    """Its rise along x and along y."""

    def z_at(self, places: Floats) -> Floats:
        return np.asarray(self.anchor[2] + (places[:, :2] - self.anchor[:2]) @ self.slope)


def _beside(surface: Surface, points: Indices, free: Bools) -> Indices:
    near = surface.neighbours[points].ravel()
    return np.unique(near[free[near]])


def _grown(surface: Surface, seed: int, free: Bools, tolerance_m: float) -> Patch:
    """Outward from the seed, with the plane fitted anew at each step. Its points are no longer `free`."""
    origin = surface.points[seed]
    slope = -surface.normals[seed, :2] / surface.normals[seed, 2]
    gram = np.diag([_SLOPE_WEIGHT_M2, _SLOPE_WEIGHT_M2, 0])
    moments = np.append(_SLOPE_WEIGHT_M2 * slope, 0)
    rings = [np.array([seed])]
    while len(rings[-1]):
        free[rings[-1]] = False
        terms = surface.points[rings[-1]] - origin
        heights = terms[:, 2].copy()
        terms[:, 2] = 1
        gram += terms.T @ terms
        moments += heights @ terms
        plane = np.linalg.solve(gram, moments)
        upward = np.array([-plane[0], -plane[1], 1])
        near = _beside(surface, rings[-1], free)
        offsets = surface.points[near] - origin
        fits = np.abs(offsets @ upward - plane[2]) < tolerance_m
        fits &= surface.normals[near] @ upward > _ALIGNED * np.sqrt(upward @ upward)
        rings.append(near[fits & (np.abs(offsets).max(axis=1) < _FURTHEST_M)])
    return Patch(np.concatenate(rings), origin + np.array([0, 0, plane[2]]), plane[:2])


def patches_of(surface: Surface, tolerance_m: float) -> Iterator[Patch]:
    """The smoothest places grow first."""
    tolerance_m = max(tolerance_m, surface.noise_m)
    band_m = max(1.3 * tolerance_m, 2.5 * surface.noise_m)
    growable = np.isfinite(surface.roughness_m)
    untried = growable.copy()
    unclaimed = ~surface.stray
    for seed in np.argsort(surface.roughness_m, kind="stable")[: growable.sum()].tolist():
        if not (untried[seed] and growable[seed]):
            continue
        patch = _grown(surface, seed, growable, tolerance_m)
        if len(patch.members) < _FEWEST_POINTS:
            untried[patch.members] = False
            growable[patch.members] = True
            continue
        # Points on an edge have no normal of their own, so the rim is taken by its height alone.
        rims = [patch.members]
        unclaimed[patch.members] = False
        for _ in range(_RIM_STEPS):
            near = _beside(surface, rims[-1], unclaimed)
            points = surface.points[near]
            rims.append(near[np.abs(points[:, 2] - patch.z_at(points)) < band_m])
            unclaimed[rims[-1]] = growable[rims[-1]] = False
        yield Patch(np.concatenate(rims), patch.anchor, patch.slope)
