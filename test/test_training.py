import json
import shutil

import mujoco
import numpy as np
import pytest
import torch
from support import ROOT

from go2_deploy import _core
from go2_deploy.libraries import onnxruntime_library
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.sim import _sim
from go2_deploy.train import courses
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.env import Env
from go2_deploy.train.networks import ACTORS
from go2_deploy.train.recipe import World, load_recipe
from go2_deploy.train.rollout import Collector
from go2_deploy.train.run import train_stage

TINY = """
world:
  tasks: [{terrain: stairs, drive: forward, share: 1}]
stages:
  - {name: teacher, method: ppo, actor: teacher, transitions: 256, robots: 8, steps: 8, minibatches: 2}
  - {name: student, method: distil, actor: student, teacher: teacher, transitions: 128, robots: 8, steps: 8,
     minibatches: 2, export: mine}
"""


@pytest.mark.parametrize("kind", ["student", "blind"])
def test_training_and_the_controller_build_the_same_observation(kind):
    world = World.model_validate(
        {
            "tasks": [{"terrain": "stairs", "drive": "forward", "share": 1}],
            "randomise": {"sensor_noise": 0, "no_map_share": 0},
        }
    )
    env, rng = Env(world, 1, kind, seed=1, threads=1), np.random.default_rng(0)
    observation, observer, action = (
        env.start({"stairs-forward": [0.5]}),
        _core.Observer(load_bundle(kind).spec),
        np.zeros((1, 12)),
    )
    env._steps_left[:] = 1000
    for _ in range(60):
        robots = env.robots
        attitude = _core.Quat(*robots.quaternion[0])
        status = _core.Status(
            state=_core.RobotState(
                q=robots.joint_pos[0], dq=robots.joint_vel[0], orientation=attitude, gyro=_core.Vec3(*robots.gyro[0])
            ),
            odometry=_core.Odometry(_core.Pose(_core.Vec3(*robots.position[0]), attitude)),
            command=_core.AppliedCommand(
                twist=_core.Twist(*env.driver.command[0]), swing_height_m=env.driver.swing_height_m[0]
            ),
        )
        cores = observer.observe(status, env.time_s[0], action[0], env.lidars.grid(0) if env.lidars else _core.Grid())
        trainers = np.concatenate([observation[name].ravel() for name in ACTORS[kind].inputs])
        np.testing.assert_allclose(cores[: len(trainers)], trainers, rtol=0, atol=1e-6)
        action = rng.normal(0, 0.3, (1, 12))
        env.step(action, 0 * action)
        observation = env.observe()
    assert np.abs(env.driver.command).max() > 0.1
    assert kind == "blind" or 0.1 < observation["map"][0, 2].mean() < 0.9


@pytest.mark.parametrize("kind", ["stairs", "ramps", "rough", "obstacles"])
def test_training_terrain_has_mujocos_heights(kind):
    rng, spec, terrain = np.random.default_rng(0), mujoco.MjSpec(), _sim.TerrainBatch(1)
    boxes, _ = courses.generate(kind, 0.8, False, rng)
    terrain.assign(0, boxes)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    for row in boxes:
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, pos=row[:3], quat=row[3:7], size=row[7:10])
    model, points = spec.compile(), rng.uniform([0, -1], [8, 1], (200, 2))
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    expected = [50 - mujoco.mj_ray(model, data, [x, y, 50], [0, 0, -1], None, True, -1, None) for x, y in points]
    assert terrain.heights(points[None])[0] == pytest.approx(expected, abs=1e-6)


def test_a_shins_gap_is_to_the_nearest_edge_or_the_floor():
    terrain = _sim.TerrainBatch(1)
    terrain.assign(0, np.array([[-1, 0, 0.075, 1, 0, 0, 0, 1, 1, 0.075, 1]]))  # a step, whose edge is at x = 0
    over_the_edge, near_the_floor, far = ([x, -0.1, z, x, 0.1, z, 0.01] for x, z in ((0.03, 0.19), (1, 0.03), (1, 1)))
    assert terrain.gaps(np.array([[over_the_edge, near_the_floor, far]]), 0.1)[0] == pytest.approx([0.04, 0.02, 0.1])


def test_a_tiny_recipe_trains_resumes_exports_and_runs(go2, tmp_path):
    (tmp_path / "tiny.yaml").write_text(TINY)
    go2("train", "tiny.yaml", "--stage=student").refused("Train the stage 'teacher' first")
    assert go2("train", "tiny.yaml", "--threads=1", "--stage=teacher").status == 0
    (tmp_path / "tiny.yaml").write_text(TINY.replace("256", "384"))
    assert go2("train", "tiny.yaml", "--threads=1").status == 0
    record = json.loads((tmp_path / "runs/tiny/bundles/mine/training.json").read_text())
    assert record["onnx_difference"] < 3e-6
    teacher = record["stages"][0]
    assert [launch["from_transitions"] for launch in teacher["launches"]] == [0, 256]
    assert (
        teacher["seed"] == 1
        and teacher["launches"][0]["command"].startswith("go2 train tiny.yaml")
        and teacher["world"]["rewards"]
    )
    run = go2("trial", "--policy=runs/tiny/bundles/mine", "--scene=kerb", "--vx=1", "--runs=1", "--json").json["runs"][
        0
    ]
    assert run["outcome"] != "crossed" and run["map_coverage"] > 0

    (tmp_path / "tiny.yaml").write_text(TINY + "seed: 2\n")
    go2("train", "tiny.yaml").refused("another seed")


