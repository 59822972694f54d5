"""Plays a sweep's commands to the simulator's legs, as the plant would apply them."""

import copy
import math
import os
from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco import rollout

from go2_deploy._core import IMU_POSITION_M, STEP_S
from go2_deploy.base.arrays import Floats
from go2_deploy.evaluation.identification.sweep import Sweep, resample
from go2_deploy.evaluation.identification.twin import joint_values
from go2_deploy.robots.go2.joints import JOINTS, MOTOR_TORQUE_NM
from go2_deploy.robots.go2.model import BASE, go2_spec

_BASE_DOFS = 6


def _hung_model(kp: Floats, kd: Floats) -> mujoco.MjModel:
    """With the trunk fixed and nothing to touch, no leg affects another."""
    spec = go2_spec()
    spec.delete(spec.body(BASE).first_joint())
    for geom in list(spec.geoms):
        spec.delete(geom)
    for actuator, stiffness, damping, limit_nm in zip(spec.actuators, kp, kd, MOTOR_TORQUE_NM, strict=True):
        actuator.ctrlrange = [0, 0]
        actuator.forcerange = [-limit_nm, limit_nm]
        actuator.biastype = mujoco.mjtBias.mjBIAS_AFFINE
        actuator.biasprm[1:3] = -stiffness, -damping
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND  # for so few joints it costs more than it saves
    return spec.compile()


def _sway_torque_nm(model: mujoco.MjModel, imu: Floats, angle_rad: Floats, speed_rad_s: Floats) -> Floats:
    """What the trunk's motion and tilt do to each joint in each step. `imu` has one more row, for the last's end."""
    turning = imu[:-1, :3]
    felt = imu[1:, 3:]
    spin_up = np.diff(imu[:, :3], axis=0) / STEP_S
    at_origin = felt - np.cross(spin_up, IMU_POSITION_M) - np.cross(turning, np.cross(turning, IMU_POSITION_M))
    # MuJoCo adds gravity itself.
    base_acceleration = np.hstack([at_origin + model.opt.gravity, spin_up])
    data = mujoco.MjData(model)
    (swaying, still) = np.zeros((2, len(turning), model.nv))
    for step in range(len(turning)):
        data.qpos[-len(JOINTS) :] = angle_rad[step]
        data.qvel[_BASE_DOFS:] = speed_rad_s[step]
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        for rate, acceleration, needed in ((turning[step], base_acceleration[step], swaying), (0, 0, still)):
            data.qvel[3:_BASE_DOFS] = rate
            data.qacc[:_BASE_DOFS] = acceleration
            mujoco.mj_comVel(model, data)
            mujoco.mj_rne(model, data, True, needed[step])
    return (still - swaying)[:, _BASE_DOFS:]


class Replay:
    """Only the start comes from the log: the legs are never put back on the logged path."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.kp = np.median(sweep.kp, axis=0)
        self._kd = np.median(sweep.kd, axis=0)
        self._model = _hung_model(self.kp, self._kd)
        self._free_model = go2_spec().compile()
        self._workers = [mujoco.MjData(self._model) for _ in range(min(len(os.sched_getaffinity(0)), 10))]
        self._edges_s = STEP_S * np.arange(math.ceil(sweep.duration_s / STEP_S) + 1)
        self.angle_rad = resample(self._edges_s[:-1], sweep.time_s, sweep.angle_rad)
        self.speed_rad_s = sweep.speed_rad_s(self._edges_s[:-1])
        """The log's, at the start of each step."""
        self._sway_nm = np.zeros_like(self.angle_rad)
        if sweep.imu is not None:
            imu = resample(self._edges_s, sweep.time_s, sweep.imu)
            self._sway_nm = _sway_torque_nm(self._free_model, imu, self.angle_rad, self.speed_rad_s)

        # The integral of the held commands gives their mean over any step, and so a smooth effect for the delay.
        commands = np.hstack([sweep.drive_nm, sweep.kp - self.kp, sweep.kd - self._kd])
        self._held_from_s = np.concatenate([[-1.0], sweep.time_s[1:], [sweep.duration_s + 1]])
        held = np.cumsum(commands * np.diff(self._held_from_s)[:, None], axis=0)
        self._integral = np.vstack([np.zeros_like(held[0]), held])

    def swayed(self, sway_nm: Floats) -> "Replay":
        """The same, with what another motion of the trunk does to each joint in each step."""
        other = copy.copy(self)
        other._sway_nm = sway_nm
        return other

    def _controls_nm(self, delay_s: float, steps: int) -> Floats:
        integral = resample(self._edges_s[: steps + 1] - delay_s, self._held_from_s, self._integral)
        drive_nm, more_kp, more_kd = np.hsplit(np.diff(integral, axis=0) / STEP_S, 3)
        # A model has one set of gains. Where the log's differ, the difference acts on the logged motion.
        more_nm = more_kp * self.angle_rad[:steps] + more_kd * self.speed_rad_s[:steps]
        return drive_nm - more_nm + self._sway_nm[:steps]

    def _model_of(self, twin: Floats) -> mujoco.MjModel:
        model = copy.copy(self._model)
        free = self._free_model
        model.dof_armature, model.dof_damping, model.dof_frictionloss = joint_values(twin).T
        # How far a joint creeps under its dry friction follows from its inertia on the free robot.
        free.dof_armature[_BASE_DOFS:] = model.dof_armature
        mujoco.mj_setConst(free, mujoco.MjData(free))
        mujoco.mj_setConst(model, self._workers[0])
        model.dof_invweight0 = free.dof_invweight0[_BASE_DOFS:]
        return model

    def errors_rad(self, twins: Sequence[Floats], rows: int | None = None) -> list[Floats]:
        """For each twin, its angles less the log's, in the first `rows` or in all."""
        times_s = self.sweep.time_s[:rows]
        logged_rad = self.sweep.angle_rad[:rows]
        steps = math.ceil(times_s[-1] / STEP_S)
        controls = {delay_s: self._controls_nm(delay_s, steps) for delay_s in {twin[-1] for twin in twins}}
        states, _ = rollout.rollout(
            [self._model_of(twin) for twin in twins],
            self._workers,
            np.concatenate([[0.0], self.angle_rad[0], self.speed_rad_s[0]]),
            np.array([controls[twin[-1]] for twin in twins]),
        )
        paths_rad = (np.vstack([self.angle_rad[0], each[:, 1 : 1 + len(JOINTS)]]) for each in states)
        return [resample(times_s, self._edges_s[: steps + 1], path) - logged_rad for path in paths_rad]
