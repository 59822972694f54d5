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
from go2_deploy.base import reading, resources, schemas
from go2_deploy.base.damage import Harm, lost_joints
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.robots.catalogue import G1, GO2, Robot
from go2_deploy.robots.go2.joints import JOINTS, LEGS, LOST_JOINTS
from go2_deploy.robots.go2.motors import MEASURED_JOINTS
from go2_deploy.runtime.control.explain import LIMITS, STOPPED_SHORT, TRIPS, VERDICTS
from go2_deploy.sim import _sim, scenery
from go2_deploy.sim.damage import remove_parts
from go2_deploy.sim.plant import make_plant, motors_of, tuned
from go2_deploy.sim.scene import Scene, build_scene, load_scene
from go2_deploy.sim.terrain import Terrain
from go2_deploy.viewer import frame
from go2_deploy.viewer.figure import Figure
from go2_deploy.viewer.meshes import Mesh, meshes_of, pieces_of

SCENES = {
    GO2: ("demo", "stairs_up", "stairs_down", "flat", "kerb", "ramp", "rough", "thresholds", "route"),
    G1: ("flat",),
}
POLICIES = {
    "student": (
        0.6,
        "learned, with lidar",
        "A neural network that sees the ground by lidar. It is the best on stairs.",
    ),
    "blind": (0.6, "learned, by feel", "A neural network with no lidar. It finds each step by bumping into it."),
    "limp": (0.5, "learned, for damage", "A neural network for three legs or a dead motor. Try it with another body."),
    "mpc": (0.3, "model-based", "Nothing is learned: it plans each foot's force by physics."),
    "g1-mpc": (0.3, "the G1 humanoid", "The same planning on two legs, on level ground. It cannot get up."),
}
"""For each, a speed that suits it, and what a visitor is told of it."""
_SHOVES_M_S = {GO2: 1.5, G1: 0.3}
_CAMERAS_M = {GO2: (-1.1, -1.3, 0.8), G1: (1.2, -2.0, 0.5)}
_WAY_DOWN = [{"type": "flat", "length_m": 1.5}, {"type": "stairs", "steps": 8, "rise_m": -0.15, "tread_m": 0.25}]
_RECOVERING = {"controller": {"auto_get_up": True, "on_motor_fault": "limp"}}
_LOSSES = {f"{leg} {loss}": (leg, loss) for loss in LOST_JOINTS for leg in LEGS}
_OF_A_LOSS = (
    *("body_mass", "body_inertia", "body_ipos", "body_subtreemass", "body_invweight0", "dof_invweight0"),
    *("body_bvhadr", "body_sameframe", "geom_pos", "geom_sameframe", "geom_contype", "geom_conaffinity", "geom_group"),
)
_ARENA_BYTES = 4 * 2**20
_TRACE_BYTES = 32 * 2**20


