"""Terrain generated from parameters: a row of segments along +x that ends at the goal, and a building."""

import math
from typing import Annotated, Any, Literal

import mujoco
import numpy as np
from pydantic import Field, model_validator

from go2_deploy.base import formats, plugins, schemas
from go2_deploy.base.places import Coordinate, Point, Route
from go2_deploy.base.schemas import BY_TYPE, Schema
from go2_deploy.errors import InputError
from go2_deploy.sim import fittings, limits, movers, walls
from go2_deploy.sim.walls import Panel

Length = Annotated[float, Field(gt=0, le=200)]
Height = Annotated[float, Field(ge=-1, le=1)]

_APRON_M = 2.0
"""Level ground behind the start and beyond the goal."""
_DEPTH_M = 0.3
_ROW_DEPTH_M = 0.1
"""A row may stand on an upper floor, and must not show through it."""
_TREAD_THICKNESS_M = 0.04
_WAIST_M = 0.1
"""How far each part of a hollow row goes below its lower neighbour."""
_DECK_MASS_KG = 1e5


class _Site:
    """Where building has got to. `x` runs along the present leg of the route, in `frame`."""

    def __init__(self, spec: mujoco.MjSpec, body: mujoco.MjsBody, half_width_m: float) -> None:
        self.spec = spec
        self.body = body
        self.half_width_m = half_width_m
        self.frame = body.add_frame()
        self._yaw_rad = 0.0
        self.x = -_APRON_M
        self.z = 0.0
        self.lowest_z = 0.0
        self.corners: list[tuple[mujoco.MjsFrame, list[float]]] = []
        self.blocks: list[tuple[mujoco.MjsFrame, float, float, float]] = []
        """Frame, start, end and top of what stands on the floor, whose height is known only at the end."""
        self.own_geoms = self.own_cells = 0
        """What users' segments have added."""
        self.hollow = False
        self._first_z = 0.0

    def begin_at(self, x: float, y: float, z: float, yaw_rad: float) -> None:
        self.x = 0.0
        self.z = z
        self.lowest_z = z
        self._yaw_rad = yaw_rad
        self._first_z = z
        self.frame = self.body.add_frame(pos=[x, y, 0], quat=[math.cos(yaw_rad / 2), 0, 0, math.sin(yaw_rad / 2)])

    def fill(self, ground_z: float, depth_m: float) -> None:
        tops_z = [self._first_z, *(block[3] for block in self.blocks), self.z]
        for index, (frame, x0, x1, top_z) in enumerate(self.blocks):
            bottom_z = min(tops_z[index : index + 3]) - _WAIST_M if self.hollow else self.lowest_z - depth_m
            if top_z > ground_z + 1e-6:
                self.box(frame, x0, x1, bottom_z, top_z)

    def move(self, length_m: float, rise_m: float = 0.0) -> None:
        self.x += length_m
        self.z += rise_m
        self.lowest_z = min(self.lowest_z, self.z)

    def level(self, length_m: float, step_m: float = 0.0) -> None:
        self.move(0, step_m)
        start_x = self.x
        if self.blocks and self.blocks[-1][0] is self.frame and self.blocks[-1][2:] == (self.x, self.z):
            start_x = self.blocks.pop()[1]
        self.move(length_m)
        self.blocks.append((self.frame, start_x, self.x, self.z))

    def box(self, frame: mujoco.MjsFrame, x0: float, x1: float, z0: float, z1: float) -> None:
        size = [(x1 - x0) / 2, self.half_width_m, (z1 - z0) / 2]
        frame.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=size, pos=[(x0 + x1) / 2, 0, (z0 + z1) / 2])

    def board(self, x0: float, x1: float, top_z: float) -> None:
        self.box(self.frame, x0, x1, top_z - _TREAD_THICKNESS_M, top_z)

    def turn(self, angle_rad: float) -> None:
        self.corners.append((self.frame, [self.x, 0, self.z]))
        corner = self.frame.pos + self.x * np.array([math.cos(self._yaw_rad), math.sin(self._yaw_rad), 0])
        self._yaw_rad += angle_rad
        quat = [math.cos(self._yaw_rad / 2), 0, 0, math.sin(self._yaw_rad / 2)]
        self.frame = self.body.add_frame(pos=corner, quat=quat)
        self.x = 0.0


class Flat(Schema):
    type: Literal["flat"] = "flat"
    length_m: Length

    def build(self, site: _Site) -> None:
        site.level(self.length_m)


