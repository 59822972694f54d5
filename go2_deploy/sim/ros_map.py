"""A ROS occupancy map as terrain: walls on a level floor."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

import mujoco
import numpy as np
from pydantic import BeforeValidator, Field

from go2_deploy.base import reading, schemas
from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.base.places import Coordinate
from go2_deploy.base.schemas import Schema, Share
from go2_deploy.errors import InputError, warn
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import limits
from go2_deploy.sim.floors import PART_MARK
from go2_deploy.sim.sites.reach import Extent
from go2_deploy.sim.sites.references import require_near
from go2_deploy.sim.sites.site import Site, say_size
from go2_deploy.sim.walls import WALL_HEIGHT_M

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class RosMap(Schema):
    """As Nav2's map server reads it."""

    image: str
    resolution: Annotated[float, Field(ge=0.001, le=10)]
    origin: tuple[Coordinate, Coordinate, Any]
    """Its yaw is not used."""
    negate: Annotated[bool, BeforeValidator(lambda given: {"0": False, "1": True}.get(given, given))] = False
    occupied_thresh: Share = 0.65
    free_thresh: Share = 0.25
    """Free and unknown cells are both floor. A cell that is both free and occupied is free."""
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def is_ros_map(document: object) -> bool:
    return isinstance(document, dict) and bool({"image", "resolution"} & document.keys())


def _image_file(named: str, path: Path) -> Path:
    """A map that was saved on another computer names a path there."""
    stated = path.parent / reading.at_home(named)
    spelled = PureWindowsPath(named)
    places = (stated, path.parent / spelled.as_posix(), path.parent / spelled.name)
    file = next(filter(os.path.isfile, places), stated)
    if file != stated:
        warn(f"{path}: there is no image at {named}, so this takes {file}.")
    # A PGM is a map, wherever it lies. Any other picture may be a private one.
    return file if file.resolve().suffix.lower() == ".pgm" or not os.path.lexists(file) else require_near(file, path)


def _shades_and_alphas(path: Path) -> tuple[Floats, Indices]:
    """From 0 to 255, by (y, x)."""
    from PIL import Image  # here, since every simulator imports this module

    try:
        with Image.open(path) as image:
            if image.width * image.height > limits.MAX_MAP_CELLS:
                raise InputError(f"{path}: the map is beyond the limit of {limits.MAX_MAP_CELLS:,} cells")
            if image.mode.startswith("I"):
                return np.round(np.asarray(image, np.float32)[::-1] / 257), np.full(image.size[::-1], 255, np.uint8)
            pixels = np.asarray(image.convert("RGBA"))[::-1]
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{path}: the map's image cannot be read. {getattr(error, 'strerror', None) or error}"
        ) from None
    return np.round(pixels[..., :3] @ _LUMA), pixels[..., 3]


def _occupied(described: RosMap, path: Path) -> Bools:
    """By (y, x)."""
    shades, alphas = _shades_and_alphas(path)
    if described.mode == "raw":
        return (shades >= round(100 * described.occupied_thresh, 6)) & (shades <= 100)
    shares = shades / 255 if described.negate else 1 - shades / 255
    dark = (shares >= described.occupied_thresh) & (shares > described.free_thresh)
    # An editor may leave a wall a little transparent, and it is still there.
    walls = dark & (alphas >= 128)
    faint = np.count_nonzero(walls & (alphas < 255))
    if faint:
        warn(
            f"{path}: {faint:,} cells of its walls are a little transparent. They are walls here, but unknown to Nav2."
        )
    return walls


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


def _warn_of_yaw(yaw: object, path: Path) -> None:
    with contextlib.suppress(TypeError, ValueError):
        if float(str(yaw)) == 0:
            return
    warn(f"{path}: the origin's yaw of {yaw} is ignored, as Nav2's costmaps and AMCL ignore it.")


def read_map(document: dict[str, Any], path: Path) -> Site:
    extra = [str(key) for key in document if key not in RosMap.model_fields]
    if extra:
        warn(f"{path}: as in Nav2, these keys are ignored: {', '.join(extra)}.")
    described = schemas.validate(RosMap, {key: document[key] for key in RosMap.model_fields if key in document}, path)
    cells = _occupied(described, _image_file(described.image, path))
    if not cells.any():
        warn(f"{path}: the map has no occupied cell, so the scene is bare floor.")
    x, y, yaw = described.origin
    _warn_of_yaw(yaw, path)
    half_m = described.resolution / 2
    spec = mujoco.MjSpec()
    spec.worldbody.add_geom(name="floor", type=Geom.mjGEOM_PLANE, size=[0, 0, 0.05])
    frame = spec.worldbody.add_frame(pos=[x, y, WALL_HEIGHT_M / 2])
    for number, (y0, y1, x0, x1) in enumerate(_rectangles(cells), start=1):
        excess = limits.excess(number)
        if excess:
            raise InputError(f"{path}: {excess}. Clean the specks out of the map, or crop it.")
        frame.add_geom(
            name=f"an occupied part of the map{PART_MARK}{number}",
            type=Geom.mjGEOM_BOX,
            size=[(x1 - x0) * half_m, (y1 - y0) * half_m, WALL_HEIGHT_M / 2],
            pos=[(x0 + x1) * half_m, (y0 + y1) * half_m, 0],
        )
    depth_m, width_m = np.array(cells.shape) * described.resolution
    extent = Extent(path, np.array([[x, y, 0], [x + width_m, y + depth_m, WALL_HEIGHT_M]]))
    say_size(extent)
    return Site(spec, extent)
