"""The training model, and how each robot's copy of it differs. Both back ends build on this."""

import copy
from collections.abc import Callable

import mujoco
import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.robots.go2 import damage, motors
from go2_deploy.robots.go2 import model as go2_model
from go2_deploy.robots.go2.joints import JOINTS, LEGS, MOTOR_TORQUE_NM, JointChanges, Loss, Motors
from go2_deploy.sim import _sim
from go2_deploy.train import contract
from go2_deploy.train.backends.physics import Contacts, Dynamics, FixedContacts

BOX_SLOTS = 6
"""Collisions set the speed, so only this many of a robot's boxes are in its model at a time."""
FLOOR_BIT = 1 << BOX_SLOTS
_FOOT_MARGIN_M = 0.09
_LIMB_MARGIN_M = 0.06
"""How far a shape can move in one policy period."""
SOLVER_OPTIONS = {"cone": (0, 1), "impratio": (1, 100), "iterations": (8, 12), "ls_iterations": (20, 30)}
"""With the pyramidal cone of friction, and with the elliptic one. With lower caps, forces can be off by tens of N."""
FOOT_DIMENSIONS = (3, 6)
"""Of a foot's contact without friction against spinning, and with it."""
_CONTACT_FOUND = 1
_CONTACT_FORCE = 2
_NET_FORCE = 3
_OF_A_BODY = ("body_mass", "body_inertia", "body_ipos", "body_invweight0", "dof_invweight0", "geom_pos")
"""The fields of the model that a lost part changes."""
_OF_A_PAYLOAD = ("body_mass", "body_inertia", "body_ipos")


def _torque_limits_nm(policy: contract.Contract) -> list[float]:
    pairs = zip(policy.motors, MOTOR_TORQUE_NM, strict=True)
    return [min(joint.torque_limit_nm or most_nm, most_nm) for joint, most_nm in pairs]


def _training_model(policy: contract.Contract) -> mujoco.MjModel:
    spec = go2_model.simplified_spec()
    option = spec.option
    for geom in spec.geoms:
        geom.contype = 0
        geom.conaffinity = 2 * FLOOR_BIT - 1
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
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=FLOOR_BIT, conaffinity=0)
    for actuator, joint, limit_nm in zip(spec.actuators, policy.motors, _torque_limits_nm(policy), strict=True):
        actuator.set_to_position(kp=joint.kp, kv=joint.kd)
        actuator.ctrlrange = [0, 0]
        actuator.forcerange = [-limit_nm, limit_nm]
    contact = mujoco.mjtSensor.mjSENS_CONTACT
    kinds = mujoco.mjtObj
    for leg in LEGS:
        spec.add_sensor(
            type=contact, objtype=kinds.mjOBJ_GEOM, objname=leg, intprm=[_CONTACT_FOUND | _CONTACT_FORCE, _NET_FORCE, 1]
        )
    spec.add_sensor(type=contact, intprm=[_CONTACT_FOUND, 0, 1])
    return spec.compile()


