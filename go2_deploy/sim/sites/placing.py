"""Brings a mesh or a point cloud into metres with z up, and refuses one whose size or place cannot be meant."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from go2_deploy.base.arrays import Floats
from go2_deploy.base.schemas import Schema
from go2_deploy.errors import InputError
from go2_deploy.sim import limits
from go2_deploy.sim.sites.formats import files
from go2_deploy.sim.sites.shapes import Shapes, bounds_of, cached

_TO_Z_UP = {"x": [[0, -1, 0], [0, 0, -1], [1, 0, 0]], "y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]], "z": np.eye(3)}
_TALLEST_M = 50.0
_SMALLEST_M = 0.2
_STRAY_SHARE = 0.002
"""Of a cloud's points, at either end of each axis."""
UNITS_HINT = "`scale: 0.01` for centimetres, 0.001 for millimetres or 0.0254 for inches"


class Placement(Schema):
    """These are applied in this order."""

    scale: Annotated[float, Field(ge=1e-6, le=1e6)] | None = None
    up: Literal["x", "y", "z"] | None = None
    origin_m: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The point that becomes the scene's origin."""


def in_a_yaml(path: Path, keys: str) -> str:
    return f"give --scene a YAML file with `site: {path.name}` and {keys}"


def size_in_words(bounds_m: Floats) -> str:
    return " x ".join(f"{size:,.1f}" for size in bounds_m[1] - bounds_m[0]) + " m"


def origin_key(bounds_m: Floats) -> str:
    """With the middle of the site, at its lowest height."""
    x, y, _ = bounds_m.mean(axis=0)
    return f"`origin_m: [{x:.1f}, {y:.1f}, {bounds_m[0, 2]:.2f}]`"


def _require_plausible(path: Path, bounds_m: Floats, placement: Placement) -> None:
    sizes_m = bounds_m[1] - bounds_m[0]
    measures = f"{path}: it measures {size_in_words(bounds_m)}"
    if sizes_m.max() > 2 * limits.FURTHEST_M:
        raise InputError(
            f"{measures}, beyond the limit of {2 * limits.FURTHEST_M:,.0f} m. "
            f"If it is not in metres, {in_a_yaml(path, UNITS_HINT)}."
        )
    if placement.scale is None and (sizes_m[2] > _TALLEST_M or sizes_m.max() < _SMALLEST_M):
        raise InputError(
            f"{measures}, so it is probably not in metres. To say what it is in, {in_a_yaml(path, UNITS_HINT)}. "
            "If that size is right, write `scale: 1`."
        )
    if np.abs(bounds_m).max() > limits.FURTHEST_M:
        raise InputError(
            f"{measures}, and lies {np.abs(bounds_m).max():,.0f} m from its origin, as in a survey's coordinates. "
            f"The limit is {limits.FURTHEST_M:,.0f} m. To move it, "
            f"{in_a_yaml(path, origin_key(bounds_m + placement.origin_m))}."
        )


def _lies_on_its_side(bounds_m: Floats) -> bool:
    """Whether it seems to stand on y = 0, or is a tower that is thin along y."""
    sizes_m = bounds_m[1] - bounds_m[0]
    stands_on_y = abs(bounds_m[0, 1]) < 0.25 and bounds_m[0, 2] < -0.5
    return bool(sizes_m[2] > sizes_m[1] and (stands_on_y or sizes_m[2] > max(2 * sizes_m[1], 6)))


def _made(path: Path, raw: bytes, placement: Placement) -> Shapes:
    from go2_deploy.sim.sites.solids import shapes_of_mesh

    mesh = files.read_mesh(path, raw)
    turn = np.array(_TO_Z_UP[placement.up or mesh.up or "z"])
    points = mesh.points @ turn.T * (placement.scale or 1) - placement.origin_m
    is_cloud = not len(mesh.faces)
    bounds_m = np.quantile(points, [_STRAY_SHARE, 1 - _STRAY_SHARE], axis=0) if is_cloud else bounds_of(points)
    _require_plausible(path, bounds_m, placement)
    if is_cloud:
        points = points[np.abs(points).max(axis=1) <= limits.FURTHEST_M]
    try:
        shapes = shapes_of_mesh(points, mesh.faces)
    except ValueError as error:
        raise InputError(f"{path}: {error}. It measures {size_in_words(bounds_m)}.") from None
    if not shapes.pieces:
        raise InputError(f"{path}: none of its faces has an area")
    if placement.up is None and _lies_on_its_side(bounds_m):
        key = "`up: z`" if mesh.up == "y" else "`up: y`"
        doubt = f"it measures {size_in_words(bounds_m)}, and seems to lie on its side. If so, {in_a_yaml(path, key)}"
        return replace(shapes, warnings=[*shapes.warnings, doubt])
    return shapes


def shapes_of_file(path: Path, placement: Placement) -> Shapes:
    contents = files.contents(path)
    said = repr((path.name, placement.scale, placement.up, placement.origin_m))
    return cached([said.encode(errors="replace"), *contents], lambda: _made(path, contents[0], placement))
