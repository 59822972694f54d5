"""The commands that the training robots are given."""

import numpy as np

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.train import contract
from go2_deploy.train.world import Task

_HEADINGS_RAD = {"forward": 0.0, "backward": np.pi, "sideways": np.pi / 2, "free": 0.0}
_SPEEDS_M_S = {"forward": (0.25, 1.2), "backward": (0.25, 0.8), "sideways": (0.2, 0.5), "free": (0.0, 1.2)}
"""A task's `max_speed` replaces the second. The top speed rises to a higher one with the level."""


class Driver:
    """Keeps some robots in a lane along +x, with stops on the way, and sends the rest anywhere."""

    def __init__(self, tasks: list[Task], policy: contract.Contract, rng: np.random.Generator) -> None:
        count = len(tasks)
        self._rng = rng
        self._commands = policy.commands(with_map=True)
        self._low, self._high = np.array([policy.vx, policy.vy, policy.wz]).T
        self._stop_share = np.zeros(count)
        self._stop_range_s = np.zeros((count, 2))
        self.in_lane = np.zeros(count, dtype=bool)
        self._base_heading_rad = np.zeros(count)
        self._least_speed = np.zeros(count)
        self._first_speed = np.zeros(count)
        self._final_speed = np.zeros(count)
        self._top_speed = np.zeros(count)
        self.assign(np.arange(count), tasks)
        self.heading_rad = np.zeros(count)
        self.swing_height_m = np.zeros(count)
        self.command = np.zeros((count, 3))
        self._wish = np.zeros((count, 3))
        """In a lane, the speed along it comes first and the rest is unused."""
        self._hold_s = np.zeros(count)
        self._acceleration = np.zeros((count, 1))

    def assign(self, ids: Indices, tasks: list[Task]) -> None:
        for robot, task in zip(ids.tolist(), tasks, strict=True):
            least, usual = _SPEEDS_M_S[task.drive]
            self._stop_share[robot] = task.stop_share
            self._stop_range_s[robot] = task.stop_s
            self.in_lane[robot] = task.drive != "free"
            self._base_heading_rad[robot] = _HEADINGS_RAD[task.drive]
            self._final_speed[robot] = task.max_speed or usual
            self._first_speed[robot] = min(usual, self._final_speed[robot])
            self._least_speed[robot] = min(least, self._first_speed[robot] / 2)

    def reset(self, ids: Indices, level: Floats) -> None:
        rng = self._rng
        count = len(ids)
        self._top_speed[ids] = self._first_speed[ids] + level * (self._final_speed - self._first_speed)[ids]
        askew_rad = rng.uniform(-0.55, 0.55, count) * (rng.random(count) < 0.25)
        heading_rad = self._base_heading_rad[ids] * rng.choice([-1, 1], count) + askew_rad
        self.heading_rad[ids] = np.where(self.in_lane[ids], heading_rad, rng.uniform(-np.pi, np.pi, count))
        self._acceleration[ids, 0] = rng.uniform(1.5, 5.0, count)
        self.command[ids] = self._wish[ids] = 0
        self._hold_s[ids] = rng.uniform(0.0, 0.4, count)
        self._draw_swing_height(ids)

    def wait(self, ids: Indices, duration_s: float) -> None:
        self._hold_s[ids] += duration_s

    def _draw_swing_height(self, ids: Indices) -> None:
        raised = self._rng.uniform(*self._commands.swing_height_m, len(ids))
        usual = self._commands.default_swing_height_m
        self.swing_height_m[ids] = np.where(self._rng.random(len(ids)) < 0.3, raised, usual)

    def _draw_wish(self, ids: Indices) -> None:
        rng = self._rng
        count = len(ids)
        most = self._top_speed[ids, None] * [1, 1, 0] + [0, 0, np.inf]
        wish = rng.uniform(np.maximum(self._low, -most), np.minimum(self._high, most))
        wish *= rng.random((count, 3)) < 0.65
        wish *= np.where(rng.random((count, 1)) < 0.2, 0.2, 1.0)  # creeping
        in_lane = ids[self.in_lane[ids]]
        wish[self.in_lane[ids], 0] = rng.uniform(self._least_speed[in_lane], self._top_speed[in_lane])
        stop = (rng.random(count) < self._stop_share[ids]) & self._wish[ids].any(axis=1)
        self._wish[ids] = wish * ~stop[:, None]
        self._hold_s[ids] = np.where(stop, rng.uniform(*self._stop_range_s[ids].T), rng.uniform(2.0, 4.5, count))
        self._draw_swing_height(ids[rng.random(count) < 0.3])

    def update(self, position: Floats, yaw_rad: Floats) -> None:
        self._hold_s -= contract.PERIOD_S
        due = np.flatnonzero(self._hold_s <= 0)
        if len(due):
            self._draw_wish(due)
        along = self._wish[:, 0]
        across = np.clip(-position[:, 1], -0.3, 0.3)
        cos = np.cos(yaw_rad)
        sin = np.sin(yaw_rad)
        turn = 2 * ((self.heading_rad - yaw_rad + np.pi) % (2 * np.pi) - np.pi)
        lane = np.column_stack([cos * along + sin * across, cos * across - sin * along, turn]) * (along != 0)[:, None]
        wanted = np.clip(np.where(self.in_lane[:, None], lane, self._wish), self._low, self._high)
        most = self._acceleration * [1, 1, 2] * contract.PERIOD_S
        self.command += np.clip(wanted - self.command, -most, most)
