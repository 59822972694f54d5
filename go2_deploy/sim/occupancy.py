"""A scene as occupancy maps for a planner, one for each storey."""

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.errors import warn
from go2_deploy.sim import tracks
from go2_deploy.sim.flights import find_flights
from go2_deploy.sim.floors import Floors, Grid, bounds, floors_at
from go2_deploy.sim.footholds import Footholds
from go2_deploy.sim.scene import Scene
from go2_deploy.sim.storeys import HALF_WIDTH_CELLS, NO_STOREY, Storeys

CELL_M = 0.05
FREE = 0
OCCUPIED = 100
UNKNOWN = -1
_MARGIN_M = 1.0
_MAX_SIDE_M = 120.0
_STOREY_M = 1.8
"""A floor with less room under it, such as open stairs, hides the ground there."""
_RIM_CELLS = 2
_KNEE_M = 0.3
_INTO_SLAB_M = 0.02


def _corners(data: mujoco.MjData, geoms: Indices) -> tuple[Floats, Floats]:
    return bounds(data.model, data.geom_xpos[geoms], data.geom_xmat[geoms].reshape(-1, 3, 3), geoms)


def _lasting_geoms(scene: Scene, data: mujoco.MjData) -> Indices:
    """Leaves out what moves, unless the robot starts on it, as on a deck."""
    geoms = tracks.without_movers(scene.model, scene.terrain_geoms())
    bodies = scene.model.body_weldid[scene.model.geom_bodyid[geoms]]
    lows, highs = _corners(data, geoms)
    start = np.array([scene.origin.x_m, scene.origin.y_m])
    at_start = ((lows[:, :2] <= start) & (start <= highs[:, :2])).all(axis=1)
    underfoot = at_start & (lows[:, 2] < (scene.origin.z_m or 0.0) + _KNEE_M)
    return geoms[np.isin(bodies, [0, *bodies[underfoot]])]


def _grid(scene: Scene, data: mujoco.MjData, geoms: Indices) -> Grid:
    start = np.array([scene.origin.x_m, scene.origin.y_m])
    lows, highs = _corners(data, geoms)
    bounded = np.isfinite(lows[:, 0])
    corners = np.vstack([lows[bounded, :2], highs[bounded, :2], start - 0.5, start + 0.5])
    low = corners.min(axis=0) - _MARGIN_M
    high = corners.max(axis=0) + _MARGIN_M
    if (high - low > _MAX_SIDE_M).any():
        warn(f"{scene.source}: its map shows only {_MAX_SIDE_M:g} m each way, around the start.")
        low = np.maximum(low, np.minimum(start - _MAX_SIDE_M / 2, high - _MAX_SIDE_M))
        high = np.minimum(high, low + _MAX_SIDE_M)
    xs, ys = (np.arange(first, last, CELL_M) + CELL_M / 2 for first, last in zip(low, high, strict=True))
    return Grid(xs, ys, CELL_M)


def _start_z(scene: Scene, data: mujoco.MjData, geoms: Indices) -> float:
    about_z = scene.origin.z_m or 0.0
    floors_z = floors_at(data, geoms, scene.origin.x_m, scene.origin.y_m).tolist()
    return float(min(floors_z, key=lambda z: abs(z - about_z), default=about_z))


