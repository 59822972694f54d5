"""What is solid above each point of a grid, and so where a robot has a floor. A point may have several."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import mujoco
import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.robots.go2.model import Geom

HEADROOM_M = 0.5
PART_MARK = " #"
"""In a geom's name, it parts what users call a thing from the number of one piece of it."""
_FAR_M = 1e4
_SEAM_M = 1e-4
_STEEP_NORMAL_Z = 0.3
_SPOT_M = 0.1
_BOX_NORMALS = np.vstack([np.eye(3), -np.eye(3)])


@dataclass(frozen=True)
class Grid:
    """Points a cell apart, along the axes of a frame that is turned by `yaw_rad` about `origin_m`."""

    xs: Floats
    ys: Floats
    cell_m: float
    origin_m: tuple[float, float] = (0.0, 0.0)
    yaw_rad: float = 0.0

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys), len(self.xs)

    @property
    def axes(self) -> Floats:
        cos = math.cos(self.yaw_rad)
        sin = math.sin(self.yaw_rad)
        return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def bounds(model: mujoco.MjModel, positions: Floats, turns: Floats, geoms: Indices) -> tuple[Floats, Floats]:
    """The least and the greatest corner of each geom, if it has this position and rotation matrix."""
    centres = positions + np.einsum("gij,gj->gi", turns, model.geom_aabb[geoms, :3])
    reach = np.einsum("gij,gj->gi", np.abs(turns), model.geom_aabb[geoms, 3:])
    endless = (model.geom_type[geoms] == Geom.mjGEOM_PLANE)[:, None]
    return np.where(endless, -np.inf, centres - reach), np.where(endless, np.inf, centres + reach)


def _hull_sides(model: mujoco.MjModel, mesh: int) -> tuple[Floats, Floats, Floats]:
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]].astype(float)
    # The graph is its counts of vertices and faces, two lists by vertex, the edges, and then the faces.
    graph = model.mesh_graph[model.mesh_graphadr[mesh] :]
    hull = vertices[graph[2 + 3 * graph[0] + 3 * graph[1] :][: 3 * graph[1]].reshape(-1, 3)]
    normals = np.cross(hull[:, 1] - hull[:, 0], hull[:, 2] - hull[:, 0])
    lengths = np.linalg.norm(normals, axis=1)
    real = lengths > 1e-12
    normals = normals[real] / lengths[real, None]
    reaches = normals @ vertices[graph[2 + graph[0] :][: graph[0]]].T
    return normals, reaches.max(axis=1), np.ptp(reaches, axis=1)


def _sides(model: mujoco.MjModel, geom: int) -> tuple[Floats, Floats, Floats] | None:
    """Of a geom with flat sides: their normals, how far each is from its centre, and its width along each."""
    kind = model.geom_type[geom]
    half_m = np.tile(model.geom_size[geom], 2)
    if kind == Geom.mjGEOM_PLANE:
        return _BOX_NORMALS[2:3], np.zeros(1), np.full(1, np.inf)
    if kind == Geom.mjGEOM_BOX:
        return _BOX_NORMALS, half_m, 2 * half_m
    return _hull_sides(model, model.geom_dataid[geom]) if kind == Geom.mjGEOM_MESH else None


def _between_sides(
    normals: Floats, offsets: Floats, widths: Floats, x: Floats, y: Floats, cell_m: float
) -> tuple[Floats, Floats]:
    # A wall that is thinner than a cell must not slip between the points.
    lacking = np.maximum(cell_m * np.abs(normals[:, :2]).sum(axis=1) - widths, 0)
    offsets = offsets + np.where(np.abs(normals[:, 2]) < _STEEP_NORMAL_Z, lacking / 2 + _SEAM_M, 0)
    bottom = np.full(x.shape, -_FAR_M)
    top = np.full(x.shape, _FAR_M)
    for (along_x, along_y, up), offset in zip(normals, offsets, strict=True):
        room = offset - along_x * x - along_y * y
        if abs(up) < 1e-6:
            top[room < 0] = -_FAR_M
        elif up > 0:
            np.minimum(top, room / up, out=top)
        else:
            np.maximum(bottom, room / up, out=bottom)
    return bottom, top


def _first_hit_z(model: mujoco.MjModel, data: mujoco.MjData, geom: int, point: Floats, toward_z: float) -> float:
    kind = model.geom_type[geom]
    ray = np.array([0, 0, toward_z])
    if kind == Geom.mjGEOM_HFIELD:
        distance = mujoco.mj_rayHfield(model, data, geom, point, ray)
    elif kind == Geom.mjGEOM_SDF:
        distance = mujoco.mj_ray(model, data, point, ray, None, True, -1, hit := np.zeros(1, np.int32))
        distance = distance if hit[0] == geom else -1
    else:
        distance = mujoco.mju_rayGeom(
            data.geom_xpos[geom], data.geom_xmat[geom], model.geom_size[geom], point, ray, kind
        )
    return float(point[2] + toward_z * distance) if distance >= 0 else math.nan


