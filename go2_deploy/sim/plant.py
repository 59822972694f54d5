"""The simulated robot in a scene, with the physics and the flaws that the settings ask for."""

import copy
import math
from dataclasses import replace

import mujoco

from go2_deploy import _core
from go2_deploy.base.settings.sim import Sim, joint_changes
from go2_deploy.errors import InputError
from go2_deploy.robots.catalogue import GO2, Robot
from go2_deploy.robots.g1 import model as g1
from go2_deploy.robots.go2 import motors
from go2_deploy.robots.go2.joints import LEG_PARTS, LEGS
from go2_deploy.sim import _sim, contacts, damage, payload
from go2_deploy.sim.physx.engine import Engine
from go2_deploy.sim.physx.refusals import require_simulable
from go2_deploy.sim.scene import Scene
from go2_deploy.sim.sensors import sensor_spec

_CRITICALLY_DAMPED = 1.0
_CONES = {"elliptic": (mujoco.mjtCone.mjCONE_ELLIPTIC, 100), "pyramidal": (mujoco.mjtCone.mjCONE_PYRAMIDAL, 1)}


def encoder_zeros_rad(robot: Robot, sim: Sim) -> list[float]:
    """A joint's own name outranks that of its part."""
    zeros = sim.encoder_zeros_rad or {}
    return [zeros.get(name, zeros.get(name.split("_")[1], 0.0)) for name in robot.joints]


def flex_rad_per_nm(robot: Robot, sim: Sim) -> float:
    if sim.flex_rad_per_nm is not None:
        return sim.flex_rad_per_nm
    return motors.FLEX_RAD_PER_NM[sim.motors] if robot.is_measured else 0


def _lying_calves_rad(sim: Sim) -> dict[int, float]:
    """Their true angles, by each one's place among the joints."""
    if sim.lying_calf_rad is None:
        return {}
    zeros_rad = encoder_zeros_rad(GO2, sim)
    return {joint: sim.lying_calf_rad - zeros_rad[joint] for joint, name in enumerate(GO2.joints) if "calf" in name}


def _set_contact_time(model: mujoco.MjModel, time_s: float) -> None:
    least_s = 2 * model.opt.timestep
    if time_s < least_s:
        raise InputError(f"sim.contact_time_s: MuJoCo needs at least two time steps, which is {least_s:g} s here")
    model.geom_solref[:] = model.pair_solref[:] = (time_s, _CRITICALLY_DAMPED)


def tuned(scene: Scene, sim: Sim) -> Scene:
    """A copy of the scene, with the settings' physics."""
    model = copy.copy(scene.model)
    parts = scene.parts
    contacts.set_foot_friction(model, parts, (sim.foot_friction, sim.foot_torsion_m, sim.foot_rolling_m))
    if scene.built_in_robot and scene.robot.is_measured:
        motors.change_joints(model, parts.joints, motors.built_in_joints(sim.motors))
    if sim.joint_friction_nm is not None:
        model.dof_frictionloss[model.jnt_dofadr[parts.joints]] = sim.joint_friction_nm
    motors.change_joints(model, parts.joints, joint_changes(sim.joints), scene.robot.joints)
    if sim.time_step_s:
        model.opt.timestep = sim.time_step_s
    if sim.contact_cone:
        model.opt.cone, model.opt.impratio = _CONES[sim.contact_cone]
    if sim.contact_time_s:
        _set_contact_time(model, sim.contact_time_s)
    if sim.payload_kg:
        payload.add_lump(model, parts, sim.payload_kg)
    if sim.payload:
        payload.add_box(model, parts, sim.payload)
    for joint, angle_rad in _lying_calves_rad(sim).items():
        model.jnt_range[parts.joints[joint], 0] = angle_rad
    damage.remove_parts(model, parts, sim.damage)
    if sim.payload or sim.payload_kg or sim.damage or (model.dof_armature != scene.model.dof_armature).any():
        mujoco.mj_setConst(model, mujoco.MjData(model))
    return replace(scene, model=model)


def lying_at_start(scene: Scene, sim: Sim) -> mujoco.MjData:
    """Raises `InputError` if the robot has no room there."""
    data = scene.start(sim.start.x_m, sim.start.y_m, math.radians(sim.start.yaw_deg))
    for joint, angle_rad in _lying_calves_rad(sim).items():
        data.joint(scene.parts.joints[joint]).qpos = angle_rad
    mujoco.mj_forward(scene.model, data)
    return data


def make_plant(scene: Scene, sim: Sim, seed: int) -> _sim.Plant:
    """Lying at the settings' start."""
    return plant_and_data(scene, sim, seed)[0]


def motors_of(scene: Scene, sim: Sim) -> list[_core.MotorSpec]:
    by_leg = {str(leg): share for leg, share in (sim.motor_strength or {}).items()}
    strengths = [by_leg.get(leg, 1.0) for leg in LEGS for _ in LEG_PARTS]
    match scene.robot.name:
        case "go2":
            return motors.motor_specs(sim.motors, scene.parts.torque_limit_nm, strengths)
        case "g1":
            return g1.motor_specs(scene.parts.torque_limit_nm, strengths[0], speed_limited=sim.motors == "measured")


def plant_and_data(scene: Scene, sim: Sim, seed: int) -> tuple[_sim.Plant, mujoco.MjData]:
    require_simulable(scene, sim)
    scene = tuned(scene, sim)
    flex = flex_rad_per_nm(scene.robot, sim)
    flaws = _sim.Flaws(
        sensors=sensor_spec(scene.robot, sim, seed),
        gears=[_sim.GearSpec(zero, sim.backlash_rad or 0, flex) for zero in encoder_zeros_rad(scene.robot, sim)],
        motors=motors_of(scene, sim),
        command_delay_s=sim.command_delay_s or 0,
        command_jitter_s=sim.delay_jitter_s or 0,
        state_delay_s=sim.state_delay_s,
        packet_loss=sim.packet_loss,
        failures=damage.failures(sim.damage),
    )
    if sim.start_temperature_c:
        flaws.start_temperature_c = sim.start_temperature_c
    data = lying_at_start(scene, sim)
    engine = Engine(scene, data, sim).step if sim.engine == "physx" else None
    return _sim.Plant(scene.model, data, scene.parts, flaws, seed, engine), data
