import json
import shutil
import subprocess
import sys
from itertools import groupby

import mujoco
import numpy as np
import pytest
import torch
from support import ROOT

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.for_core import policy_spec
from go2_deploy.sim import _sim
from go2_deploy.train.algorithms.networks import ACTORS, Relay, mirrored
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.contract import DEFAULT_POSE_RAD, Contract, Gait
from go2_deploy.train.describing import describe
from go2_deploy.train.env import courses, rewards
from go2_deploy.train.env.driver import Driver
from go2_deploy.train.env.environment import Env
from go2_deploy.train.env.onboard import Onboard
from go2_deploy.train.recipe import load_recipe
from go2_deploy.train.resuming import saved_state
from go2_deploy.train.run import train_stage
from go2_deploy.train.run_folder import lineage
from go2_deploy.train.world import Task, World

POLICY = Contract()
TINY = """
world:
  tasks: [{terrain: stairs, drive: forward, share: 1}]
stages:
  - {name: teacher, method: ppo, actor: teacher, transitions: 256, robots: 8, steps: 8, minibatches: 2}
  - {name: student, method: distil, actor: student, teacher: teacher, transitions: 128, robots: 8, steps: 8,
     minibatches: 2, mirror: true, export: mine}
"""


@pytest.mark.parametrize("kind", ["student", "blind"])
def test_training_and_the_controller_build_the_same_observation(kind):
    task = Task(terrain="stairs", drive="forward")
    world = World.model_validate({"tasks": [task], "randomise": {"sensor_noise": 0, "no_map_share": 0}})
    env = Env(world, POLICY, 1, kind, seed=1, threads=1)
    env.start({"stairs-forward": [0.5]})
    env.steps_left[:] = 1000
    env.onboard.start(np.arange(1), np.array([0.13]), env.robots.joint_pos)
    description = describe(kind, POLICY)
    terms = description.inputs[0].terms
    terms[:] = [term.model_copy(update={"trim": None}) for term in terms]
    observer = _core.Observer(policy_spec(description, load_bundle(kind).spec.model))
    rng = np.random.default_rng(0)
    action = np.zeros((1, 12))
    for tick in range(60):
        observation = env.observe()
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
        grid = env.lidars.batch.grid(0) if env.lidars else _core.Grid()
        cores = observer.observe(status, 0.13 + 0.02 * tick, action[0], grid)
        trainers = np.concatenate([observation[name].ravel() for name in ACTORS[kind](POLICY).inputs])
        np.testing.assert_allclose(cores[: len(trainers)], trainers, rtol=0, atol=1e-6)
        action = rng.normal(0, 0.3, (1, 12))
        env.step(action, 0 * action)
    assert np.abs(env.driver.command).max() > 0.1
    assert kind == "blind" or 0.1 < observation["map"][0, 2].mean() < 0.9


def test_the_clock_of_training_wakes_by_the_feet_and_quickens_as_the_controllers_does():
    policy = Contract(gait=Gait(period_s=0.5, quickening_s_per_m=0.27))
    onboard = Onboard(policy, "blind", 0.3, 3, 1, False, None)
    pose_rad = np.tile(DEFAULT_POSE_RAD, (3, 1))
    onboard.start(np.arange(3), np.full(3, 0.3), pose_rad)
    joint_vel = np.zeros((3, 12))
    joint_vel[1, 1::3] = 2  # the feet of a pushed robot move before its estimate does
    situations = _sim.Situations(
        q=pose_rad,
        dq=joint_vel,
        orientation=np.tile([1.0, 0, 0, 0], (3, 1)),
        gyro=np.zeros((3, 3)),
        velocity=np.zeros((3, 3)),
        swing_height_m=np.zeros(3),
        feet_down=np.ones((3, 4), bool),
        lost=np.zeros((3, 12), bool),
        failed=np.zeros((3, 12), bool),
    )
    for _ in range(11):
        onboard.observe(situations, np.array([[0, 0, 0], [0, 0, 0], [1.0, 0, 0]]))
    assert onboard.stepping.tolist() == [False, True, True]
    times_s = 0.3 + np.array([1, 1.27]) * (11 * 0.02 - 0.035)  # the legs lag the clock
    assert onboard.swing()[:, 0] == pytest.approx([0, *np.sin(2 * np.pi * times_s / 0.5)], abs=1e-5)


