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
from go2_deploy.sim.floors import Floors, Grid, bounds
from go2_deploy.sim.sites.placing import UNITS_HINT, in_a_yaml, origin_key, size_in_words

_BESIDE_M = 2.0
_WITHOUT_A_GOAL_M = 20.0
_OVERHEAD_M = 1.0
_CELL_M = 0.1
_BARE_M = 0.5


@dataclass(frozen=True)
class Extent:
    file: Path
    bounds_m: Floats
    can_be_placed: bool = False
    """It takes a scale and an origin."""
    has_own_ground: bool = False


def _along(route: Sequence[tuple[float, float]]) -> Floats:
    legs = [np.linspace(start, end, math.ceil(math.dist(start, end) / _CELL_M)) for start, end in pairwise(route)]
    return np.vstack([route[0], *legs])


def _gaps_m(places: Floats, low: Floats, high: Floats) -> Floats:
    return np.asarray(np.linalg.norm(np.maximum(np.maximum(low - places, places - high), 0), axis=-1))


def _never_met(extent: Extent, where: str, may_be_scaled: bool) -> InputError:
    low, high = extent.bounds_m
    remedy = "Give --start and --goal in its own coordinates"
    if extent.can_be_placed:
        remedy += f", or {in_a_yaml(extent.file, origin_key(extent.bounds_m))}"
        remedy += f". If it is not in metres, write {UNITS_HINT}" * may_be_scaled
    return InputError(
        f"{extent.file}: the robot would never meet it, since it lies {where}. It measures "
        f"{size_in_words(extent.bounds_m)}, from x = {low[0]:.1f}, y = {low[1]:.1f}, z = {low[2]:.1f} "
        f"to x = {high[0]:.1f}, y = {high[1]:.1f}, z = {high[2]:.1f}. {remedy}."
    )


def _review_scan(extent: Extent, data: mujoco.MjData, own: Indices, route: Sequence[tuple[float, float]]) -> None:
    for start, end in pairwise(route):
        yaw_rad = math.atan2(end[1] - start[1], end[0] - start[0])
        line = Grid(np.arange(0, math.dist(start, end), _CELL_M), np.zeros(1), _CELL_M, start, yaw_rad)
        bare = np.isnan(Floors(data.model, data, own, line).heights[0])
        if bare.sum() * _CELL_M >= _BARE_M:
            x, y, _ = np.array([*start, 0]) + line.axes[:, 0] * line.xs[bare.argmax()]
            warn(
                f"{extent.file}: it shows no ground on {bare.sum() * _CELL_M:.1f} m of the route, from x = {x:.1f}, "
                f"y = {y:.1f}. There the robot has level ground at the site's lowest height."
            )


def review(
    extent: Extent, data: mujoco.MjData, geoms: Indices, start: Origin, onward: list[tuple[float, float]]
) -> None:
    """Refuses a site that the route stays away from. `onward` has the route's points after the start, if any."""
    model = data.model
    route = [(start.x_m, start.y_m), *onward]
    places = _along(route)
    gap_m = _gaps_m(places, extent.bounds_m[0, :2], extent.bounds_m[1, :2]).min()
    if gap_m > (_BESIDE_M if onward else _WITHOUT_A_GOAL_M):
        raise _never_met(extent, f"{gap_m:,.0f} m from the {'route' if onward else 'start'}", may_be_scaled=True)

    own = geoms[model.geom_type[geoms] != Geom.mjGEOM_PLANE]
    spot = Grid(np.zeros(1), np.zeros(1), _CELL_M, route[0])
    ground_z = float(Floors(model, data, geoms, spot).nearest(start.z_m or 0.0)[0])
    own_floors_z = Floors(model, data, own, spot).heights[:, 0]
    above_z = own_floors_z[own_floors_z > ground_z + _OVERHEAD_M]
    if extent.bounds_m[0, 2] > ground_z + _OVERHEAD_M:
        raise _never_met(extent, f"{extent.bounds_m[0, 2] - ground_z:,.1f} m above the start", may_be_scaled=False)
    if (np.abs(own_floors_z - ground_z) < _OVERHEAD_M / 2).any():
        if extent.has_own_ground:
            _review_scan(extent, data, own, route)
        return

    on_top = f" To start on the floor above, give the height z = {above_z[0]:.2f}." if len(above_z) else ""
    if extent.has_own_ground:
        hint = on_top or " Give --start on its ground."
        raise InputError(
            f"{extent.file}: it shows no ground at the start, x = {start.x_m:.2f}, y = {start.y_m:.2f}.{hint}"
        )
    if on_top:
        low, high = bounds(model, data.geom_xpos[own], data.geom_xmat[own].reshape(-1, 3, 3), own)
        near = low[:, 2] < ground_z + _OVERHEAD_M
        if not any((_gaps_m(place, low[near, :2], high[near, :2]) < _BESIDE_M).any() for place in places[::5]):
            warn(f"{extent.file}: the robot starts underneath it, and meets only level ground.{on_top}")
