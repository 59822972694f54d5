"""Takes a calf or a leg off a compiled Go2. The simulator and the trainer share it."""

from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from go2_deploy.robots.go2.joints import LOST_JOINTS, Loss

STUMP_KG = 0.008
_GONE_KG = 1e-6
_GONE_INERTIA = 1e-9


def lose(model: mujoco.MjModel, leg_joints: Sequence[int], foot: int, loss: Loss) -> NDArray[np.bool_]:
    """Returns which geoms are gone. Call `mj_setConst` next, and lock the knee.

    The joints stay, with nothing on them, so that every body has the same twelve. A lost calf leaves the foot's ball
    at the knee, as a stump.
    """
    bodies = np.isin(model.body_weldid, model.jnt_bodyid[[leg_joints[joint] for joint in LOST_JOINTS[loss]]])
    model.body_mass[bodies] = _GONE_KG
    model.body_inertia[bodies] = _GONE_INERTIA
    gone = bodies[model.geom_bodyid]
    if loss == "no_calf":
        knee = model.jnt_pos[leg_joints[2]]
        calf = model.jnt_bodyid[leg_joints[2]]
        holder = model.geom_bodyid[foot]
        model.body_mass[calf] = STUMP_KG
        model.body_ipos[calf] = knee
        model.body_pos[bodies & (np.arange(model.nbody) != calf)] = knee
        model.geom_pos[foot] = knee if holder == calf else 0
        model.body_bvhadr[holder] = -1  # its bounds were made for the whole calf
        model.geom_sameframe[foot] = model.body_sameframe[calf] = gone[foot] = 0
    model.geom_contype[gone] = model.geom_conaffinity[gone] = 0
    return np.asarray(gone)
