"""Meshes as terrain: a site's own file, and the concave meshes of an MJCF."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np

from go2_deploy.errors import InputError, warn
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import limits
from go2_deploy.sim.floors import PART_MARK

if TYPE_CHECKING:
    from go2_deploy.sim.convex import Piece

SUFFIXES = (".obj", ".stl", ".gltf", ".glb")
_Y_UP = (".gltf", ".glb")
_WIDEST_M = 1000.0
_CONTACT = ("contype", "conaffinity", "condim", "priority", "friction", "solmix", "solref", "solimp", "margin", "gap")


def _add(
    spec: mujoco.MjSpec, frame: mujoco.MjsFrame, pieces: "list[Piece]", name: str, first: int = 0, **traits: Any
) -> None:
    for number, (points, is_box) in enumerate(pieces, first):
        label = f"{name}{PART_MARK}{number}"
        if is_box:
            half_m, turn = np.linalg.norm(points[1:], axis=1), np.zeros(4)
            mujoco.mju_mat2Quat(turn, (points[1:].T / half_m).ravel())
            frame.add_geom(name=label, type=Geom.mjGEOM_BOX, size=half_m, pos=points[0], quat=turn, **traits)
        else:
            centre, shell = points.mean(axis=0), mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            spec.add_mesh(name=label, uservert=(points - centre).ravel(), inertia=shell)
            frame.add_geom(name=label, type=Geom.mjGEOM_MESH, meshname=label, pos=centre, **traits)


def site_spec(path: Path) -> mujoco.MjSpec:
    """Over a floor plane at z = 0, or at the mesh's lowest point if that is lower."""
    import trimesh

    from go2_deploy.sim.convex import pieces_of

    try:
        mesh = trimesh.load_mesh(path, process=False, skip_materials=True)
        points, faces = np.array(mesh.vertices), np.array(mesh.faces)
    except Exception as error:  # each format's reader has errors of its own
        raise InputError(f"{path}: it cannot be read as a mesh. {type(error).__name__}: {error}") from None
    if not len(faces):
        raise InputError(f"{path}: the mesh has no faces")
    if not np.isfinite(points).all():
        raise InputError(f"{path}: the mesh has a vertex that is not a finite number")
    if (width := np.abs(points).max()) > _WIDEST_M:
        raise InputError(
            f"{path}: it reaches {width:,.0f} m from the origin, beyond the limit of {_WIDEST_M:,.0f} m. "
            "Export it in metres."
        )
    if path.suffix.lower() in _Y_UP:
        points = points[:, [0, 2, 1]] * [1, -1, 1]
    try:
        pieces = pieces_of(points, faces)
    except ValueError as error:
        raise InputError(f"{path}: {error}. Simplify the mesh.") from None
    spec = mujoco.MjSpec()
    spec.worldbody.add_geom(
        name="floor", type=Geom.mjGEOM_PLANE, size=[0, 0, 0.05], pos=[0, 0, min(points[:, 2].min(), 0)]
    )
    _add(spec, spec.worldbody.add_frame(), pieces, "the mesh")
    return spec


def split_concave(spec: mujoco.MjSpec, model: mujoco.MjModel, base_body: int, source: Path) -> bool:
    """Gives each concave mesh of the compiled terrain its true shape. True if `spec` must be compiled again."""
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    terrain = solid & (model.body_rootid[model.geom_bodyid] != base_body) & (model.geom_type == Geom.mjGEOM_MESH)
    geoms = [each for each in spec.geoms if terrain[each.id] and PART_MARK not in each.name] if terrain.any() else []
    count = model.ngeom
    for geom in geoms:
        from go2_deploy.sim.convex import pieces_of

        mesh = model.mesh(model.geom_dataid[geom.id])
        points = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        # A sheet is thickened by which way is up, so the pieces are cut in the body's frame.
        mujoco.mju_quat2Mat(turn := np.zeros(9), model.geom_quat[geom.id])
        try:
            pieces = pieces_of(points @ turn.reshape(3, 3).T, model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]])
            if len(pieces) < 2:
                continue
            if geom.id in (*model.pair_geom1, *model.pair_geom2):
                raise ValueError("a <pair> names its geom")
            if excess := limits.excess(count + len(pieces)):
                raise ValueError(excess)
        except ValueError as error:
            warn(f"{source}: the robot touches only the convex hull of the mesh '{mesh.name}', since {error}.")
            continue
        traits = {name: getattr(geom, name) for name in (*_CONTACT, "rgba", "material")}
        frame = geom.parent.add_frame(pos=model.geom_pos[geom.id])
        _add(spec, frame, pieces, f"the mesh '{mesh.name}'", count, density=0, **traits)
        geom.contype = geom.conaffinity = geom.rgba[3] = 0  # it stays for its mass
        count += len(pieces)
    return count > model.ngeom
