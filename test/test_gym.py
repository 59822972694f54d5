"""The Gymnasium environments."""

import runpy
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import ROOT
from test_api import python

from go2_deploy import InputError

IDS = ["Go2Locomotion-v0", "Go2Navigation-v0"]


@pytest.mark.parametrize("name", IDS)
def test_gymnasiums_checker_has_nothing_to_say(name):
    with gymnasium.make(f"go2_deploy:{name}", scene="kerb") as env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


@pytest.mark.parametrize("imports", ["go2_deploy, gymnasium", "gymnasium, go2_deploy"])
def test_the_order_of_imports_does_not_matter(tmp_path, imports):
    assert python(f"import {imports}; print([id for id in gymnasium.registry if 'Go2' in id])", tmp_path) == str(IDS)


def test_actions_move_the_joints_and_a_fall_ends_the_episode():
    env = gymnasium.make("go2_deploy:Go2Locomotion-v0", lidar=True, action_scale=3)
    observation, _ = env.reset(seed=0, options={"command": [0, 0, 0]})
    assert observation.shape == (48 + 160,)
    assert min(env.step(np.zeros(12))[1] for _ in range(25)) > 0.8
    _, reward, over, _, info = next(step for step in (env.step(np.ones(12)) for _ in range(200)) if step[2])
    assert (reward, over, info["fallen"]) == (0, True, True)
    with pytest.raises(InputError, match="12 numbers"):
        env.step(np.zeros(3))
    with pytest.raises(InputError, match="no option 'speed'"):
        env.reset(options={"speed": 1})


def test_steering_by_the_observation_reaches_the_goal():
    env = gymnasium.make("go2_deploy:Go2Navigation-v0", policy="blind")
    (observation, _), total, over, cut = env.reset(seed=0, options={"yaw_deg": 150}), 0, False, False
    while not (over or cut):
        ahead, left = observation[:2]
        observation, reward, over, cut, info = env.step(np.array([max(ahead, 0), 0, np.arctan2(left, ahead)]))
        total += reward
    assert info["is_success"] and total == pytest.approx(5 + 4.8, abs=0.2)


def test_navigation_can_observe_the_scan(tmp_path):
    (tmp_path / "wall.yaml").write_text("walls: [{from_m: [1.05, -2], to_m: [1.05, 2]}]\ngoal_m: [0, 4]")
    env = gymnasium.make("go2_deploy:Go2Navigation-v0", scene=tmp_path / "wall.yaml", scan=True)
    observation, _ = env.reset(seed=0, options={"yaw_deg": 0})
    assert observation.shape == (15 + 160 + 240,) and observation in env.observation_space
    seen, scan = observation[-240:], env.unwrapped.simulation.state.scan
    assert np.median(seen[115:125]) == pytest.approx(1, abs=0.1)
    assert set(seen[np.isnan(scan)]) == {0} and set(seen[np.isinf(scan)]) == {np.float32(1.6)}
    with pytest.raises(InputError, match="always_map"):
        gymnasium.make("go2_deploy:Go2Navigation-v0", policy="blind", scan=True)


@pytest.mark.parametrize("name", IDS)
def test_the_example_trains(name):
    model = runpy.run_path(str(ROOT / "examples/train_with_sb3.py"))["main"]([name, "--steps=256", "--episodes=0"])
    assert model.num_timesteps == 256 and model.policy.log_std.detach().std() > 0
