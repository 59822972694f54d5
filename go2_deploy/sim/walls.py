"""The walls, rooms and doors of a terrain, as boxes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated

import mujoco
from pydantic import Field, model_validator

from go2_deploy.base.places import Coordinate, Point
from go2_deploy.base.schemas import Range, Schema
from go2_deploy.sim.floors import PART_MARK

Size = Annotated[float, Field(ge=0.01, le=50)]

WALL_HEIGHT_M = 2.5
_SLAB_M = 0.1
_NEAR_M = 0.05
"""A door finds a wall whose face is this far from it."""


@dataclass(frozen=True)
class Panel:
    """An upright box along a line."""

    name: str
    origin: tuple[float, float]
    heading_rad: float
    along_m: tuple[float, float]
    z_m: tuple[float, float]
    thickness_m: float

    def along_and_aside_m(self, point: Sequence[float]) -> tuple[float, float]:
        x = point[0] - self.origin[0]
        y = point[1] - self.origin[1]
        cos = math.cos(self.heading_rad)
        sin = math.sin(self.heading_rad)
        return x * cos + y * sin, abs(y * cos - x * sin)

    def holds(self, point: Sequence[float]) -> bool:
        along_m, aside_m = self.along_and_aside_m(point)
        return self.along_m[0] <= along_m <= self.along_m[1] and aside_m <= self.thickness_m / 2 + _NEAR_M

    def parallel(self, other: "Panel") -> bool:
        return abs(math.sin(self.heading_rad - other.heading_rad)) < 0.05

    def around(self, along_m: tuple[float, float], z_m: tuple[float, float]) -> list["Panel"]:
        """What is left of it around an opening."""
        left = max(along_m[0], self.along_m[0])
        right = min(along_m[1], self.along_m[1])
        if left >= right or z_m[0] >= self.z_m[1] or z_m[1] <= self.z_m[0]:
            return [self]
        rest = [
            replace(self, along_m=(self.along_m[0], left)),
            replace(self, along_m=(right, self.along_m[1])),
            replace(self, along_m=(left, right), z_m=(self.z_m[0], z_m[0])),
            replace(self, along_m=(left, right), z_m=(z_m[1], self.z_m[1])),
        ]
        return [each for each in rest if min(high - low for low, high in (each.along_m, each.z_m)) > 1e-6]

    def add_to(self, body: mujoco.MjsBody, name: str) -> mujoco.MjsGeom:
        (near, far) = self.along_m
        (low, high) = self.z_m
        heading = self.heading_rad
        middle = (near + far) / 2
        return body.add_geom(
            name=name,
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=[(far - near) / 2, self.thickness_m / 2, (high - low) / 2],
            pos=[
                self.origin[0] + middle * math.cos(heading),
                self.origin[1] + middle * math.sin(heading),
                (low + high) / 2,
            ],
            quat=[math.cos(heading / 2), 0, 0, math.sin(heading / 2)],
        )


class _Built(Schema):
    floor_m: Coordinate = 0.0
    height_m: Size = WALL_HEIGHT_M
    thickness_m: Size = 0.1

    def _panel(self, name: str, start: tuple[float, float], end: tuple[float, float], overhang_m: float) -> Panel:
        heading_rad = math.atan2(end[1] - start[1], end[0] - start[0])
        along_m = -overhang_m, math.dist(start, end) + overhang_m
        return Panel(name, start, heading_rad, along_m, (self.floor_m, self.floor_m + self.height_m), self.thickness_m)


class Wall(_Built):
    from_m: Point
    to_m: Point

    @model_validator(mode="after")
    def _has_length(self) -> "Wall":
        if math.dist(self.from_m, self.to_m) < 0.01:
            raise ValueError("from_m and to_m are the same point")
        return self

    def panel(self, name: str) -> Panel:
        return self._panel(name, self.from_m, self.to_m, 0)


class Room(_Built):
    """Its bounds are the middles of its walls, so that neighbours share a number."""

    x_m: Range
    y_m: Range

    @model_validator(mode="after")
    def _has_space(self) -> "Room":
        if min(high - low for low, high in (self.x_m, self.y_m)) <= self.thickness_m:
            raise ValueError("the room is no wider than its walls")
        if max(map(abs, (*self.x_m, *self.y_m))) > 1000:
            raise ValueError("x_m and y_m must lie within 1000 m of the origin")
        return self

    def panels(self, name: str) -> list[Panel]:
        (west, east) = self.x_m
        (south, north) = self.y_m
        corners = [(west, south), (east, south), (east, north), (west, north), (west, south)]
        return [self._panel(f"a wall of {name}", *side, self.thickness_m / 2) for side in pairwise(corners)]

    def floor(self, name: str, rooms: Sequence["Room"], ground_z: float) -> Panel:
        """It reaches down to the ground, or to the walls of a room beneath."""
        tops = [
            other.floor_m + other.height_m
            for other in rooms
            if all(max(a[0], b[0]) < min(a[1], b[1]) for a, b in ((self.x_m, other.x_m), (self.y_m, other.y_m)))
        ]
        bottom_z = max([ground_z, *(top for top in tops if top <= self.floor_m + 1e-6)])
        (west, east) = self.x_m
        (south, north) = self.y_m
        half_m = self.thickness_m / 2
        z_m = min(bottom_z, self.floor_m - _SLAB_M), self.floor_m
        along_m = west - half_m, east + half_m
        return Panel(f"the floor of {name}", (0, (south + north) / 2), 0, along_m, z_m, north - south + 2 * half_m)


class Door(Schema):
    """An opening in each wall that runs through its middle."""

    at_m: Point
    width_m: Size = 1.0
    height_m: Size = 2.1
    threshold_m: Annotated[float, Field(ge=0, le=1)] = 0.0
    floor_m: Coordinate | None = None
    """Without it, the door is on the lowest storey, and on the higher floor of the two sides."""

    def walls_and_floor(self, name: str, panels: list[Panel]) -> tuple[list[Panel], float]:
        found = [each for each in panels if each.holds(self.at_m)]
        floor_z = self.floor_m
        if floor_z is None:
            storey_top_z = min((each.z_m[1] for each in found), default=0) - 1e-6
            floor_z = max((each.z_m[0] for each in found if each.z_m[0] < storey_top_z), default=0)
        found = [each for each in found if each.z_m[0] - 1e-6 <= floor_z < each.z_m[1]]
        if not found:
            raise ValueError(f"{name}: there is no wall at x = {self.at_m[0]:g}, y = {self.at_m[1]:g}, z = {floor_z:g}")
        return found, floor_z

    def cut(self, name: str, panels: list[Panel]) -> list[Panel]:
        found, floor_z = self.walls_and_floor(name, panels)
        if not all(map(found[0].parallel, found)):
            raise ValueError(f"{name}: it is where two walls meet")
        if self.threshold_m >= self.height_m:
            raise ValueError(f"{name}: its threshold is as high as the door")
        reach_m = max(each.thickness_m for each in found) / 2 + _NEAR_M
        rest = []
        for panel in panels:
            along_m, aside_m = panel.along_and_aside_m(self.at_m)
            opening_m = along_m - self.width_m / 2, along_m + self.width_m / 2
            in_line = panel.parallel(found[0]) and aside_m <= reach_m + panel.thickness_m / 2
            rest += (
                panel.around(opening_m, (floor_z + self.threshold_m, floor_z + self.height_m)) if in_line else [panel]
            )
        return rest


def standing(rooms: Sequence[Room], walls: Sequence[Wall], doors: Sequence[Door]) -> list[Panel]:
    """Raises `ValueError` for a door that fits no wall."""
    panels = [panel for index, room in enumerate(rooms) for panel in room.panels(f"rooms[{index}]")]
    panels += [wall.panel(f"walls[{index}]") for index, wall in enumerate(walls)]
    for index, door in enumerate(doors):
        panels = door.cut(f"doors[{index}]", panels)
    return panels


def raised_floors(rooms: Sequence[Room], ground_z: float) -> Iterator[Panel]:
    for index, room in enumerate(rooms):
        if room.floor_m > ground_z + 1e-6:
            yield room.floor(f"rooms[{index}]", rooms, ground_z)


def add_panels(body: mujoco.MjsBody, panels: Sequence[Panel]) -> None:
    for index, panel in enumerate(panels):
        panel.add_to(body, f"{panel.name}{PART_MARK}{index}")
