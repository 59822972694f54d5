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


def _seems_up(bounds_m: Floats, axis: int, rather_than: int) -> bool:
    """Whether the site is lower along this axis, and either stands on its zero or would be a thin tower."""
    sizes_m = bounds_m[1] - bounds_m[0]
    stands = abs(bounds_m[0, axis]) < 0.25 and bounds_m[0, rather_than] < -0.5
    return bool(sizes_m[axis] < sizes_m[rather_than] and (stands or sizes_m[rather_than] > max(2 * sizes_m[axis], 6)))


def _up_axis(path: Path, stated: str | None, bounds_m: Floats) -> tuple[str, list[str]]:
    """With any doubt about it, for a site that has these bounds along the file's own axes."""
    up = stated or "z"
    other = "z" if up == "y" else "y"
    if up == "x" or not _seems_up(bounds_m, "xyz".index(other), "xyz".index(up)):
        return up, []
    # Several exporters write Y_UP whatever the mesh is, and ROS's programs never look at it.
    if path.suffix.lower() == ".dae" and up == "y" and abs(bounds_m[0, 2]) < 0.01 and bounds_m[0, 1] < -0.5:
        return "z", [
            f"it says that y is up, but it stands on z = 0, so z is taken. If not, {in_a_yaml(path, '`up: y`')}"
        ]
    return up, [f"it seems to lie on its side. If so, {in_a_yaml(path, f'`up: {other}`')}"]


def _made(path: Path, raw: bytes, placement: Placement) -> Shapes:
    from go2_deploy.sim.sites.solids import shapes_of_mesh

    mesh = files.read_mesh(path, raw)
    is_cloud = not len(mesh.faces)
    points = mesh.points * (placement.scale or 1)
    bounds_m = np.quantile(points, [_STRAY_SHARE, 1 - _STRAY_SHARE], axis=0) if is_cloud else bounds_of(points)
    up, doubts = (placement.up, []) if placement.up else _up_axis(path, mesh.up, bounds_m)
    turn = np.array(_TO_Z_UP[up])
    bounds_m = bounds_of(bounds_m @ turn.T - placement.origin_m)
    _require_plausible(path, bounds_m, placement)
    points = points @ turn.T - placement.origin_m
    if is_cloud:
        points = points[np.abs(points).max(axis=1) <= limits.FURTHEST_M]
    try:
        shapes = shapes_of_mesh(points, mesh.faces)
    except ValueError as error:
        raise InputError(f"{path}: {error}. It measures {size_in_words(bounds_m)}.") from None
    if not shapes.pieces:
        raise InputError(f"{path}: none of its faces has an area")
    return replace(shapes, warnings=shapes.warnings + doubts)


def shapes_of_file(path: Path, placement: Placement) -> Shapes:
    contents = files.contents(path)
    said = repr((path.name, placement.scale, placement.up, placement.origin_m))
    return cached([said.encode(errors="replace"), *contents], lambda: _made(path, contents[0], placement))
