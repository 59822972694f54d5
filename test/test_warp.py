"""MuJoCo Warp, on the CPU, against MuJoCo's own engine."""

import json
import os
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from support import ROOT

from go2_deploy.errors import Go2Warning
from go2_deploy.train.algorithms.networks import Blind
from go2_deploy.train.backends.machine import Machine
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.env.environment import Env
from go2_deploy.train.recipe import load_recipe
from go2_deploy.train.world import World

os.environ.setdefault("WARP_CACHE_PATH", str(ROOT / "build/warp"))
WARP = Machine("warp")
ONE_BATCH = {"elliptic_cone_share": 0, "spin_friction_share": 0}
"""Each other kind of contact has kernels of its own to compile."""
RECIPE = """
policy: {layers: {blind: [16], critic: [16]}}
world: {motors: measured, tasks: [{terrain: flat, drive: free, share: 1}], randomise: %s}
stages: [{name: walk, method: ppo, actor: blind, transitions: %d, robots: 4, steps: 4, minibatches: 2, export: tiny}]
"""


def twins(policy, tasks, count, actor, randomise):
    world = World.model_validate({"motors": "measured", "tasks": tasks, "randomise": randomise})
    ours, theirs = (Env(world, policy, count, actor, 0, 1, machine=each) for each in (Machine(), WARP))
    ours.fixed_contacts = theirs.fixed_contacts
    return ours, theirs


def agree(envs, steps):
    """Before each step, Warp's robots are given the states of MuJoCo's."""
    rng, (ours, theirs) = np.random.default_rng(0), envs
    everyone, gaps, touched = np.arange(ours.count), {}, 0
    for env in envs:
        env.start({})
    for _ in range(steps):
        for name in ("position", "quaternion", "joint_pos", "velocity", "gyro", "joint_vel"):
            getattr(theirs.robots, name)[:] = getattr(ours.robots, name)
        theirs.robots.push(everyone, np.zeros((ours.count, 2)))
        action, seen = rng.normal(0, 0.5, (ours.count, 12)), []
        for env in envs:
            reward, robots, observation = env.step(action, 0 * action).reward, env.robots, env.observe()
            motion = {name: getattr(robots, name).copy() for name in ("position", "joint_pos", "velocity")}
            sensed = {name: observation[name] for name in ("proprio", "map") if name in observation}
            seen.append(motion | sensed | {"reward": reward, "force": env._foot_force_n.copy()})
        touched += (seen[0]["force"] > 20).sum()
        for name in seen[0]:
            gaps.setdefault(name, []).append(np.abs(seen[0][name] - seen[1][name]).ravel())
    limits = {
        "position": 1e-5,
        "joint_pos": 1e-4,
        "velocity": 1e-3,
        "force": 0.1,
        "proprio": 1e-3,
        "reward": 0.005,
        "map": 1e-3,
    }
    worst = {name: np.percentile(np.concatenate(each), 95) for name, each in gaps.items()}
    assert all(gap < limits[name] for name, gap in worst.items()), worst
    assert touched > steps * ours.count / 2 and theirs.divergences == 0


def courses(*terrains, **more):
    return [{"terrain": terrain, "drive": "free", "share": 1} | more for terrain in terrains]


def test_both_agree_on_level_ground_and_on_stairs_with_the_lidar():
    envs = twins(
        load_recipe("level").policy,
        courses("flat", *(str(ROOT / f"config/scenes/stairs_{way}.yaml") for way in ("up", "down"))),
        6,
        "student",
        ONE_BATCH,
    )
    for env in envs:  # a course begins level, so they are put on its steps
        start = env.start

        def on_the_steps(levels, env=env, start=start):
            start(levels)
            places = np.tile([1.6, 0.0, 0.0], (env.count, 1))
            places[:, 2] = 0.36 + env.terrain.heights(places[:, None, :2] + [[-0.2, 0], [0.2, 0]]).max(axis=1)
            assert np.ptp(places[:, 2]) > 0.05
            env.robots.place(np.arange(env.count), places, np.zeros(env.count), env.robots.joint_pos.copy())

        env.start = on_the_steps
    agree(envs, 25)


@pytest.mark.long
def test_both_agree_on_damaged_bodies():
    tasks = [courses("flat", damage=damage)[0] for damage in ("no_calf", "no_leg", "dead", "locked", "weak")]
    agree(twins(load_recipe("limp").policy, tasks, 10, "blind", ONE_BATCH), 25)


