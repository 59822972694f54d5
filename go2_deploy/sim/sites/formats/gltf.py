"""glTF, as text or binary."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import trimesh

from go2_deploy.sim import limits
from go2_deploy.sim.sites.formats.mesh import Mesh, joined, require_few, transformed
from go2_deploy.sim.sites.references import require_near

_READABLE = ("KHR_draco_mesh_compression", "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_")


def _document(raw: bytes) -> dict[str, Any]:
    is_binary = raw.startswith(b"glTF")
    return json.loads(raw[20 : 20 + int.from_bytes(raw[12:16], "little")] if is_binary else raw)


def buffers(raw: bytes, path: Path) -> dict[str, bytes]:
    """The other files that hold its numbers. Any bytes can pass for vertices, so only a `.bin` near it is read."""
    found: dict[str, bytes] = {}
    for uri in (buffer.get("uri", "data:") for buffer in _document(raw).get("buffers", ())):
        if not uri.startswith("data:"):
            file = require_near(path.parent / unquote(uri), path)
            if file.resolve().suffix.lower() != ".bin" or not file.is_file():
                raise ValueError(f"its buffer '{uri}' is missing, or is not a .bin file")
            if file.stat().st_size + sum(map(len, found.values())) > limits.MAX_SITE_BYTES:
                raise ValueError(f"its buffers are beyond the limit of {limits.MAX_SITE_BYTES:,} bytes")
            found[uri] = file.read_bytes()
    return found


def read(raw: bytes, path: Path) -> Mesh:
    document = _document(raw)
    needed = {
        *document.get("extensionsRequired", ()),
        *{"EXT_mesh_gpu_instancing"} & {*document.get("extensionsUsed", ())},
    }
    unknown = sorted(name for name in needed if not name.startswith(_READABLE))
    if unknown:
        raise ValueError(f"it needs {', '.join(unknown)}. Export it without that")
    require_few(max((each["count"] for each in document.get("accessors", ())), default=0) // 3, "triangles")
    kind = "glb" if raw.startswith(b"glTF") else "gltf"
    resolver = trimesh.resolvers.ZipResolver(buffers(raw, path))
    scene = trimesh.load_scene(BytesIO(raw), kind, resolver=resolver, process=False, skip_materials=True)
    placed = [(scene.geometry[name], matrix) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)]
    solid = [(Mesh(each.vertices, each.faces), at) for each, at in placed if isinstance(each, trimesh.Trimesh)]
    clouds = [(Mesh(each.vertices), at) for each, at in placed if isinstance(each, trimesh.PointCloud)]
    require_few(sum(max(len(mesh.faces), len(mesh.points)) for mesh, _ in solid or clouds), "triangles or points")
    return joined([transformed(mesh, np.asarray(matrix)) for mesh, matrix in solid or clouds], "y")
