"""Drops the robot in a random pose, for it to get up from."""

import mujoco
import numpy as np

from go2_deploy.sim import _sim

_RAISED_M = 0.2
_TRIES = 200


def drop(parts: _sim.RobotParts, data: mujoco.MjData, seed: int) -> None:
    """Any way up and with any angles, at which it touches neither the ground nor itself."""
    model = data.model
    rng = np.random.default_rng(seed)
    joints = parts.joints
    base = data.joint(model.body_jntadr[parts.base_body])
    turn = rng.normal(size=4)
    base.qpos[3:] = turn / np.linalg.norm(turn)
    base.qpos[2] += _RAISED_M
    data.qvel[:] = 0
    for _ in range(_TRIES):
        data.qpos[model.jnt_qposadr[joints]] = rng.uniform(*model.jnt_range[joints].T)
        mujoco.mj_forward(model, data)
        if not (model.body_rootid[model.geom_bodyid[data.contact.geom]] == parts.base_body).any():
            return
        base.qpos[2] += 0.005
