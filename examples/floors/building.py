"""The floors and stairs in a `floors.yaml`, which `go2 scene maps` writes, and the way from one floor to another."""

import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import yaml

SPACING_M = 0.05
NEAR_A_FLOOR_M = 1.0


class Place(NamedTuple):
    x_m: float
    y_m: float
    yaw_rad: float


@dataclass(frozen=True)
class Stairs:
    """Taken in one direction. The path begins and ends on level ground."""

    from_floor: str
    to_floor: str
    path: list[Place]


def path_through(corners: list[list[float]]) -> list[Place]:
    path = []
    for (x, y, *_), (to_x, to_y, *_) in pairwise(corners):
        yaw_rad = math.atan2(to_y - y, to_x - x)
        steps = math.ceil(math.hypot(to_x - x, to_y - y) / SPACING_M)
        path += [Place(x + (to_x - x) * i / steps, y + (to_y - y) * i / steps, yaw_rad) for i in range(steps)]
    return [*path, Place(to_x, to_y, yaw_rad)]


class Building:
    def __init__(self, file: Path) -> None:
        described = yaml.safe_load(file.read_text())
        self.maps = {floor["name"]: file.resolve().parent / floor["map"] for floor in described["floors"]}
        self._heights_m: dict[str, float] = {floor["name"]: floor["z_m"] for floor in described["floors"]}
        self._stairs = []
        for link in described["links"]:
            bottom, top = link["bottom"], link["top"]
            if bottom["floor"] != top["floor"]:  # Nav2 takes the others by itself
                corners = [[bottom["x_m"], bottom["y_m"]], *link["waypoints_m"], [top["x_m"], top["y_m"]]]
                self._stairs.append(Stairs(bottom["floor"], top["floor"], path_through(corners)))
                self._stairs.append(Stairs(top["floor"], bottom["floor"], path_through(corners[::-1])))

    def floor_at(self, z_m: float) -> str:
        floor = min(self._heights_m, key=lambda name: abs(self._heights_m[name] - z_m))
        if not abs(self._heights_m[floor] - z_m) <= NEAR_A_FLOOR_M:
            raise LookupError(f"no floor is at a height of {z_m:g} m")
        return floor

    def way(self, from_floor: str, to_floor: str) -> list[Stairs]:
        """The one with the fewest stairs."""
        ways: dict[str, list[Stairs]] = {from_floor: []}
        reached = [from_floor]
        for floor in reached:
            for stairs in self._stairs:
                if stairs.from_floor == floor and stairs.to_floor not in ways:
                    ways[stairs.to_floor] = [*ways[floor], stairs]
                    reached.append(stairs.to_floor)
        if to_floor not in ways:
            raise LookupError(f"no stairs lead from {from_floor} to {to_floor}")
        return ways[to_floor]
