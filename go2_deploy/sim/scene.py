"""A robot and its terrain as one MuJoCo model, from a shipped name, a terrain YAML or an MJCF."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from go2_deploy import _core, files, resources
from go2_deploy.errors import InputError
from go2_deploy.robot import JOINTS, LEGS, MOTOR_TORQUE_NM
from go2_deploy.settings import Sim
from go2_deploy.sim import _sim
from go2_deploy.sim.go2_model import go2_spec, simplified_spec
from go2_deploy.sim.terrain import Terrain

LYING_POSE_RAD = (0.0, 1.36, -2.65) * 4
_LYING_HEIGHT_M = 0.125
_HEADROOM_M = 0.5
_LONGEST_TIME_STEP_S = 0.005
_PREFIX = "go2/"
"""Keeps the robot's names apart from the terrain's."""
_TERRAIN_GROUP, _INTANGIBLE_GROUP, _ROBOT_GROUP = 0, 2, 3
_TERRAIN = (np.arange(6) == _TERRAIN_GROUP).astype(np.uint8)
_SOLVER_OPTIONS = (
    "timestep",
    "cone",
    "impratio",
    "integrator",
    "solver",
    "iterations",
    "ls_iterations",
    "noslip_iterations",
)


@dataclass(frozen=True)
class Scene:
    source: Path
    model: mujoco.MjModel
    parts: _sim.RobotParts

    def __reduce__(self) -> tuple[object, ...]:
        parts = [getattr(self.parts, name) for name in self.parts.__match_args__]
        return _rebuild, (self.source, self.model, parts)

    def route_m(self) -> list[tuple[float, float]]:
        """The sites `waypoint_1`, `waypoint_2` and so on, if it has them, and then `goal`."""
        data = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, data)
        sites = {self.model.site(i).name: (float(x), float(y)) for i, (x, y, _) in enumerate(data.site_xpos)}
        if "goal" not in sites:
            raise InputError(
                f'{self.source}: a crossing needs a goal. Add <site name="goal" pos="X Y Z"/> to its worldbody.'
            )
        names = [*takewhile(sites.__contains__, (f"waypoint_{i}" for i in count(1))), "goal"]
        route = [sites[name] for name in names]
        for name, before, after in zip(names, [(0.0, 0.0), *route], route, strict=False):
            if math.dist(before, after) < 0.3:
                raise InputError(f"{self.source}: the site '{name}' is within 0.3 m of the point before it")
        return route

    def ground_under(self, points: Iterable[Sequence[float]]) -> list[float | None]:
        """The height of the first surface below each point."""
        data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, data)
        drops = ((p[2], mujoco.mj_ray(self.model, data, p, [0, 0, -1], _TERRAIN, True, -1, None)) for p in points)
        return [z - drop if drop >= 0 else None for z, drop in drops]

    def ground_z(self, data: mujoco.MjData, x: float, y: float) -> float:
        """Of the surfaces at (x, y) that have room for the robot, the one nearest to z = 0."""
        normal = np.zeros(3)
        z, ceiling_z, depth, floors = 1e3, math.inf, 0, []
        while (drop := mujoco.mj_ray(self.model, data, [x, y, z], [0, 0, -1], _TERRAIN, True, -1, None, normal)) >= 0:
            z -= drop + 1e-6
            if normal[2] <= 0:
                depth, ceiling_z = max(depth - 1, 0), z
                continue
            if depth == 0 and ceiling_z - z > _HEADROOM_M:
                floors.append(z)
            depth += 1
        if not floors:
            raise InputError(f"{self.source}: there is no ground to start on at x = {x:.1f}, y = {y:.1f}")
        return min(floors, key=abs)

    def start(self, x: float = 0.0, y: float = 0.0, yaw_rad: float = 0.0) -> mujoco.MjData:
        """The robot lying on its belly, just above the ground."""
        model, data = self.model, mujoco.MjData(self.model)
        mujoco.mj_forward(model, data)
        under = [
            self.ground_z(data, x + along * math.cos(yaw_rad), y + along * math.sin(yaw_rad))
            for along in (-0.25, 0, 0.3)
        ]
        base = data.joint(model.body_jntadr[self.parts.base_body])
        base.qpos = [x, y, max(under) + _LYING_HEIGHT_M, math.cos(yaw_rad / 2), 0, 0, math.sin(yaw_rad / 2)]
        data.qpos[model.jnt_qposadr[self.parts.joints]] = LYING_POSE_RAD
        mujoco.mj_forward(model, data)
        return data


def _rebuild(source: Path, model: mujoco.MjModel, parts: list[Any]) -> Scene:
    return Scene(source, model, _sim.RobotParts(*parts))


@contextmanager
def _blaming(path: Path | str) -> Iterator[None]:
    """MuJoCo reports a bad file as a ValueError, and some only as a warning and a log file."""
    warnings: list[str] = []
    earlier = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(warnings.append)
    try:
        yield
    except (ValueError, mujoco.FatalError) as error:
        raise InputError(f"{path}: MuJoCo cannot load it. {' '.join(str(error).split())}") from None
    finally:
        mujoco.set_mju_user_warning(earlier)


def _read_mjcf(path: Path) -> mujoco.MjSpec:
    if not path.is_file():
        raise InputError(f"{path}: {'a folder, not an MJCF file' if path.is_dir() else 'no such file'}")
    if path.suffix != ".xml":
        raise InputError(f"{path}: expected MJCF ending in .xml, or terrain parameters ending in .yaml")
    with _blaming(path):
        return mujoco.MjSpec.from_file(str(path.resolve()))


def _has_robot(spec: mujoco.MjSpec) -> bool:
    return any(joint.name in JOINTS for joint in spec.joints)


def _prepare_robot(spec: mujoco.MjSpec, source: Path | str) -> None:
    """Checks that it is a Go2, and gives it the robot's accelerometer."""
    missing = [name for name in JOINTS if spec.joint(name) is None]
    if missing:
        raise InputError(f"{source}: the robot has no joint '{missing[0]}'. It needs these: {', '.join(JOINTS)}")
    base = spec.joint(JOINTS[0]).parent.parent
    if not any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in base.joints):
        raise InputError(f"{source}: the body that carries the hips, '{base.name}', needs a free joint")
    base.add_site(name="sdk2_imu", pos=_core.IMU_POSITION_M)
    spec.add_sensor(
        name="sdk2_imu",
        type=mujoco.mjtSensor.mjSENS_ACCELEROMETER,
        objtype=mujoco.mjtObj.mjOBJ_SITE,
        objname="sdk2_imu",
    )


