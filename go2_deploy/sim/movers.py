"""A terrain's people, and its doors that open and shut."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal

import mujoco
from pydantic import Field, model_validator

from go2_deploy import _core
from go2_deploy.base.places import Coordinate, Point
from go2_deploy.base.schemas import Schema
from go2_deploy.errors import InputError, choices_hint
from go2_deploy.sim import _sim, surfaces, tracks, walls
from go2_deploy.sim.tracks import TrackPoint

MOST_SPEED = 5.0
_Name = Annotated[str, Field(min_length=1, max_length=100)]
_Wait = Annotated[float, Field(ge=0, le=86400)]
_Place = Annotated[list[Coordinate], Field(min_length=2, max_length=3)]

_PERSON = "person/"
_DOOR = "door/"
_ENDS = "ends/"
_LEAF_M = 0.04
_CHINK_M = 0.01
"""Between a leaf and its frame."""


class Person(Schema):
    """An upright cylinder that goes along a path. Without a name, it has its place in the list, from 1."""

    name: _Name | None = None
    path_m: Annotated[list[_Place], Field(min_length=1, max_length=1000)]
    """A point without a height is as high as the one before it, and the first is on `floor_m`."""
    floor_m: Coordinate = 0.0
    speed: Annotated[float, Field(ge=0.01, le=MOST_SPEED)] = 1.0
    start_s: _Wait = 0.0
    """How long they stand first, from when a trial's robot is ready or `go2 sim` starts."""
    at_end: Literal["return", "loop", "stop"] = "return"
    waits_for_robot: bool = True
    """Otherwise they shove a robot that is in the way."""
    radius_m: Annotated[float, Field(ge=0.05, le=1)] = 0.2
    height_m: Annotated[float, Field(ge=0.1, le=3)] = 1.7

    @model_validator(mode="after")
    def _has_one_floor(self) -> "Person":
        if self.floor_m and len(self.path_m[0]) == 3:
            raise ValueError("floor_m has no effect, since the path's first point has a height")
        return self

    def track(self) -> list[TrackPoint]:
        places = []
        z_m = self.floor_m
        for place in self.path_m:
            z_m = place[2] if len(place) == 3 else z_m
            places.append((place[0], place[1], z_m))
        places += {"return": places[-2::-1], "loop": places[:1], "stop": []}[self.at_end]
        points = [TrackPoint(self.start_s, *places[0])]
        for before, after in pairwise(places):
            points.append(TrackPoint(points[-1].time_s + math.dist(before, after) / self.speed, *after))
        return points

    def add_to(self, spec: mujoco.MjSpec, name: str) -> None:
        body = tracks.add_body(spec, _PERSON + name, self.track(), self.at_end != "stop", self.waits_for_robot)
        half_m = self.height_m / 2
        body.add_geom(
            name=body.name,
            type=mujoco.mjtGeom.mjGEOM_CYLINDER,
            size=[self.radius_m, half_m, 0],
            pos=[0, 0, half_m],
            rgba=[0.25, 0.45, 0.75, 1],
        )


class Leaf(Schema):
    """What shuts a door. Its sides are those of someone who goes through toward +x, or toward +y in a wall along x."""

    name: _Name | None = None
    opens: Literal["away", "toward", "sliding"] = "away"
    side: Literal["left", "right"] = "left"
    """Of its hinge, or to which it slides."""
    starts_open: bool = False
    shut_s: _Wait | None = None
    open_s: _Wait | None = None
    """How long it stays so each time. Without a time it stays so for good."""
    moving_s: Annotated[float, Field(ge=0.2, le=60)] = 1.5
    """How long it takes to open or to shut."""
    surface: surfaces.Surface = "plain"

    @model_validator(mode="after")
    def _uses_its_times(self) -> "Leaf":
        first, second = ("open_s", "shut_s") if self.starts_open else ("shut_s", "open_s")
        if getattr(self, first) is None and getattr(self, second) is not None:
            raise ValueError(f"{second} has no effect without {first}, since the door would never move")
        return self

    def track(self, shut: TrackPoint, opened: TrackPoint) -> list[TrackPoint]:
        stays = [(shut, self.shut_s), (opened, self.open_s)][:: -1 if self.starts_open else 1]
        points = []
        time_s = 0.0
        for end, stay_s in stays:
            points.append(end._replace(time_s=time_s))
            if stay_s is None:
                return points
            points.append(end._replace(time_s=time_s + stay_s))
            time_s += stay_s + self.moving_s
        return [*points, points[0]._replace(time_s=time_s)]