class Stairs(Schema):
    """The last rise leads onto the next segment."""

    type: Literal["stairs"] = "stairs"
    steps: Annotated[int, Field(ge=1, le=100)] = 8
    rise_m: Height = 0.15
    """Negative to go down."""
    tread_m: Length = 0.25
    nosing_m: Annotated[float, Field(ge=0, le=0.1)] = 0.0
    """How far each tread overhangs the one below."""
    open_risers: bool = False
    uneven_m: Annotated[float, Field(ge=0, le=0.05)] = 0.0
    """Each rise and tread differs by up to this much."""
    seed: Annotated[int, Field(ge=0)] = 0

    def build(self, site: _Site) -> None:
        errors_m = np.random.default_rng(self.seed).uniform(-self.uneven_m, self.uneven_m, (self.steps, 2))
        for step, (rise_m, tread_m) in enumerate(errors_m + np.array([self.rise_m, self.tread_m]), start=1):
            if self.nosing_m:
                site.board(site.x - self.nosing_m, site.x + self.nosing_m, site.z + max(rise_m, 0))
            site.move(0, rise_m)
            if step < self.steps and self.open_risers:
                site.board(site.x, site.x + tread_m, site.z)
                site.move(tread_m)
            elif step < self.steps:
                site.level(max(tread_m, 0.01))


class Turn(Schema):
    """A square landing, with a waypoint in its middle."""

    type: Literal["turn"] = "turn"
    angle_deg: Annotated[float, Field(ge=-90, le=90)] = 90.0
    """Positive to the left."""

    def build(self, site: _Site) -> None:
        site.level(2 * site.half_width_m)
        site.move(-site.half_width_m)
        site.turn(math.radians(self.angle_deg))
        site.level(site.half_width_m)


class Bar(Schema):
    """A threshold, a cable cover or, if long, a kerb."""

    type: Literal["bar"] = "bar"
    height_m: Annotated[float, Field(gt=0, le=1)] = 0.05
    length_m: Length = 0.05

    def build(self, site: _Site) -> None:
        site.level(self.length_m, self.height_m)
        site.move(0, -self.height_m)


class Trench(Schema):
    """A gap across the path."""

    type: Literal["trench"] = "trench"
    length_m: Length = 0.2
    depth_m: Annotated[float, Field(gt=0, le=1)] = 0.5

    def build(self, site: _Site) -> None:
        site.level(self.length_m, -self.depth_m)
        site.move(0, self.depth_m)


class Ramp(Schema):
    type: Literal["ramp"] = "ramp"
    angle_deg: Annotated[float, Field(ge=-45, le=45)] = 20.0
    """Negative to go down."""
    length_m: Length = 2.0
    """Measured on the level."""

    def build(self, site: _Site) -> None:
        angle = math.radians(self.angle_deg)
        half_depth = 0.1
        rise_m = self.length_m * math.tan(angle)
        site.frame.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=[math.hypot(self.length_m, rise_m) / 2, site.half_width_m, half_depth],
            pos=[
                site.x + self.length_m / 2 + half_depth * math.sin(angle),
                0,
                site.z + rise_m / 2 - half_depth * math.cos(angle),
            ],
            quat=[math.cos(angle / 2), 0, -math.sin(angle / 2), 0],
        )
        site.move(self.length_m, rise_m)


class Rough(Schema):
    type: Literal["rough"] = "rough"
    length_m: Length = 4.0
    amplitude_m: Annotated[float, Field(gt=0, le=0.5)] = 0.05
    cell_m: Annotated[float, Field(ge=0.05, le=2)] = 0.2
    seed: Annotated[int, Field(ge=0)] = 0

    def shape(self, width_m: float) -> list[int]:
        return [max(round(m / self.cell_m), 3) + 1 for m in (width_m, self.length_m)]

    def build(self, site: _Site) -> None:
        rows, columns = self.shape(2 * site.half_width_m)
        heights = np.random.default_rng(self.seed).random((rows, columns))
        heights[:, [0, -1]] = 0.5  # meets its neighbours level
        heights[0, 1:3] = 0, 1  # MuJoCo stretches a field to its full height
        name = f"rough_{len(site.spec.hfields)}"
        size = [self.length_m / 2, site.half_width_m, 2 * self.amplitude_m, _DEPTH_M]
        site.spec.add_hfield(name=name, size=size, nrow=rows, ncol=columns, userdata=heights.ravel())
        position = [site.x + self.length_m / 2, 0, site.z - self.amplitude_m]
        site.frame.add_geom(type=mujoco.mjtGeom.mjGEOM_HFIELD, hfieldname=name, pos=position)
        site.lowest_z = min(site.lowest_z, site.z - self.amplitude_m - 0.01)
        site.move(self.length_m)


