"""Puts convex pieces into a model, such as those of the concave meshes of an MJCF."""

from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.errors import warn
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import limits
from go2_deploy.sim.floors import PART_MARK
from go2_deploy.sim.sites.shapes import Piece, Shapes, cached

_CONTACT = ("contype", "conaffinity", "condim", "priority", "friction", "solmix", "solref", "solimp", "margin", "gap")


def add_pieces(
    spec: mujoco.MjSpec, frame: mujoco.MjsFrame, pieces: list[Piece], name: str, first: int = 0, **traits: Any
) -> None:
    for number, (points, is_box) in enumerate(pieces, first):
        label = f"{name}{PART_MARK}{number}"
        if is_box:
            half_m = np.linalg.norm(points[1:], axis=1)
            turn = np.zeros(4)
            mujoco.mju_mat2Quat(turn, (points[1:].T / half_m).ravel())
            frame.add_geom(name=label, type=Geom.mjGEOM_BOX, size=half_m, pos=points[0], quat=turn, **traits)
        else:
            centre = points.mean(axis=0)
            shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            spec.add_mesh(name=label, uservert=(points - centre).ravel(), inertia=shell)
            frame.add_geom(name=label, type=Geom.mjGEOM_MESH, meshname=label, pos=centre, **traits)


def _shapes(points: Floats, faces: Indices) -> Shapes:
    def made() -> Shapes:
        from go2_deploy.sim.sites.solids import shapes_of_mesh

        return shapes_of_mesh(points, faces.astype(np.int64))

    return cached([points.tobytes(), faces.tobytes()], made)


def split_concave(spec: mujoco.MjSpec, model: mujoco.MjModel, base_body: int, source: Path) -> bool:
    """Gives each concave mesh of the compiled terrain its true shape. True if `spec` must be compiled again."""
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    terrain = solid & (model.body_rootid[model.geom_bodyid] != base_body) & (model.geom_type == Geom.mjGEOM_MESH)
    geoms = [each for each in spec.geoms if terrain[each.id] and PART_MARK not in each.name] if terrain.any() else []
    count = model.ngeom
    for geom in geoms:
        mesh = model.mesh(model.geom_dataid[geom.id])
        points = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        # A sheet is thickened by which way is up, so the pieces are cut in the body's frame.
        turn = np.zeros(9)
        mujoco.mju_quat2Mat(turn, model.geom_quat[geom.id])
        try:
            shapes = _shapes(points @ turn.reshape(3, 3).T, model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]])
            pieces = shapes.pieces
            if len(pieces) < 2:
                continue
            if geom.id in (*model.pair_geom1, *model.pair_geom2):
                raise ValueError("a <pair> names its geom")
            excess = limits.excess(count + len(pieces))
            if excess:
                raise ValueError(excess)
        except ValueError as error:
            warn(f"{source}: the robot touches only the convex hull of the mesh '{mesh.name}', since {error}.")
            continue
        for warning in shapes.warnings:
            warn(f"{source}: of the mesh '{mesh.name}', {warning}.")
        traits = {name: getattr(geom, name) for name in (*_CONTACT, "rgba", "material")}
        frame = geom.parent.add_frame(pos=model.geom_pos[geom.id])
        add_pieces(spec, frame, pieces, f"the mesh '{mesh.name}'", count, density=0, **traits)
        geom.contype = geom.conaffinity = geom.rgba[3] = 0  # it stays for its mass
        count += len(pieces)
    return count > model.ngeom
