"""Terrain generated from parameters: a row of segments along +x that ends at the site `goal`."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import mujoco
import numpy as np
from pydantic import BeforeValidator, Field

from go2_deploy.files import Schema

Length = Annotated[float, Field(gt=0, le=200)]
Height = Annotated[float, Field(ge=-1, le=1)]

_APRON_M = 2.0
"""Level ground behind the start and beyond the goal."""
_DEPTH_M = 0.3


@dataclass
class _Site:
    """Where building has got to."""

    spec: mujoco.MjSpec
    half_width_m: float
    x: float = 0.0
    z: float = 0.0
    lowest_z: float = 0.0

    def __post_init__(self) -> None:
        self.blocks: list[tuple[float, float, float]] = []
        """Start, end and top of what stands on the floor, whose height is known only at the end."""

    def move(self, length_m: float, rise_m: float = 0.0) -> None:
        self.x += length_m
        self.z += rise_m
        self.lowest_z = min(self.lowest_z, self.z)

    def level(self, length_m: float, step_m: float = 0.0) -> None:
        self.move(0, step_m)
        start_x = self.x
        if self.blocks and self.blocks[-1][1:] == (self.x, self.z):
            start_x = self.blocks.pop()[0]
        self.move(length_m)
        self.blocks.append((start_x, self.x, self.z))

    def box(self, x0: float, x1: float, z0: float, z1: float) -> None:
        size = [(x1 - x0) / 2, self.half_width_m, (z1 - z0) / 2]
        self.spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=size, pos=[(x0 + x1) / 2, 0, (z0 + z1) / 2])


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

    def build(self, site: _Site) -> None:
        for _ in range(self.steps - 1):
            site.level(self.tread_m, self.rise_m)
        site.move(0, self.rise_m)


class Bar(Schema):
    """A threshold, a cable cover or, if long, a kerb."""

    type: Literal["bar"] = "bar"
    height_m: Annotated[float, Field(gt=0, le=1)] = 0.05
    length_m: Length = 0.05

    def build(self, site: _Site) -> None:
        site.level(self.length_m, self.height_m)
        site.move(0, -self.height_m)


class Ramp(Schema):
    type: Literal["ramp"] = "ramp"
    angle_deg: Annotated[float, Field(ge=-45, le=45)] = 20.0
    """Negative to go down."""
    length_m: Length = 2.0
    """Measured on the level."""

    def build(self, site: _Site) -> None:
        angle, half_depth = math.radians(self.angle_deg), 0.1
        rise_m = self.length_m * math.tan(angle)
        site.spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=[math.hypot(self.length_m, rise_m) / 2, site.half_width_m, half_depth],
            pos=[site.x + self.length_m / 2 + half_depth * math.sin(angle), 0, site.z + rise_m / 2 - half_depth * math.cos(angle)],
            quat=[math.cos(angle / 2), 0, -math.sin(angle / 2), 0],
        )
        site.move(self.length_m, rise_m)


class Rough(Schema):
    type: Literal["rough"] = "rough"
    length_m: Length = 4.0
    amplitude_m: Annotated[float, Field(gt=0, le=0.5)] = 0.05
    cell_m: Annotated[float, Field(ge=0.05, le=2)] = 0.2
    seed: Annotated[int, Field(ge=0)] = 0

    def build(self, site: _Site) -> None:
        rows, columns = (max(round(m / self.cell_m), 3) + 1 for m in (2 * site.half_width_m, self.length_m))
        heights = np.random.default_rng(self.seed).random((rows, columns))
        heights[:, [0, -1]] = 0.5  # meets its neighbours level
        heights[0, 1:3] = 0, 1  # MuJoCo stretches a field to its full height
        name = f"rough_{len(site.spec.hfields)}"
        size = [self.length_m / 2, site.half_width_m, 2 * self.amplitude_m, _DEPTH_M]
        site.spec.add_hfield(name=name, size=size, nrow=rows, ncol=columns, userdata=heights.ravel())
        position = [site.x + self.length_m / 2, 0, site.z - self.amplitude_m]
        site.spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_HFIELD, hfieldname=name, pos=position)
        site.lowest_z = min(site.lowest_z, site.z - self.amplitude_m - 0.01)
        site.move(self.length_m)


def _lower_type(segment: object) -> object:
    return segment | {"type": str(segment["type"]).lower()} if isinstance(segment, dict) and "type" in segment else segment


Segment = Annotated[Flat | Stairs | Bar | Ramp | Rough, Field(discriminator="type"), BeforeValidator(_lower_type)]


class Terrain(Schema):
    format: Literal[1] = 1
    width_m: Annotated[float, Field(ge=0.4, le=50)] = 3.0
    segments: Annotated[list[Segment], Field(min_length=1, max_length=200)]

    def spec(self) -> mujoco.MjSpec:
        site = _Site(mujoco.MjSpec(), self.width_m / 2, x=-_APRON_M)
        site.level(_APRON_M)
        for segment in self.segments:
            segment.build(site)
        world = site.spec.worldbody
        world.add_site(name="goal", pos=[site.x, 0, site.z])
        site.level(_APRON_M)
        world.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 0.05], pos=[0, 0, site.lowest_z])
        for x0, x1, top_z in site.blocks:
            if top_z > site.lowest_z + 1e-6:
                site.box(x0, x1, site.lowest_z - _DEPTH_M, top_z)
        return site.spec