def test_each_task_stops_for_its_own_time():
    tasks = [Task(terrain="flat", drive="forward", share=1, stop_share=1, stop_s=(s, s)) for s in (1, 7)]
    driver, still = Driver(tasks, POLICY, np.random.default_rng(0)), []
    driver.reset(np.arange(2), np.zeros(2))
    for _ in range(1000):
        driver.update(np.zeros((2, 3)), driver.heading_rad)
        still.append(~driver.command.any(axis=1))
    longest_s = [
        0.02 * max(len(list(run)) for stopped, run in groupby(robot) if stopped) for robot in np.array(still).T
    ]
    assert longest_s == pytest.approx([0.6, 6.6], abs=0.42)  # less the time to slow down


def test_some_maps_are_too_high_or_low_and_the_rest_are_true():
    world = World.model_validate(
        {
            "tasks": [{"terrain": "flat", "drive": "free", "share": 1}],
            "randomise": {"no_map_share": 0, "map_drift_per_m": 0, "map_offset_m": 0.2},
        }
    )
    env = Env(world, POLICY, 40, "student", seed=1, threads=1)
    env.start({})
    maps = [env.observe() for _ in range(60)][-1]["map"]
    errors_m = np.array([np.median(each[0][each[2] == 0]) for each in maps]) / 5
    errors_m += env.robots.position[:, 2] - 0.3
    assert -0.21 < errors_m.min() < -0.1 and 0.1 < errors_m.max() < 0.21
    assert 0.3 < np.mean(np.abs(errors_m) < 0.005) < 0.7


def test_robots_see_the_same_on_any_number_of_threads():
    def seen(threads):
        env = Env(load_recipe("direct").world, POLICY, 21, "student", seed=1, threads=threads)
        env.start({"stairs-forward": [0.8]})
        env.robots.velocity[:, 0] = 2
        steps = [(env.step(*np.zeros((2, 21, 12))).reward, env.observe()) for _ in range(15)]
        return {"reward": np.array([reward for reward, _ in steps])} | steps[-1][1]

    alone = seen(1)
    assert alone["map"][:, 0].any(axis=(1, 2)).sum() > 10
    np.testing.assert_equal(seen(3), alone)


def test_descents_never_climb():
    terrain = _sim.TerrainBatch(1)
    for seed in range(10):
        boxes, start_z = courses.generate("descents", 0.5, False, np.random.default_rng(seed))
        terrain.assign(0, boxes)
        heights = terrain.heights(np.array([[[x, 0] for x in np.arange(0, 10, 0.05)]]))[0]
        assert heights[0] == pytest.approx(start_z) and start_z > 2 and (np.diff(heights) < 1e-6).all()


@pytest.mark.parametrize("kind", ["stairs", "ramps", "rough", "obstacles", "gaps"])
def test_training_terrain_has_mujocos_heights_and_ranges(kind):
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

    eye = np.array([1, 0, terrain.heights(np.array([[[1, 0]]])).item() + 0.4])
    limb = np.r_[np.add(eye, [0.1, -0.2, -0.1]), np.add(eye, [0.15, 0.2, 0]), 0.04]
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_CAPSULE, fromto=limb[:6], size=[limb[6], 0, 0])
    mujoco.mj_forward(model := spec.compile(), data := mujoco.MjData(model))
    rays = rng.normal(size=(500, 3))
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    ranges = np.array([mujoco.mj_ray(model, data, eye, ray, None, True, -1, None) for ray in rays])
    assert terrain.cast(0, _core.Vec3(*eye), rays, limb[None, None], 4) == pytest.approx(
        np.where(ranges < 4, ranges, -1), abs=1e-4
    )


