"""Many simplified Go2s on MuJoCo: the trainer's only contact with a simulator."""

from dataclasses import dataclass

import mujoco
import numpy as np
from mjbatch import Batch

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.base.settings import Motors, joint_changes
from go2_deploy.robots.go2 import model as go2_model
from go2_deploy.robots.go2 import motors
from go2_deploy.robots.go2.joints import JOINTS, LEGS
from go2_deploy.sim import _sim
from go2_deploy.train import contract
from go2_deploy.train.recipe import Randomisation

BOX_SLOTS = 6
"""Collisions set the speed, so only this many of a robot's boxes are in its model at a time."""
_FLOOR_BIT = 1 << BOX_SLOTS
_FOOT_MARGIN_M, _LIMB_MARGIN_M = 0.09, 0.06
"""How far a shape can move in one policy period."""
_CONTACT_FOUND, _CONTACT_FORCE, _NET_FORCE = 1, 2, 3


def training_model() -> mujoco.MjModel:
    spec = go2_model.simplified_spec()
    option = spec.option
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = 0, 2 * _FLOOR_BIT - 1
    # The boxes move, so bounds made at compile time would be wrong.
    option.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE | mujoco.mjtDisableBit.mjDSBL_ISLAND
    for slot in range(BOX_SLOTS):
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=[9, 9, 9],
            pos=[0, 0, -20],
            euler=[0, 0, 1],
            contype=1 << slot,
            conaffinity=0,
        )
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=_FLOOR_BIT, conaffinity=0)
    for actuator, limit_nm in zip(spec.actuators, contract.TORQUE_LIMIT_NM, strict=True):
        actuator.set_to_position(kp=contract.KP, kv=contract.KD)
        actuator.ctrlrange, actuator.forcerange = [0, 0], [-limit_nm, limit_nm]
    contact, kinds = mujoco.mjtSensor.mjSENS_CONTACT, mujoco.mjtObj
    for leg in LEGS:
        spec.add_sensor(
            type=contact, objtype=kinds.mjOBJ_GEOM, objname=leg, intprm=[_CONTACT_FOUND | _CONTACT_FORCE, _NET_FORCE, 1]
        )
    spec.add_sensor(type=contact, intprm=[_CONTACT_FOUND, 0, 1])
    return spec.compile()


@dataclass
class Contacts:
    foot_force_n: Floats
    """(robots, 4, 3), in the world frame."""
    other: Floats
    """How many contacts are not a foot's."""