class Maps:
    """Storeys are numbered from the lowest up. All their maps have the same cells."""

    def __init__(self, scene: Scene, max_step_m: float) -> None:
        data = scene.at_rest()
        geoms = _lasting_geoms(scene, data)
        grid = _grid(scene, data, geoms)
        self.corner_m = float(grid.xs[0] - CELL_M / 2), float(grid.ys[0] - CELL_M / 2)
        """The one with the least x and y."""
        self._max_step_m = max_step_m
        self._ground = ground = Footholds(Floors(scene.model, data, geoms, grid), max_step_m)
        start_z = _start_z(scene, data, geoms)
        storeys = Storeys(ground, [start_z, *scene.goal_heights_m()], max_step_m)
        self.heights_m = storeys.heights_m
        self.flights, nearest = find_flights(ground, storeys)
        # These reach to the walls, where the robot's middle cannot be.
        margin = HALF_WIDTH_CELLS + 1
        self._broad = ground.around(np.logical_or, storeys.roomy, margin)
        self._walked = ground.around(np.logical_or, storeys.reached, margin)
        self._level_of = ground.around(np.maximum, storeys.numbers, margin)
        self._between = ground.around(np.logical_or, storeys.reached & (storeys.numbers == NO_STOREY), margin)
        self._nearest = np.where(nearest == NO_STOREY, ground.around(np.maximum, nearest, margin), nearest)
        self._shown = [self._footholds_shown(storey) for storey in range(len(self.heights_m))]
        self.cells = [self._drawn(storey) for storey in range(len(self.heights_m))]
        """By storey, and then by (y, x)."""
        by_height = int(np.abs(np.array(self.heights_m) - start_z).argmin())
        self.start_storey = self.storey_at(scene.origin.x_m, scene.origin.y_m, start_z + _KNEE_M, by_height)

    def _footholds_shown(self, storey: int) -> Indices:
        """One for each cell."""
        ground = self._ground
        above_m = ground.z - self.heights_m[storey]
        own = self._nearest == storey
        for flight in self.flights:
            if storey in (flight.lower, flight.upper):
                between = (ground.z > self.heights_m[flight.lower]) & (ground.z < self.heights_m[flight.upper])
                own |= between & self._walked & (self._level_of == NO_STOREY)
        near = (above_m > -_STOREY_M) & (above_m < np.where(self._walked, _STOREY_M, self._max_step_m))
        # What lies under this storey's floor is not seen from it, even where furniture leaves that floor no foothold.
        slab = ground.floors.solid_at(self.heights_m[storey] - _INTO_SLAB_M)[ground.cells]
        lower = above_m < -self._max_step_m
        wanted = (own | near) & ~(lower & (slab | ~self._broad))
        apart_m = np.where(wanted, np.abs(above_m), np.inf)[ground.by_cell]
        shown = np.take_along_axis(ground.by_cell, apart_m.argmin(axis=0)[None], axis=0)[0]
        shown[np.isinf(apart_m.min(axis=0))] = ground.none
        hiding = self._walked & (above_m < _STOREY_M) & (self._between | (self._level_of == storey))
        for layer in ground.by_cell:
            over_m = ground.z[layer] - ground.z[shown]
            shown = np.where(hiding[layer] & (over_m > 0) & (over_m < _STOREY_M), layer, shown)
        return shown

    def _drawn(self, storey: int) -> NDArray[np.int8]:
        """Obstacles and edges that are over a step high are occupied, and the air beyond them is unknown.

        What the robot can walk under is left out.
        """
        floors = self._ground.floors
        heights = self._ground.z[self._shown[storey]].reshape(floors.grid.shape)
        padded = np.pad(heights, 1, mode="edge")
        neighbours = (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:])
        edges = np.any([heights - each > self._max_step_m + 1e-6 for each in neighbours], axis=0)
        bare = np.isnan(heights)
        solid = floors.solid_at(self.heights_m[storey] + _KNEE_M).reshape(bare.shape)
        rims = ndimage.maximum_filter(~bare, 2 * _RIM_CELLS + 1)
        return np.select([edges | (bare & (solid | rims)), bare], [OCCUPIED, UNKNOWN], FREE).astype(np.int8)

    def storey_at(self, x: float, y: float, z: float, before: int) -> int:
        """Of a robot's base. On stairs it is the one from `before`, for as long as that one's map has them free."""
        foothold = self._ground.under(x, y, z)
        nearest = int(self._nearest[foothold])
        if nearest == NO_STOREY:
            return before
        if self._level_of[foothold] != NO_STOREY:
            return nearest
        cell = self._ground.cells[foothold]
        for storey in (before, nearest, *range(len(self.heights_m))):
            if self._shown[storey][cell] == foothold and self.cells[storey].flat[cell] == FREE:
                return storey
        return before


def occupancy(scene: Scene, max_step_m: float) -> tuple[NDArray[np.int8], tuple[float, float]]:
    """The cells and the corner of the map that the robot starts on."""
    maps = Maps(scene, max_step_m)
    return maps.cells[maps.start_storey], maps.corner_m
