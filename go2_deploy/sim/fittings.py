"""The boxes and railings of a terrain, and the holes in its floors."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import mujoco
import numpy as np
from pydantic import Field, model_validator

from go2_deploy.base.places import Coordinate, Point
from go2_deploy.base.schemas import Range, Schema
from go2_deploy.sim import surfaces
from go2_deploy.sim.floors import PART_MARK
from go2_deploy.sim.walls import Panel, Size

_BALUSTER_M = 0.02
_HANDRAIL_M = 0.04
_SUNK_M = 0.2
"""How far the balusters of a sloping railing go below its line, so that each meets its tread."""


class Box(Schema):
    at_m: Point
    """The middle of its underside."""
    size_m: tuple[Size, Size, Size]
    floor_m: Coordinate = 0.0
    heading_deg: float = 0.0
    surface: surfaces.Surface = "plain"

    def add_to(self, spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> None:
        length_m, width_m, height_m = self.size_m
        z_m = self.floor_m, self.floor_m + height_m
        panel = Panel(name, self.at_m, math.radians(self.heading_deg), (-length_m / 2, length_m / 2), z_m, width_m)
        surfaces.give(spec, panel.add_to(body, f"{name}{PART_MARK}0"), self.surface)


class Railing(Schema):
    """A handrail on balusters."""

    from_m: Point
    to_m: Point
    floor_m: Coordinate = 0.0
    rise_m: Annotated[float, Field(ge=-50, le=50)] = 0.0
    """How much higher it stands at its end, as beside stairs."""
    height_m: Size = 0.9
    spacing_m: Annotated[float, Field(ge=0.04, le=50)] = 0.12
    """The most from one baluster to the next."""

    @model_validator(mode="after")
    def _has_length(self) -> "Railing":
        if math.dist(self.from_m, self.to_m) < 0.01:
            raise ValueError("from_m and to_m are the same point")
        return self

    @property
    def balusters(self) -> int:
        return math.ceil(math.dist(self.from_m, self.to_m) / self.spacing_m) + 1

    def add_to(self, body: mujoco.MjsBody, name: str) -> None:
        ends = np.array([[*self.from_m, self.floor_m], [*self.to_m, self.floor_m + self.rise_m]])
        heading_rad = math.atan2(self.to_m[1] - self.from_m[1], self.to_m[0] - self.from_m[0])
        sunk_m = _SUNK_M if self.rise_m else 0.0
        for index, (x, y, z) in enumerate(np.linspace(ends[0], ends[1], self.balusters)):
            z_m = z - sunk_m, z + self.height_m
            baluster = Panel(name, (x, y), heading_rad, (-_BALUSTER_M / 2, _BALUSTER_M / 2), z_m, _BALUSTER_M)
            baluster.add_to(body, f"{name}{PART_MARK}{index}")
        body.add_geom(
            name=f"{name}{PART_MARK}{self.balusters}",
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=[_HANDRAIL_M / 2, _HANDRAIL_M / 2, 0],
            fromto=(ends + np.array([0, 0, self.height_m])).ravel(),
        )


class Hole(Schema):
    """An opening in the floors of rooms, such as a stairwell."""

    x_m: Range
    y_m: Range
    floor_m: Coordinate | None = None
    """Without it, the hole goes through every raised floor."""

    def _around(self, slab: Panel) -> Iterator[Panel]:
        """What is left of a floor, which lies along x."""
        west, east = slab.along_m
        south = slab.origin[1] - slab.thickness_m / 2
        north = south + slab.thickness_m
        x0, x1 = np.clip(self.x_m, west, east)
        y0, y1 = np.clip(self.y_m, south, north)
        if min(x1 - x0, y1 - y0) < 1e-6 or (self.floor_m is not None and abs(self.floor_m - slab.z_m[1]) > 1e-3):
            yield slab
            return
        sides = (west, x0, south, north), (x1, east, south, north), (x0, x1, south, y0), (x0, x1, y1, north)
        for left, right, near, far in sides:
            if min(right - left, far - near) > 1e-6:
                yield replace(slab, origin=(0, (near + far) / 2), along_m=(left, right), thickness_m=far - near)

    def cut(self, name: str, slabs: list[Panel]) -> list[Panel]:
        """Raises `ValueError` if it meets none."""
        rest = [piece for slab in slabs for piece in self._around(slab)]
        if rest == slabs:
            height = "" if self.floor_m is None else f" at z = {self.floor_m:g}"
            raise ValueError(f"{name}: no room has a raised floor there{height}")
        return rest
