"""Gives a simulated robot the damage of `sim.damage`."""

import mujoco

from go2_deploy.base.damage import Harm, lost_joints
from go2_deploy.robots.go2.damage import lose
from go2_deploy.robots.go2.joints import JOINTS, LEGS
from go2_deploy.sim import _sim

_UNSEEN_GROUP = 2
"""The lidar's rays pass through it."""


def remove_parts(model: mujoco.MjModel, parts: _sim.RobotParts, damage: dict[str, Harm]) -> None:
    """Call `mj_setConst` next."""
    for leg, name in enumerate(LEGS):
        harm = damage.get(name)
        if harm and (harm.fault == "no_calf" or harm.fault == "no_leg"):
            gone = lose(model, parts.joints[3 * leg : 3 * leg + 3], parts.foot_geoms[leg], harm.fault)
            model.geom_group[gone] = _UNSEEN_GROUP
            model.geom_rgba[gone, 3] = 0


def failures(damage: dict[str, Harm]) -> list[_sim.Failure]:
    # A stump's ball would roll on a free knee.
    found = [_sim.Failure(joint, strength=0, locked=joint % 3 == 2) for joint in lost_joints(damage)]
    for name in JOINTS:
        harm = damage.get(name)
        if harm:
            strength = float(harm.fault == "locked") if isinstance(harm.fault, str) else harm.fault
            found.append(_sim.Failure(JOINTS.index(name), harm.at_s, strength, harm.fault == "locked", harm.flagged))
    return found