def test_learning_improves_the_return(tmp_path):
    (tmp_path / "r.yaml").write_text("""
world: {tasks: [{terrain: flat, drive: free, share: 1, max_level: 0}], episode_s: 2}
stages: [{name: teacher, method: ppo, actor: teacher, transitions: 40_000, robots: 64, steps: 16,
          minibatches: 2, action_std: 0.4}]
""")
    recipe = load_recipe(str(tmp_path / "r.yaml"))

    def mean_reward(actor):
        collector = Collector(Env(recipe.world, 32, "teacher", 5, 1), actor, None, {})
        return float(collector.collect(100, 0.0).steps["reward"].mean())

    torch.manual_seed(0)
    actor = ACTORS["teacher"]()
    before = mean_reward(actor)
    actor.load_state_dict(train_stage(recipe, recipe.stages[0], tmp_path, 1, lambda *_: None).actor)
    assert mean_reward(actor) > before + 0.1


def test_a_diverged_robot_is_reset_and_counted():
    env = Env(load_recipe("stairs").world, 4, "teacher", 0, 1)
    env.start({})
    env.robots.joint_vel[2] = 1e12
    result = env.step(np.zeros((4, 12)), np.zeros((4, 12)))
    assert (env.divergences, result.fell.tolist()) == (1, [False, False, True, False])
    assert all(np.isfinite(values).all() for values in env.observe().values())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("teacher: teacher", "teacher: teecher", "Did you mean 'teacher'"),
        ("terrain: stairs", "terrain: moon", "Valid choices: flat"),
        ("minibatches: 2}", "minibatches: 2, export: cheat}", "ground truth"),
        ("export: mine", "world: {rewards: {kicks: -1}}", "Did you mean 'kick'"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_work(go2, tmp_path, old, new, cause):
    (tmp_path / "r.yaml").write_text(TINY.replace(old, new))
    go2("train", "r.yaml").refused("r.yaml", cause)
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("name", ["student", "blind"])
def test_the_shipped_policies_are_their_checkpoints(name):
    actor, bundle = ACTORS[name](), load_bundle(name)
    stage = json.loads((bundle.folder / "training.json").read_text())["stages"][-1]["stage"]["name"]
    actor.load_state_dict(Checkpoint.load(ROOT / f"checkpoints/stairs/{stage}.pt").actor)
    torch.set_float32_matmul_precision("highest")
    torch.manual_seed(0)
    inputs = {
        tensor.name: 0.3 * torch.randn(1, *tensor.shape)
        for tensor in bundle.spec.model.inputs
        if tensor.name in actor.inputs
    }
    with torch.no_grad():
        expected = actor(inputs, torch.zeros(1, actor.memory_size), torch.zeros(1, 1, dtype=torch.bool))[0].ravel()
    flat = np.concatenate([*(each.ravel() for each in inputs.values()), np.zeros(actor.memory_size)])
    assert _core.Model(onnxruntime_library(), bundle.spec.model).run(flat)[:12] == pytest.approx(
        expected.numpy(), abs=1e-5
    )
    assert sum(path.stat().st_size for path in bundle.folder.iterdir()) < 3e6


def test_a_shipped_policy_is_tuned_on_a_users_scene_and_scored_through_the_controller(go2, tmp_path):
    (tmp_path / "runs/r").mkdir(parents=True)
    shutil.copy(ROOT / "checkpoints/stairs/blind-brisk.pt", tmp_path / "runs/r/blind.pt")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/steps.yaml").write_text("segments: [{type: flat, length_m: 0.5}, {type: stairs, rise_m: -0.1}]")
    (tmp_path / "site/r.yaml").write_text("""
world: {tasks: [{terrain: steps.yaml, drive: forward, share: 1}]}
stages: [{name: blind, method: ppo, actor: blind, transitions: 1},
         {name: mine, method: ppo, actor: blind, start_from: blind, transitions: 128, robots: 8, steps: 16,
          minibatches: 1, learning_rate: 1e-5, score_every: 128}]
""")
    assert "crossed 100% of its trials" in go2("train", "site/r.yaml", "--stage=mine", "--threads=1").err
    recipe = load_recipe("site/r.yaml")
    env = Env(recipe.world_of(recipe.stages[1]), 1, "blind", 0, 1)
    env.start({})
    assert env.robots.terrain.heights(np.array([[[0, 0], [0.6, 0], [9, 0]]])).ravel() == pytest.approx([0.8, 0.7, 0])
    (tmp_path / "site/lumpy.yaml").write_text("segments: [{type: rough}]")
    (tmp_path / "site/r.yaml").write_text((tmp_path / "site/r.yaml").read_text().replace("steps.yaml", "lumpy.yaml"))
    go2("train", "site/r.yaml", "--out=other").refused("lumpy.yaml", "boxes")