def test_a_mirrored_lesson_is_what_the_mirrored_robot_would_see_and_be_taught():
    world = World.model_validate(
        {
            "tasks": [{"terrain": "flat", "drive": "forward", "share": 1}],
            "randomise": {"sensor_noise": 0, "no_map_share": 0, "map_drift_per_m": 0},
        }
    )
    env, teacher = Env(world, POLICY, 2, "student", seed=1, threads=1), ACTORS["teacher"](POLICY)
    env.start({})
    for robot, side in enumerate((1, -1)):
        env.terrain.assign(robot, np.array([[0.7, 0.3 * side, 0.1, 1, 0, 0, 0, 0.2, 0.2, 0.1, 1]]))
    pose = np.array([[0.1, 0.7, -1.4], [0.2, 0.9, -1.6], [0, 0.8, -1.3], [-0.1, 1, -1.5]])
    poses = np.array([pose, pose[[1, 0, 3, 2]] * [-1, 1, 1]]).reshape(2, 12)
    env.robots.place(np.arange(2), np.array([[0, 0, 0.33]] * 2), np.array([0.1, -0.1]), poses)
    env.driver.swing_height_m[:], env.driver._hold_s[:] = 0.1, 99
    seen = {name: torch.tensor(values[None]) for name, values in [env.observe() for _ in range(50)][-1].items()}
    seen |= {"label": teacher(seen, None, None)[0].detach(), "fresh": torch.zeros(1, 2)}
    image = mirrored(seen, POLICY.gait)
    for name in ("proprio", "privileged", "label"):
        assert image[name][0, 0] == pytest.approx(seen[name][0, 1], abs=2e-3)
    # The lidar's noise differs, so the maps only agree on where the box is.
    twin, own, other = (maps[1] > 0.5 for maps in (image["map"][0, 0], *seen["map"][0]))
    assert (twin & other).sum() > 10 * (1 + (own & other).sum())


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


def test_relief_teachers_label_the_steps_without_a_command_and_those_after_a_push():
    torch.set_float32_matmul_precision("highest")
    torch.manual_seed(0)
    pushed = {"min_level": 1, "min_push_m_s": 2, "max_push_m_s": 2, "push_every_s": 0.5}
    world = World(tasks=[Task(terrain="flat", drive="forward", share=1, **pushed)], recovery_s=0.1)
    usual, standing, braced = ACTORS["teacher"](POLICY), ACTORS["blind"](POLICY), ACTORS["blind"](POLICY)
    relay = Relay(POLICY, Relay(POLICY, usual, standing, "standing"), braced, "recovering")
    env = Env(world, POLICY, 8, "student", 0, 1, with_history=True)
    steps = Collector(env, ACTORS["student"](POLICY), relay, {}).collect(20, 0.0, recovery_noise=2).steps
    still, shoved = steps["proprio"][..., 6:9].norm(dim=-1) < 0.06, steps["noise"][..., 0] == 2
    for teacher, taught in ((usual, ~still & ~shoved), (standing, still & ~shoved), (braced, shoved)):
        same = (steps["label"] - teacher(steps, None, None)[0]).abs().amax(-1) < 1e-5
        assert taught.any() and torch.equal(same, taught)


def test_a_standing_teacher_changes_the_student_and_is_in_its_record(tmp_path):
    small = "transitions: 128, robots: 8, steps: 8, minibatches: 2"
    (tmp_path / "r.yaml").write_text(f"""
world: {{tasks: [{{terrain: flat, drive: free, share: 1}}]}}
stages:
  - {{name: teacher, method: ppo, actor: teacher, {small}}}
  - {{name: stander, method: ppo, actor: blind, {small}}}
  - {{name: student, method: distil, actor: student, teacher: teacher, standing_teacher: stander, {small}}}
""")
    recipe = load_recipe(str(tmp_path / "r.yaml"))
    states = [train_stage(recipe, stage, tmp_path, 1, lambda *_: None) for stage in recipe.stages]
    assert [state.settings["stage"]["name"] for state in lineage(tmp_path, states[2])] == [
        "teacher",
        "stander",
        "student",
    ]
    (tmp_path / "student.pt").unlink()
    alone = train_stage(
        recipe, recipe.stages[2].model_copy(update={"standing_teacher": None}), tmp_path, 1, lambda *_: None
    )
    assert not torch.equal(alone.actor["head.2.bias"], states[2].actor["head.2.bias"])


