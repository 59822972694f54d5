"""Which part of each training robot is lost or fails, when, and what its policy is told of that."""

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.robots.go2.joints import LOST_JOINTS
from go2_deploy.train.backends.physics import Physics
from go2_deploy.train.contract import PERIOD_S
from go2_deploy.train.world import Task

_FROM_THE_START_SHARE = 0.35
_ONSET_S = (0.6, 2.5)
_NOTICED_AFTER_S = (0.04, 0.2)
_WEAK = (0.25, 0.7)


class Injuries:
    def __init__(self, tasks: list[Task], rng: np.random.Generator) -> None:
        self._rng = rng
        self._kinds = np.full(len(tasks), "", dtype=object)
        self.any = False
        self.assign(np.arange(len(tasks)), tasks)
        self.lost, self.failed = np.zeros((2, len(tasks), 12), dtype=bool)
        """What the controller would know: the operator's word, and the dead motors that it has noticed."""
        self.hidden = np.zeros((len(tasks), 12))
        """The share of its torque that a motor has lost, or -1 if it is locked. Only the critic sees this."""
        self._joint = np.zeros(len(tasks), dtype=int)
        self._onset, self._noticed = np.full((2, len(tasks)), -1)
        """In steps from now."""

    def assign(self, ids: Indices, tasks: list[Task]) -> None:
        self._kinds[ids] = [task.damage or "" for task in tasks]
        self.any |= any(task.damage for task in tasks)

    @property
    def sound(self) -> Bools:
        """The joints that can follow a target, however weakly."""
        return ~self.lost & (np.abs(self.hidden) < 1)

    @property
    def told(self) -> Floats:
        return np.hstack([self.lost, self.failed]).astype(np.float32)

    def reset(self, ids: Indices, robots: Physics) -> None:
        rng = self._rng
        kinds = self._kinds[ids]
        count = len(ids)
        self.lost[ids] = self.failed[ids] = self.hidden[ids] = 0
        self._joint[ids] = joints = rng.integers(12, size=count)
        for robot, kind, joint in zip(ids, kinds, joints, strict=True):
            self.lost[robot, [joint // 3 * 3 + each for each in LOST_JOINTS.get(kind, ())]] = True
        robots.set_losses(ids, self.lost[ids])
        later = rng.random(count) > _FROM_THE_START_SHARE
        onset = (rng.uniform(*_ONSET_S, count) / PERIOD_S * later).astype(int)
        self._onset[ids] = np.where(np.isin(kinds, ("dead", "locked", "weak")), onset, -1)
        delay = (rng.uniform(*_NOTICED_AFTER_S, count) / PERIOD_S).astype(int)
        self._noticed[ids] = np.where(kinds == "dead", onset + delay, -1)

    def advance(self, robots: Physics) -> Indices:
        """Call before each step. Returns the robots whose dead motor has just been noticed."""
        for robot in np.flatnonzero(self._onset == 0).tolist():
            kind = self._kinds[robot]
            joint = int(self._joint[robot])
            strength = self._rng.uniform(*_WEAK) if kind == "weak" else float(kind == "locked")
            robots.fail(robot, joint, strength, locked=kind == "locked")
            self.hidden[robot, joint] = -1 if kind == "locked" else 1 - strength
        noticed = np.flatnonzero(self._noticed == 0)
        self.failed[noticed, self._joint[noticed]] = True
        self._onset -= 1
        self._noticed -= 1
        return noticed
