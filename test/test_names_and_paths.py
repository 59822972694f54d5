"""A name or a path means one thing, and what the user keeps beside our files stays there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from support import ROOT

from go2_deploy.base import resources
from go2_deploy.base.settings import load_settings
from go2_deploy.cli import options
from go2_deploy.evaluation.suites.plan import Request, load_plan
from go2_deploy.policy.bundle import load_bundle, write_bundle
from go2_deploy.policy.lineup import lineup_for

SHIPPED = resources.shipped("policies")
LEVEL = "segments: [{type: flat, length_m: 0.5}]"
QUICK = f"{{policies: [blind], seeds: 1, cases: [{{scenes: [{{name: level, {LEVEL}}}]}}]}}"


@pytest.fixture(autouse=True)
def in_tmp_path(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("suite", "label"), [("s.yaml", "./student"), ("site/s.yaml", "site/student")])
def test_an_explicit_path_in_a_suite_is_a_path(suite, label):
    shutil.copytree(SHIPPED["blind"], Path(suite).parent / "student")
    Path(suite).write_text("policies: [./student, 'shipped:student']\ncases: [{scenes: [flat]}]")
    plan = load_plan(Request(suite))
    assert [bundle.spec.needs_map() for bundle in plan.policies.values()] == [False, True]
    assert next(iter(plan.policies)) == label and f"--policy={label}" in plan.request.repeating(label, "c", 0)


def test_an_explicit_path_never_falls_back_on_the_shipped_one(go2):
    for text in ("policies: [./blind]\ncases: [{scenes: [flat]}]", "cases: [{scenes: [./flat]}]"):
        Path("s.yaml").write_text(text)
        go2("suite", "s.yaml").refused("no such")


def test_a_name_that_is_also_the_users_is_refused_naming_both(go2, tmp_path):
    Path("blind").mkdir()
    Path("blind/policy.onnx").write_text("garbage")
    Path("s.yaml").write_text(QUICK)
    for command in (["policy", "check", "blind"], ["trial", "--policy=Blind"], ["suite", "s.yaml"]):
        go2(*command).refused(SHIPPED["blind"], tmp_path / "blind", "./blind", "shipped:blind")
    for name, text, command in [
        ("kerb", LEVEL, ["trial", "--scene"]),
        ("pushes", QUICK, ["suite"]),
        ("stairs", "world: {}\nstages: []", ["train"]),
    ]:
        Path(name).write_text(text)
        go2(*command, name).refused(resources.CONFIG_DIR, tmp_path / name)


def test_what_only_shares_a_name_is_no_rival(go2, monkeypatch):
    for folder in ("runs/stairs", "results/main", "main", "demo", "student", "stairs"):
        Path(folder).mkdir(parents=True)
    Path("flat").write_text("a note")
    for folder, name in [("suites", "main"), ("scenes", "demo"), ("scenes", "flat"), ("recipes", "stairs")]:
        assert resources.find("file", name, folder) == resources.shipped(folder)[name]
    shutil.copytree(SHIPPED["direct"], "blind")
    assert [each.folder for each in lineup_for(load_bundle("student"), load_settings()).members()] == [
        SHIPPED["student"],
        SHIPPED["blind"],
    ]
    assert go2("policy", "list").status == 0
    monkeypatch.chdir(SHIPPED["blind"].parent)
    assert load_bundle("blind").folder == SHIPPED["blind"]


def test_a_file_with_a_shipped_name_and_a_suffix_is_pointed_out():
    Path("ramp.yaml").write_text(LEVEL)
    with pytest.warns(UserWarning, match="write ramp.yaml"):
        assert resources.find("scene", "ramp", "scenes").is_relative_to(resources.CONFIG_DIR)


def test_a_tilde_is_the_home_folder_in_any_flag(go2, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    home.mkdir()
    (home / "s.yaml").write_text(QUICK)
    (home / "c.yaml").write_text("sim: {payload_kg: 1}")
    assert go2("suite", "~/s.yaml", "--out=~/res", "--config=~/c.yaml", "--workers=1").status == 0
    assert "### s: met" in go2("policy", "card", "blind", "~/res").out
    assert (home / "res/results.json").exists() and not Path("~").exists()

    later, seen = typer.Typer(), []

    @later.command()
    def anything(paths: list[Path], text: str = ""):
        seen.extend([*paths, text])

    options.expand_paths(later)
    later(["~/a", "~no such user/b", "--text=~/c"], standalone_mode=False)
    assert seen == [home / "a", Path("~no such user/b"), "~/c"]


def test_a_new_bundle_replaces_only_the_old_ones_files():
    blind, folder = load_bundle("blind"), shutil.copytree(SHIPPED["student"], Path("mine"))
    (folder / "notes").mkdir()
    (folder / "notes/tuning.txt").write_text("mine")
    write_bundle(folder, blind.description, blind.model.content)
    assert load_bundle("mine").sha256 == blind.sha256 and (folder / "notes/tuning.txt").read_text() == "mine"
    assert sorted(path.name for path in folder.iterdir()) == [
        "card.md",
        "deploy.yaml",
        "notes",
        "policy.onnx",
        "training.json",
    ]


def on_a_full_disk(*arguments, room_bytes, stdout=subprocess.PIPE):
    """A limit on the size of files fails a write just as a full disk does."""
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room_bytes},) * 2)"
    command = [sys.executable, "-B", "-c", f"{limited}; from go2_deploy.cli.main import main; main()", *arguments]
    ended = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, check=False)
    assert ended.returncode == 3 and "Traceback" not in ended.stderr and "Exception" not in ended.stderr, ended.stderr
    return ended.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "room_bytes", "path"),
    [
        (["trial", "--policy=blind", "--runs=1", "--record=run.mcap"], 600_000, "run.mcap"),
        (["train", str(ROOT / "test/released/recipe.yaml"), "--threads=1"], 100_000, "checkpoint.pt"),
        (["suite", "s.yaml", "--out=out"], 10, "out"),
        (["suite", "s.yaml", "--out=out"], 200, "unfinished.jsonl"),
        (["suite", "s.yaml", "--out=out", "--record"], 600_000, "seed0.mcap"),
    ],
)
def test_a_full_disk_is_one_line_and_the_machines_fault(arguments, room_bytes, path):
    Path("s.yaml").write_text(QUICK)
    line = on_a_full_disk(*arguments, room_bytes=room_bytes)
    assert path in line and line.endswith(("File too large", "Is the disk full?"))


def test_so_is_one_under_standard_output():
    with Path("card.md").open("w") as card:
        assert "File too large" in on_a_full_disk("policy", "card", "blind", room_bytes=10, stdout=card)


def test_so_is_any_other_error_of_the_system(go2, monkeypatch):
    def denied(*_):
        raise PermissionError(13, os.strerror(13), "somewhere")

    monkeypatch.setattr("go2_deploy.cli.policy.load_bundle", denied)
    ended = go2("policy", "card", "blind")
    assert (ended.status, ended.err) == (3, "somewhere: Permission denied\n")
