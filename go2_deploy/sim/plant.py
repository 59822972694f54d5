"""The simulated robot in a scene, with the physics and the flaws that the settings ask for."""

import copy
import math

import mujoco
import numpy as np

from go2_deploy.robot import LEG_PARTS
from go2_deploy.settings import Sim
from go2_deploy.sim import _sim, contacts
from go2_deploy.sim.scene import Scene

_PAYLOAD_POSITION_M = (0.0, 0.0, 0.1)
_CONES = {"elliptic": (mujoco.mjtCone.mjCONE_ELLIPTIC, 100), "pyramidal": (mujoco.mjtCone.mjCONE_PYRAMIDAL, 1)}


def tuned(scene: Scene, sim: Sim) -> Scene:
    """A copy of the scene, with the settings' physics."""
    model, parts = copy.copy(scene.model), scene.parts
    contacts.set_foot_friction(model, parts, (sim.foot_friction, sim.foot_torsion_m, sim.foot_rolling_m))
    if sim.joint_friction_nm is not None:
        model.dof_frictionloss[model.jnt_dofadr[parts.joints]] = sim.joint_friction_nm
    if sim.time_step_s:
        model.opt.timestep = sim.time_step_s
    if sim.contact_cone:
        model.opt.cone, model.opt.impratio = _CONES[sim.contact_cone]
    if sim.payload_kg:
        base = model.body(parts.base_body)
        base.ipos = np.average([base.ipos, _PAYLOAD_POSITION_M], axis=0, weights=[base.mass[0], sim.payload_kg])
        base.mass += sim.payload_kg
        mujoco.mj_setConst(model, mujoco.MjData(model))
    return Scene(scene.source, model, parts)


def make_plant(scene: Scene, sim: Sim, seed: int) -> _sim.Plant:
    """Lying at the settings' start."""
    return plant_and_data(scene, sim, seed)[0]


def plant_and_data(scene: Scene, sim: Sim, seed: int) -> tuple[_sim.Plant, mujoco.MjData]:
    scene = tuned(scene, sim)
    flaws = _sim.Flaws(
        sensor_noise=sim.sensor_noise,
        motor_strength=[strength for strength in sim.motor_strength.values() for _ in LEG_PARTS],
        command_delay_s=sim.command_delay_s,
        state_delay_s=sim.state_delay_s,
        packet_loss=sim.packet_loss,
    )
    data = scene.start(sim.start.x_m, sim.start.y_m, math.radians(sim.start.yaw_deg))
    return _sim.Plant(scene.model, data, scene.parts, flaws, seed), data