def _plain(value: Any) -> Any:
    """The core's records, as `controller_cpp/web/module.cpp` reads them. JSON has no infinity."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Mesh):
        arrays = {name: base64.b64encode(getattr(value, name).tobytes()).decode() for name in ("vertices", "faces")}
        return {"body": value.body, "colour": value.colour} | arrays
    names = ("inputs", "outputs") if isinstance(value, _core.ModelSpec) else getattr(value, "__match_args__", None)
    if names:
        return {name: _plain(getattr(value, name)) for name in names}
    return math.copysign(1e300, value) if value in (math.inf, -math.inf) else value


def _losses(scene: Scene) -> Iterator[tuple[str, dict[str, Any]]]:
    """For each part that can be lost, the joints that go with it and the values of the model that change."""
    for label, (leg, loss) in _LOSSES.items():
        damage = {leg: Harm.model_validate({"fault": loss})}
        model = copy.copy(scene.model)
        remove_parts(model, scene.parts, damage)
        mujoco.mj_setConst(model, mujoco.MjData(model))
        pairs = {name: (getattr(scene.model, name).ravel(), getattr(model, name).ravel()) for name in _OF_A_LOSS}
        changes = {
            name: [[int(i), new[i].item()] for i in np.flatnonzero(old != new)] for name, (old, new) in pairs.items()
        }
        yield label, {"joints": lost_joints(damage), "changes": changes}


def _terrain(name: str) -> tuple[Terrain, Path]:
    """A trial ends at the top of `stairs_up`, but a visitor walks on."""
    path = resources.find("scene", name, "scenes")
    document: Any = reading.read_yaml(path)
    document["segments"] += _WAY_DOWN * (name == "stairs_up")
    return schemas.validate(Terrain, document, path), path


def _settings(robot: Robot) -> Settings:
    return load_settings(_RECOVERING if robot.walks_damaged else None).for_robot(robot)


def _scene(name: str, robot: Robot) -> tuple[Scene, dict[str, Any]]:
    (terrain, path) = _terrain(name)
    sim = _settings(robot).sim
    spec = terrain.spec()
    spec.memory = _ARENA_BYTES
    scene = build_scene(spec, path, sim)
    for joint in spec.joints if robot.is_measured else ():
        if joint.name.endswith(JOINTS):
            values = MEASURED_JOINTS[joint.name.split("_")[1]]
            joint.armature = values.armature
            joint.frictionloss = values.dry_friction
            joint.damping[0] = values.viscous_friction
    scene = tuned(scene, sim)
    return scene, {
        "xml": spec.to_xml(),
        "start": scene.start().qpos.tolist(),
        "parts": _plain(scene.parts),
        "meshes": _plain(pieces_of(scenery.of(scene))),
        "floor_z": scene.model.geom("floor").pos[2],
        "losses": dict(_losses(scene)) if robot.walks_damaged else {},
    }


def _export_robot(robot: Robot, folder: Path) -> dict[str, Any]:
    """Writes its scenes, and returns its entry in the index."""
    for name in SCENES[robot]:
        scene, data = _scene(name, robot)
        (folder / f"{robot.name}-{name}.json").write_text(json.dumps(data))
    return {
        "kind": robot.kind.value,
        "must_balance": robot.spec.must_balance,
        "settings": _plain(_settings(robot).core()),
        "motors": _plain(motors_of(scene, _settings(robot).sim)),
        "scenes": SCENES[robot],
        "joints": robot.joints,
        "losses": list(data["losses"]),
        "shove": _SHOVES_M_S[robot],
        "camera_m": _CAMERAS_M[robot],
        "meshes": _plain(meshes_of(Figure(robot, frame.Load()).model)),
    }


def _export_policy(name: str, folder: Path) -> dict[str, Any]:
    bundle = load_bundle(name)
    lineup = lineup_for(bundle, _settings(bundle.robot))
    if bundle.model:
        (folder / f"{name}.onnx").write_bytes(bundle.model.content)
    return dict(zip(("speed", "summary", "about"), POLICIES[name], strict=True)) | {
        # The page has its solver built in, and the path is the builder's own business.
        "spec": _plain(bundle.spec) | {"solver_library": ""},
        "robot": bundle.robot.name,
        "members": [each.name for each in lineup.members()],
        "seats": _plain(lineup.core().seats),
        "mapped": bundle.spec.needs_map(),
    }


def export(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    index = {
        "robots": {robot.name: _export_robot(robot, folder) for robot in SCENES},
        "policies": {name: _export_policy(name, folder) for name in POLICIES},
        "lock_play_rad": _sim.LOCK_PLAY_RAD,
        "window": _plain(frame.window_of(load_bundle("student").description)),
        "legend": frame.legend("height"),
        "heights_m": frame.HEIGHTS_M,
        "modes": list(_core.Mode.__members__),
        "stops": [LIMITS[limit].partition(",")[0].capitalize() * (limit in STOPPED_SHORT) for limit in _core.Limit],
        "requests": list(_core.Request.__members__),
        "trips": [{"name": trip.name, "words": TRIPS[trip]} for trip in _core.Trip],
        # Without the advice for whoever stands beside a real robot.
        "verdicts": [{"name": each.name, "words": VERDICTS[each].partition(". ")[0]} for each in _core.Verdict],
    }
    (folder / "index.json").write_text(json.dumps(index))


def write_trace(path: Path) -> None:
    """The native core's steps, as `student` stands up and climbs the stairs."""
    settings = load_settings()
    log = _core.StepLog(_core.RobotKind.go2, _TRACE_BYTES, math.inf)
    lineup = lineup_for(load_bundle("student"), settings).core()
    plant = make_plant(load_scene("stairs_up"), settings.sim, 0)
    run = _sim.Lockstep(
        _core.RobotKind.go2, plant, settings.core(), lineup, onnxruntime_library(), _sim.L1Settings(), 0, log
    )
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
