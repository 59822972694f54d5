"""How far each encoder's reading is from its joint's angle. It follows the trials' `Gear`, once in each period."""

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS
from go2_deploy.train.contract import PERIOD_S
from go2_deploy.train.env.dynamics import drawn
from go2_deploy.train.world import Randomisation

_SEATED_NM = 0.5
"""This torque takes up the play."""


class Gears:
    def __init__(self, count: int, ranges: Randomisation, rng: np.random.Generator) -> None:
        self._ranges = ranges
        self._rng = rng
        self._zero_rad = np.zeros((count, len(JOINTS)))
        self._backlash_rad = np.zeros((count, 1))
        self._flex_rad_per_nm = np.zeros((count, 1))
        self._wound_rad: Floats = np.zeros((count, len(JOINTS)))
        self.winding_speed: Floats = np.zeros((count, len(JOINTS)))

    @property
    def error_rad(self) -> Floats:
        """The motor's own loop goes by its encoder too, so this also moves the joint's target."""
        return self._zero_rad + self._wound_rad

    def reset(self, ids: Indices) -> None:
        self._zero_rad[ids] = drawn(self._ranges.encoder_zero_rad, (len(ids), len(JOINTS)), self._rng)
        self._backlash_rad[ids] = self._rng.uniform(*self._ranges.backlash_rad, (len(ids), 1))
        self._flex_rad_per_nm[ids] = self._rng.uniform(*self._ranges.flex_rad_per_nm, (len(ids), 1))
        self._wound_rad[ids] = 0

    def bear(self, torque_nm: Floats, feet_down: Bools) -> None:
        """The ground is taken to bear all of a standing leg's torque."""
        flank = np.clip(torque_nm / _SEATED_NM, -1, 1)
        load_nm = torque_nm * feet_down.repeat(len(LEG_PARTS), axis=1)
        wound_rad = flank * self._backlash_rad / 2 + load_nm * self._flex_rad_per_nm
        self.winding_speed = (wound_rad - self._wound_rad) / PERIOD_S
        self._wound_rad = wound_rad