class Floors:
    """Of these geoms, as `data` places them. A cell is a point's index in the grid, counted by rows."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, geoms: Indices, grid: Grid) -> None:
        self.grid = grid
        self._model = model
        empty = np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0)
        spans = zip(empty, *self._spans(data, geoms), strict=True)
        self._geoms, self._cells, self._bottoms, self._tops = map(np.concatenate, spans)
        self.heights = self._stacked()
        """By layer from the lowest up, and then by cell. It is NaN where a cell has fewer floors."""

    def _spans(self, data: mujoco.MjData, geoms: Indices) -> Iterator[tuple[Indices, Indices, Floats, Floats]]:
        model = self._model
        grid = self.grid
        axes = self.grid.axes
        origin = np.array([*self.grid.origin_m, 0])
        positions = (data.geom_xpos[geoms] - origin) @ axes
        turns = axes.T @ data.geom_xmat[geoms].reshape(-1, 3, 3)
        low, high = bounds(model, positions, turns, geoms)
        (x0, x1), (y0, y1) = (
            np.searchsorted(along, [low[:, axis] - grid.cell_m, high[:, axis] + grid.cell_m])
            for axis, along in enumerate((grid.xs, grid.ys))
        )
        for at in np.flatnonzero((x0 < x1) & (y0 < y1)):
            rows, columns = np.mgrid[y0[at] : y1[at], x0[at] : x1[at]].reshape(2, -1)
            x = grid.xs[columns]
            y = grid.ys[rows]
            geom = int(geoms[at])
            sides = _sides(model, geom)
            if sides:
                normals = sides[0] @ turns[at].T
                bottom, top = _between_sides(normals, sides[1] + normals @ positions[at], sides[2], x, y, grid.cell_m)
            else:
                level = origin + np.column_stack([x, y, np.zeros_like(x)]) @ axes.T
                bottom, top = (
                    np.array([_first_hit_z(model, data, geom, point, toward) for point in level + np.array([0, 0, z])])
                    for z, toward in ((low[at, 2] - 1e-3, 1.0), (high[at, 2] + 1e-3, -1.0))
                )
            hit = bottom < top
            yield np.full(hit.sum(), geom), (rows * len(grid.xs) + columns)[hit], bottom[hit], top[hit]

    def _stacked(self) -> Floats:
        order = np.lexsort((self._bottoms, self._cells))
        cells = self._cells[order]
        bottoms = self._bottoms[order]
        tops = self._tops[order]
        # One running maximum serves all cells, if each cell's ranks lie above those of the one before.
        levels, ranks = np.unique(tops, return_inverse=True)
        solid_to = levels[np.maximum.accumulate(cells * len(levels) + ranks) - cells * len(levels)]
        ceilings = np.where(np.roll(cells, -1) > cells, np.inf, np.roll(bottoms, -1))
        ceilings[-1:] = np.inf
        roomy = (ceilings - solid_to > HEADROOM_M) & (solid_to < _FAR_M)
        cells = cells[roomy]
        layers = np.arange(len(cells)) - np.searchsorted(cells, cells)
        heights = np.full((layers.max(initial=0) + 1, math.prod(self.grid.shape)), np.nan)
        heights[layers, cells] = solid_to[roomy]
        return heights

    def nearest(self, z: float, among: Bools | None = None) -> Floats:
        """For each cell, the floor that is nearest to this height, or NaN."""
        heights = self.heights if among is None else np.where(among, self.heights, np.nan)
        layers = np.nan_to_num(np.abs(heights - z), nan=np.inf).argmin(axis=0)
        return np.take_along_axis(heights, layers[None], axis=0)[0]

    def solid_at(self, z: float) -> Bools:
        """For each cell, whether something fills this height."""
        solid = np.zeros(self.heights.shape[1], bool)
        solid[self._cells[(self._bottoms < z) & (self._tops > z)]] = True
        return solid

    def solid_between(self, low_z: float, high_z: float, cells: Indices) -> str | None:
        """What to call the thing that most fills these heights over these cells, if any does."""
        filling = self._geoms[(self._bottoms < high_z) & (self._tops > low_z) & np.isin(self._cells, cells)]
        if not len(filling):
            return None
        geom = self._model.geom(int(np.bincount(filling).argmax()))
        if PART_MARK in geom.name:
            return str(geom.name.rpartition(PART_MARK)[0])
        return f"the geom '{geom.name}'" if geom.name else f"a {Geom(geom.type[0]).name.partition('_')[2].lower()}"

    def reachable(self, cell: int, z: float, max_step_m: float) -> Bools:
        """Which of `heights` a walk from this cell's floor at `z` can get to."""
        rows, columns = self.grid.shape
        reached = np.zeros(self.heights.shape, bool)
        reached[:, cell] = np.abs(self.heights[:, cell] - z) < 1e-6
        layers, cells = np.nonzero(reached)
        while len(cells):
            row, column = np.divmod(cells, columns)
            beside = cells + np.array([[-1], [1], [-columns], [columns]])
            beside = np.where([column > 0, column < columns - 1, row > 0, row < rows - 1], beside, cells)
            level = np.abs(self.heights[:, beside] - self.heights[layers, cells]) <= max_step_m
            layers, side, at = np.nonzero(level & ~reached[:, beside])
            layers, cells = np.divmod(np.unique(layers * rows * columns + beside[side, at]), rows * columns)
            reached[layers, cells] = True
        return reached


def floors_at(data: mujoco.MjData, geoms: Indices, x: float, y: float) -> Floats:
    """The heights of one place's floors, from the lowest up."""
    heights = Floors(data.model, data, geoms, Grid(np.zeros(1), np.zeros(1), _SPOT_M, (x, y))).heights[:, 0]
    return heights[np.isfinite(heights)]