class MujocoRobots:
    """Its arrays are on the host. A subclass moves the robots, and keeps these arrays up to date."""

    fixed_contacts: FixedContacts | None = None

    def __init__(self, count: int, policy: contract.Contract, kind: Motors, joints: JointChanges) -> None:
        self._model = model = _training_model(policy)
        for changes in (motors.built_in_joints(kind), joints):
            motors.change_joints(model, [model.joint(name).id for name in JOINTS], changes)
        mujoco.mj_setConst(model, mujoco.MjData(model))
        self._motors = motors.motor_specs(kind, _torque_limits_nm(policy), [1.0] * len(JOINTS))
        self.overflowed: Bools = np.zeros(count, dtype=bool)
        self._strength = np.ones((count, len(JOINTS), 1))
        self.nominal_joints = {name: getattr(model, field)[6:] for name, field in motors.MODEL_FIELDS.items()}
        self.joint_range_rad = np.array([model.joint(name).range for name in JOINTS])
        self._feet = [model.geom(leg).id for leg in LEGS]
        self._shapes = slice(BOX_SLOTS + 1, None)  # after the boxes and the floor
        self.is_foot_shape = np.isin(np.arange(model.ngeom), self._feet)[self._shapes]
        self.capsules: Floats = np.zeros((count, len(self.is_foot_shape), 7))
        self.capsules[:, :, 6] = model.geom_size[self._shapes, 0]
        self.is_leg_shape = model.geom_bodyid[self._shapes] > 1
        self._gone = np.zeros(self.capsules.shape[:2], dtype=bool)
        axes = np.zeros(9)
        mujoco.mju_quat2Mat(axes, model.body_iquat[1])
        self._to_trunks_axes = np.square(axes.reshape(3, 3))
        """From moments about the base's axes to those about the trunk's principal ones."""
        self._bodies: dict[bytes, tuple[mujoco.MjModel, Bools]] = {}
        self._physics_steps = round(contract.PERIOD_S / model.opt.timestep)

    def _bind(self, state: Callable[[str], Floats]) -> None:
        self._qpos, self._qvel = qpos, qvel = state("qpos"), state("qvel")
        self.position = qpos[:, :3]
        self.quaternion = qpos[:, 3:7]
        self.joint_pos = qpos[:, 7:]
        self.velocity = qvel[:, :3]
        self.gyro = qvel[:, 3:6]
        self.joint_vel = qvel[:, 6:]
        self.torque = state("actuator_force")
        self._geom_position = state("geom_xpos")
        self._geom_matrix = state("geom_xmat")

    def _field(self, name: str) -> Floats:
        """Of the model, with a row for each robot."""
        raise NotImplementedError

    def _restart(self, ids: Indices) -> None:
        """Puts them at rest, with no memory of their last episode."""
        raise NotImplementedError

    def _changed(self, ids: Indices, moved: bool = False) -> None:
        """Their models or their states were written to. If they have `moved`, this finds their shapes anew."""
        raise NotImplementedError

    def _set_contacts(self, ids: Indices, elliptic: Bools, spinning: Bools) -> None:
        raise NotImplementedError

    @property
    def foot_position(self) -> Floats:
        return self._geom_position[:, self._feet]

    def _locate_shapes(self, ids: Indices | slice) -> None:
        centre = self._geom_position[ids, self._shapes]
        axis = self._geom_matrix.reshape(len(self._qpos), -1, 9)[ids, self._shapes, 2::3]
        half = axis * self._model.geom_size[self._shapes, 1:2]
        self.capsules[ids, :, :3] = centre - half
        self.capsules[ids, :, 3:6] = centre + half
        if self._bodies:  # a shape that is gone hides in the trunk
            robots, shapes = np.nonzero(self._gone)
            self.capsules[robots, shapes, :6] = np.tile(self.position[robots], 2)

    def set_dynamics(self, ids: Indices, dynamics: Dynamics) -> None:
        model = self._model
        field = self._field
        feet = np.ix_(ids, self._feet)
        spin = dynamics.spin_friction_scale
        elliptic = dynamics.elliptic_cone
        self._set_contacts(ids, elliptic, spin > 0)
        _, torsional, rolling = go2_model.FOOT_FRICTION
        field("geom_friction")[feet] = np.column_stack([dynamics.friction, spin * torsional, spin * rolling])[:, None]

        field("body_mass")[ids, 1] = model.body_mass[1] + dynamics.payload_kg
        field("body_subtreemass")[ids, :2] = model.body_subtreemass[:2] + dynamics.payload_kg[:, None]
        field("body_ipos")[ids, 1] = model.body_ipos[1] + dynamics.centre_of_mass_shift_m
        field("body_inertia")[ids, 1] = model.body_inertia[1] + dynamics.added_inertia @ self._to_trunks_axes

        self._strength[ids] = strength = dynamics.strength[..., None]
        for name in ("actuator_gainprm", "actuator_biasprm", "actuator_forcerange"):
            field(name)[ids] = getattr(model, name) * strength
        for name, values in dynamics.joints.items():
            field(motors.MODEL_FIELDS[name])[ids, 6:] = values
        self._changed(ids)

    def _body(self, lost: Bools) -> tuple[mujoco.MjModel, Bools]:
        if lost.tobytes() not in self._bodies:
            model = copy.copy(self._model)
            gone = np.zeros(model.ngeom, dtype=bool)
            joints = [model.joint(name).id for name in JOINTS]
            for leg in np.flatnonzero(lost[2::3]):
                loss: Loss = "no_leg" if lost[3 * leg] else "no_calf"
                gone |= damage.lose(model, joints[3 * leg : 3 * leg + 3], self._feet[leg], loss)
            mujoco.mj_setConst(model, mujoco.MjData(model))
            self._bodies[lost.tobytes()] = model, gone[self._shapes]
        return self._bodies[lost.tobytes()]

    def set_losses(self, ids: Indices, lost: Bools) -> None:
        field = self._field
        for robot, joints in zip(ids.tolist(), lost, strict=True):
            model, self._gone[robot] = self._body(joints)
            for name in _OF_A_BODY:
                legs = slice(2 if name in _OF_A_PAYLOAD else 0, None)  # the trunk keeps its payload
                field(name)[robot, legs] = getattr(model, name)[legs]
            field("body_subtreemass")[robot, 2:] = model.body_subtreemass[2:]
            field("body_subtreemass")[robot, :2] = field("body_mass")[robot].sum()
            field("jnt_range")[robot] = model.jnt_range
            for joint in np.flatnonzero(joints).tolist():
                self.fail(robot, joint, 0, locked=not joints[joint // 3 * 3])
        self._changed(ids, moved=True)
        self._locate_shapes(ids)

    def fail(self, robot: int, joint: int, strength: float, locked: bool) -> None:
        self._strength[robot, joint] *= strength
        for name in ("actuator_gainprm", "actuator_biasprm"):
            self._field(name)[robot, joint] *= strength
        if locked:
            play_rad = np.array([-1, 1]) * _sim.LOCK_PLAY_RAD
            self._field("jnt_range")[robot, 1 + joint] = self.joint_pos[robot, joint] + play_rad
        self._changed(np.array([robot]))

    def push(self, ids: Indices, level_velocity: Floats) -> None:
        self.velocity[ids, :2] += level_velocity
        self._changed(ids)

    def place(self, ids: Indices, position: Floats, yaw_rad: Floats, joint_pos: Floats) -> None:
        self._restart(ids)
        self.position[ids] = position
        self.joint_pos[ids] = joint_pos
        self.quaternion[ids] = np.column_stack([np.cos(yaw_rad / 2), 0 * yaw_rad, 0 * yaw_rad, np.sin(yaw_rad / 2)])
        self._changed(ids, moved=True)
        self._locate_shapes(ids)

    def _nearest_boxes(self, terrain: _sim.TerrainBatch) -> tuple[Floats, Indices]:
        """Those that each robot could touch in the next period, and for each shape a bit for each of them."""
        capsules = self.capsules.copy()
        capsules[:, :, 6] += np.where(self.is_foot_shape, _FOOT_MARGIN_M, _LIMB_MARGIN_M)
        boxes, masks = terrain.nearest(capsules, BOX_SLOTS)
        return boxes, masks

    def _too_fast(self) -> Bools:
        return np.asarray(~(np.abs(self._qvel).max(axis=1) < 200))


def contacts_in(sensors: Floats) -> Contacts:
    feet = sensors[:, :16].reshape(-1, 4, 4)
    return Contacts(feet[:, :, 1:].copy(), sensors[:, 16] - feet[:, :, 0].sum(axis=1))
