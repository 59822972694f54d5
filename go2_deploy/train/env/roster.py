"""Which robot practises which task. Between episodes, robots move to the tasks that fail most."""

import numpy as np

from go2_deploy.base.arrays import Bools, Indices
from go2_deploy.train.world import Task, World

_REMEMBERED_EPISODES = 50
_LEAST_RATE = 0.02
"""So that the shares stay as they are stated while nothing fails."""


class Roster:
    def __init__(self, world: World, count: int) -> None:
        self._tasks = world.tasks
        self._following = world.follow_failures
        shares = np.array([task.share for task in world.tasks])
        self._shares = shares / shares.sum()
        ends = np.cumsum(shares)
        self.index: Indices = np.searchsorted(ends / ends[-1], (np.arange(count) + 0.5) / count)
        """Each robot's task."""
        self.failure_rates = np.zeros(len(shares))
        self.names = [task.name or f"{place}-{task.drive}" for place, task in enumerate(world.tasks)]

    def tasks_of(self, ids: Indices) -> list[Task]:
        return [self._tasks[place] for place in self.index[ids].tolist()]

    def robots(self) -> Indices:
        """How many each task has."""
        return np.bincount(self.index, minlength=len(self._tasks))

    def count_episodes(self, ids: Indices, failed: Bools) -> None:
        for place, has_failed in zip(self.index[ids].tolist(), failed.tolist(), strict=True):
            self.failure_rates[place] += (has_failed - self.failure_rates[place]) / _REMEMBERED_EPISODES

    def deal(self, ids: Indices) -> Indices:
        """Gives some of these robots another task, and returns those. No task loses its last robot."""
        if not self._following:
            return ids[:0]
        needs = self._shares * np.maximum(self.failure_rates, _LEAST_RATE)
        shares = (1 - self._following) * self._shares + self._following * needs / needs.sum()
        spare = self.robots() - np.maximum(shares * len(self.index), 1)
        moved = []
        for robot in ids.tolist():
            neediest = int(spare.argmin())
            if spare[self.index[robot]] >= 1 and spare[neediest] < 0:
                spare[self.index[robot]] -= 1
                spare[neediest] += 1
                self.index[robot] = neediest
                moved.append(robot)
        return np.array(moved, dtype=int)
