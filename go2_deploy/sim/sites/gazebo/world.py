"""What collides in a Gazebo world, as a MuJoCo model in which nothing moves."""

import math
from collections.abc import Iterable
from pathlib import Path

import mujoco
import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold
from PIL import Image
from scipy.spatial.transform import Rotation

from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError, warn
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import limits, meshes
from go2_deploy.sim.floors import PART_MARK
from go2_deploy.sim.sites.formats import files
from go2_deploy.sim.sites.formats.mesh import Mesh, transformed
from go2_deploy.sim.sites.gazebo.models import Collision, World, blaming
from go2_deploy.sim.sites.gazebo.values import is_true, numbers, sizes, text
from go2_deploy.sim.sites.shapes import Piece, Shapes, bounds_of, cached
from go2_deploy.sim.sites.solids import shapes_of_mesh

_MOST_NAMED = 5
_THINNEST_M = 1e-3


def _some(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = len(unique) - _MOST_NAMED
    return ", ".join(unique[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _wxyz(pose: Floats) -> Floats:
    return np.roll(Rotation.from_matrix(pose[:3, :3]).as_quat(), 1)


class _Builder:
    def __init__(self, world: World) -> None:
        self.spec = mujoco.MjSpec()
        self.corners: list[Floats] = []
        self.planes = 0
        self._world = world
        self._frame = self.spec.worldbody.add_frame()
        self._geoms = 0
        self._cells = 0
        self._cut: dict[str, Shapes] = {}

    def _count(self, geoms: int) -> int:
        """Returns the number of the first."""
        self._geoms += geoms
        excess = limits.excess(self._geoms, self._cells)
        if excess:
            raise ValueError(excess)
        return self._geoms - geoms

    def _reach(self, corners: Floats) -> None:
        if np.abs(corners).max() > 10 * limits.FURTHEST_M:
            raise ValueError(f"it reaches {np.abs(corners).max():,.0f} m from the origin. Is its scale right?")
        self.corners.append(corners)

    def _add_geom(self, found: Collision, pose: Floats, **traits: object) -> None:
        name = f"the model '{found.model}'{PART_MARK}{self._count(1)}"
        self._frame.add_geom(name=name, pos=pose[:3, 3], quat=_wxyz(pose), **traits)

    def _add_primitive(self, found: Collision, kind: mujoco.mjtGeom, size_m: Floats, half_m: Floats) -> None:
        self._reach(Piece(np.vstack([np.zeros(3), np.diag(half_m)]), True).moved(found.pose).corners())
        self._add_geom(found, found.pose, type=kind, size=np.maximum(size_m, _THINNEST_M))

    def _add_pieces(self, found: Collision, pieces: list[Piece], pose: Floats) -> None:
        moved = [piece.moved(pose) for piece in pieces]
        meshes.add_pieces(self.spec, self._frame, moved, f"the model '{found.model}'", self._count(len(moved)))

    def _add_solid(self, found: Collision, solid: Manifold) -> None:
        mesh = solid.to_mesh64()
        points = np.asarray(mesh.vert_properties)[:, :3] * found.scale
        if not len(points):
            raise ValueError(f"a <{found.geometry.tag}> has no volume")
        self._reach(trimesh.transform_points(points, found.pose))
        self._add_pieces(found, shapes_of_mesh(points, np.asarray(mesh.tri_verts, int)).pieces, found.pose)

    def _file(self, found: Collision) -> Path | None:
        uri = text(found.geometry, "uri")
        file = self._world.finder.find(uri, found.file) if uri else None
        if not file:
            self._world.missing.append(uri or f"a <{found.geometry.tag}> with no <uri>")
        return file

    def _add_mesh(self, found: Collision, file: Path) -> None:
        """Gazebo takes a Collada file's unit, but not any file's up axis."""
        if file.suffix.lower() not in files.SUFFIXES:
            raise ValueError(f"the mesh {file.name} is of a kind that cannot be read. Convert it to Collada or STL")
        part = text(found.geometry, "submesh/name") or None
        centred = is_true(text(found.geometry, "submesh/center"))
        # The pieces depend on which way is up, but not on the yaw, so the copies of a mesh can share them.
        yaw_rad = math.atan2(*found.pose[1::-1, int(abs(found.pose[2, 0]) > 0.9)])
        yawed = trimesh.transformations.rotation_matrix(yaw_rad, [0, 0, 1])
        scale = numbers(found.geometry, "scale", 1, 1, 1) * found.scale
        shaping = np.eye(4)
        shaping[:3, :3] = (yawed.T @ found.pose)[:3, :3].round(9) * scale + 0.0
        yawed[:3, 3] = found.pose[:3, 3]

        def made(raw: bytes) -> Shapes:
            mesh = files.read_mesh(file, raw, part)
            middle = bounds_of(mesh.points).mean(axis=0) if centred else 0
            mesh = transformed(Mesh(mesh.points - middle, mesh.faces), shaping)
            if np.abs(mesh.points).max() > 10 * limits.FURTHEST_M:
                raise ValueError(
                    f"the mesh {file.name} reaches {np.abs(mesh.points).max():,.0f} m. Is its scale right?"
                )
            return shapes_of_mesh(mesh.points, mesh.faces)

        how = repr((file.suffix, part, centred, shaping.tolist()))
        key = f"{file} {how}"
        if key not in self._cut:
            contents = files.contents(file)
            self._cut[key] = cached([how.encode(), *contents], lambda: made(contents[0]))
            for warning in self._cut[key].warnings:
                warn(f"{file}: {warning}.")
        low, high = self._cut[key].bounds_m
        self._reach(Piece(np.vstack([low + high, np.diag(high - low)]) / 2, True).moved(yawed).corners())
        self._add_pieces(found, self._cut[key].pieces, yawed)

    def _add_height_map(self, found: Collision, file: Path) -> None:
        """Its brightest pixel is as high as its size says."""
        try:
            with Image.open(file) as image:
                self._cells += image.width * image.height
                number = self._count(0)
                if image.mode == "F" or file.suffix.lower() in (".tif", ".tiff"):
                    raise ValueError(f"the height map {file.name} is a survey's DEM. Convert it to a PNG")
                shades = np.asarray(image if image.mode.startswith("I") else image.convert("L"), float)[::-1]
        except (OSError, Image.DecompressionBombError) as error:
            raise ValueError(f"the height map {file.name} cannot be read: {error}") from None
        size_m = sizes(found.geometry, "size", 1, 1, 1)
        heights_m = shades / max(shades.max(), 1) * size_m[2]
        pose = found.pose @ trimesh.transformations.translation_matrix(
            numbers(found.geometry, "pos", 0, 0, 0) + np.array([0, 0, heights_m.min()])
        )
        extent_m = [*size_m[:2] / 2, max(np.ptp(heights_m), _THINNEST_M), 1.0]
        self.spec.add_hfield(
            name=str(number), nrow=len(shades), ncol=shades.shape[1], size=extent_m, userdata=shades.ravel()
        )
        self._reach(trimesh.transform_points([[*-size_m[:2] / 2, 0], extent_m[:3]], pose))
        self._add_geom(found, pose, type=Geom.mjGEOM_HFIELD, hfieldname=str(number))

    def add(self, found: Collision) -> None:
        shape = found.geometry
        radius_m = sizes(shape, "radius", 0.5 if shape.tag in ("capsule", "cone") else 1)[0] * found.scale[:2].max()
        half_m = sizes(shape, "length", 1)[0] / 2 * found.scale[2]
        match shape.tag:
            case "box":
                size_m: Floats = sizes(shape, "size", 1, 1, 1) / 2 * found.scale
                self._add_primitive(found, Geom.mjGEOM_BOX, size_m, size_m)
            case "sphere" | "ellipsoid":
                is_round = shape.tag == "sphere"
                size_m = np.full(3, radius_m) if is_round else sizes(shape, "radii", 1, 1, 1)
                self._add_primitive(found, Geom.mjGEOM_SPHERE if is_round else Geom.mjGEOM_ELLIPSOID, size_m, size_m)
            case "cylinder" | "capsule":
                kind = Geom.mjGEOM_CYLINDER if shape.tag == "cylinder" else Geom.mjGEOM_CAPSULE
                reach_m = np.array([radius_m, radius_m, half_m + radius_m * (shape.tag == "capsule")])
                self._add_primitive(found, kind, np.array([radius_m, half_m, 0]), reach_m)
            case "cone":
                self._add_solid(found, Manifold.cylinder(2 * half_m, radius_m, 0, 48, center=True))
            case "polyline":
                rings = [[numbers(point, ".", 0, 0) for point in line.findall("point")] for line in found.shapes]
                outline = CrossSection.even_odd([np.reshape(ring, (-1, 2)) for ring in rings])
                self._add_solid(found, outline.extrude(sizes(shape, "height", 1)[0]))
            case "plane":
                normal = numbers(shape, "normal", 0, 0, 1)
                if not normal.any():
                    raise ValueError("a plane's normal has no direction")
                self.planes += 1
                pose = found.pose @ trimesh.geometry.align_vectors([0, 0, 1], normal)
                self._add_geom(found, pose, type=Geom.mjGEOM_PLANE, size=[0, 0, 0.05])
            case "mesh" | "heightmap":
                file = self._file(found)
                if file:
                    (self._add_mesh if shape.tag == "mesh" else self._add_height_map)(found, file)
            case "empty":
                pass
            case _:
                raise ValueError(f"a collision's <{shape.tag}> cannot be read")


def _require_found(world: World, path: Path) -> None:
    if world.missing:
        raise InputError(
            f"{path}: it needs {_some(world.missing)}, which cannot be found. Nothing is downloaded, so put the "
            "models in a folder `models` beside the file, or name their folder in GZ_SIM_RESOURCE_PATH."
        )


def read_world(path: Path) -> tuple[mujoco.MjSpec, Floats | None]:
    """With the bounds of all but its planes. One with no plane gets level ground, as a mesh does."""
    world = World(path)
    _require_found(world, path)
    builder = _Builder(world)
    for collision in world.collisions():
        with blaming(collision.file, collision.model):
            builder.add(collision)
    _require_found(world, path)
    if not builder.corners and not builder.planes:
        raise InputError(f"{path}: nothing in it has a <collision>")
    if world.left_out:
        warn(f"{path}: this leaves out {_some(world.left_out)}.")
    if world.movable:
        warn(f"{path}: these would move in Gazebo, but stay where the file puts them: {_some(world.movable)}.")
    bounds_m = bounds_of(np.vstack(builder.corners)) if builder.corners else None
    if bounds_m is not None and not builder.planes:
        floor_z = min(bounds_m[0, 2], 0)
        builder.spec.worldbody.add_geom(name="floor", type=Geom.mjGEOM_PLANE, size=[0, 0, 0.05], pos=[0, 0, floor_z])
    return builder.spec, bounds_m
