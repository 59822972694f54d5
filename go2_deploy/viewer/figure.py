"""A robot's likeness, from simple shapes on the built-in model's links. It is only ever drawn."""

import mujoco
import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.robots.catalogue import GO2, Robot
from go2_deploy.robots.g1.model import link_name
from go2_deploy.robots.go2.joints import FOOT_RADIUS_M
from go2_deploy.robots.go2.model import BASE, FOOT_POSITION_M, Geom
from go2_deploy.robots.models import built_in_spec
from go2_deploy.sim.payload import LUMP_POSITION_M
from go2_deploy.viewer.frame import Load

_SHELL = (0.80, 0.82, 0.85, 1)
_METAL = (0.42, 0.44, 0.48, 1)
_BLACK = (0.07, 0.07, 0.08, 1)
_CARGO = (0.72, 0.42, 0.14, 1)
_STEEL_KG_PER_M3 = 7850.0


def _rod(body: mujoco.MjsBody, radius: float, ends: list[float], rgba: tuple[float, ...], flat: bool = False) -> None:
    body.add_geom(
        type=Geom.mjGEOM_CYLINDER if flat else Geom.mjGEOM_CAPSULE, size=[radius, 0, 0], fromto=ends, rgba=rgba
    )


def _blob(
    body: mujoco.MjsBody, size: list[float], position: list[float], rgba: tuple[float, ...], pitch: float = 0
) -> None:
    body.add_geom(type=Geom.mjGEOM_ELLIPSOID, size=size, pos=position, euler=[0, pitch, 0], rgba=rgba)


def _dress_trunk(base: mujoco.MjsBody) -> None:
    base.add_geom(type=Geom.mjGEOM_BOX, size=[0.115, 0.058, 0.066], pos=[0, 0, -0.004], rgba=_SHELL)
    for side in (-1, 1):
        for z in (-0.032, 0.024):
            _rod(base, 0.038, [-0.115, side * 0.058, z, 0.115, side * 0.058, z], _SHELL)
        base.add_geom(type=Geom.mjGEOM_BOX, size=[0.085, 0.004, 0.022], pos=[0, side * 0.093, -0.004], rgba=_METAL)
        _rod(base, 0.04, [-0.235, side * 0.016, 0.02, 0.29, side * 0.016, 0.026], _SHELL)
    _blob(base, [0.062, 0.056, 0.062], [0.285, 0, 0.008], _SHELL, 0.3)
    _blob(base, [0.02, 0.034, 0.04], [0.329, 0, 0.014], _BLACK, -0.15)
    _rod(base, 0.04, [0.287, 0, -0.04, 0.292, 0, -0.058], _METAL, flat=True)
    _blob(base, [0.036] * 3, [0.295, 0, -0.068], _BLACK)


def _dress_leg(spec: mujoco.MjSpec, leg: str) -> None:
    hip, thigh, calf = (spec.body(f"{leg}_{part}") for part in ("hip", "thigh", "calf"))
    side = 1 if leg[1] == "L" else -1
    _rod(hip, 0.046, [0, side * 0.005, 0, 0, side * 0.05, 0], _METAL, flat=True)
    _rod(thigh, 0.049, [0, -side * 0.042, 0, 0, side * 0.004, 0], _SHELL, flat=True)
    _blob(thigh, [0.049, 0.022, 0.049], [0, side * 0.004, 0], _SHELL)
    _blob(thigh, [0.036, 0.019, 0.12], [-0.006, side * 0.002, -0.075], _SHELL, 0.04)
    _rod(thigh, 0.018, [-0.006, 0, -0.1, 0, 0, -0.21], _SHELL)
    thigh.add_geom(size=[0.019, 0, 0], pos=[0, 0, -0.213], rgba=_BLACK)  # the stump, if the calf is lost
    _rod(calf, 0.013, [-0.004, 0, 0.012, 0.022, 0, -0.12], _METAL)
    _rod(calf, 0.011, [0.022, 0, -0.12, 0.006, 0, -0.2], _METAL)
    calf.add_geom(name=leg, size=[FOOT_RADIUS_M, 0, 0], pos=FOOT_POSITION_M, rgba=_BLACK)


def _dress_biped(spec: mujoco.MjSpec, robot: Robot) -> None:
    """Its colliding shapes give the bulk. Each joint gets a motor, and a strut from the joint before."""
    for geom in list(spec.geoms):
        geom.rgba = _BLACK if geom.fromto[2] > 0.3 or geom.name else _SHELL
    for name in robot.joints:
        joint = spec.joint(name)
        link = spec.body(link_name(name))
        radius_m = 0.045 if "hip" in name or "knee" in name else 0.028
        _rod(link, radius_m, [*-0.025 * joint.axis, *0.025 * joint.axis], _METAL, flat=True)
        if np.linalg.norm(link.pos) > 0.03:
            _rod(link.parent, 0.7 * radius_m, [0, 0, 0, *link.pos], _METAL)
    _blob(spec.body(link_name("waist_pitch")), [0.085, 0.125, 0.11], [0.005, 0, 0.21], _SHELL)
    for leg in robot.legs:
        ankle = spec.body(link_name(f"{leg}_ankle_roll"))
        ankle.add_geom(name=leg, type=Geom.mjGEOM_BOX, size=[0.1, 0.033, 0.012], pos=[0.035, 0, -0.02], rgba=_BLACK)


def _add_load(base: mujoco.MjsBody, load: Load) -> None:
    """A bare mass has no shape, so it is drawn as a steel ball of that weight."""
    if load.box:
        base.add_geom(type=Geom.mjGEOM_BOX, size=np.array(load.box.size_m) / 2, pos=load.box.position_m, rgba=_CARGO)
    if load.lump_kg:
        radius_m = (3 * load.lump_kg / (4 * np.pi * _STEEL_KG_PER_M3)) ** (1 / 3)
        base.add_geom(size=[radius_m, 0, 0], pos=LUMP_POSITION_M, rgba=_CARGO)


class Figure:
    def __init__(self, robot: Robot, load: Load) -> None:
        self.load = load
        self.robot = robot
        spec = built_in_spec(robot)
        if robot is GO2:
            for geom in list(spec.geoms):
                spec.delete(geom)
            _dress_trunk(spec.body(BASE))
            for leg in robot.legs:
                _dress_leg(spec, leg)
        else:
            _dress_biped(spec, robot)
        _add_load(spec.worldbody.first_body(), load)
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self._joints = [self.model.joint(name).qposadr[0] for name in robot.joints]

    def pose(self, base: _core.Pose, q: list[float]) -> None:
        position = base.position
        turn = base.orientation
        self.data.qpos[:7] = position.x, position.y, position.z, turn.w, turn.x, turn.y, turn.z
        self.data.qpos[self._joints] = self.robot.each(q)
        mujoco.mj_kinematics(self.model, self.data)

    def lost_links(self, damage: _core.Damage) -> list[int]:
        return [self.model.joint(name).bodyid[0] for name in self.robot.names_in(damage.lost)]

    def feet(self) -> Floats:
        return np.array([self.data.geom(leg).xpos for leg in self.robot.legs])
