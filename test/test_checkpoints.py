"""A checkpoint says what it was trained with, and its folder is the user's to move and to add to."""

import shutil
from pathlib import Path

import pytest
import torch
from support import ROOT

from go2_deploy.errors import Go2Error, InputError
from go2_deploy.train import blueprint, contract, export, frozen, run
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.env import rewards
from go2_deploy.train.recipe import load_recipe
from go2_deploy.train.resuming import saved_state
from go2_deploy.train.stage import Stage
from go2_deploy.train.world import Randomisation, Task, World

RELEASED = ROOT / "test/released"
RECIPE = """
world: {tasks: [{terrain: step.yaml, drive: forward, share: 1}]}
stages: [{name: a, method: ppo, actor: blind, transitions: 32, robots: 4, steps: 8, minibatches: 1, export: mine}]
"""
STEP = "segments: [{type: flat, length_m: 1}, {type: bar}]"


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("site").mkdir()
    Path("site/r.yaml").write_text(RECIPE)
    Path("site/step.yaml").write_text(STEP)


def edited(source, change, path=Path("checkpoint.pt")):
    change(stored := torch.load(source))
    torch.save(stored, path)
    return path


@pytest.mark.parametrize(
    ("schema", "values"),
    [
        (Stage, frozen.STAGE | dict.fromkeys(["like", "export", "about", "score_every"])),
        (Task, frozen.TASK),
        (Randomisation, frozen.RANDOMISE),
        (contract.Contract, frozen.POLICY),
        (contract.Gait, frozen.POLICY["gait"]),
        (contract.Layers, frozen.POLICY["layers"]),
        (World, frozen.WORLD),
    ],
)
def test_each_key_with_a_default_has_a_frozen_value(schema, values):
    assert {name for name, field in schema.model_fields.items() if not field.is_required()} == set(values)


def test_each_reward_has_a_frozen_weight():
    assert set(rewards.TERMS) == set(frozen.REWARDS)


def test_a_key_that_a_checkpoint_lacks_has_its_frozen_value_and_not_todays(monkeypatch):
    path = edited(RELEASED / "checkpoint.pt", lambda stored: stored["settings"]["world"]["randomise"].pop("friction"))
    recipe = load_recipe(str(RELEASED / "recipe.yaml"))
    assert saved_state(recipe, recipe.stages[0], Path())
    monkeypatch.setitem(frozen.RANDOMISE, "friction", [1.0, 1.0])  # as if the default had changed since
    assert Checkpoint.load(path).settings["world"]["randomise"]["friction"] == [1, 1]
    with pytest.raises(InputError, match=r"another world\.randomise\.friction"):
        saved_state(recipe, recipe.stages[0], Path())


def test_weights_are_not_taken_under_another_contract_architecture_or_format(monkeypatch):
    assert all(
        blueprint.current_architecture(k, contract.Contract())["actor"] == frozen.NETWORKS[k]
        for k in ("teacher", "student", "blind")
    )
    Checkpoint.load(RELEASED / "checkpoint.pt").save(Path("new.pt"))
    assert torch.load("new.pt")["contract"] == frozen.CONTRACT
    with pytest.raises(InputError, match="another actor"):
        Checkpoint.load(edited("new.pt", lambda stored: stored["architecture"].update(actor="Linear 12x240")))
    with pytest.raises(InputError, match="needs a newer"):
        Checkpoint.load(edited("new.pt", lambda stored: stored.update(format=99)))
    monkeypatch.setattr(contract, "ACTION_CLIP", 4.0)
    for path in (RELEASED / "checkpoint.pt", Path("new.pt")):
        with pytest.raises(InputError, match="another action_clip"):
            Checkpoint.load(path)


def test_a_run_with_the_users_scene_can_be_moved_but_the_scene_not_changed(go2):
    assert go2("train", "site/r.yaml", "--out=site/run", "--threads=1").status == 0
    moved = shutil.move("site", Path("moved").resolve())
    recipe = load_recipe("moved/r.yaml")
    edited(moved / "run/a.pt", lambda stored: stored.pop("scenes"), Path("a.pt"))  # as earlier releases saved it
    for folder in (moved / "run", Path()):
        assert list(saved_state(recipe, recipe.stages[0], folder).levels) == [f"{moved / 'step.yaml'}-forward"]

    description = moved / "run/bundles/mine/deploy.yaml"
    description.write_text(tuned := description.read_text().replace("kp: 30.0", "kp: 33.0"))
    ended = go2("train", "moved/r.yaml", "--out=moved/run", "--threads=1")
    assert ended.status == 0 and "deploy.before-1.yaml" in ended.err
    assert description.with_name("deploy.before-1.yaml").read_text() == tuned

    shutil.move(moved, "other")
    Path("other/step.yaml").write_text(STEP.replace("bar", "bar, height_m: 0.2"))
    go2("train", "other/r.yaml", "--out=other/run").refused("another world.tasks")