_BuiltIn = Flat | Stairs | Turn | Bar | Trench | Ramp | Rough
SEGMENTS = plugins.Registry("segment", schemas.by_type(_BuiltIn))
segment = SEGMENTS.decorator


class OwnSegment(plugins.Call):
    registry = SEGMENTS

    def build(self, site: _Site) -> None:
        self.plugin(Ground(site), **self.arguments)


Segment = Annotated[_BuiltIn | OwnSegment, BY_TYPE]


def _extent(segments: list[Segment], width_m: float) -> tuple[int, int]:
    """Their geoms, and their height fields' cells."""
    geoms = sum(s.steps * (2 if s.nosing_m else 1) if isinstance(s, Stairs) else 1 for s in segments)
    return geoms, sum(math.prod(s.shape(width_m)) for s in segments if isinstance(s, Rough))


class _Added(Schema):
    segment: Segment


class _Step(Schema):
    rise_m: Annotated[float, Field(ge=-10, le=10)]


class _Box(Schema):
    size_m: tuple[Length, Length, Length]
    ahead_m: float
    left_m: float
    up_m: float


class Ground:
    """What a `@go2_deploy.segment` builds on. Each call goes on from where the last one ended."""

    def __init__(self, site: _Site) -> None:
        self._site = site

    @property
    def width_m(self) -> float:
        return 2 * self._site.half_width_m

    def _count(self, geoms: int, cells: int) -> None:
        self._site.own_geoms += geoms
        self._site.own_cells += cells
        excess = limits.excess(self._site.own_geoms, self._site.own_cells)
        if excess:
            raise InputError(excess)

    def add(self, type: str, **keys: Any) -> None:
        """Appends a segment, with the keys that it has in a scene's file."""
        added = schemas.validate(_Added, {"segment": {"type": type} | keys}, "add").segment
        self._count(*_extent([added], self.width_m))
        added.build(self._site)

    def step(self, rise_m: float) -> None:
        """What follows is this much higher, or lower if it is negative."""
        self._site.move(0, schemas.validate(_Step, {"rise_m": rise_m}, "step").rise_m)

    def box(
        self, size_m: tuple[float, float, float], ahead_m: float = 0.0, left_m: float = 0.0, up_m: float = 0.0
    ) -> None:
        """Places a box of this length, width and height by the middle of its underside, and does not move on."""
        given = {"size_m": size_m, "ahead_m": ahead_m, "left_m": left_m, "up_m": up_m}
        box = schemas.validate(_Box, given, "box")
        site = self._site
        self._count(1, 0)
        half_m = np.array(box.size_m) / 2
        centre_m = [site.x + box.ahead_m, box.left_m, site.z + box.up_m + half_m[2]]
        site.frame.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=half_m, pos=centre_m)


class Deck(Schema):
    """Makes the whole terrain sway sideways and roll, as a heavy body on springs."""

    sway_m: Annotated[float, Field(ge=0, le=2)] = 0.2
    roll_deg: Annotated[float, Field(ge=0, le=20)] = 5.0
    period_s: Annotated[float, Field(ge=0.5, le=60)] = 5.0

    def add_body(self, spec: mujoco.MjSpec) -> mujoco.MjsBody:
        inertial = {"mass": _DECK_MASS_KG, "inertia": [_DECK_MASS_KG] * 3, "ipos": [0, 0, 0], "explicitinertial": True}
        body = spec.worldbody.add_body(name="deck", euler=[-self.roll_deg, 0, 0], **inertial)
        stiffness = _DECK_MASS_KG * (math.tau / self.period_s) ** 2
        roll_rad = math.radians(self.roll_deg)
        level = [0, math.cos(roll_rad), math.sin(roll_rad)]
        body.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=level, stiffness=stiffness, springref=self.sway_m)
        body.add_joint(axis=[1, 0, 0], stiffness=stiffness, springref=self.roll_deg)
        return body


Width = Annotated[float, Field(ge=0.4, le=50)]


class Row(Schema):
    """Segments that begin anywhere, such as a building's stairs."""

    from_m: Point
    heading_deg: float = 0.0
    floor_m: Coordinate = 0.0
    width_m: Width = 1.2
    hollow: bool = False
    """It is not filled down to its lowest point, so that there is room under it."""
    segments: Annotated[list[Segment], Field(min_length=1, max_length=200)]

    def build(self, spec: mujoco.MjSpec, body: mujoco.MjsBody) -> _Site:
        site = _Site(spec, body, self.width_m / 2)
        site.hollow = self.hollow
        site.begin_at(*self.from_m, self.floor_m, math.radians(self.heading_deg))
        for each in self.segments:
            each.build(site)
        return site


