"""Collecting and updating together: on any back end, and with the same networks under Stable-Baselines3."""

import time
from typing import Any

import numpy as np
import torch

from go2_deploy.base import resources
from go2_deploy.train.algorithms.networks import Blind, Critic
from go2_deploy.train.algorithms.ppo import Ppo
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.backends.machine import Machine
from go2_deploy.train.env.environment import Env
from go2_deploy.train.recipe import load_recipe

_ITERATIONS = 3
_KEYS = ("history", "proprio", "privileged", "critic_extra")
_RECIPE = resources.SHIPPED + "level"


def ours_per_s(threads: int, machine: Machine) -> float:
    recipe = load_recipe(_RECIPE)
    stage = machine.scaled(recipe.stages[0])
    torch.set_float32_matmul_precision("medium")
    with machine.placing():
        env = Env(recipe.world, recipe.policy, stage.robots, "blind", 0, threads, machine=machine)
        learner = Ppo(stage, Blind(recipe.policy), Critic(recipe.policy))
        collector = Collector(env, learner.actor, None, {})
        learner.iterate(collector, 0, 0)
        started_s = time.perf_counter()
        for _ in range(_ITERATIONS):
            learner.iterate(collector, 0, 0)
    return _ITERATIONS * stage.robots * stage.steps / (time.perf_counter() - started_s)


def stable_baselines_per_s(threads: int) -> float:
    """It gets our whole environment too, so only the learner differs."""
    from gymnasium.spaces import Box
    from stable_baselines3 import PPO
    from stable_baselines3.common.policies import ActorCriticPolicy
    from stable_baselines3.common.vec_env import VecEnv

    recipe = load_recipe(_RECIPE)
    stage = recipe.stages[0]
    env = Env(recipe.world, recipe.policy, recipe.stages[0].robots, "blind", 0, threads)
    first = env.start({})
    sizes = [first[key].shape[1] for key in _KEYS]

    def unused(*_: Any, **__: Any) -> list[None]:
        return [None] * env.count

    class Robots(VecEnv):
        close = env_is_wrapped = env_method = get_attr = set_attr = unused  # type: ignore[assignment]

        def reset(self) -> Any:
            return np.hstack([first[key] for key in _KEYS])

        def step_async(self, actions: Any) -> None:
            self._result = env.step(actions, np.zeros_like(actions))

        def step_wait(self) -> Any:
            seen = env.observe()
            result = self._result
            return np.hstack([seen[key] for key in _KEYS]), result.reward, result.fell | result.cut, [{}] * env.count

    class Networks(torch.nn.Module):
        latent_dim_pi = 12
        latent_dim_vf = 1

        def __init__(self) -> None:
            super().__init__()
            self.actor = Blind(recipe.policy)
            self.critic = Critic(recipe.policy)

        def forward_actor(self, seen: torch.Tensor) -> Any:
            return self.actor(dict(zip(_KEYS, seen.split(sizes, 1), strict=True)), seen, seen)[0]

        def forward_critic(self, seen: torch.Tensor) -> Any:
            return self.critic(dict(zip(_KEYS, seen.split(sizes, 1), strict=True)))[:, None]

        def forward(self, seen: torch.Tensor) -> Any:
            return self.forward_actor(seen), self.forward_critic(seen)

    class Policy(ActorCriticPolicy):
        def _build_mlp_extractor(self) -> None:
            self.mlp_extractor = Networks()  # type: ignore[assignment]

    torch.set_float32_matmul_precision("highest")
    robots = Robots(env.count, Box(-np.inf, np.inf, (sum(sizes),)), Box(-9, 9, (12,)))
    transitions = env.count * stage.steps
    sized: dict[str, Any] = {
        "n_steps": stage.steps,
        "batch_size": transitions // stage.minibatches,
        "n_epochs": stage.epochs,
    }
    model = PPO(Policy, robots, device="cpu", policy_kwargs={"ortho_init": False, "log_std_init": -0.5}, **sized)
    model.learn(transitions)
    started_s = time.perf_counter()
    model.learn(_ITERATIONS * transitions, reset_num_timesteps=False)
    return _ITERATIONS * transitions / (time.perf_counter() - started_s)
