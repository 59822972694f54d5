"""One step of PhysX that leaves an `MjData` as `mj_step` would."""

import math

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.base.settings.sim import Sim
from go2_deploy.errors import InputError
from go2_deploy.sim.physx.world import Contact, World
from go2_deploy.sim.scene import Scene


class Engine:
    """PhysX finds the motion and the contacts. MuJoCo only gives what a state implies, such as a spring's force.

    Whatever else writes to the model or the data, such as a push, a drop or a locked joint, is passed on to PhysX.
    """

    def __init__(self, scene: Scene, data: mujoco.MjData, sim: Sim) -> None:
        model = scene.model
        self._model = model
        self._data = data
        try:
            self._world = World(model, scene.parts, data.xpos[scene.parts.base_body].copy(), sim)
        except InputError as error:
            raise InputError(f"{scene.source}: {error}. Use sim.engine: mujoco.") from None
        self._step_s = model.opt.timestep
        self._actuated = not model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_ACTUATION.value
        self._imu_site = int(model.sensor_objid[scene.parts.accelerometer])
        self._accelerometer = data.sensor(scene.parts.accelerometer).data
        self._qpos = data.qpos.copy()
        self._qvel = data.qvel.copy()
        self._imu_motion = np.zeros(6)
        self._known_state = b""
        self._known_joints = b""

    def _state(self) -> bytes:
        return self._data.qpos.tobytes() + self._data.qvel.tobytes()

    def _pass_on_changes(self) -> None:
        model = self._model
        joints = model.jnt_range.tobytes() + model.dof_damping.tobytes()
        if joints != self._known_joints:
            self._known_joints = joints
            # To integrate a joint's damping implicitly, as MuJoCo does, is to add this much to its armature.
            armature = model.dof_armature + self._step_s * model.dof_damping
            for articulation in self._world.articulations:
                articulation.set_joints(armature)
        if self._state() != self._known_state:
            for articulation in self._world.articulations:
                articulation.set_state(self._data.qpos, self._data.qvel)

    def _forces(self) -> Floats:
        """All but gravity, dry friction, the joints' stops and the contacts, which are PhysX's."""
        model = self._model
        data = self._data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        mujoco.mj_passive(model, data)
        qfrc = data.qfrc_applied + data.qfrc_passive
        if self._actuated:
            mujoco.mj_transmission(model, data)
            mujoco.mj_fwdVelocity(model, data)
            mujoco.mj_fwdActuation(model, data)
            qfrc += data.qfrc_actuator
        if np.count_nonzero(data.xfrc_applied):
            for body in np.flatnonzero(data.xfrc_applied.any(axis=1)):
                wrench = data.xfrc_applied[body]
                mujoco.mj_applyFT(model, data, wrench[:3], wrench[3:], data.xipos[body], body, qfrc)
        return qfrc

    def _explain_motion(self, qfrc: Floats) -> None:
        """Fills in the accelerometer and, by inverse dynamics, the load that the gears bear."""
        model = self._model
        data = self._data
        data.qacc = (self._qvel - data.qvel) / self._step_s
        mujoco.mj_rne(model, data, 1, data.qfrc_constraint)
        data.qfrc_constraint += (model.dof_armature + self._step_s * model.dof_damping) * data.qacc - qfrc
        mujoco.mj_rnePostConstraint(model, data)
        mujoco.mj_objectAcceleration(model, data, mujoco.mjtObj.mjOBJ_SITE, self._imu_site, self._imu_motion, 1)
        self._accelerometer[:] = self._imu_motion[3:]

    def step(self) -> list[Contact]:
        data = self._data
        self._pass_on_changes()
        qfrc = self._forces()
        for articulation in self._world.articulations:
            articulation.apply(qfrc)
        self._world.step()
        for articulation in self._world.articulations:
            articulation.get_state(self._qpos, self._qvel)
        data.time += self._step_s
        if not math.hypot(*self._qvel.tolist()) < mujoco.mjMAXVAL:
            data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number += 1
            self._known_state = b""
            return []
        self._explain_motion(qfrc)
        data.qpos = self._qpos
        data.qvel = self._qvel
        self._known_state = self._state()
        return self._world.contacts()
