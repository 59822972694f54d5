"""What a reward is computed from: the truth about one policy step. Each array has a row for each robot."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.sim import _sim
from go2_deploy.train import layout
from go2_deploy.train.backends.physics import Physics

TOUCHING_N = 2


@dataclass
class Motion:
    """The fields up to `recovering` are public, for users' rewards. All are in SI units."""

    command: Floats
    """The commanded velocity, in the form of `twist`."""
    twist: Floats
    """Level velocity along the heading and to its left, then the yaw rate."""
    vertical_speed: Floats
    gyro: Floats
    """The base's rate of turning, in its own frame."""
    gravity: Floats
    """Its direction, in the base's frame."""
    height_m: Floats
    """Of the base over the ground."""
    joint_pos: Floats
    joint_vel: Floats
    torque: Floats
    foot_force_n: Floats
    """The size of each foot's contact force."""
    foot_velocity: Floats
    """In the world's frame."""
    foot_offset_m: Floats
    """Level distance along the heading and across it, from the base."""
    recovering: Bools
    """Whether the robot is within `recovery_s` of a hard push."""

    robots: Physics
    terrain: _sim.TerrainBatch
    stepping: Bools
    """Whether the gait clock runs."""
    swing: Floats
    """From -1 in the middle of a leg's stance to 1 in the middle of its swing."""
    swing_height_m: Floats
    mean_twist_error: Floats
    """Averaged over about a stride, so that the gait's own sway does not count."""
    mean_torque2: Floats
    """The squared torques, likewise."""
    residuals: Floats
    """(3, robots, 12): the last actions without their feed-forward lift, newest first."""
    foot_level_force_n: Floats
    scan_m: Floats
    """Each sole's height over the points of `FOOT_SCAN_M`."""
    kicked: Bools
    other_contacts: Floats
    sound: Bools
    """The joints that can follow a target."""
    lost: Bools

    @cached_property
    def sound_legs(self) -> Bools:
        """Only these are held to the gait."""
        return self.sound[:, ::3] & self.sound[:, 1::3] & self.sound[:, 2::3]

    @cached_property
    def twist_error(self) -> Floats:
        return self.twist - self.command

    @cached_property
    def touching(self) -> Bools:
        return self.foot_force_n > TOUCHING_N

    @cached_property
    def foot_clearance_m(self) -> Floats:
        return np.asarray(self.scan_m[:, :, layout.FOOT_SCAN_NEAR].min(axis=2))

    @cached_property
    def foot_speed2(self) -> Floats:
        return squares(self.foot_velocity[:, :, :2])


def squares(values: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", values, values))
