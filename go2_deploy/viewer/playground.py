"""Writes what the playground in `web/` loads: the shipped policies, the scenes and the robot's looks."""

import base64
import copy
import enum
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import mujoco
import numpy as np
import typer

from go2_deploy import _core
from go2_deploy.base import resources, schemas
from go2_deploy.base.damage import LOST_JOINTS, Harm, lost_joints
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.settings import load_settings
from go2_deploy.policy.bundle import load_bundle, with_fallback
from go2_deploy.robots.go2.joints import JOINTS, LEGS, MOTOR_TORQUE_NM
from go2_deploy.robots.go2.motors import MEASURED_JOINTS, motor_specs
from go2_deploy.sim import _sim, scenery
from go2_deploy.sim.damage import remove_parts
from go2_deploy.sim.plant import make_plant, tuned
from go2_deploy.sim.scene import Scene, build_scene, load_scene
from go2_deploy.sim.terrain import Terrain
from go2_deploy.viewer import frame
from go2_deploy.viewer.figure import Figure
from go2_deploy.viewer.meshes import Mesh, meshes_of

SCENES = ("demo", "stairs_up", "stairs_down", "flat", "kerb", "ramp", "rough", "thresholds", "route")
POLICIES = ("student", "blind", "limp")
_RECOVERING = {"controller": {"auto_get_up": True, "on_motor_fault": "limp"}}
_LOSSES = {f"{leg} {loss}": (leg, loss) for loss in LOST_JOINTS for leg in LEGS}
_OF_A_LOSS = (
    *("body_mass", "body_inertia", "body_ipos", "body_subtreemass", "body_invweight0", "dof_invweight0"),
    *("body_bvhadr", "body_sameframe", "geom_pos", "geom_sameframe", "geom_contype", "geom_conaffinity", "geom_group"),
)
_ARENA_BYTES, _TRACE_BYTES = 4 * 2**20, 32 * 2**20


def _plain(value: Any) -> Any:
    """The core's records, as `controller_cpp/web/module.cpp` reads them. JSON has no infinity."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, Mesh):
        arrays = {name: base64.b64encode(getattr(value, name).tobytes()).decode() for name in ("vertices", "faces")}
        return {"body": value.body, "colour": value.colour} | arrays
    if names := ("inputs", "outputs") if isinstance(value, _core.ModelSpec) else getattr(value, "__match_args__", None):
        return {name: _plain(getattr(value, name)) for name in names}
    return math.copysign(1e300, value) if value in (math.inf, -math.inf) else value


def _losses(scene: Scene) -> Iterator[tuple[str, dict[str, Any]]]:
    """For each part that can be lost, the joints that go with it and the values of the model that change."""
    for label, (leg, loss) in _LOSSES.items():
        damage, model = {leg: Harm.model_validate({"fault": loss})}, copy.copy(scene.model)
        remove_parts(model, scene.parts, damage)
        mujoco.mj_setConst(model, mujoco.MjData(model))
        pairs = {name: (getattr(scene.model, name).ravel(), getattr(model, name).ravel()) for name in _OF_A_LOSS}
        changes = {
            name: [[int(i), new[i].item()] for i in np.flatnonzero(old != new)] for name, (old, new) in pairs.items()
        }
        yield label, {"joints": lost_joints(damage), "changes": changes}


def _scene(name: str) -> dict[str, Any]:
    path = resources.find("scene", name, "scenes")
    spec = schemas.load(Terrain, path).spec()
    spec.memory = _ARENA_BYTES
    scene = build_scene(spec, path)
    for joint in spec.joints:
        if joint.name.endswith(JOINTS):
            values = MEASURED_JOINTS[joint.name.split("_")[1]]
            joint.armature, joint.frictionloss = values.armature, values.dry_friction
            joint.damping[0] = values.viscous_friction
    scene = tuned(scene, load_settings().sim)
    return {
        "xml": spec.to_xml(),
        "start": scene.start().qpos.tolist(),
        "parts": _plain(scene.parts),
        "meshes": _plain(meshes_of(scenery.of(scene))),
        "losses": dict(_losses(scene)),
    }


def export(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    bundles = {name: load_bundle(name) for name in POLICIES}
    for name, bundle in bundles.items():
        (folder / f"{name}.onnx").write_bytes(bundle.model.content)
    for name in SCENES:
        (folder / f"{name}.json").write_text(json.dumps(_scene(name)))
    index = {
        "settings": _plain(load_settings(_RECOVERING).core()),
        "motors": _plain(motor_specs("measured", list(MOTOR_TORQUE_NM), [1.0] * len(JOINTS))),
        "scenes": SCENES,
        "joints": JOINTS,
        "losses": list(_LOSSES),
        "lock_play_rad": _sim.LOCK_PLAY_RAD,
        "policies": {
            name: {"spec": _plain(each.spec), "fallback": each.description.fallback, "mapped": each.spec.needs_map()}
            for name, each in bundles.items()
        },
        "window": _plain(frame.window_of(bundles[POLICIES[0]].description)),
        "colours": {"ramp": frame.RAMP, "heights_m": frame.HEIGHTS_M},
        "modes": list(_core.Mode.__members__),
        "requests": list(_core.Request.__members__),
        "robot": _plain(meshes_of(Figure().model)),
    }
    (folder / "index.json").write_text(json.dumps(index))


def write_trace(path: Path) -> None:
    """The native core's steps, as `student` stands up and climbs the stairs."""
    settings, log, specs = (
        load_settings(),
        _core.StepLog(_TRACE_BYTES, math.inf),
        [each.spec for each in with_fallback(load_bundle("student"))],
    )
    plant = make_plant(load_scene("stairs_up"), settings.sim, 0)
    run = _sim.Lockstep(plant, settings.core(), specs, onnxruntime_library(), _sim.L1Settings(), 0, log)
    run.advance(0.3)
    for request, duration_s in ((_core.Request.stand, 2.3), (_core.Request.walk, 0.5)):
        run.request(request)
        run.advance(duration_s)
    for _ in range(70):
        run.command(_core.VelocityCommand(_core.Twist(0.5)))
        run.advance(0.1)
    path.write_bytes(log.drain()[0])


def _main(out: Path, trace: Annotated[bool, typer.Option(help="Write the tests' trace instead.")] = False) -> None:
    (write_trace if trace else export)(out)


if __name__ == "__main__":
    typer.run(_main)
