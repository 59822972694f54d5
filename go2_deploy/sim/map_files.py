"""Writes a scene's maps as Nav2's map server reads them, and the file that says how its floors are joined."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from PIL import Image

from go2_deploy.base import writing
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError
from go2_deploy.sim.flights import Flight
from go2_deploy.sim.occupancy import CELL_M, FREE, OCCUPIED, Maps

INDEX = "floors.yaml"
_FREE_SHADE = 254
_OCCUPIED_SHADE = 0
_UNKNOWN_SHADE = 205
_FREE_BELOW = 0.196
"""Nav2's own 0.25 would take the unknown shade for free."""


def _rounded(value: float) -> float:
    return round(float(value), 3) + 0.0


def _name(storey: int) -> str:
    return f"floor_{storey}"


def _end(storey: int, place_m: Floats, toward_m: Floats) -> dict[str, Any]:
    x, y, z = map(_rounded, place_m)
    yaw_deg = round(math.degrees(math.atan2(toward_m[1] - place_m[1], toward_m[0] - place_m[0])), 1)
    return {"floor": _name(storey), "x_m": x, "y_m": y, "z_m": z, "yaw_deg": yaw_deg}


def _link(flight: Flight) -> dict[str, Any]:
    way_m = flight.way_m
    return {
        "type": flight.kind,
        "bottom": _end(flight.lower, way_m[0], way_m[1]),
        "top": _end(flight.upper, way_m[-1], way_m[-2]),
        "waypoints_m": [list(map(_rounded, point)) for point in way_m[1:-1]],
    }


def _write_yaml(document: dict[str, Any], path: Path) -> None:
    with writing.replacing(path) as partial:
        partial.write_text(yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=120))


def _write_map(maps: Maps, storey: int, path: Path) -> None:
    cells = maps.cells[storey][::-1]
    shades = np.select([cells == FREE, cells == OCCUPIED], [_FREE_SHADE, _OCCUPIED_SHADE], _UNKNOWN_SHADE)
    image = path.with_suffix(".pgm")
    with writing.replacing(image) as partial:
        Image.fromarray(shades.astype(np.uint8)).save(partial, "PPM")
    described = {
        "image": image.name,
        "mode": "trinary",
        "resolution": CELL_M,
        "origin": [*map(_rounded, maps.corner_m), 0.0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": _FREE_BELOW,
    }
    _write_yaml(described, path)


def require_no_maps(folder: Path) -> None:
    """People edit their maps by hand, so none is replaced."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the maps need a folder")
    found = [*folder.glob(INDEX), *folder.glob("floor_*.yaml"), *folder.glob("floor_*.pgm")]
    if found:
        raise InputError(f"{found[0]} exists already. Remove the old maps, or give another folder with --out.")


def write_maps(maps: Maps, folder: Path) -> dict[str, Any]:
    """Returns what it wrote to `INDEX`."""
    folder.mkdir(parents=True, exist_ok=True)
    floors = []
    for storey, z in enumerate(maps.heights_m):
        path = folder / f"{_name(storey)}.yaml"
        _write_map(maps, storey, path)
        floors.append({"name": _name(storey), "z_m": _rounded(z), "map": path.name})
    index = {"format": 1, "floors": floors, "links": [_link(flight) for flight in maps.flights]}
    _write_yaml(index, folder / INDEX)
    return index
