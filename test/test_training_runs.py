"""A run's folder: what Ctrl-C keeps, what can be exported, and what is never replaced."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from go2_deploy.policy.bundle import load_bundle
from go2_deploy.train import run, scoring
from go2_deploy.train.algorithms.ppo import Ppo
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.recipe import load_recipe

RECIPE = """
policy: {layers: {blind: [8], critic: [8]}}
world: {tasks: {level: {terrain: flat, drive: free}}}
stages: [{name: walk, method: ppo, actor: blind, robots: 4, steps: 4, minibatches: 1, export: mine, %s}]
"""
TRAIN = ("train", "r.yaml", "--out=run", "--threads=1")


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("go2_deploy.train.export._PARITY_STEPS", 3)
    Path("r.yaml").write_text(RECIPE % "transitions: 80")


def transitions_of(bundle):
    return json.loads(Path("run/bundles", bundle, "training.json").read_text())["stages"][-1]["transitions"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_update_that_it_came_in_and_the_run_can_be_tried_and_resumed(
    go2, monkeypatch, request, number
):
    iterate = Ppo.iterate
    # A shell's background job inherits an ignored SIGINT, which training respects.
    inherited = signal.signal(number, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(number, inherited))
    usual = signal.getsignal(number)

    def interrupted(learner, collector, of_stage, of_part):
        if of_stage == 0.2:
            os.kill(os.getpid(), number)
        return iterate(learner, collector, of_stage, of_part)

    monkeypatch.setattr(Ppo, "iterate", interrupted)
    go2("train", "r.yaml", "--out=run", "--export").refused("no checkpoint")
    assert go2(*TRAIN).status == 130 and signal.getsignal(number) == usual
    saved = Checkpoint.load(Path("run/walk.pt"))
    assert saved.transitions == 32 and saved.optimisers
    assert go2("train", "r.yaml", "--out=run", "--export").status == 0
    assert transitions_of("mine") == 32 and load_bundle("run/bundles/mine")
    assert go2(*TRAIN).status == 0 and transitions_of("mine") == 80


def test_the_best_checkpoint_is_kept_beside_the_last_and_exported(go2):
    Path("r.yaml").write_text(RECIPE % "transitions: 80, score_every: 32")
    recipe = load_recipe("r.yaml")
    scores = {32: 0.2, 64: 0.9, 80: 0.5}
    Path("run").mkdir()

    def judge(state):
        return {scoring.SCORE: scores.pop(state.transitions)}

    last = run.train_stage(recipe, recipe.stages[0], Path("run"), 1, lambda *_: None, judge=judge)
    best = Checkpoint.load(Path("run/walk.best.pt"))
    assert (best.transitions, best.score, scores) == (64, 0.9, {})
    assert not best.actor["policy.net.0.weight"].equal(last.actor["policy.net.0.weight"])
    assert go2("train", "r.yaml", "--out=run", "--export").status == 0
    assert (transitions_of("mine"), transitions_of("mine.best")) == (80, 64)
    Path("run/walk.pt").unlink()
    go2(*TRAIN).refused("walk.best.pt", "would replace it")


def test_a_stage_ends_when_its_cpu_time_is_up(go2):
    Path("r.yaml").write_text(RECIPE % "transitions: 100_000, cpu_minutes: 0.002")
    assert go2(*TRAIN).status == 0
    state = Checkpoint.load(Path("run/walk.pt"))
    assert state.cpu_s >= 0.12 and state.transitions < 100_000 and not state.optimisers


@pytest.mark.parametrize(
    "path", ["walk.json", "bundles/mine", *(f"bundles/mine/{name}" for name in ("policy.onnx", "training.json"))]
)
def test_a_file_that_training_did_not_write_is_refused_before_any_work(go2, path):
    theirs = Path("run", path)
    theirs.parent.mkdir(parents=True)
    theirs.write_text('{"my": "notes"}')
    go2(*TRAIN).refused(str(theirs))
    assert theirs.read_text() == '{"my": "notes"}' and not Path("run/walk.pt").exists()


def test_neither_another_policy_nor_a_model_that_was_swapped_in_is_replaced(go2):
    blind = load_bundle("blind").folder
    shutil.copytree(blind, "run/bundles/mine")
    go2(*TRAIN).refused("policy.onnx", "did not write it")
    shutil.rmtree("run/bundles/mine")
    assert go2(*TRAIN).status == 0
    shutil.copy(blind / "policy.onnx", "run/bundles/mine")
    go2(*TRAIN).refused("policy.onnx", "did not write it")
