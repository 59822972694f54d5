"""How fast the trainer collects, beside bare batched `mj_step` on the same robots and cores."""

import time
from dataclasses import dataclass
from typing import Any

import torch

from go2_deploy.train.env import Env
from go2_deploy.train.networks import ACTORS
from go2_deploy.train.recipe import ActorKind, load_recipe
from go2_deploy.train.rollout import Collector

_ROBOTS, _WARM_STEPS, _STEPS = 512, 10, 60


@dataclass(frozen=True)
class Speeds:
    collected_per_s: float
    bare_per_s: float


class _TimedBatch:
    """Times the physics within the collection itself, so that both figures are of the same contacts."""

    def __init__(self, batch: Any) -> None:
        self._batch, self.taken_s = batch, 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def step(self, nstep: int) -> None:
        started_s = time.perf_counter()
        self._batch.step(nstep=nstep)
        self.taken_s += time.perf_counter() - started_s


def measure(actor: ActorKind, threads: int) -> Speeds:
    torch.set_num_threads(threads)
    env = Env(load_recipe("stairs").world, _ROBOTS, actor, 0, threads)
    collector = Collector(env, ACTORS[actor](), None, {})
    collector.collect(_WARM_STEPS, 0.3)
    env.robots.batch = physics = _TimedBatch(env.robots.batch)
    started_s = time.perf_counter()
    collector.collect(_STEPS, 0.3)
    return Speeds(_ROBOTS * _STEPS / (time.perf_counter() - started_s), _ROBOTS * _STEPS / physics.taken_s)
