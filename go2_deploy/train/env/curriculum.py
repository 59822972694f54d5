"""Each robot's level, usually from 0 to 1, which rises as it copes and falls as it fails."""

from collections import defaultdict

import numpy as np

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.train.contract import PERIOD_S
from go2_deploy.train.world import Task

Levels = dict[str, list[float]]
"""By terrain and drive."""
_LEVEL_UP = 0.09
_LEVEL_DOWN = 0.07
_TOO_SLOW_SHARE = 0.55


def _key(task: Task) -> str:
    return f"{task.terrain}-{task.drive}"


class Curriculum:
    def __init__(self, tasks: list[Task], rng: np.random.Generator) -> None:
        self._rng = rng
        self._keys = [_key(task) for task in tasks]
        self._range = np.array([(task.min_level, task.max_level) for task in tasks])
        self.levels, self._wanted_m, self._covered_m = np.zeros((3, len(tasks)))
        self.difficulty = np.zeros(len(tasks))
        """The level of each robot's present episode."""

    @property
    def vigour(self) -> Floats:
        """The level of the speeds and the pushes, which end at 1."""
        return np.minimum(self.difficulty, 1)

    def saved(self) -> Levels:
        levels = defaultdict(list)
        for key, level in zip(self._keys, self.levels.tolist(), strict=True):
            levels[key].append(level)
        return dict(levels)

    def draw_from(self, saved: Levels) -> None:
        self.levels = np.clip([self._rng.choice(saved.get(key, [0.0])) for key in self._keys], *self._range.T)

    def assign(self, ids: Indices, tasks: list[Task]) -> None:
        """A robot that changes its task begins at the level of one that has it already."""
        saved = self.saved()
        for robot, task in zip(ids.tolist(), tasks, strict=True):
            self._keys[robot] = _key(task)
            self._range[robot] = (task.min_level, task.max_level)
            self.levels[robot] = np.clip(self._rng.choice(saved.get(_key(task), [0.0])), *self._range[robot])

    def begin(self, ids: Indices) -> None:
        # Robots that have come far also revisit the easier ground.
        revisit = (self.levels[ids] > 0.55) & (self._rng.random(len(ids)) < 0.55)
        difficulty = self.levels[ids] * np.where(revisit, self._rng.uniform(0.3, 1, len(ids)), 1)
        self.difficulty[ids] = np.maximum(difficulty, self._range[ids, 0])
        self._wanted_m[ids] = self._covered_m[ids] = 0

    def count_step(self, command: Floats, twist: Floats) -> None:
        speed = np.linalg.norm(command[:, :2], axis=1)
        self._wanted_m += speed * PERIOD_S
        self._covered_m += (twist * command)[:, :2].sum(axis=1) / np.maximum(speed, 1e-6) * PERIOD_S

    def judge(self, ids: Indices, fell: Bools) -> tuple[Bools, Floats]:
        """Which of them fell or lagged, and what share of the commanded distance those covered that were sent far."""
        far = self._wanted_m[ids] > 1
        judged = (self.difficulty[ids] == self.levels[ids]) & (fell[ids] | far)
        share = self._covered_m[ids] / np.maximum(self._wanted_m[ids], 1e-6)
        failed = fell[ids] | (far & (share < _TOO_SLOW_SHARE))
        change = np.where(failed, -_LEVEL_DOWN, _LEVEL_UP * (share > 0.75))
        self.levels[ids] = np.clip(self.levels[ids] + change * judged, *self._range[ids].T)
        return failed, share[far]
