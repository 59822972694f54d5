"""Reads a mesh or a point cloud, by its file's ending."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np

from go2_deploy.errors import InputError
from go2_deploy.sim import limits
from go2_deploy.sim.sites.formats.mesh import Mesh, require_few
from go2_deploy.sim.sites.formats.text import plain

SUFFIXES = (".obj", ".stl", ".ply", ".dae", ".gltf", ".glb", ".pcd")
_GLTF = (".gltf", ".glb")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None
    except Exception as error:  # each format's library has errors of its own
        cause = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
        kind = "point cloud" if path.suffix.lower() == ".pcd" else "mesh"
        raise InputError(f"{path}: it cannot be read as a {kind}: {' '.join(cause.split()).rstrip('.')}.") from None


def contents(path: Path) -> list[bytes]:
    """Of the file, and of those that hold its numbers."""
    with _blaming(path):
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        if path.stat().st_size > limits.MAX_SITE_BYTES:
            raise InputError(f"{path}: it is beyond the limit of {limits.MAX_SITE_BYTES:,} bytes. Crop it, or thin it.")
        raw = path.read_bytes()
        if raw.startswith(b"version https://git-lfs"):
            raise InputError(f"{path}: it is only a pointer to the file. Fetch that with `git lfs pull`.")
        if path.suffix.lower() not in _GLTF:
            return [raw]
        from go2_deploy.sim.sites.formats import gltf

        return [raw, *gltf.buffers(raw, path).values()]


def _stl(raw: bytes) -> Mesh:
    import trimesh

    count = int.from_bytes(raw[80:84], "little")
    if len(raw) != 84 + 50 * count:  # then it is text, or damaged
        raw = plain(raw).lower()
        count = raw.count(b"outer loop")
        if raw and b"endsolid" not in raw:
            raise ValueError("it ends before the last of its data")
    require_few(count, "triangles")
    mesh = trimesh.load_mesh(BytesIO(raw), "stl", process=False)
    if len(mesh.faces) < count:
        raise ValueError(f"only {len(mesh.faces):,} of its {count:,} triangles are valid")
    return Mesh(np.array(mesh.vertices), np.array(mesh.faces))


def _parsed(path: Path, raw: bytes, part: str | None) -> Mesh:
    from go2_deploy.sim.sites.formats import dae, gltf, obj, pcd, ply

    suffix = path.suffix.lower()
    if suffix in (".obj", ".dae"):
        return (obj if suffix == ".obj" else dae).read(raw, part)
    if part is not None:
        raise ValueError(f"only an OBJ or a Collada file can give its part '{part}'")
    if suffix in _GLTF:
        return gltf.read(raw, path)
    return {".stl": _stl, ".ply": ply.read, ".pcd": pcd.read}[suffix](raw)


def read_mesh(path: Path, raw: bytes, part: str | None = None) -> Mesh:
    """Every point is finite, and in a mesh every point is used."""
    with _blaming(path):
        mesh = _parsed(path, raw, part)
    if len(mesh.faces):
        used = np.bincount(mesh.faces.ravel(), minlength=len(mesh.points)) > 0
        if not np.isfinite(mesh.points[used]).all():
            raise InputError(f"{path}: the mesh has a vertex that is not a finite number")
        return Mesh(mesh.points[used], (np.cumsum(used) - 1)[mesh.faces], mesh.up)
    if part is not None:
        raise InputError(f"{path}: it has no part '{part}' with faces")
    points = mesh.points[np.isfinite(mesh.points).all(axis=1)]  # a scanner's misses are NaN
    if not len(points):
        raise InputError(f"{path}: it has no faces, and no points")
    return Mesh(points, up=mesh.up)
