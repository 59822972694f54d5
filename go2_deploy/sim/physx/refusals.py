"""What PhysX cannot simulate, by name."""

from collections.abc import Iterator

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.base.settings.sim import Sim
from go2_deploy.errors import InputError, warn
from go2_deploy.sim import contacts, tracks
from go2_deploy.sim.physx import extra, geoms
from go2_deploy.sim.scene import Scene

MAX_FIELD_CELLS = 1_000_000
MAX_MOVING_FIELD_CELLS = 5_000
"""A field that moves needs two convex pieces for each cell."""
_NEGLIGIBLE_MARGIN_M = 0.005
_MOST_NAMED = 5
_PLAIN = mujoco.MjSpec().default.geom
_FLAGS = ("CONSTRAINT", "FRICTIONLOSS", "LIMIT", "CONTACT", "FILTERPARENT")
"""MuJoCo can do without each of these, and PhysX cannot."""


def _settings(sim: Sim) -> Iterator[str]:
    if sim.contact_cone:
        yield "sim.contact_cone, which chooses between MuJoCo's solvers"
    if sim.contact_time_s:
        yield "sim.contact_time_s, since its contacts are rigid"
    if (sim.foot_torsion_m or 0) > mujoco.mjMINMU and sim.physx_solver != "tgs":
        yield "sim.foot_torsion_m, unless sim.physx_solver is tgs"
    if (sim.foot_rolling_m or 0) > mujoco.mjMINMU:
        yield "sim.foot_rolling_m, since it has no rolling friction"


def _mechanisms(model: mujoco.MjModel) -> Iterator[str]:
    if model.nflex:
        yield "a <flex>"
    if model.nplugin:
        yield "a MuJoCo <plugin>"
    for equality in np.flatnonzero(model.eq_active0):
        yield f"the equality constraint '{model.equality(equality).name or equality}'"
    for tendon in range(model.ntendon):
        yield f"the tendon '{model.tendon(tendon).name or tendon}'"
    for joint in np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_BALL.value):
        yield f"the ball joint '{model.joint(joint).name or joint}'"
    free = model.jnt_type[model.dof_jntid] == mujoco.mjtJoint.mjJNT_FREE.value
    for body in np.unique(model.dof_bodyid[free & (model.dof_armature + model.dof_frictionloss > 0)]):
        yield f"the armature or frictionloss of the free joint of '{model.body(body).name or body}'"


def _actuators(model: mujoco.MjModel, leg_joints: list[int]) -> Iterator[str]:
    for index in range(len(model.actuator_trntype)):
        actuator = model.actuator(index)
        on_joint = actuator.trntype[0] <= mujoco.mjtTrn.mjTRN_JOINTINPARENT.value
        on_leg = on_joint and actuator.trnid[0] in leg_joints
        lags = actuator.dyntype[0] != mujoco.mjtDyn.mjDYN_NONE.value or model.actuator_delay[index] > 0
        if lags and not on_leg:
            yield f"the filter or delay of the actuator '{actuator.name or index}'"
        if actuator.trntype[0] == mujoco.mjtTrn.mjTRN_BODY.value:
            yield f"the adhesion of the actuator '{actuator.name or index}'"
        if model.actuator_armature[index]:
            yield f"the armature of the actuator '{actuator.name or index}', which its joint could have instead"


def _options(model: mujoco.MjModel) -> Iterator[str]:
    for flag in _FLAGS:
        if model.opt.disableflags & getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}").value:
            yield f'<flag {flag.lower()}="disable">'
    if model.opt.enableflags & mujoco.mjtEnableBit.mjENBL_OVERRIDE.value:
        yield '<flag override="enable">'


def _shapes(model: mujoco.MjModel, base_body: int) -> Iterator[str]:
    solid = geoms.solid(model)
    traits = {
        "signed distance field": model.geom_type == mujoco.mjtGeom.mjGEOM_SDF.value,
        "adhesion": model.geom_adhesion != 0,
        "surfacevel": model.geom_surfacevel.any(axis=1),
        "margin": model.geom_margin > _NEGLIGIBLE_MARGIN_M,
    }
    for trait, has_it in traits.items():
        for geom in np.flatnonzero(solid & has_it):
            yield f"the {trait} of {geoms.label(model, geom)}"
    for geom in np.flatnonzero(solid & (model.geom_type == mujoco.mjtGeom.mjGEOM_HFIELD.value)):
        field = model.geom_dataid[geom]
        most = MAX_MOVING_FIELD_CELLS if geoms.moving(model)[geom] else MAX_FIELD_CELLS
        if model.hfield_nrow[field] * model.hfield_ncol[field] > most:
            yield f"the height field '{model.hfield(field).name}', which has over {most:,} cells"
    on_robot = geoms.on_robot(model, base_body)
    for first, second in zip(model.pair_geom1, model.pair_geom2, strict=True):
        if on_robot[first] == on_robot[second]:
            yield f"the <pair> of {geoms.label(model, first)}, which is not between the robot and its scene"
    for pair in range(model.npair):
        plain = model.pair_margin[pair] <= _NEGLIGIBLE_MARGIN_M and not model.pair_adhesion[pair]
        if not (plain and _is_hard(model.pair_solref[pair], model.pair_solimp[pair])):
            yield f"the softness, margin or adhesion of the <pair> of {geoms.label(model, model.pair_geom1[pair])}"


def _is_hard(solref: Floats, solimp: Floats) -> bool:
    return np.allclose(solref, _PLAIN.solref) and np.allclose(solimp, _PLAIN.solimp)


def _soft_grounds(scene: Scene) -> Iterator[str]:
    """Those whose own softness the feet would feel in MuJoCo, such as a mat."""
    model = scene.model
    foot = scene.parts.foot_geoms[0]
    for ground in contacts.grounds(model, scene.parts):
        felt = model.geom_priority[ground] >= model.geom_priority[foot]
        if felt and not _is_hard(model.geom_solref[ground], model.geom_solimp[ground]):
            yield f"the softness (solref and solimp) of {geoms.label(model, ground)}"


def require_simulable(scene: Scene, sim: Sim) -> None:
    """In the engine that the settings ask for. `scene` is as it was loaded."""
    if sim.engine != "physx":
        if sim.physx_solver:
            raise InputError("sim.physx_solver has no effect without sim.engine: physx")
        return
    if "physx" not in scene.robot.engines:
        raise InputError(f"sim.engine: physx simulates the Go2, and not the {scene.robot.title}")
    model = scene.model
    parts = scene.parts
    refused = [
        *_settings(sim),
        *tracks.named(model),
        *_mechanisms(model),
        *_actuators(model, parts.joints),
        *_options(model),
        *_shapes(model, parts.base_body),
        *_soft_grounds(scene),
    ]
    if refused:
        named = refused[:_MOST_NAMED] + [f"{len(refused) - _MOST_NAMED} more"] * (len(refused) > _MOST_NAMED)
        raise InputError(f"{scene.source}: PhysX cannot simulate {'; '.join(named)}. Use sim.engine: mujoco.")
    if not all(_is_hard(model.geom_solref[foot], model.geom_solimp[foot]) for foot in parts.foot_geoms):
        warn(f"{sim.robot_file or scene.source}: PhysX's contacts are rigid, so the feet lose their solref and solimp.")
    extra.sapien()
