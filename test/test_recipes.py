"""A stage states only what it changes, and older recipes mean what they meant."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from support import ROOT

from go2_deploy.errors import InputError
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.contract import Contract
from go2_deploy.train.env.environment import Env
from go2_deploy.train.env.roster import Roster
from go2_deploy.train.recipe import load_recipe
from go2_deploy.train.resuming import saved_state
from go2_deploy.train.world import Task, World

RELEASED = ROOT / "test/released"
RECIPE = """
world:
  randomise: {friction: [0.6, 0.7]}
  tasks:
    level: {terrain: flat, drive: free}
    steps: {terrain: stairs, drive: forward, share: 3, max_level: 0.5}
stages:
  - {name: a, method: ppo, actor: blind, transitions: 100, epochs: 2, action_std: 0.4, export: a,
     world: {randomise: {elliptic_cone_share: 0.3}}, later: {after: 50, shares: {level: 2}, rewards: {alive: 5}}}
  - {name: b, transitions: 9, %s}
"""


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def loaded(text):
    Path("r.yaml").write_text(text)
    return load_recipe("r.yaml")


def test_a_stage_takes_all_that_it_does_not_state_from_the_end_of_the_one_it_starts_from():
    changes = "randomise: {payload_kg: [6, 8]}, tasks: {steps: {min_level: 0.2}, up: {terrain: ramps, drive: free}}"
    stage = loaded(RECIPE % f"start_from: a, world: {{{changes}}}").stages[1]
    assert (stage.method, stage.actor, stage.epochs) == ("ppo", "blind", 2)
    assert (stage.action_std, stage.export, stage.later) == (None, None, None)
    ranges = stage.world.randomise
    assert (ranges.payload_kg, ranges.friction, ranges.elliptic_cone_share) == ((6, 8), (0.6, 0.7), 0.3)
    tasks = [(task.name, task.share, task.min_level, task.max_level) for task in stage.world.tasks]
    assert tasks == [("level", 2, 0, 1), ("steps", 3, 0.2, 0.5), ("up", 1, 0, 1)]
    assert (stage.world.rewards["alive"], stage.world.motors) == (5, "measured")


def test_null_takes_away_a_task_a_key_or_the_likeness():
    stage = loaded(RECIPE % "like: a, epochs: null, world: {tasks: {level: null, steps: {max_level: null}}}").stages[1]
    assert (stage.epochs, [(task.name, task.max_level) for task in stage.world.tasks]) == (4, [("steps", 1)])
    stage = loaded(RECIPE % "start_from: a, like: null, method: ppo").stages[1]
    assert (stage.epochs, stage.world.randomise.elliptic_cone_share) == (4, 0)


def test_another_method_keeps_the_world_and_not_the_learners_settings():
    stage = loaded(RECIPE % "start_from: a, method: distil, teacher_bundle: student").stages[1]
    assert (stage.epochs, stage.world.randomise.elliptic_cone_share) == (4, 0.3)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("like: c", "'c' is no earlier stage"),
        ("like: a, export: A", "the stage 'a' exports 'a' too"),
        ("like: a, world: {tasks: {stpes: {share: 2}}}", "no task 'stpes' .* Did you mean 'steps'"),
        ("like: a, world: {tasks: {stpes: null}}", "no task 'stpes'"),
        ("like: a, world: {tasks: {steps: {shar: 2}}}", "task 'steps': unknown key 'shar'"),
        ("like: a, world: {tasks: [{terrain: flat, drive: free}]}", "each under its name"),
        ("like: a, world: {tasks: {level: null, steps: null}}", "at least 1"),
        ("like: a, world: {rewards: {kicks: null}}", "Did you mean 'kick'"),
        ("like: a, epoch: null", "Did you mean 'epochs'"),
        ("like: a, later: {after: 5, shares: {lvel: 1}}", "Did you mean 'level'"),
        ("like: a, later: {after: 5, shares: [1, 2]}", "each under its name"),
        ("like: a, cpu_minutes: 1, later: {after: 5}", "cannot go with 'cpu_minutes'"),
        ("like: a, keep_pace: true", "'keep_pace' has no effect"),
        ("like: a, world: {fleet: true, randomise: {joint_scale: [1, 2]}}", "no effect on the fleet"),
        ("like: a, world: {fleet: true, randomise: {extra_delay_shares: [1, 0, 0]}}", "beside 'delay_s'"),
        ("like: a, world: {fleet: maybe}", "fleet"),
        ("like: a, world: {randomise: {imu_tilt_deg: [[0, 1], [0, 1], [0, 1]]}}", "each of the 2 axes"),
    ],
)
def test_a_mistake_is_named_with_its_stage(keys, cause):
    with pytest.raises(InputError, match=f"r.yaml, stage 'b'.*{cause}"):
        loaded(RECIPE % keys)


def test_a_recipe_extends_another_whose_files_stay_beside_it():
    Path("base").mkdir()
    Path("base/r.yaml").write_text(RECIPE.replace("terrain: stairs", "terrain: step.yaml") % "like: a")
    recipe = loaded("extends: base/r.yaml\nstages: [{name: c, start_from: b, transitions: 1}]")
    assert [stage.name for stage in recipe.stages] == ["a", "b", "c"]
    assert recipe.stages[2].world.tasks[1].terrain == str(Path("base/step.yaml").resolve())
    for text, cause in (("extends: r.yaml", "extends itself"), ("extends: level\nseed: 2", "'seed' comes from")):
        with pytest.raises(InputError, match=cause):
            loaded(text)


def test_show_prints_the_resolved_settings_and_trains_nothing(go2):
    Path("r.yaml").write_text(RECIPE % "start_from: a")
    stages = yaml.safe_load(go2("train", "r.yaml", "--show", "--stage=b").out)["stages"]
    assert list(stages) == ["b"] and stages["b"]["world"]["tasks"]["level"]["share"] == 2
    assert stages["b"]["discount"] == 0.985 and not Path("runs").exists()
    go2("train", "r.yaml", "--show", "--threads=2").refused("--threads cannot be used with --show")


def test_in_the_first_format_a_stage_takes_nothing_from_another_and_its_tasks_replace_the_recipes():
    first, second = loaded("""
