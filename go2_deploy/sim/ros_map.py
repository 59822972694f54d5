"""A ROS occupancy map as terrain: walls on a level floor."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import mujoco
import numpy as np
from PIL import Image
from pydantic import BeforeValidator, Field

from go2_deploy.base import reading, schemas
from go2_deploy.base.arrays import Bools
from go2_deploy.base.places import Coordinate
from go2_deploy.base.schemas import Schema, Share
from go2_deploy.errors import InputError
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import limits
from go2_deploy.sim.floors import PART_MARK
from go2_deploy.sim.walls import WALL_HEIGHT_M


class RosMap(Schema):
    """As Nav2's map server reads it."""

    image: str
    resolution: Annotated[float, Field(ge=0.001, le=10)]
    origin: tuple[Coordinate, Coordinate, float]
    negate: Annotated[bool, BeforeValidator(lambda given: {"0": False, "1": True}.get(given, given))] = False
    occupied_thresh: Share = 0.65
    free_thresh: Share = 0.25
    """Free and unknown cells are both floor, so this changes nothing."""
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def is_ros_map(document: object) -> bool:
    return isinstance(document, dict) and bool({"image", "resolution"} & document.keys())


def _occupied(described: RosMap, path: Path) -> Bools:
    """By (y, x)."""
    try:
        with Image.open(path) as image:
            if image.width * image.height > limits.MAX_MAP_CELLS:
                raise InputError(f"{path}: the map is beyond the limit of {limits.MAX_MAP_CELLS:,} cells")
            if image.mode.startswith("I"):
                shade, opaque = np.asarray(image, np.float32) / 65535, np.True_
            else:
                pixels = np.asarray(image.convert("RGBA"))
                shade, opaque = pixels[..., :3].mean(axis=2, dtype=np.float32) / 255, pixels[..., 3] == 255
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{path}: the map's image cannot be read. {getattr(error, 'strerror', None) or error}"
        ) from None
    if described.mode == "raw":
        percent = np.round(255 * shade)
        return ((percent > 100 * described.occupied_thresh) & (percent <= 100))[::-1]
    return (((shade if described.negate else 1 - shade) > described.occupied_thresh) & opaque)[::-1]


def _rectangles(cells: Bools) -> Iterator[tuple[int, int, int, int]]:
    """They cover the cells exactly, and may overlap. Each is its first and its end row, and the same of its columns."""
    left = cells.copy()

    def run(line: Bools, at: int) -> tuple[int, int]:
        gaps = np.flatnonzero(~line)
        after = int(np.searchsorted(gaps, at))
        return int(gaps[after - 1]) + 1 if after else 0, int(gaps[after]) if after < len(gaps) else len(line)

    def grown(grid: Bools, row: int, column: int) -> tuple[int, int, int, int]:
        first, end = run(grid[row], column)
        return *run(np.asarray(grid[:, first:end].all(axis=1)), row), first, end

    for row in np.flatnonzero(cells.any(axis=1)).tolist():
        while left[row].any():
            column = int(left[row].argmax())
            x0, x1, y0, y1 = grown(cells.T, column, row)
            both = grown(cells, row, column), (y0, y1, x0, x1)
            y0, y1, x0, x1 = max(both, key=lambda box: np.count_nonzero(left[box[0] : box[1], box[2] : box[3]]))
            left[y0:y1, x0:x1] = False
            yield y0, y1, x0, x1


def map_spec(document: object, path: Path) -> mujoco.MjSpec:
    described, spec = schemas.validate(RosMap, document, path), mujoco.MjSpec()
    cells = _occupied(described, path.parent / reading.at_home(described.image))
    (x, y, yaw_rad), half_m = described.origin, described.resolution / 2
    spec.worldbody.add_geom(name="floor", type=Geom.mjGEOM_PLANE, size=[0, 0, 0.05])
    frame = spec.worldbody.add_frame(
        pos=[x, y, WALL_HEIGHT_M / 2], quat=[math.cos(yaw_rad / 2), 0, 0, math.sin(yaw_rad / 2)]
    )
    for number, (y0, y1, x0, x1) in enumerate(_rectangles(cells), start=1):
        if excess := limits.excess(number):
            raise InputError(f"{path}: {excess}. Clean the specks out of the map, or crop it.")
        frame.add_geom(
            name=f"an occupied part of the map{PART_MARK}{number}",
            type=Geom.mjGEOM_BOX,
            size=[(x1 - x0) * half_m, (y1 - y0) * half_m, WALL_HEIGHT_M / 2],
            pos=[(x0 + x1) * half_m, (y0 + y1) * half_m, 0],
        )
    return spec