@pytest.mark.long
def test_both_agree_with_every_kind_of_contact():
    shares = {"elliptic_cone_share": 0.5, "spin_friction_share": 0.5}
    envs = twins(load_recipe("level").policy, courses("flat"), 12, "blind", shares)
    assert len(set(zip(*vars(envs[1].fixed_contacts).values(), strict=True))) == 4
    agree(envs, 25)


def test_a_step_copies_once_each_way_and_once_more_after_a_change():
    env = twins(load_recipe("level").policy, courses("flat"), 2, "blind", ONE_BATCH)[1]
    env.start({})
    for _ in range(5):
        env.robots.step(env.terrain, [env.robots.joint_pos.copy()] * 2)
    assert env.robots.copies == {"to the device": 5 + 1, "to the host": 5}


def test_blind_walks_as_fast_in_both():
    state = Checkpoint.load(ROOT / "test/released/blind-brisk.pt")
    actor, speeds = Blind(state.policy), []
    actor.load_state_dict(state.actor)
    for env in twins(state.policy, courses("flat", max_push_m_s=0), 3, "blind", ONE_BATCH):
        env.driver.update = lambda *_, env=env: np.copyto(env.driver.command, [0.5, 0, 0])
        observation, seen = env.start({}), []
        env.steps_left[:] = 1000
        for _ in range(120):
            with torch.no_grad():
                action = actor({"history": torch.from_numpy(observation["history"])}, None, None)[0].numpy()
            assert not env.step(action, 0 * action).fell.any()
            observation = env.observe()
            seen.append(np.linalg.norm(env.robots.velocity[:, :2], axis=1))
        speeds.append(np.mean(seen[40:]))
    assert speeds[0] > 0.3 and speeds[1] == pytest.approx(speeds[0], rel=0.05)


def test_a_recipe_trains_moves_between_back_ends_and_exports(go2, tmp_path):
    on_warp = ["--backend=warp", "--device=cpu"]
    for transitions, flags in ((16, on_warp), (32, []), (64, [*on_warp, "--worlds=8"])):
        (tmp_path / "tiny.yaml").write_text(RECIPE % (json.dumps(ONE_BATCH), transitions))
        assert go2("train", "tiny.yaml", "--threads=1", *flags).status == 0
    launches = json.loads((tmp_path / "runs/tiny/walk.json").read_text())["launches"]
    assert [(each["backend"], each["from_transitions"]) for each in launches] == [
        ("warp", 0),
        ("mujoco", 16),
        ("warp", 32),
    ]
    assert "tiny" in go2("policy", "list", "runs/tiny/bundles").out
    go2("train", "tiny.yaml", "--worlds=7").refused("multiple")


def test_minibatches_keep_their_size_with_more_worlds():
    stage = load_recipe("level").stages[0]
    scaled = Machine(worlds=4096).scaled(stage)
    assert (scaled.robots, scaled.robots / scaled.minibatches) == (4096, stage.robots / stage.minibatches)


def test_without_a_gpu_cuda_is_refused(go2, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    go2("train", "level", "--backend=warp", "--device=cuda").refused("no NVIDIA GPU", status=3)
    go2("train", "level", "--device=cuda").refused("--backend warp")
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("warp.is_cuda_available", lambda: False)
    go2("train", "level", "--backend=warp").refused("but Warp does not", status=3)
    monkeypatch.setattr("warp.is_cuda_available", lambda: True)
    monkeypatch.setattr("warp.get_device", lambda name: SimpleNamespace(arch=61))
    go2("train", "level", "--backend=warp").refused("Turing", status=3)


def test_an_overflow_of_contacts_ends_the_episode_and_is_warned_of_once(monkeypatch):
    monkeypatch.setattr("go2_deploy.train.backends.warp_batch.MOST_CONTACTS", 1)
    env = twins(load_recipe("level").policy, courses("flat"), 2, "blind", ONE_BATCH)[1]
    env.start({})
    with pytest.warns(Go2Warning, match="Warp's room") as warned:
        steps = [env.step(*np.zeros((2, 2, 12))) for _ in range(20)]
    assert not any(step.fell.any() for step in steps)
    assert sum(step.cut.sum() for step in steps) >= env.divergences > 2
    assert [each.category for each in warned].count(Go2Warning) == 1