def test_ctrl_c_says_how_to_resume(go2, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(run, "train_stage", interrupt)
    go2("train", "site/r.yaml").refused("runs/r keeps", "same command: go2 train site/r.yaml", status=130)


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        ("method: distil, teacher: t, entropy: 0.1", "'entropy' has no effect with the method 'distil'"),
        (
            "method: distil, teacher: t, push_teacher: b",
            "'push_teacher' has no effect without the world's 'recovery_s'",
        ),
        ("method: ppo, teacher: t, standing_teacher: b", "'standing_teacher' has no effect in PPO"),
        ("method: ppo, about: Mine", "'about' has no effect without 'export'"),
    ],
)
def test_a_key_of_a_stage_that_cannot_take_effect_is_refused(stage, cause):
    Path("r.yaml").write_text(f"""
world: {{tasks: [{{terrain: flat, drive: free, share: 1}}]}}
stages:
  - {{name: t, method: ppo, actor: teacher, transitions: 1}}
  - {{name: b, method: ppo, actor: blind, transitions: 1}}
  - {{name: s, actor: student, transitions: 1, {stage}}}
""")
    with pytest.raises(InputError, match=cause):
        load_recipe("r.yaml")


def test_a_deck_is_not_trained_on_as_if_it_stood_still(go2):
    Path("site/step.yaml").write_text(f"deck: {{sway_m: 0.1}}\n{STEP}")
    go2("train", "site/r.yaml").refused("step.yaml", "deck")


TURNING = """
world: {tasks: [{terrain: flat, drive: free, share: 3}, {terrain: ramps, drive: free, share: 1}]}
stages: [{name: a, method: ppo, actor: blind, robots: 4, steps: 8, minibatches: 1, %s}]
"""
LATER = "transitions: 120, later: {after: 60, shares: [1, 3], rewards: {alive: 100}}"


def trained(keys, folder):
    Path("r.yaml").write_text(TURNING % keys)
    recipe, reports = load_recipe("r.yaml"), []
    state = run.train_stage(recipe, recipe.stages[0], Path(folder), 1, lambda *report: reports.append(report[2]))
    return state, reports


def test_a_stage_turns_to_its_later_rewards_and_shares_whether_or_not_it_was_resumed_there():
    whole, reports = trained(LATER, "whole")
    assert [each["train/reward"] > 50 for each in reports] == [False, False, True, True]
    assert [len(whole.levels[task]) for task in ("flat-free", "ramps-free")] == [1, 3]
    assert len(trained("transitions: 60", "added")[0].levels["flat-free"]) == 3
    added = trained(LATER, "added")[0]
    assert added.settings["stage"]["later"] == whole.settings["stage"]["later"]
    assert all(torch.equal(whole.actor[name], added.actor[name]) for name in whole.actor)


def test_a_turn_does_not_let_the_teacher_drive_again(monkeypatch):
    shares, collect = [], Collector.collect
    monkeypatch.setattr(
        Collector, "collect", lambda *given, **more: shares.append(given[3:]) or collect(*given, **more)
    )
    small = "robots: 4, steps: 8, minibatches: 1"
    teacher = f"{{name: a, method: ppo, actor: teacher, {small}, transitions: 32}}"
    pupil = f"{{name: b, method: distil, actor: blind, teacher: a, {small}, {LATER}}}"
    Path("r.yaml").write_text(f"{TURNING.partition('stages:')[0]}stages: [{teacher}, {pupil}]")
    recipe = load_recipe("r.yaml")
    for stage in recipe.stages:
        run.train_stage(recipe, stage, Path("run"), 1, lambda *report: None)
    assert shares == [(), (1,), (0,), (0,), (0,)]


@pytest.mark.parametrize(
    ("first", "second"),
    [(LATER, LATER.replace("100", "50")), (LATER, "transitions: 200"), ("transitions: 120", LATER)],
)
def test_a_turn_that_is_behind_cannot_be_changed_dropped_or_added(first, second):
    trained(first, "run")
    with pytest.raises(InputError, match=r"another stage\.later"):
        trained(second, "run")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[1, 3]", "[1]", "1 shares are given for 2 tasks"),
        ("alive", "alife", "Did you mean 'alive'"),
        ("60", "120", "ends before"),
    ],
)
def test_a_bad_turn_is_refused(old, new, cause):
    Path("r.yaml").write_text(TURNING % LATER.replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_recipe("r.yaml")


def test_an_export_that_rounds_too_much_is_summed_in_parts_or_else_refused(monkeypatch):
    state, measure = Checkpoint.load(ROOT / "checkpoints/stairs/feel.pt"), export._largest_difference
    added = [0, 1, 0, 1, 1]
    monkeypatch.setattr(export, "_PARITY_STEPS", 3)
    monkeypatch.setattr(export, "_largest_difference", lambda *given: measure(*given) + added.pop(0))
    for name, in_parts in (("plain", False), ("parts", True)):
        assert export.export(state, Path(name), [state]) < 3e-6
        assert (b"ReduceSum" in Path(name, "policy.onnx").read_bytes()) == in_parts
    with pytest.raises(Go2Error, match="ONNX differs from PyTorch"):
        export.export(state, Path("neither"), [state])
    assert not Path("neither").exists()
