"""How a hung trunk sways as its legs swing, for a log that has no IMU to tell."""

import mujoco
import numpy as np

from go2_deploy._core import STEP_S
from go2_deploy.base.arrays import Floats
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.robots.go2.model import go2_spec

AXES = 6
"""Along x, y and z, and then about them."""
_FASTEST_HZ = 40.0
"""Above this, the legs' accelerations are the encoders' noise."""


class Straps:
    """A spring and a damper on each of the trunk's axes, shaken by the logged motion. The sway is taken to be small."""

    def __init__(self, angle_rad: Floats, speed_rad_s: Floats) -> None:
        """With a row for each step."""
        model = go2_spec().compile()
        data = mujoco.MjData(model)
        acceleration_rad_s2 = np.gradient(speed_rad_s, STEP_S, axis=0)
        self._steps = len(angle_rad)
        self._gravity_m_s2 = -model.opt.gravity[2]
        inertia = np.zeros((model.nv, model.nv))
        couplings = np.zeros((self._steps, model.nv, AXES))
        forces = np.zeros((self._steps, model.nv))
        for step in range(self._steps):
            data.qpos[-len(JOINTS) :] = angle_rad[step]
            data.qvel[AXES:] = speed_rad_s[step]
            data.qacc[AXES:] = acceleration_rad_s2[step]
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_comVel(model, data)
            mujoco.mj_rne(model, data, True, forces[step])
            mujoco.mj_makeM(model, data)
            mujoco.mj_fullM(model, data, inertia)
            couplings[step] = inertia[:, :AXES]
        self._trunk_inertia = couplings[:, :AXES].mean(axis=0)
        self._joint_couplings = couplings[:, AXES:]

        # Padded, so that the sway at the end does not wrap round to the start.
        frequencies_hz = np.fft.rfftfreq(2 * self._steps, STEP_S)
        kept = frequencies_hz < _FASTEST_HZ
        shaking = forces[:, :AXES].mean(axis=0) - forces[:, :AXES]
        self._shaking = np.fft.rfft(shaking, 2 * self._steps, axis=0)[kept]
        self._laplace = 2j * np.pi * frequencies_hz[kept, None]

    def torque_nm(self, natural_hz: Floats, damping_ratio: Floats) -> Floats:
        """What the sway does to each joint in each step, given each axis's spring and damper."""
        natural_rad_s = 2 * np.pi * natural_hz
        holding = np.diag(self._trunk_inertia) * natural_rad_s * (natural_rad_s + 2 * damping_ratio * self._laplace)
        stiffness = self._trunk_inertia * self._laplace[..., None] ** 2 + holding[..., None] * np.eye(AXES)
        sway = np.linalg.solve(stiffness, self._shaking[..., None])[..., 0]
        felt = sway * self._laplace**2
        # To the legs, a tilt is a level acceleration.
        felt[:, 0] -= self._gravity_m_s2 * sway[:, 4]
        felt[:, 1] += self._gravity_m_s2 * sway[:, 3]
        acceleration = np.fft.irfft(felt, 2 * self._steps, axis=0)[: self._steps]
        return -np.einsum("sja,sa->sj", self._joint_couplings, acceleration)