def _foot_geom(model: mujoco.MjModel, calf_joint: int, leg: str, source: Path | str) -> int:
    calf = model.jnt_bodyid[calf_joint]
    on_calf = model.body_weldid[model.geom_bodyid] == calf
    spheres = np.flatnonzero(
        on_calf & (model.geom_type == mujoco.mjtGeom.mjGEOM_SPHERE) & (model.geom_group == _ROBOT_GROUP)
    )
    if not len(spheres):
        raise InputError(f"{source}: the {leg} calf has no colliding sphere to be its foot")
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    return int(spheres[np.linalg.norm(data.geom_xpos[spheres] - data.xpos[calf], axis=1).argmax()])


def _torque_limit_nm(model: mujoco.MjModel, joint: int, motor_nm: float) -> float:
    """The model's own limit if it states one. The plant applies the torque itself."""
    drives = (model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT) & (model.actuator_trnid[:, 0] == joint)
    for actuator in map(model.actuator, np.flatnonzero(drives)):
        if actuator.forcelimited[0]:
            return float(actuator.forcerange[1] * abs(actuator.gear[0]))
        if actuator.ctrllimited[0] and actuator.biastype[0] == mujoco.mjtBias.mjBIAS_NONE:
            return float(actuator.ctrlrange[1] * actuator.gainprm[0] * abs(actuator.gear[0]))
    return motor_nm


def _finish(model: mujoco.MjModel, prefix: str, source: Path | str) -> _sim.RobotParts:
    """Fits the model to the plant, and finds the robot's parts in it."""
    model.opt.timestep = min(model.opt.timestep, _LONGEST_TIME_STEP_S)
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_ACTUATION
    joints = [model.joint(prefix + name).id for name in JOINTS]
    base = int(model.body_rootid[model.jnt_bodyid[joints[0]]])
    # The lidar sees what the robot can touch, whatever its group or colour.
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    on_robot = model.body_rootid[model.geom_bodyid] == base
    model.geom_group[:] = np.where(solid, np.where(on_robot, _ROBOT_GROUP, _TERRAIN_GROUP), _INTANGIBLE_GROUP)
    model.geom_rgba[solid, 3] = model.mat_rgba[:, 3] = 1
    return _sim.RobotParts(
        base_body=base,
        accelerometer=model.sensor(prefix + "sdk2_imu").id,
        joints=joints,
        foot_geoms=[_foot_geom(model, joint, leg, source) for joint, leg in zip(joints[2::3], LEGS, strict=True)],
        torque_limit_nm=[_torque_limit_nm(model, *pair) for pair in zip(joints, MOTOR_TORQUE_NM, strict=True)],
    )


def build_scene(spec: mujoco.MjSpec, source: Path, sim: Sim | None = None) -> Scene:
    """Puts the robot that `sim` chooses into `spec`, unless it has one already."""
    robot_file, simplified = (sim.robot, sim.training_model) if sim else (None, False)
    if _has_robot(spec):
        if robot_file or simplified:
            other = robot_file or "the training model"
            raise InputError(f"{source}: this scene includes a robot, so {other} cannot be used with it")
        prefix, robot_source = "", source
        _prepare_robot(spec, source)
    else:
        prefix, robot_source = _PREFIX, robot_file or source
        robot = simplified_spec() if simplified else _read_mjcf(robot_file) if robot_file else go2_spec()
        _prepare_robot(robot, robot_source)
        for name in _SOLVER_OPTIONS:
            setattr(spec.option, name, getattr(robot.option, name))
        with _blaming(robot_source):
            robot.compile()
            spec.attach(robot, prefix=prefix, frame=spec.worldbody.add_frame())
    with _blaming(source):
        model = spec.compile()
    scene = Scene(source, model, _finish(model, prefix, robot_source))
    scene.start()
    return scene


def load_scene(name_or_path: str, sim: Sim | None = None) -> Scene:
    path = resources.find("scene", name_or_path, "scenes")
    is_terrain = path.suffix.lower() in (".yaml", ".yml")
    return build_scene(files.load(Terrain, path).spec() if is_terrain else _read_mjcf(path), path, sim)
