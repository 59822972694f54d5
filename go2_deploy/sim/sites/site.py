"""A site as a MuJoCo model, whichever kind of file it is in."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import mujoco

from go2_deploy.base import formats, reading, schemas
from go2_deploy.base.places import Route
from go2_deploy.errors import InputError, warn
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import limits, meshes
from go2_deploy.sim.sites.formats import files
from go2_deploy.sim.sites.placing import Placement, shapes_of_file, size_in_words
from go2_deploy.sim.sites.reach import Extent
from go2_deploy.sim.sites.shapes import Shapes

log = logging.getLogger("scene")

_GAZEBO = (".sdf", ".world")
_RECORDING = ".mcap"
SUFFIXES = (*files.SUFFIXES, *_GAZEBO, _RECORDING)
_AS_IT_IS = Placement()


@dataclass(frozen=True)
class Site:
    spec: mujoco.MjSpec
    extent: Extent | None
    """A world of nothing but planes has none."""
    route: Route = field(default_factory=Route)


class SiteFile(Placement, Route):
    """A YAML file that names a site, and says how to take it."""

    stored_as = formats.SCENE
    format: Literal[1] = 1
    site: str


def is_site_file(document: object) -> bool:
    return isinstance(document, dict) and bool({"site", *Placement.model_fields} & document.keys())


def _on_level_ground(shapes: Shapes, path: Path, name: str) -> mujoco.MjSpec:
    excess = limits.excess(len(shapes.pieces))
    if excess:
        raise InputError(f"{path}: {excess}. Crop it.")
    for warning in shapes.warnings:
        warn(f"{path}: {warning}.")
    lowest_z = shapes.bounds_m[0, 2]
    spec = mujoco.MjSpec()
    # Just under a scan's own ground, or a foot would stand on both.
    floor_z = lowest_z - 0.005 if shapes.from_points else min(lowest_z, 0)
    spec.worldbody.add_geom(name="floor", type=Geom.mjGEOM_PLANE, size=[0, 0, 0.05], pos=[0, 0, floor_z])
    meshes.add_pieces(spec, spec.worldbody.add_frame(), shapes.pieces, name)
    return spec


def _read(path: Path, placement: Placement) -> Site:
    suffix = path.suffix.lower()
    if suffix in _GAZEBO:
        from go2_deploy.sim.sites.gazebo.world import read_world

        spec, bounds_m = read_world(path)
        return Site(spec, None if bounds_m is None else Extent(path, bounds_m))
    if suffix == _RECORDING:
        from go2_deploy.sim.sites.recorded import ground_and_route

        shapes, route = ground_and_route(path)
        spec = _on_level_ground(shapes, path, "what the robot saw")
        return Site(spec, Extent(path, shapes.bounds_m, has_own_ground=True), route)
    shapes = shapes_of_file(path, placement)
    spec = _on_level_ground(shapes, path, "the scan" if shapes.from_points else "the mesh")
    return Site(spec, Extent(path, shapes.bounds_m, placement.origin_m, has_own_ground=shapes.from_points))


def say_size(extent: Extent) -> None:
    x, y, z = extent.bounds_m[0]
    log.info("%s measures %s, from x = %.1f, y = %.1f, z = %.1f", extent.file, size_in_words(extent.bounds_m), x, y, z)


def read_site(path: Path, placement: Placement = _AS_IT_IS) -> Site:
    site = _read(path, placement)
    if site.extent:
        say_size(site.extent)
    return site


def read_site_file(document: object, path: Path) -> tuple[Site, Route]:
    """The site that it names, and the route that it gives."""
    described = schemas.validate(SiteFile, document, path)
    file = path.parent / reading.at_home(described.site)
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: site: expected a file that ends in one of {', '.join(SUFFIXES)}")
    if not file.is_file():
        raise InputError(f"{path}: site: there is no file {file}")
    placing = sorted(described.model_fields_set & Placement.model_fields.keys())
    if placing and file.suffix.lower() not in files.SUFFIXES:
        raise InputError(f"{path}: only a mesh or a point cloud takes {', '.join(placing)}")
    return read_site(file, described), described
