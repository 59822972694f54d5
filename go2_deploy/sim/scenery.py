"""A scene's shapes without its robot, as they lie at the start. This is what is drawn, and what a recording keeps."""

import io
import zipfile

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import tracks
from go2_deploy.sim.scene import Scene

_KINDS = ("plane", "hfield", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh")
_STARTS = "starts"


def pack(scene: Scene) -> bytes:
    """Plain arrays, since MuJoCo's own binary models do not outlive its version."""
    model = scene.model
    data = scene.at_rest()
    shown = (model.body_rootid[model.geom_bodyid] != scene.parts.base_body) & (model.geom_rgba[:, 3] > 0)
    geoms = np.flatnonzero(shown)
    names = {int(getattr(Geom, f"mjGEOM_{name.upper()}")): name for name in _KINDS} | {int(Geom.mjGEOM_SDF): "mesh"}
    kinds = [names[kind] for kind in model.geom_type[geoms]]
    turns = np.zeros((len(geoms), 4))
    arrays = {
        "kind": np.array(kinds),
        "size": model.geom_size[geoms],
        "position": data.geom_xpos[geoms],
        "wxyz": turns,
        "rgba": model.geom_rgba[geoms],
        "asset": model.geom_dataid[geoms],
    }
    moving = tracks.moving_bodies(model, scene.parts.base_body)
    if len(moving):
        arrays["starts"] = np.hstack([data.xpos[moving], data.xquat[moving]])
        owners = model.geom_bodyid[geoms]
        arrays["mover"] = np.where(np.isin(owners, moving), np.searchsorted(moving, owners), -1)
    for row, (geom, kind, asset) in enumerate(zip(geoms, kinds, arrays["asset"], strict=True)):
        mujoco.mju_mat2Quat(turns[row], data.geom_xmat[geom])
        if model.geom_matid[geom] >= 0:
            arrays["rgba"][row] = model.mat_rgba[model.geom_matid[geom]]
        if kind == "mesh":
            arrays[f"vertices_{asset}"] = model.mesh_vert[model.mesh_vertadr[asset] :][: model.mesh_vertnum[asset]]
            arrays[f"faces_{asset}"] = model.mesh_face[model.mesh_faceadr[asset] :][: model.mesh_facenum[asset]]
        elif kind == "hfield":
            arrays[f"heights_{asset}"] = model.hfield(asset).data
            arrays[f"extent_{asset}"] = model.hfield_size[asset]
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    return packed.getvalue()


def spec_of(packed: bytes) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    arrays = dict(np.load(io.BytesIO(packed)))
    for name in arrays:
        what, _, asset = name.partition("_")
        if what == "vertices":
            spec.add_mesh(
                name=asset,
                uservert=arrays[name].ravel(),
                userface=arrays[f"faces_{asset}"].ravel(),
                inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
            )
        elif what == "heights":
            rows, columns = arrays[name].shape
            spec.add_hfield(
                name=asset, nrow=rows, ncol=columns, size=arrays[f"extent_{asset}"], userdata=arrays[name].ravel()
            )
    geoms = (arrays[name] for name in ("kind", "size", "position", "wxyz", "rgba", "asset"))
    bodies = [spec.worldbody.add_body(mocap=True) for _ in arrays.get("starts", ())]
    if bodies:
        spec.add_numeric(name=_STARTS, data=arrays["starts"].ravel(), size=arrays["starts"].size)
    movers = arrays.get("mover", np.full(len(arrays["kind"]), -1))
    for kind, size, position, turn, rgba, asset, mover in zip(*geoms, movers, strict=True):
        named = {f"{kind}name": str(asset)} if kind in ("mesh", "hfield") else {}
        shape = getattr(Geom, f"mjGEOM_{kind.upper()}")
        (bodies[mover] if mover >= 0 else spec.worldbody).add_geom(
            type=shape, size=size, pos=position, quat=turn, rgba=rgba, contype=0, conaffinity=0, **named
        )
    return spec


def unpack(packed: bytes) -> mujoco.MjModel:
    """Every body starts at the origin, so a geom's place in it is that in the world.

    Raises `ValueError` if the arrays make no model.
    """
    try:
        return spec_of(packed).compile()
    except (KeyError, AttributeError, IndexError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(str(error)) from None


def place(model: mujoco.MjModel, data: mujoco.MjData, poses: Floats | None) -> None:
    """Puts the scenery's moving bodies where the rows of a `_core.Bodies` say."""
    if poses is None or not model.nmocap:
        return
    starts = model.numeric(_STARTS).data.reshape(-1, 7)
    back = np.zeros(3)
    back_turn = np.zeros(4)
    for mocap, (start, pose) in enumerate(zip(starts, poses.astype(float), strict=False)):
        mujoco.mju_negPose(back, back_turn, start[:3], start[3:])
        mujoco.mju_mulPose(data.mocap_pos[mocap], data.mocap_quat[mocap], pose[:3], pose[3:], back, back_turn)
    mujoco.mj_kinematics(model, data)


def of(scene: Scene) -> mujoco.MjModel:
    return unpack(pack(scene))
