"""Every place of a grid where a foot could stand, on any floor, and the steps that join them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.sim.floors import Floors

WEST, EAST, SOUTH, NORTH = range(4)


class Footholds:
    """They are numbered. The last stands for none: it has no height, and is the neighbour beyond a wall or an edge."""

    def __init__(self, floors: Floors, max_step_m: float) -> None:
        self.floors = floors
        present = np.isfinite(floors.heights)
        self.none = int(present.sum())
        self.by_cell = np.full(present.shape, self.none, np.int32)
        """By layer and cell, as the floors' heights are."""
        self.by_cell[present] = np.arange(self.none)
        self.cells = np.append(np.nonzero(present)[1], 0)
        self.z = np.append(floors.heights[present], np.nan)
        rows, columns = floors.grid.shape
        row, column = np.divmod(self.cells, columns)
        sides = (column > 0, -1), (column < columns - 1, 1), (row > 0, -columns), (row < rows - 1, columns)
        self.beside = np.array([self._steps(inside, shift, max_step_m) for inside, shift in sides])
        """By side, the foothold that one step leads to."""

    def _steps(self, inside: Bools, shift: int, max_step_m: float) -> Indices:
        found = np.full(len(self.z), self.none, np.int32)
        least_m = np.where(inside, max_step_m + 1e-6, -1)
        for layer in self.by_cell:
            there = layer.take(self.cells + shift, mode="clip")
            step_m = np.abs(self.z[there] - self.z)
            nearer = step_m < least_m
            found[nearer] = there[nearer]
            least_m[nearer] = step_m[nearer]
        return found

    def points_m(self, footholds: Indices) -> Floats:
        grid = self.floors.grid
        row, column = np.divmod(self.cells[footholds], len(grid.xs))
        return np.column_stack([grid.xs[column], grid.ys[row], self.z[footholds]])

    def under(self, x: float, y: float, z: float) -> int:
        """The highest that is below this point."""
        grid = self.floors.grid
        column = round((x - grid.xs[0]) / grid.cell_m)
        row = round((y - grid.ys[0]) / grid.cell_m)
        if not (0 <= column < len(grid.xs) and 0 <= row < len(grid.ys)):
            return self.none
        stack = self.by_cell[:, row * len(grid.xs) + column]
        below = stack[self.z[stack] <= z]
        return int(below[-1]) if len(below) else self.none

    def around(self, combine: np.ufunc, values: NDArray[Any], cells: int) -> NDArray[Any]:
        """Combines each one's value with those of the square that reaches this far from it."""
        for one_way, other_way in (self.beside[:SOUTH], self.beside[SOUTH:]):
            for _ in range(cells):
                values = combine(values, combine(values[one_way], values[other_way]))
        return values

    def _pairs(self, diagonal: bool) -> Iterator[tuple[Indices, float]]:
        yield self.beside[EAST], 1.0
        yield self.beside[NORTH], 1.0
        for side in (EAST, WEST) if diagonal else ():
            yield self.beside[NORTH][self.beside[side]], 2**0.5

    def graph(self, kinds: NDArray[Any], diagonal: bool = False) -> sparse.csr_matrix:
        """The length of each step between two footholds of one kind. Those of the kind 0, or False, take none."""
        members = np.flatnonzero(kinds[:-1])
        starts = []
        ends = []
        lengths_m = []
        for neighbours, cells in self._pairs(diagonal):
            joined = members[(kinds[neighbours[members]] == kinds[members]) & (neighbours[members] != self.none)]
            starts.append(joined)
            ends.append(neighbours[joined])
            lengths_m.append(np.full(len(joined), cells * self.floors.grid.cell_m))
        steps = np.concatenate(starts), np.concatenate(ends)
        return sparse.csr_matrix((np.concatenate(lengths_m), steps), shape=(len(self.z), len(self.z)))

    def regions(self, kinds: NDArray[Any]) -> Indices:
        """A number for each, which those share that `graph` joins."""
        return np.asarray(csgraph.connected_components(self.graph(kinds), directed=False)[1])
