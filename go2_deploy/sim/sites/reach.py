"""Whether the robot would meet a site at all, or only the level ground that is added to it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.base.places import Origin
from go2_deploy.errors import InputError, warn
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim.floors import Floors, Grid, bounds, floors_at
from go2_deploy.sim.sites.placing import UNITS_HINT, in_a_yaml, origin_key, size_in_words

_BESIDE_M = 2.0
_WITHOUT_A_GOAL_M = 20.0
_OVERHEAD_M = 1.0
_SAME_FLOOR_M = 0.35
_CELL_M = 0.1
_BARE_M = 0.5


@dataclass(frozen=True, eq=False)
class Extent:
    file: Path
    bounds_m: Floats
    origin_m: tuple[float, float, float] | None = None
    """Its present one, if it is of a kind that takes a scale and an origin."""
    has_own_ground: bool = False


def _along(route: Sequence[tuple[float, float]]) -> Floats:
    legs = [np.linspace(start, end, math.ceil(math.dist(start, end) / _CELL_M)) for start, end in pairwise(route)]
    return np.vstack([route[0], *legs])


def _gaps_m(places: Floats, low: Floats, high: Floats) -> Floats:
    return np.asarray(np.linalg.norm(np.maximum(np.maximum(low - places, places - high), 0), axis=-1))


def _never_met(extent: Extent, where: str, may_be_scaled: bool) -> InputError:
    low, high = extent.bounds_m
    remedy = "Give --start and --goal in its own coordinates"
    if extent.origin_m:
        remedy += f", or {in_a_yaml(extent.file, origin_key(extent.bounds_m + extent.origin_m))}"
        remedy += f". If it is not in metres, write {UNITS_HINT}" * may_be_scaled
    return InputError(
        f"{extent.file}: the robot would never meet it, since it lies {where}. It measures "
        f"{size_in_words(extent.bounds_m)}, from x = {low[0]:.1f}, y = {low[1]:.1f}, z = {low[2]:.1f} "
        f"to x = {high[0]:.1f}, y = {high[1]:.1f}, z = {high[2]:.1f}. {remedy}."
    )


def _bare_places(data: mujoco.MjData, own: Indices, route: Sequence[tuple[float, float]], ground_z: float) -> Floats:
    """Those along the route, a cell apart, at which a scan has no ground."""
    bare = []
    for start, end in pairwise(route):
        yaw_rad = math.atan2(end[1] - start[1], end[0] - start[0])
        line = Grid(np.arange(0, math.dist(start, end), _CELL_M), np.zeros(1), _CELL_M, start, yaw_rad)
        for along_m, floors_z in zip(line.xs, Floors(data.model, data, own, line).heights.T, strict=True):
            walked_z = floors_z[floors_z < ground_z + _OVERHEAD_M]  # and not a ceiling
            if len(walked_z):
                ground_z = walked_z[-1]
            else:
                bare.append(start + along_m * line.axes[:2, 0])
    return np.array(bare)


def _widest_ground(data: mujoco.MjData, own: Indices) -> str:
    low, high = _corners(data, own)
    areas_m2 = (high - low)[:, :2].prod(axis=1) * (high[:, 2] < high[:, 2].min() + _OVERHEAD_M)
    x, y, _ = data.geom_xpos[own[areas_m2.argmax()]]
    return f" Give --start on its ground, which is wide around x = {x:.1f}, y = {y:.1f}."


def _review_scan(
    extent: Extent, data: mujoco.MjData, own: Indices, route: Sequence[tuple[float, float]], ground_z: float, hint: str
) -> None:
    bare = _bare_places(data, own, route, ground_z)
    bare_m = len(bare) * _CELL_M
    if len(bare) and len(bare) >= len(_along(route)) - 1:
        raise InputError(f"{extent.file}: the robot would never meet its ground.{_widest_ground(data, own)}{hint}")
    if bare_m >= _BARE_M:
        warn(
            f"{extent.file}: it shows no ground on {bare_m:.1f} m of the route, from x = {bare[0, 0]:.1f}, "
            f"y = {bare[0, 1]:.1f}. There the robot has level ground at the site's lowest height."
        )


def _corners(data: mujoco.MjData, geoms: Indices) -> tuple[Floats, Floats]:
    return bounds(data.model, data.geom_xpos[geoms], data.geom_xmat[geoms].reshape(-1, 3, 3), geoms)


def _nearest(heights: Floats, z: float) -> float:
    return float(heights[np.abs(heights - z).argmin()]) if len(heights) else math.nan


def start_in(extent: Extent, data: mujoco.MjData, geoms: Indices, start: Origin) -> Origin:
    """A scan's origin is at the scanner, so the floor is below it even if the top of the ceiling is nearer."""
    if not extent.has_own_ground or start.z_m is not None:
        return start
    floors_z = floors_at(data, geoms, start.x_m, start.y_m)
    below_z = floors_z[floors_z < _SAME_FLOOR_M]
    if not len(below_z) or _nearest(floors_z, 0) in below_z:
        return start
    return start.model_copy(update={"z_m": float(below_z[-1])})


def review(
    extent: Extent, data: mujoco.MjData, geoms: Indices, start: Origin, onward: list[tuple[float, float]]
) -> None:
    """Refuses a site that the route stays away from. `onward` has the route's points after the start, if any."""
    route = [(start.x_m, start.y_m), *onward]
    places = _along(route)
    gap_m = _gaps_m(places, extent.bounds_m[0, :2], extent.bounds_m[1, :2]).min()
    if gap_m > (_BESIDE_M if onward else _WITHOUT_A_GOAL_M):
        raise _never_met(extent, f"{gap_m:,.0f} m from the {'route' if onward else 'start'}", may_be_scaled=True)
    ground_z = _nearest(floors_at(data, geoms, start.x_m, start.y_m), start.z_m or 0.0)
    if extent.bounds_m[0, 2] > ground_z + _OVERHEAD_M:
        raise _never_met(extent, f"{extent.bounds_m[0, 2] - ground_z:,.1f} m above the start", may_be_scaled=False)
    if extent.bounds_m[1, 2] < ground_z - _SAME_FLOOR_M:
        raise _never_met(extent, f"{ground_z - extent.bounds_m[1, 2]:,.1f} m under the ground", may_be_scaled=False)

    kinds = data.model.geom_type[geoms]
    # A scan's boxes are its obstacles.
    own = geoms[kinds == Geom.mjGEOM_MESH if extent.has_own_ground else kinds != Geom.mjGEOM_PLANE]
    if extent.has_own_ground and not len(own):
        warn(f"{extent.file}: it shows no ground, so the robot has level ground at its lowest height.")
        return
    own_floors_z = floors_at(data, own, start.x_m, start.y_m)
    on_its_ground = (np.abs(own_floors_z - ground_z) < _SAME_FLOOR_M).any()
    above_z = own_floors_z[own_floors_z > ground_z]
    underneath = len(above_z) and not on_its_ground
    on_top = f" To start on the floor above, give the height z = {above_z[0]:.2f}." if underneath else ""
    if extent.has_own_ground:
        if not (on_its_ground or onward):
            warn(f"{extent.file}: it shows no ground at the start.{_widest_ground(data, own)}{on_top}")
        _review_scan(extent, data, own, route, ground_z, on_top)
    elif underneath:
        low, high = _corners(data, own)
        near = low[:, 2] < ground_z + _OVERHEAD_M
        if not any((_gaps_m(place, low[near, :2], high[near, :2]) < _BESIDE_M).any() for place in places[::5]):
            warn(f"{extent.file}: the robot starts underneath it, and meets only level ground.{on_top}")
