"""Cuts a walk into strides, so that two walks can be laid over each other whatever their phase."""

from itertools import pairwise

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.evaluation.comparison.walk import ROWS_PER_S, Walk, smoothed

PHASES = np.linspace(0, 1, 51)
_LANDED_N = 30
_LIFTED_N = 12
_SHORTEST_S = 0.2
_LONGEST_S = 1.5


def strides_of(walk: Walk, rows: Bools) -> Indices:
    """The first and the last row of each. A stride runs from one landing of the front right foot to the next."""
    load_n = smoothed(walk.forces_n[:, 0, 2], 0.04)
    decided = np.flatnonzero((load_n > _LANDED_N) | (load_n < _LIFTED_N))
    down = load_n[decided] > _LANDED_N
    landings = decided[1:][down[1:] & ~down[:-1]]
    found = [
        (first, last)
        for first, last in pairwise(landings)
        if rows[first:last].all() and _SHORTEST_S < (last - first) / ROWS_PER_S < _LONGEST_S
    ]
    return np.array(found, int).reshape(-1, 2)


def mean_stride(values: Floats, strides: Indices) -> Floats:
    """At each of `PHASES`."""
    rows = strides[:, :1] + PHASES * np.diff(strides)
    return np.interp(rows, np.arange(len(values)), values).mean(axis=0)


def by_stride(values: Floats, strides: Indices) -> Floats:
    return np.array([values[first:last].mean() for first, last in strides])
