"""The latency between an observation and the moment at which its action reaches the motors."""

import math

import numpy as np

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.train.contract import PERIOD_S
from go2_deploy.train.world import Randomisation

PARTS = 4
"""Of a period. Each is one step of the physics."""
_SHARED_DELAYS_S = np.array([0.0, 0.01, 0.02])


class Delays:
    def __init__(self, count: int, own_s: float, ranges: Randomisation, rng: np.random.Generator) -> None:
        self._own_s = own_s
        self._ranges = ranges
        self._rng = rng
        self.extra_s = np.zeros(count)
        """On top of the bundle's own."""
        self._jitter_s = np.zeros(count)
        longest_s = own_s + max(ranges.delay_s or _SHARED_DELAYS_S) + ranges.delay_jitter_s[1]
        depth = math.ceil(longest_s / PERIOD_S) + 1
        self._targets_rad: Floats = np.zeros((count, depth, len(JOINTS)))
        """Newest first. The oldest has always arrived."""
        self._due_s: Floats = np.zeros((count, depth))
        """From the start of the present period."""

    @property
    def newest_rad(self) -> Floats:
        return self._targets_rad[:, 0]

    def periods_beyond(self, delay_s: float) -> Floats:
        """By how many periods each robot's mean delay is longer than this one."""
        return np.maximum(self._own_s + self.extra_s + self._jitter_s / 2 - delay_s, 0) / PERIOD_S

    def earlier_rad(self, periods: Floats) -> Floats:
        """The targets from this many periods before the newest."""
        weights = np.maximum(1 - np.abs(np.arange(self._due_s.shape[1]) - periods[:, None]), 0)
        return np.asarray(np.einsum("rh,rhj->rj", weights, self._targets_rad))

    def reset(self, ids: Indices, targets_rad: Floats) -> None:
        ranges = self._ranges
        if ranges.delay_s:
            self.extra_s[ids] = self._rng.uniform(*ranges.delay_s, len(ids))
        else:
            shares = np.array(ranges.extra_delay_shares) + 1e-9
            self.extra_s[ids] = self._rng.choice(_SHARED_DELAYS_S, len(ids), p=shares / shares.sum())
        self._jitter_s[ids] = self._rng.uniform(*ranges.delay_jitter_s, len(ids))
        self._targets_rad[ids] = targets_rad[:, None]
        self._due_s[ids] = 0

    def passed_on(self, targets_rad: Floats) -> Floats:
        """(robots, parts, joints): the mean of what the motors have in each part of this period."""
        self._targets_rad = np.concatenate([targets_rad[:, None], self._targets_rad[:, :-1]], axis=1)
        older_s = self._due_s[:, :-1] - PERIOD_S
        due_s = self._own_s + self.extra_s + self._jitter_s * self._rng.random(len(targets_rad))
        self._due_s = np.column_stack([np.maximum(due_s, older_s[:, 0]), older_s])  # none overtakes another
        arrived = np.clip(np.arange(1, PARTS + 1)[:, None] - self._due_s[:, None] * (PARTS / PERIOD_S), 0, 1)
        return np.asarray(np.diff(arrived, prepend=0) @ self._targets_rad)
