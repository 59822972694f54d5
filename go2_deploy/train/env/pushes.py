"""Shoves at random times, and the time that a robot is given to recover from a hard one."""

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.train.backends.physics import Physics
from go2_deploy.train.contract import PERIOD_S
from go2_deploy.train.world import Task

_HARD_M_S = 1.0


class Pushes:
    def __init__(self, tasks: list[Task], recovery_s: float, rng: np.random.Generator) -> None:
        self._rng = rng
        self._recovery_s = recovery_s
        self._left_s = np.zeros(len(tasks))
        self._range_m_s = np.zeros((len(tasks), 2))
        self._chance = np.zeros(len(tasks))
        self.assign(np.arange(len(tasks)), tasks)

    def assign(self, ids: Indices, tasks: list[Task]) -> None:
        self._range_m_s[ids] = [(task.min_push_m_s, task.max_push_m_s) for task in tasks]
        self._chance[ids] = [PERIOD_S / task.push_every_s for task in tasks]

    @property
    def recovering(self) -> Bools:
        return self._left_s > 0

    def reset(self, ids: Indices) -> None:
        self._left_s[ids] = 0

    def apply(self, robots: Physics, difficulty: Floats) -> Bools:
        # Two hard pushes at once are a fall whatever the policy does, so they teach nothing.
        pushed = (self._rng.random(len(self._chance)) < self._chance) & ~self.recovering
        ids = np.flatnonzero(pushed)
        speed = self._rng.uniform(*self._range_m_s[ids].T) * (0.2 + 0.8 * difficulty[ids])
        angle = self._rng.uniform(-np.pi, np.pi, len(ids))
        robots.push(ids, speed[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]))
        self._left_s -= PERIOD_S
        self._left_s[ids[speed > _HARD_M_S]] = self._recovery_s
        return np.asarray(pushed)
