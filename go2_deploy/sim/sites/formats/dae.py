"""Collada."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

import collada
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.sim.sites.formats.mesh import Mesh, joined, require_few, transformed, triangles_of
from go2_deploy.sim.sites.formats.text import xml_tree

_LOOKS = {
    *(f"library_{what}" for what in ("images", "effects", "materials", "lights", "cameras", "animations")),
    *("asset", "extra", "bind_material", "instance_light", "instance_camera", "lines", "linestrips"),
}
"""These have no bearing on the shape. Exporters often get them wrong, and the library would refuse the file."""
_REFUSED = {"ph": "polygons with holes", "instance_controller": "a skinned or morphed mesh"}
_MOST_INSTANCES = 100_000


def _strip(root: ElementTree.Element) -> None:
    for parent in list(root.iter()):
        if parent.tag in _REFUSED:
            raise ValueError(f"it has {_REFUSED[parent.tag]}. Export it as plain triangles")
        parent[:] = [child for child in parent if child.tag not in _LOOKS and ":" not in child.tag]
        if parent.tag == "input" and parent.get("semantic") not in ("VERTEX", "POSITION"):
            parent.set("semantic", "COLOR")  # which the library counts in a face's indices, but does not check
    for vertices in root.iter("vertices"):
        vertices[:] = [child for child in vertices if child.get("semantic") == "POSITION"]


def _instances(node: Any, matrix: Floats, part: str | None) -> Iterator[tuple[Any, Floats]]:
    """Every node, with its place. Outside `part`, and for a node that is no geometry, there is `None`."""
    is_geometry = isinstance(node, collada.scene.GeometryNode)
    yield node.geometry if is_geometry and part in (None, node.geometry.name) else None, matrix
    named = part in (node.xmlnode.get("name"), node.xmlnode.get("id"))
    for child in getattr(node, "children", ()):
        yield from _instances(child, matrix @ node.matrix, None if named else part)


def _mesh(geometry: Any) -> Mesh:
    meshes = []
    for primitive in geometry.primitives:
        if primitive.vertex is not None:
            corners = primitive.vertex_index.ravel()
            counts = np.asarray(getattr(primitive, "vcounts", np.full(len(corners) // 3, 3)), int)
            points = primitive.vertex.astype(float)
            used, faces = np.unique(triangles_of(points, corners, counts), return_inverse=True)
            meshes.append(Mesh(points[used], faces.reshape(-1, 3)))
    return joined(meshes)


def read(raw: bytes, part: str | None = None) -> Mesh:
    """In metres. `part` is the name of a node."""
    root = xml_tree(raw)
    unit = root.find("asset/unit")
    unit_m = 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
    up = root.findtext("asset/up_axis", "Y_UP").strip().lower().removesuffix("_up")
    if up not in ("x", "y", "z") or not unit_m > 0:
        raise ValueError("its <up_axis> or its <unit> is not valid")
    _strip(root)
    document = collada.Collada(BytesIO(ElementTree.tostring(root)))
    scene = document.scene or next(iter(document.scenes), None)
    to_metres = np.diag([unit_m, unit_m, unit_m, 1])
    instances = (each for node in (scene.nodes if scene else ()) for each in _instances(node, to_metres, part))
    known = {geometry.id: _mesh(geometry) for geometry in document.geometries}
    placed = []
    for number, (geometry, matrix) in enumerate(instances):
        if number > _MOST_INSTANCES:
            raise ValueError(f"its nodes are beyond the limit of {_MOST_INSTANCES:,}")
        if geometry:
            placed.append((known[geometry.id], matrix))
    require_few(sum(len(mesh.faces) for mesh, _ in placed), "triangles")
    return joined([transformed(mesh, matrix) for mesh, matrix in placed], up)
