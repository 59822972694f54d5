"""How fast the trainer collects, beside bare batched `mj_step` on the same robots and cores."""

import time
from dataclasses import dataclass
from typing import Any, cast

import torch

from go2_deploy.train.algorithms.networks import ACTORS
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.backends.mujoco_cpu import MujocoCpu
from go2_deploy.train.env.environment import Env
from go2_deploy.train.recipe import load_recipe
from go2_deploy.train.stage import ActorKind

_ROBOTS = 512
_WARM_STEPS = 10
_STEPS = 60


@dataclass(frozen=True)
class Speeds:
    collected_per_s: float
    bare_per_s: float


class _TimedBatch:
    """Times the physics within the collection itself, so that both figures are of the same contacts."""

    def __init__(self, batch: Any) -> None:
        self._batch = batch
        self.taken_s = 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def step(self, nstep: int) -> None:
        started_s = time.perf_counter()
        self._batch.step(nstep=nstep)
        self.taken_s += time.perf_counter() - started_s


def measure(actor: ActorKind, threads: int) -> Speeds:
    torch.set_num_threads(threads)
    torch.set_float32_matmul_precision("medium")  # as in training
    recipe = load_recipe("stairs")
    env = Env(recipe.world, recipe.policy, _ROBOTS, actor, 0, threads)
    collector = Collector(env, ACTORS[actor](recipe.policy), None, {})
    collector.collect(_WARM_STEPS, 0.3)
    robots = cast(MujocoCpu, env.robots)
    robots.batch = physics = _TimedBatch(robots.batch)
    started_s = time.perf_counter()
    for _ in range(_STEPS // _WARM_STEPS):  # in rollouts of one length, as in training
        collector.collect(_WARM_STEPS, 0.3)
    return Speeds(_ROBOTS * _STEPS / (time.perf_counter() - started_s), _ROBOTS * _STEPS / physics.taken_s)