class Robots:
    """Arrays are live views, with a row for each robot and joints in SDK2's order."""

    def __init__(self, count: int, threads: int, kind: Motors = "ideal", ranges: Randomisation | None = None) -> None:
        self.model = model = training_model()
        joints = ranges.joints if ranges else {}
        for changes in (motors.built_in_joints(kind), joint_changes(joints) if isinstance(joints, dict) else {}):
            motors.change_joints(model, [model.joint(name).id for name in JOINTS], changes)
        mujoco.mj_setConst(model, mujoco.MjData(model))
        self._curves = motors.Curves(motors.motor_specs(kind, contract.TORQUE_LIMIT_NM.tolist(), [1.0] * len(JOINTS)))
        self._strength = np.ones((count, len(JOINTS), 1))
        self.terrain = _sim.TerrainBatch(count, threads)
        self.batch = batch = Batch(model, count, threads)
        self._qpos, self._qvel = qpos, qvel = batch.bind("qpos"), batch.bind("qvel")
        self.position, self.quaternion, self.joint_pos = qpos[:, :3], qpos[:, 3:7], qpos[:, 7:]
        self.velocity, self.gyro, self.joint_vel = qvel[:, :3], qvel[:, 3:6], qvel[:, 6:]
        self.torque = batch.bind("actuator_force")
        self.joint_range = np.array([model.joint(name).range for name in JOINTS])
        self._geom_position, self._geom_matrix = batch.bind("geom_xpos"), batch.bind("geom_xmat")
        self._sensors, self._targets = batch.bind("sensordata"), batch.bind("ctrl")
        self._warnings = batch.bind("warning")
        self._feet = [model.geom(leg).id for leg in LEGS]
        self._shapes = slice(BOX_SLOTS + 1, None)  # after the boxes and the floor
        self._is_foot = np.isin(np.arange(model.ngeom), self._feet)[self._shapes]
        self._capsules = np.zeros((count, len(self._is_foot), 7))
        self._capsules[:, :, 6] = model.geom_size[self._shapes, 0]
        self.is_leg_shape = model.geom_bodyid[self._shapes] > 1

    @property
    def foot_position(self) -> Floats:
        return self._geom_position[:, self._feet]

    def capsules(self) -> Floats:
        """(robots, shapes, 7): both ends and the radius of every collision shape."""
        return self._capsules

    def _locate_shapes(self, ids: Indices | slice) -> None:
        centre = self._geom_position[ids, self._shapes]
        axis = self._geom_matrix.reshape(len(self._qpos), -1, 9)[ids, self._shapes, 2::3]
        half = axis * self.model.geom_size[self._shapes, 1:2]
        self._capsules[ids, :, :3], self._capsules[ids, :, 3:6] = centre - half, centre + half

    def body_gaps_m(self, most_m: float) -> Floats:
        """How far each shape but the feet is from the ground, up to `most_m`."""
        return self.terrain.gaps(self.capsules()[:, ~self._is_foot], most_m)

    def face_gaps_m(self, most_m: float) -> Floats:
        """How far each foot is from a face that rises beside it, up to `most_m`."""
        # Raised by that much, a foot's own ground is out of reach.
        return self.terrain.gaps(self._capsules[:, self._is_foot] + [0, 0, most_m, 0, 0, most_m, 0], most_m)

    def randomise(self, ids: Indices, ranges: Randomisation, rng: np.random.Generator) -> Floats:
        """Draws new dynamics, and returns them at about unit size, for the critic."""
        count, model, field = len(ids), self.model, self.batch.expand
        friction = rng.uniform(*ranges.friction, count)
        spin = rng.uniform(*ranges.spin_friction_scale, count) * (rng.random(count) < ranges.spin_friction_share)
        feet = np.ix_(ids, self._feet)
        field("geom_condim")[feet] = np.where(spin > 0, 6, 3)[:, None]
        _, torsional, rolling = go2_model.FOOT_FRICTION
        field("geom_friction")[feet] = np.column_stack([friction, spin * torsional, spin * rolling])[:, None]
        elliptic = rng.random(count) < ranges.elliptic_cone_share
        field("cone")[ids], field("impratio")[ids] = elliptic, np.where(elliptic, 100, 1)
        field("iterations")[ids], field("ls_iterations")[ids] = np.where(elliptic, 12, 4), np.where(elliptic, 16, 6)

        low, high = ranges.payload_kg
        payload_kg = low + (high - low) * rng.random(count) ** 2
        field("body_mass")[ids, 1] = model.body_mass[1] + payload_kg
        field("body_subtreemass")[ids, :2] = model.body_subtreemass[:2] + payload_kg[:, None]
        shift_m = rng.uniform(-1, 1, (count, 3)) * ranges.centre_of_mass_shift_m
        shift_m[:, 2] += 0.006 * payload_kg  # payloads ride on top
        field("body_ipos")[ids, 1] = model.body_ipos[1] + shift_m

        strength = rng.uniform(*ranges.motor_strength, count)
        per_motor = (strength[:, None] * rng.uniform(0.95, 1.05, (count, 12)))[..., None]
        field("actuator_gainprm")[ids] = model.actuator_gainprm * per_motor
        field("actuator_biasprm")[ids] = model.actuator_biasprm * per_motor
        field("actuator_forcerange")[ids], self._strength[ids] = model.actuator_forcerange * per_motor, per_motor
        if self._curves.flat:
            field("dof_frictionloss")[ids, 6:] = rng.uniform(*ranges.joint_friction_nm, (count, 1))
        else:
            for name in motors.MODEL_FIELDS.values():
                # A robot's joints are alike, but not the same.
                scale = rng.uniform(*ranges.joint_scale, (count, 1)) * rng.uniform(0.85, 1.15, (count, len(JOINTS)))
                field(name)[ids, 6:] = getattr(model, name)[6:] * scale
        return np.column_stack([friction * 2 - 1.6, spin, payload_kg / 3, strength * 5 - 5])

    def place(self, ids: Indices, position: Floats, yaw_rad: Floats, joint_pos: Floats) -> None:
        self.batch.reset(ids)
        self.position[ids], self.joint_pos[ids], self._targets[ids] = position, joint_pos, joint_pos
        self.quaternion[ids] = np.column_stack([np.cos(yaw_rad / 2), 0 * yaw_rad, 0 * yaw_rad, np.sin(yaw_rad / 2)])
        self.batch.forward(ids)
        self._locate_shapes(ids)

    def _fetch_terrain(self) -> None:
        """Puts the boxes that each robot could touch in the next period into its model."""
        capsules, field = self._capsules.copy(), self.batch.expand
        capsules[:, :, 6] += np.where(self._is_foot, _FOOT_MARGIN_M, _LIMB_MARGIN_M)
        boxes, masks = self.terrain.nearest(capsules, BOX_SLOTS)
        field("geom_pos")[:, :BOX_SLOTS] = boxes[:, :, :3]
        field("geom_quat")[:, :BOX_SLOTS] = boxes[:, :, 3:7]
        field("geom_size")[:, :BOX_SLOTS] = boxes[:, :, 7:]
        field("geom_conaffinity")[:, self._shapes] = masks | _FLOOR_BIT

    def _advance(self, physics_steps: int) -> None:
        if self._curves.flat:
            self.batch.step(nstep=physics_steps)
            return
        for _ in range(physics_steps):
            self.batch.expand("actuator_forcerange")[:] = self._curves.span_nm(self.joint_vel) * self._strength
            self.batch.step(nstep=1)

    def step(self, targets_rad: list[Floats]) -> list[Contacts]:
        """One policy period, in equal parts with a target each."""
        self._fetch_terrain()
        parts = []
        for targets in targets_rad:
            self._targets[:] = targets
            self._advance(round(contract.PERIOD_S / len(targets_rad) / self.model.opt.timestep))
            feet = self._sensors[:, :16].reshape(-1, 4, 4)
            parts.append(Contacts(feet[:, :, 1:].copy(), self._sensors[:, 16] - feet[:, :, 0].sum(axis=1)))
        self._locate_shapes(slice(None))
        return parts

    def diverged(self) -> Bools:
        """MuJoCo restarts a simulation that blows up, and leaves a warning behind."""
        warned = self._warnings.reshape(len(self._qpos), -1).any(axis=1)
        return np.asarray(warned | ~(np.abs(self._qvel).max(axis=1) < 200))