_Rooms = Annotated[list[walls.Room], Field(max_length=500)]
_Walls = Annotated[list[walls.Wall], Field(max_length=2000)]
_Doors = Annotated[list[movers.Door], Field(max_length=500)]
SHAPES = frozenset(("segments", "rows", "rooms", "walls", "boxes", "railings"))
"""The keys of which a terrain needs one."""


class Terrain(Route):
    stored_as = formats.SCENE
    format: Literal[1] = 1
    width_m: Width = 3.0
    approach_deg: Annotated[float, Field(ge=-60, le=60)] = 0.0
    """Moves the goal to the left, so that the way to it meets each edge askew."""
    deck: Deck | None = None
    segments: Annotated[list[Segment], Field(max_length=200)] = []
    rows: Annotated[list[Row], Field(max_length=200)] = []
    rooms: _Rooms = []
    walls: _Walls = []
    doors: _Doors = []
    boxes: Annotated[list[fittings.Box], Field(max_length=2000)] = []
    holes: Annotated[list[fittings.Hole], Field(max_length=200)] = []
    railings: Annotated[list[fittings.Railing], Field(max_length=500)] = []
    people: movers.People = []

    @property
    def has_shapes(self) -> bool:
        return any(getattr(self, key) for key in SHAPES)

    @model_validator(mode="after")
    def _can_be_built(self) -> "Terrain":
        if not self.has_shapes:
            return self._without_shapes()
        movers.check(self.people, self.doors, bool(self.deck))
        for key in () if self.segments else ("width_m", "approach_deg"):
            if getattr(self, key) != Terrain.model_fields[key].default:
                raise ValueError(f"{key} has no effect without segments")
        extents = [_extent(self.segments, self.width_m), *(_extent(row.segments, row.width_m) for row in self.rows)]
        extents.append((len(self._panels(min([0.0, *(room.floor_m for room in self.rooms)]))), 0))
        extents.append((len(self.boxes), 0))
        extents += [(railing.balusters + 1, 0) for railing in self.railings]
        excess = limits.excess(*map(sum, zip(*extents, strict=True)))
        if excess:
            raise ValueError(excess)
        return self

    def _without_shapes(self) -> "Terrain":
        raise ValueError(f"'segments' is missing. A terrain needs at least one of {', '.join(sorted(SHAPES))}")

    def _panels(self, ground_z: float) -> list[Panel]:
        """Raises `ValueError` for a door that fits no wall, or a hole that meets no floor."""
        slabs = list(walls.raised_floors(self.rooms, ground_z))
        for index, hole in enumerate(self.holes):
            slabs = hole.cut(f"holes[{index}]", slabs)
        return [*slabs, *walls.standing(self.rooms, self.walls, self.doors)]

    def _course(self, spec: mujoco.MjSpec, body: mujoco.MjsBody) -> _Site:
        site = _Site(spec, body, self.width_m / 2)
        site.level(_APRON_M)
        for each in self.segments:
            each.build(site)
        for number, (frame, position) in enumerate(site.corners, start=1):
            frame.add_site(name=f"waypoint_{number}", pos=position)
        site.frame.add_site(name="goal", pos=[site.x, site.x * math.tan(math.radians(self.approach_deg)), site.z])
        site.level(_APRON_M)
        return site

    def spec(self) -> mujoco.MjSpec:
        spec = mujoco.MjSpec()
        body = self.deck.add_body(spec) if self.deck else spec.worldbody
        sites = [(self._course(spec, body), _DEPTH_M)] if self.segments else []
        sites += [(row.build(spec, body), _ROW_DEPTH_M) for row in self.rows]
        lowest_z = min([0.0, *(site.lowest_z for site, _ in sites), *(room.floor_m for room in self.rooms)])
        floor_z = lowest_z - (self.width_m if self.deck else 0)
        spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 0.05], pos=[0, 0, floor_z])
        for site, depth_m in sites:
            site.fill(floor_z, depth_m)
        walls.add_panels(body, self._panels(floor_z))
        for index, box in enumerate(self.boxes):
            box.add_to(spec, body, f"boxes[{index}]")
        for index, railing in enumerate(self.railings):
            railing.add_to(body, f"railings[{index}]")
        movers.add(spec, self.people, self.doors, walls.standing(self.rooms, self.walls, []))
        return spec