def test_a_kill_in_the_middle_of_a_save_loses_only_the_work_since_the_last_one(tmp_path):
    (tmp_path / "tiny.yaml").write_text(TINY)
    dies_in_the_third_save = """
import os, sys, torch
from go2_deploy.train import recipe
from go2_deploy.train import run
from pathlib import Path
real, saves = torch.save, []
def save(state, path):
    real(state, path)
    saves.append(path)
    if len(saves) == 3:
        os.truncate(path, 1000)
        os.kill(os.getpid(), 9)
torch.save, run.CHECKPOINT_EVERY_S, plan = save, 0, recipe.load_recipe("tiny.yaml")
run.train_stage(plan, plan.stages[0], Path(), 1, lambda *_: None)
"""
    assert subprocess.run([sys.executable, "-c", dies_in_the_third_save], cwd=tmp_path, check=False).returncode == -9
    recipe = load_recipe(str(tmp_path / "tiny.yaml"))
    state = train_stage(recipe, recipe.stages[0], tmp_path, 1, lambda *_: None)
    assert ([launch["from_transitions"] for launch in state.launches], state.transitions) == ([0, 128], 256)


def test_soap_resumes_with_what_it_had_gathered_and_teaches_a_student(tmp_path, monkeypatch):
    (tmp_path / "r.yaml").write_text(TINY.replace("robots: 8", "optimiser: soap, robots: 8"))
    recipe = load_recipe(str(tmp_path / "r.yaml"))
    monkeypatch.setattr("go2_deploy.train.run.CHECKPOINT_EVERY_S", 0)

    def interrupt(*_):
        raise KeyboardInterrupt

    for iterations in (1, 2):
        with pytest.raises(KeyboardInterrupt):
            train_stage(recipe, recipe.stages[0], tmp_path, 1, interrupt)
        for optimiser in Checkpoint.load(tmp_path / "teacher.pt").optimisers:
            assert optimiser["param_groups"][0]["step"] == 8 * iterations and "Q" in optimiser["state"][0]
    *_, student = (train_stage(recipe, stage, tmp_path, 1, lambda *_: None) for stage in recipe.stages)
    assert all(weights.isfinite().all() for weights in student.actor.values())
    assert student.actor["head.2.bias"].any()  # it starts at zero


@pytest.mark.long
@pytest.mark.parametrize("optimiser", ["adam", "soap"])
def test_learning_improves_the_return(tmp_path, optimiser):
    (tmp_path / "r.yaml").write_text(
        """
world: {tasks: [{terrain: flat, drive: free, share: 1, max_level: 0}], episode_s: 2}
stages: [{name: teacher, method: ppo, actor: teacher, transitions: 40_000, robots: 64, steps: 16,
          minibatches: 2, action_std: 0.4, optimiser: OPTIMISER}]
""".replace("OPTIMISER", optimiser)
    )
    recipe = load_recipe(str(tmp_path / "r.yaml"))

    def mean_reward(actor):
        collector = Collector(Env(recipe.world, POLICY, 32, "teacher", 5, 1), actor, None, {})
        return float(collector.collect(100, 0.0).steps["reward"].mean())

    torch.manual_seed(0)
    actor = ACTORS["teacher"](POLICY)
    before = mean_reward(actor)
    actor.load_state_dict(train_stage(recipe, recipe.stages[0], tmp_path, 1, lambda *_: None).actor)
    assert mean_reward(actor) > before + 0.1


def test_a_hard_push_cuts_the_return_and_waives_the_gaits_style():
    pushed = {"min_level": 1, "min_push_m_s": 2, "max_push_m_s": 2, "push_every_s": 0.02}
    tasks = [{"terrain": "flat", "drive": "free", "share": 1} | each for each in (pushed, {"push_every_s": 1e9})]
    only_gait = dict.fromkeys(rewards.TERMS, 0) | {"alive": 5, "gait": 1}
    env = Env(
        World.model_validate({"tasks": tasks, "recovery_s": 0.5, "rewards": only_gait}), POLICY, 2, "teacher", 0, 1
    )
    env.start({})
    env.steps_left[:] = 100
    result = env.step(np.zeros((2, 12)), np.zeros((2, 12)))
    assert result.cut.tolist() == env.pushes.recovering.tolist() == [True, False]
    assert np.linalg.norm(env.robots.velocity[:, :2], axis=1) == pytest.approx([2, 0], abs=0.3)
    assert result.reward[0] == 5 != result.reward[1]