class Door(walls.Door):
    leaf: Leaf | None = None

    @model_validator(mode="after")
    def _has_room(self) -> "Door":
        if self.leaf and min(self.width_m, self.height_m - self.threshold_m) < 0.1:
            raise ValueError("the opening is too small for a leaf")
        return self

    def add_leaf(self, spec: mujoco.MjSpec, leaf: Leaf, name: str, panels: list[walls.Panel]) -> None:
        found, floor_z = self.walls_and_floor(name, panels)
        # The way through is square to the wall, and lies between -45 and 135 degrees.
        through_rad = (found[0].heading_rad + 3 * math.pi / 4) % math.pi - math.pi / 4
        side = 1 if leaf.side == "left" else -1
        aside_x = -side * math.sin(through_rad) * self.width_m
        aside_y = side * math.cos(through_rad) * self.width_m
        yaw_rad = through_rad - side * math.pi / 2
        shut = TrackPoint(0, self.at_m[0] + aside_x / 2, self.at_m[1] + aside_y / 2, floor_z, yaw_rad)
        if leaf.opens == "sliding":
            opened = shut._replace(x_m=shut.x_m + aside_x, y_m=shut.y_m + aside_y)
        else:
            opened = shut._replace(yaw_rad=yaw_rad + side * math.pi / (2 if leaf.opens == "away" else -2))
        repeats = leaf.shut_s is not None and leaf.open_s is not None
        body = tracks.add_body(spec, _DOOR + name, leaf.track(shut, opened), repeats, polite=True)
        ends = [*shut._replace(time_s=leaf.moving_s), *opened._replace(time_s=leaf.moving_s)]
        spec.add_numeric(name=_ENDS + body.name, data=ends, size=len(ends))
        geom = body.add_geom(
            name=body.name,
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=[self.width_m / 2 - _CHINK_M, _LEAF_M / 2, (self.height_m - self.threshold_m) / 2 - _CHINK_M],
            pos=[self.width_m / 2, 0, (self.height_m + self.threshold_m) / 2],
            rgba=[0.55, 0.38, 0.22, 1] if leaf.surface == "plain" else spec.default.geom.rgba,
        )
        surfaces.give(spec, geom, leaf.surface)


People = Annotated[list[Person], Field(max_length=100)]


def _names(given: Sequence[Person | Leaf | None], key: str) -> list[str]:
    """One without a name is called by its place in the list, from 1."""
    names = [each.name if each and each.name else str(number) for number, each in enumerate(given, start=1)]
    used = [name for name, each in zip(names, given, strict=True) if each]
    twice = [name for name in used if used.count(name) > 1]
    if twice:
        raise ValueError(f"{key}: two have the name '{twice[0]}'")
    return names


def check(people: Sequence[Person], doors: Sequence[Door], on_a_deck: bool) -> None:
    """Raises `ValueError`."""
    _names(people, "people")
    _names([door.leaf for door in doors], "doors")
    if on_a_deck and (people or any(door.leaf for door in doors)):
        raise ValueError("people, and doors with a leaf, cannot be on a deck")


def add(spec: mujoco.MjSpec, people: Sequence[Person], doors: Sequence[Door], panels: list[walls.Panel]) -> None:
    """`panels` are the walls before any door is cut into them."""
    for person, name in zip(people, _names(people, "people"), strict=True):
        person.add_to(spec, name)
    for door, name in zip(doors, _names([door.leaf for door in doors], "doors"), strict=True):
        if door.leaf:
            door.add_leaf(spec, door.leaf, name, panels)


class Movers:
    """Takes a running plant's people and doors off their tracks."""

    def __init__(self, plant: _sim.Plant, data: mujoco.MjData) -> None:
        self._plant = plant
        self._data = data

    def _names(self, kind: str) -> list[str]:
        return [name.removeprefix(kind) for name in tracks.bodies(self._data.model) if name.startswith(kind)]

    def _body(self, kind: str, name: str) -> int:
        names = self._names(kind)
        if name not in names:
            what = "person" if kind == _PERSON else "door with a leaf"
            hint = choices_hint(name, names) if names else "It has none."
            raise InputError(f"The scene has no {what} called {name!r}. {hint}")
        return int(self._data.model.body(kind + name).id)

    def people(self) -> dict[str, tuple[float, float, float]]:
        """Where each one stands now."""
        return {name: tuple(self._data.body(_PERSON + name).xpos.tolist()) for name in self._names(_PERSON)}

    def move_person(self, name: str, to_m: Point, floor_m: float | None, speed: float | None) -> None:
        """Without a speed it is there at once."""
        body = self._body(_PERSON, name)
        here = self._data.mocap_pos[self._data.model.body_mocapid[body]]
        goal = (*to_m, here[2] if floor_m is None else floor_m)
        self._plant.send(body, _core.Vec3(*goal), 0, math.dist(here, goal) / speed if speed else 0)

    def set_door(self, name: str, opened: bool) -> None:
        body = self._body(_DOOR, name)
        end = TrackPoint(*self._data.model.numeric(_ENDS + _DOOR + name).data.reshape(2, -1)[int(opened)])
        self._plant.send(body, _core.Vec3(end.x_m, end.y_m, end.z_m), end.yaw_rad, end.time_s)
