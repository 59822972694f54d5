"""Carries the state and the forces of one tree of bodies between an `MjData` and PhysX."""

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.sim.physx.extra import sapien
from go2_deploy.sim.physx.links import UNLIMITED, Links


class Articulation:
    """Its links must be in a scene, whose origin is at `origin_m` in MuJoCo's world."""

    def __init__(self, model: mujoco.MjModel, tree: int, links: Links, origin_m: Floats) -> None:
        self._model = model
        self._origin_m = origin_m
        self._root = links.links[0]
        self._physx = self._root.articulation
        self._drives = self._physx.active_joints
        self._joints = np.array([links.joint_of[drive.child_link] for drive in self._drives], int)
        self._positions = model.jnt_qposadr[self._joints]
        self._dofs = model.jnt_dofadr[self._joints]
        self._zeros = model.qpos0[self._positions]
        self._root_dof = int(model.tree_dofadr[tree])
        self._root_position = int(model.jnt_qposadr[model.dof_jntid[self._root_dof]])
        self._floats = self._root_dof not in self._dofs
        self._centre_m = self._root.cmass_local_pose.p.astype(float)
        self._axes = np.eye(3)
        self._pose = sapien().Pose

    def set_joints(self, armature: Floats) -> None:
        """To the model's present ranges, and to this armature for each of its degrees of freedom."""
        model = self._model
        # With each range, SAPIEN also tells PhysX again that the joint has one, which PhysX logs as an error.
        sapien().set_log_level("off")
        for drive, joint, zero in zip(self._drives, self._joints, self._zeros, strict=True):
            drive.limits = [model.jnt_range[joint] - zero if model.jnt_limited[joint] else UNLIMITED]
            drive.armature = [armature[model.jnt_dofadr[joint]]]
        sapien().set_log_level("warn")

    def _turn_to(self, turn: Floats) -> None:
        mujoco.mju_quat2Mat(self._axes.ravel(), turn)

    def _about_origin(self, vector: Floats) -> Floats:
        """The cross product of a vector in the root's frame with its centre of mass, in the world's frame."""
        product = np.empty(3)
        mujoco.mju_cross(product, vector, self._centre_m)
        return self._axes @ product

    def set_state(self, qpos: Floats, qvel: Floats) -> None:
        if self._drives:
            self._physx.set_qpos(qpos[self._positions] - self._zeros)
            self._physx.set_qvel(qvel[self._dofs])
        if not self._floats:
            return
        pose = qpos[self._root_position :][:7]
        twist = qvel[self._root_dof :][:6]
        self._turn_to(pose[3:])
        self._physx.set_root_pose(self._pose(pose[:3] - self._origin_m, pose[3:]))
        # MuJoCo has the velocity of the body's origin and the spin in its own frame. PhysX has that of the centre of
        # mass, and both in the world's frame.
        self._physx.set_root_linear_velocity(twist[:3] + self._about_origin(twist[3:]))
        self._physx.set_root_angular_velocity(self._axes @ twist[3:])

    def apply(self, qfrc: Floats) -> None:
        """For the next step."""
        if self._drives:
            self._physx.set_qf(qfrc[self._dofs])
        wrench = qfrc[self._root_dof : self._root_dof + 6]
        if self._floats and np.count_nonzero(wrench):
            torque_nm = self._axes @ wrench[3:] + self._about_origin(wrench[:3] @ self._axes)
            self._root.add_force_torque(wrench[:3], torque_nm)

    def get_state(self, qpos: Floats, qvel: Floats) -> None:
        if self._drives:
            qpos[self._positions] = self._physx.get_qpos() + self._zeros
            qvel[self._dofs] = self._physx.get_qvel()
        if not self._floats:
            return
        pose = self._physx.get_root_pose()
        qpos[self._root_position : self._root_position + 3] = pose.p + self._origin_m
        turn = qpos[self._root_position + 3 : self._root_position + 7]
        turn[:] = pose.q
        mujoco.mju_normalize4(turn)
        self._turn_to(turn)
        spin = self._physx.get_root_angular_velocity() @ self._axes
        qvel[self._root_dof : self._root_dof + 3] = self._physx.get_root_linear_velocity() - self._about_origin(spin)
        qvel[self._root_dof + 3 : self._root_dof + 6] = spin
