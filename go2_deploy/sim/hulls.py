"""MuJoCo collides with a mesh's convex hull, so that a flight of steps in one mesh is a ramp to the feet."""

from pathlib import Path

import mujoco
import numpy as np

from go2_deploy.errors import warn

_NOTICEABLE_M = 0.02
_MOST_SAMPLES = 500


def _hollow_m(model: mujoco.MjModel, mesh: int) -> float:
    """How far the mesh's surface lies under its hull's, at most."""
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    # The graph is its counts of vertices and faces, two lists by vertex, the edges, and then the faces.
    graph = model.mesh_graph[model.mesh_graphadr[mesh] :]
    hull = vertices[graph[2 + 3 * graph[0] + 3 * graph[1] :][: 3 * graph[1]].reshape(-1, 3)]
    normals = np.cross(hull[:, 1] - hull[:, 0], hull[:, 2] - hull[:, 0])
    real = (lengths := np.linalg.norm(normals, axis=1)) > 1e-9
    normals = normals[real] / lengths[real, None]
    offsets = (normals * hull[real, 0]).sum(axis=1)
    centres = vertices[faces[:: len(faces) // _MOST_SAMPLES + 1]].mean(axis=1)
    return float(max(np.abs(normals @ centre - offsets).min(initial=np.inf) for centre in centres)) if real.any() else 0


def warn_of_hollow_meshes(model: mujoco.MjModel, base_body: int, source: Path) -> None:
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    terrain = solid & (model.body_rootid[model.geom_bodyid] != base_body)
    meshes = np.unique(model.geom_dataid[terrain & (model.geom_type == mujoco.mjtGeom.mjGEOM_MESH)])
    if hollow := [m for m in meshes if model.mesh_graphadr[m] >= 0 and _hollow_m(model, m) > _NOTICEABLE_M]:
        names = ", ".join(f"'{model.mesh(m).name}'" for m in hollow)
        warn(f"{source}: the robot touches only the convex hull of the mesh {names}. Split it into convex pieces.")
