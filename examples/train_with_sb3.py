#!/usr/bin/env python3
"""Trains Stable-Baselines3's PPO in one of our Gymnasium environments, and scores it before and after.

    pip install stable-baselines3
    python examples/train_with_sb3.py Go2Navigation-v0 --steps 20000
    python examples/train_with_sb3.py Go2Locomotion-v0 --steps 1000000

It shows how the two fit together. For a gait that is fit for a robot, use `go2 train`.
"""

import argparse

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

OPTIONS = {"Go2Locomotion-v0": {}, "Go2Navigation-v0": {"policy": "blind"}}


def score(model: PPO, env: gymnasium.Env, episodes: int) -> str:
    env.reset(seed=1)  # the same episodes each time
    return f"{evaluate_policy(model, env, episodes)[0]:.1f}"


def main(arguments: list[str] | None = None) -> PPO:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("environment", choices=OPTIONS)
    parser.add_argument("--scene", default="flat")
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--episodes", type=int, default=5, help="for each score; 0 skips the scoring")
    parser.add_argument("--out", help="a file to save the model in")
    given = parser.parse_args(arguments)

    torch.set_num_threads(1)  # the networks are small
    options = {"scene": given.scene, **OPTIONS[given.environment]}
    with Monitor(gymnasium.make(f"go2_deploy:{given.environment}", **options)) as env:
        model = PPO("MlpPolicy", env, n_steps=min(given.steps, 1024), policy_kwargs={"log_std_init": -1}, seed=0)
        if given.episodes:
            print("Mean return before:", score(model, env, given.episodes))
        model.learn(given.steps)
        if given.episodes:
            print("Mean return after:", score(model, env, given.episodes))
    if given.out:
        model.save(given.out)
    return model


if __name__ == "__main__":
    main()