@pytest.mark.parametrize("name", [name for name in resources.shipped("policies") if not name.endswith("mpc")])
def test_the_shipped_recipe_still_resumes_every_stage_that_a_shipped_policy_came_from(tmp_path, name):
    """The earliest were saved by earlier releases, with fewer keys."""
    recipe = load_recipe(name if name in ("limp", "direct") else "fleet")
    stages = {stage.name: stage for stage in recipe.stages}
    stored = torch.load(ROOT / ("checkpoints/limp/steady.pt" if name == "limp" else "test/released/checkpoint.pt"))
    for record in json.loads((load_bundle(name).folder / "training.json").read_text())["stages"]:
        settings = {key: record[key] for key in ("seed", "stage", "world", "policy") if key in record}
        stage = stages[record["stage"]["name"]]
        torch.save(stored | {"settings": settings, "transitions": 7}, tmp_path / f"{stage.name}.pt")
        assert saved_state(recipe, stage, tmp_path).transitions == 7


@pytest.mark.parametrize("name", ["stairs", "fleet", "limp"])
def test_every_kept_checkpoint_is_a_finished_stage_of_its_recipe(name):
    recipe, folder = load_recipe(name), ROOT / "checkpoints" / name
    kept = [stage for stage in recipe.stages if (folder / f"{stage.name}.pt").exists()]
    assert len(kept) == len(list(folder.iterdir())) > 0
    assert all(saved_state(recipe, stage, folder).transitions >= stage.transitions for stage in kept)


def test_a_diverged_robot_is_reset_and_counted():
    env = Env(load_recipe("direct").world, POLICY, 4, "teacher", 0, 1)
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
        ("share: 1", "share: 1, min_push_m_s: 2", "min_push_m_s is above max_push_m_s"),
        ("share: 1", "share: 1, stop_s: [-1, 2]", "stop_s is negative"),
        ("minibatches: 2}", "minibatches: 2, export: cheat}", "ground truth"),
        ("mirror: true", "standing_teacher: teacher", "'teacher' is no earlier blind stage"),
        ("method: distil", "method: ppo", "'mirror' is for"),
        ("export: mine", "world: {rewards: {kicks: -1}}", "Did you mean 'kick'"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_work(go2, tmp_path, old, new, cause):
    (tmp_path / "r.yaml").write_text(TINY.replace(old, new))
    go2("train", "r.yaml").refused("r.yaml", cause)
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("name", ["student", "blind"])
def test_the_shipped_policies_are_their_checkpoints(name):
    actor, bundle = ACTORS[name](load_recipe("stairs").policy), load_bundle(name)
    stage = json.loads((bundle.folder / "training.json").read_text())["stages"][-1]["stage"]["name"]
    actor.load_state_dict(Checkpoint.load(ROOT / f"checkpoints/fleet/{stage}.pt").actor)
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
    shutil.copy(ROOT / "test/released/blind-brisk.pt", tmp_path / "runs/r/blind.pt")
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
    env = Env(recipe.stages[1].world, POLICY, 1, "blind", 0, 1)
    env.start({})
    assert env.terrain.heights(np.array([[[0, 0], [0.6, 0], [9, 0]]])).ravel() == pytest.approx([0.8, 0.7, 0])
    (tmp_path / "site/lumpy.yaml").write_text("segments: [{type: rough}]")
    (tmp_path / "site/r.yaml").write_text((tmp_path / "site/r.yaml").read_text().replace("steps.yaml", "lumpy.yaml"))
    go2("train", "site/r.yaml", "--out=other").refused("lumpy.yaml", "boxes")
