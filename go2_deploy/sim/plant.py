"""The simulated robot in a scene, with the physics and the flaws that the settings ask for."""

import copy
import math
from dataclasses import replace

import mujoco
import numpy as np

from go2_deploy import _core
from go2_deploy.base.settings import Sim, joint_changes
from go2_deploy.robots.catalogue import GO2
from go2_deploy.robots.g1 import model as g1
from go2_deploy.robots.go2 import motors
from go2_deploy.robots.go2.joints import LEG_PARTS
from go2_deploy.sim import _sim, contacts, damage
from go2_deploy.sim.scene import Scene

_PAYLOAD_POSITION_M = (0.0, 0.0, 0.1)
_ASSUMED_DRIFT_DEG_PER_MIN = {"measured": 0.5, "ideal": 0.0}
_CONES = {"elliptic": (mujoco.mjtCone.mjCONE_ELLIPTIC, 100), "pyramidal": (mujoco.mjtCone.mjCONE_PYRAMIDAL, 1)}


def tuned(scene: Scene, sim: Sim) -> Scene:
    """A copy of the scene, with the settings' physics."""
    model, parts = copy.copy(scene.model), scene.parts
    contacts.set_foot_friction(model, parts, (sim.foot_friction, sim.foot_torsion_m, sim.foot_rolling_m))
    if scene.built_in_robot and scene.robot is GO2:
        motors.change_joints(model, parts.joints, motors.built_in_joints(sim.motors))
    if sim.joint_friction_nm is not None:
        model.dof_frictionloss[model.jnt_dofadr[parts.joints]] = sim.joint_friction_nm
    motors.change_joints(model, parts.joints, joint_changes(sim.joints), scene.robot.joints)
    if sim.time_step_s:
        model.opt.timestep = sim.time_step_s
    if sim.contact_cone:
        model.opt.cone, model.opt.impratio = _CONES[sim.contact_cone]
    if sim.payload_kg:
        base = model.body(parts.base_body)
        base.ipos = np.average([base.ipos, _PAYLOAD_POSITION_M], axis=0, weights=[base.mass[0], sim.payload_kg])
        base.mass += sim.payload_kg
    damage.remove_parts(model, parts, sim.damage)
    if sim.payload_kg or sim.damage or (model.dof_armature != scene.model.dof_armature).any():
        mujoco.mj_setConst(model, mujoco.MjData(model))
    return replace(scene, model=model)


def lying_at_start(scene: Scene, sim: Sim) -> mujoco.MjData:
    """Raises `InputError` if the robot has no room there."""
    return scene.start(sim.start.x_m, sim.start.y_m, math.radians(sim.start.yaw_deg))


def make_plant(scene: Scene, sim: Sim, seed: int) -> _sim.Plant:
    """Lying at the settings' start."""
    return plant_and_data(scene, sim, seed)[0]


def motors_of(scene: Scene, sim: Sim) -> list[_core.MotorSpec]:
    strengths = [strength for strength in sim.motor_strength.values() for _ in LEG_PARTS]
    if scene.robot is GO2:
        return motors.motor_specs(sim.motors, scene.parts.torque_limit_nm, strengths)
    return g1.motor_specs(scene.parts.torque_limit_nm, strengths[0], speed_limited=sim.motors == "measured")


def plant_and_data(scene: Scene, sim: Sim, seed: int) -> tuple[_sim.Plant, mujoco.MjData]:
    scene = tuned(scene, sim)
    drift = sim.heading_drift_deg_per_min
    flaws = _sim.Flaws(
        sensor_noise=sim.sensor_noise,
        motors=motors_of(scene, sim),
        heading_drift_rad_per_s=math.radians(_ASSUMED_DRIFT_DEG_PER_MIN[sim.motors] if drift is None else drift) / 60,
        command_delay_s=sim.command_delay_s,
        state_delay_s=sim.state_delay_s,
        packet_loss=sim.packet_loss,
        failures=damage.failures(sim.damage),
    )
    data = lying_at_start(scene, sim)
    return _sim.Plant(scene.model, data, scene.parts, flaws, seed), data
