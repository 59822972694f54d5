"""A recipe's own contract, and users' own rewards and observations."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from support import ROOT

from go2_deploy.base import plugins
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.train.algorithms.networks import ACTORS
from go2_deploy.train.contract import DEFAULT_POSE_RAD, Contract, Gait
from go2_deploy.train.describing import describe
from go2_deploy.train.env import courses, dynamics, rewards
from go2_deploy.train.env.driver import Driver
from go2_deploy.train.env.environment import Env
from go2_deploy.train.recipe import load_recipe
from go2_deploy.train.world import Task, World

pytestmark = pytest.mark.usefixtures("no_plugins")
TRAIN = ("train", "recipe.yaml", "--plugin=mine.py", "--threads=1")
LEVEL = Task(terrain="flat", drive="free", share=1)


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


@pytest.fixture
def example(go2):
    shutil.copytree(ROOT / "examples/extend", Path(), dirs_exist_ok=True)
    edit("recipe.yaml", "transitions: 600_000", "transitions: 128")
    edit("recipe.yaml", "robots: 128", "robots: 8, steps: 8")


def test_the_example_goes_through_to_a_bundle_that_runs_without_its_code(example, go2, spawn):
    go2("train", "recipe.yaml").refused("'leg_lengths' is not known", "--plugin")
    assert go2(*TRAIN).status == 0
    bundle = load_bundle("runs/recipe/bundles/mine")
    assert {(joint.kp, joint.kd, joint.action_scale) for joint in bundle.description.joints} == {(35, 1, 0.25)}
    assert torch.load("runs/recipe/walk.pt")["actor"]["policy.net.0.weight"].shape == (128, 5 * 48 + 4)
    trial = ["trial", f"--policy={bundle.folder}", "--scene=kerb", "--vx=1", "--runs=1", "--json"]
    run = spawn.command(sys.executable, "-m", "go2_deploy", *trial).end().json["runs"][0]
    assert run["footsteps"] > 10
    ended = go2("suite", "suite.yaml", "--plugin=mine.py", "--policy=blind", "--runs=1", "--workers=1")
    assert ended.status == 0

    edit("mine.py", "* 20", "* 30")
    go2(*TRAIN).refused("another plugins.leg_lengths")
    edit("mine.py", "* 30", "* 20")
    edit("recipe.yaml", "kp: 35", "kp: 36")
    go2(*TRAIN).refused("another policy.kp")
    edit("recipe.yaml", "stages:", "stages:\n  - {name: walk, method: ppo, actor: blind, transitions: 1}")
    edit(
        "recipe.yaml",
        "name: walk, method: ppo, actor: blind, transitions: 128",
        "name: on, start_from: walk, method: ppo, actor: blind, transitions: 128",
    )
    go2(*TRAIN, "--stage=on").refused("cannot learn from", "policy.kp")


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("mine.py", ".sum(axis=1)", "", "one number for each robot"),
        ("mine.py", ".sum(axis=1)", ".sum(axis=1) * np.nan", "not finite"),
        ("mine.py", "motion.torque", "motion.torgue", "mine.py, line"),
        ("mine.py", "[:, 2::3]", "[:, 2]", "a row of values for each robot"),
        ("recipe.yaml", "[leg_lengths]", "[joint_pos]", "always observed"),
        ("recipe.yaml", "max_speed: 0.8", "max_speed: 2", "beyond the commands"),
        ("recipe.yaml", "kp: 35", "vx: [0.5, 1]", "must include 0"),
        ("recipe.yaml", "pattern: trot", "pattern: gallop", "trot"),
    ],
)
def test_a_mistake_in_the_users_files_is_named(example, go2, name, old, new, cause):
    edit(name, old, new)
    go2(*TRAIN).refused(cause)


def test_own_terms_get_the_robots_signals_in_their_units(example):
    plugins.load([Path("mine.py")])
    policy = Contract(observations=["leg_lengths"])
    weights = dict.fromkeys(rewards.TERMS, 0) | {"power": 0.5}
    env = Env(
        World.model_validate({"tasks": [LEVEL], "rewards": weights, "randomise": {"sensor_noise": 0}}),
        policy,
        3,
        "blind",
        0,
        1,
    )
    env.start({})
    env.steps_left[:] = 100
    for _ in range(3):
        reward, seen = env.step(np.ones((3, 12)), np.zeros((3, 12))).reward, env.observe()
    assert reward == pytest.approx(0.5 * np.abs(env.robots.torque * env.robots.joint_vel).sum(axis=1)) and reward.all()
    lengths = (0.426 * np.cos(env.robots.joint_pos[:, 2::3] / 2) - 0.31) * 20
    for derived, name in (
        (ACTORS["blind"](policy).policy.derived, "history"),
        (ACTORS["student"](policy).derived, "proprio"),
    ):
        assert derived(torch.tensor(seen[name]))[:, -4:].numpy() == pytest.approx(lengths, abs=1e-4)


@pytest.mark.parametrize(("pattern", "lifted"), [("trot", [0, 3]), ("pace", [0, 2]), ("bound", [0, 1])])
def test_a_gait_lifts_its_own_pair_of_legs_and_is_its_own_mirror_image(pattern, lifted):
    actor, frames = ACTORS["blind"](Contract(gait=Gait(pattern=pattern))), torch.zeros(1, 5 * 48)
    frames[0, -3:] = torch.tensor([1, 0, 0.8])
    assert actor.lift(frames)[0, 2::3].nonzero().ravel().tolist() == lifted
    assert torch.equal(actor.lift(actor.policy.mirror_input(frames)), actor.policy.mirror_action(actor.lift(frames)))


def test_the_gains_are_those_of_the_simulated_motors():
    def sag_rad(kp):
        env = Env(World(tasks=[LEVEL]), Contract(kp=kp), 1, "blind", 0, 1)
        env.start({})
        env.steps_left[:] = 100
        for _ in range(40):
            env.step(*np.zeros((2, 1, 12)))
        return (DEFAULT_POSE_RAD - env.robots.joint_pos[0])[2::3].mean()

    assert sag_rad(30) > 1.7 * sag_rad(60) > 0


def test_only_a_student_in_step_with_the_shipped_blind_falls_back_on_it():
    others = Contract(kp=40), Contract(gait=Gait(period_s=0.5)), Contract(gait=Gait(pattern="pace"))
    assert [describe("student", policy).fallback for policy in (Contract(), *others)] == ["blind", None, None, None]
    assert describe("student", load_recipe("stairs").policy).fallback == "blind"


def test_only_a_policy_with_a_map_is_exported_with_more_than_the_speed_for_uneven_ground():
    student, blind = (
        describe(kind, Contract(vx=(-1, 2.5), uneven_speed=1.2)).commands for kind in ("student", "blind")
    )
    assert (student.vx, student.uneven_speed, blind.vx, blind.uneven_speed) == ((-1, 2.5), 1.2, (-1, 1.2), None)


def test_a_tasks_top_speed_rises_with_the_level():
    tasks = [
        Task(terrain="flat", drive=drive, share=1, max_speed=most)
        for drive in ("forward", "free")
        for most in (2.5, 2.5, None, 0.5)
    ]
    driver, fastest = Driver(tasks, Contract(vx=(-1, 2.5)), np.random.default_rng(0)), np.zeros(8)
    driver.reset(np.arange(8), np.array([1, 0, 1, 1] * 2))
    for _ in range(20_000):
        driver.update(np.zeros((8, 3)), np.zeros(8))
        fastest = np.maximum(fastest, driver.command[:, 0])
    assert fastest == pytest.approx([2.5, 1.2, 1.2, 0.5] * 2, rel=0.1)


def test_penalties_ease_in_and_prizes_do_not():
    def reward(strictness, **weights):
        env = Env(World(tasks=[LEVEL], rewards=dict.fromkeys(rewards.TERMS, 0) | weights), Contract(), 1, "blind", 0, 1)
        env.start({})
        env.strictness, env.steps_left[:] = strictness, 100
        return env.step(*np.zeros((2, 1, 12))).reward.item()

    prize = reward(1, velocity=9)
    assert prize == reward(0.25, velocity=9)
    assert prize - reward(1, velocity=9, stance=-1) == pytest.approx(4 * (prize - reward(0.25, velocity=9, stance=-1)))


def test_a_foot_is_blamed_over_a_trench_and_not_beside_it_or_on_a_step():
    def blame(*boxes):
        weights = dict.fromkeys(rewards.TERMS, 0) | {"over_a_hole": 1}
        env = Env(World(tasks=[LEVEL], rewards=weights), Contract(), 1, "teacher", 0, 1)
        env.start({})
        env.steps_left[:] = 100
        env.terrain.assign(0, np.array([[x, 0, z / 2, 1, 0, 0, 0, 1, 1, z / 2, 1] for x, z in boxes]))
        env.robots.place(np.arange(1), np.array([[0, 0, 0.83]]), np.zeros(1), DEFAULT_POSE_RAD[None])
        return env.step(*np.zeros((2, 1, 12))).reward.item()

    assert blame((-0.92, 0.5), (1.28, 0.5)) > 1.5  # the front feet are at 0.18 m
    assert blame((-0.75, 0.5), (1.45, 0.5)) == blame((-0.92, 0.5), (1.08, 0.3)) == 0


def test_the_widest_trenches_are_wider_than_the_suites():
    boxes, top_z = courses.generate("gaps", 1, False, np.random.default_rng(0))
    widths_m = (boxes[1:, 0] - boxes[1:, 7]) - (boxes[:-1, 0] + boxes[:-1, 7])
    assert widths_m.min() > 0.17 and 0.2 < widths_m.max() <= 0.25 and top_z >= 0.3


def test_the_stairs_recipe_is_short_and_covers_the_robots_of_the_actuators_suite():
    recipe = load_recipe("stairs")
    assert len(recipe.stages) <= 6 and len((ROOT / "config/recipes/stairs.yaml").read_text().splitlines()) <= 150
    nominal = Env(recipe.world, recipe.policy, 1, "blind", 0, 1).robots.nominal_joints
    joints = dynamics.draw(recipe.world, nominal, 2000, np.random.default_rng(0))[0].joints
    for name, joint, least, most in (
        ("armature", 2, 0.01, 0.07),
        ("dry_friction", 2, 0.2, 1.1),
        ("dry_friction", 0, 0.2, 1.1),
        ("armature", 0, 0.01, 0.03),
    ):
        assert joints[name][:, joint].min() < least and joints[name][:, joint].max() > most