format: 1
world: {tasks: [{terrain: flat, drive: free, share: 1, max_level: 0.5}, {terrain: ramps, drive: free, share: 1}]}
stages:
  - {name: a, method: ppo, actor: blind, transitions: 9, epochs: 2, world: {rewards: {alive: 5}}}
  - {name: b, method: ppo, actor: blind, transitions: 9, start_from: a, later: {after: 1, shares: [7, 8]},
     world: {tasks: [{terrain: flat, drive: free, share: 2}, {terrain: flat, drive: free, share: 3}]}}
""").stages
    assert (second.epochs, second.world.rewards["alive"], second.later.shares) == (4, 0.8, [7, 8])
    assert [(task.terrain, task.share, task.max_level) for task in second.world.tasks] == [
        ("flat", 2, 1),
        ("flat", 3, 1),
    ]
    assert (first.world.motors, first.world.follow_failures) == ("ideal", 0)


def test_the_released_stairs_recipe_and_todays_both_resume_the_shipped_checkpoints():
    for recipe in (load_recipe(str(RELEASED / "stairs.yaml")), load_recipe("fleet")):
        for stage in recipe.stages[:6]:
            assert saved_state(recipe, stage, ROOT / "checkpoints/stairs").transitions >= stage.transitions
    assert len((ROOT / "config/recipes/fleet.yaml").read_text().splitlines()) <= 50


def test_a_recipe_that_names_no_motors_has_the_measured_ones_unless_its_run_began_on_ideal_ones(go2):
    text = (RELEASED / "recipe.yaml").read_text().replace("format: 1\n", "")
    assert loaded(text).world.motors == "ideal"  # it has a key of theirs
    assert loaded(text.replace(", joint_friction_nm: [0.1, 0.3]", "")).world.motors == "measured"
    state = Checkpoint.load(RELEASED / "checkpoint.pt")
    state.settings["world"]["randomise"]["joint_friction_nm"] = [0, 0.35]
    Path("run").mkdir()
    state.save(Path("run/checkpoint.pt"))
    Path("r.yaml").write_text(Path("r.yaml").read_text().replace("128", "256").replace(", export: mine", ""))
    ended = go2("train", "r.yaml", "--out=run", "--threads=1")
    assert ended.status == 0 and "this run keeps them" in ended.err
    resumed = Checkpoint.load(Path("run/checkpoint.pt"))
    assert (resumed.transitions, resumed.settings["world"]["motors"]) == (256, "ideal")


def test_the_fleets_stages_go_on_from_the_shipped_checkpoints(go2):
    shutil.copytree(ROOT / "checkpoints/stairs", "runs/r")
    short = "transitions: 32, robots: 8, steps: 4, minibatches: 1, optimiser: adam"
    Path("r.yaml").write_text(f"""
extends: fleet
stages:
  - {{name: feels, start_from: feel, like: carry, {short}}}
  - {{name: sees, start_from: see, like: watch, teacher: take-care, standing_teacher: feels,
      push_teacher: feels, {short}}}
""")
    assert go2("train", "r.yaml", "--stage=feels", "--stage=sees", "--threads=1").status == 0
    world = Checkpoint.load(Path("runs/r/sees.pt")).settings["world"]
    assert world["fleet"] and world["randomise"]["payload_kg"] == [0, 5.5] and world["randomise"]["stiff_share"] == 0


@pytest.mark.parametrize(("following", "robots"), [(0, [25, 25, 50]), (0.5, [60, 13, 27]), (1, [94, 2, 4])])
def test_the_shares_follow_the_failure_rates(following, robots):
    tasks = [Task(terrain="flat", drive="free", share=share) for share in (1, 1, 2)]
    roster = Roster(World(tasks=tasks, follow_failures=following), 100)
    everyone = np.arange(100)
    assert not len(roster.deal(everyone))
    for _ in range(20):
        roster.count_episodes(everyone, roster.index == 0)
        roster.deal(everyone)
    assert roster.robots() == pytest.approx(robots, abs=1.5)


def test_a_robot_that_moves_to_a_failing_task_takes_on_all_of_it():
    calm = Task(terrain="flat", drive="free", max_level=0, max_push_m_s=0)
    felled = Task(terrain="flat", drive="forward", min_level=1, min_push_m_s=9, max_push_m_s=9, push_every_s=0.02)
    env = Env(World(tasks=[calm, felled], episode_s=0.6, follow_failures=1), Contract(), 12, "teacher", 0, 1)
    env.start({})
    for _ in range(150):
        env.step(*np.zeros((2, 12, 12)))
    failing = env.roster.index == 1
    assert 8 < failing.sum() < 12
    assert (env.driver.in_lane == failing).all() and (env.curriculum.levels == failing).all()


def test_the_reference_of_keys_is_the_one_that_the_code_gives():
    script = runpy.run_path(str(ROOT / "docs/make_recipe_reference.py"))
    assert script["PAGE"].read_text() == script["page"](), "run python docs/make_recipe_reference.py"
