"""A suite sets two engines side by side, and explains their differences."""

import html
import json
from pathlib import Path

import pytest

from go2_deploy.errors import InputError, SetupError
from go2_deploy.evaluation.suites.engine_gap import cells, engine_gap
from go2_deploy.evaluation.suites.plan import Request, load_plan
from go2_deploy.sim.physx import extra

PHYSX = {"engine": "physx"}
PLAIN = {"engine": "mujoco", "foot_torsion_m": None, "time_step_s": None, "command_delay_s": None}


def turning(deviation=0.0, **faults):
    """Each fault is its changes and its result."""
    rows, conditions = [], {}
    for name, (changes, share) in faults.items():
        figures = {"mean": {"yaw_rate_share": share}, "deviation": {"yaw_rate_share": deviation}}
        rows.append({"condition": name, "runs": 3, "passed": 3} | figures)
        conditions[name] = {"fault": name, "scene": "flat", "command": "turn", "settings": {"sim": PLAIN | changes}}
    return {gap["metric"]: cells(gap)[1:] for gap in engine_gap(rows, conditions)}.get("yaw_rate_share")


@pytest.mark.parametrize(
    ("faults", "words"),
    [
        ({"slick": ({"foot_torsion_m": 0}, 1.08)}, "'slick' closes 90%"),
        ({"slick": ({"foot_torsion_m": 0}, 1.3)}, "no change that was run explains it"),
        ({"late": ({"command_delay_s": 0.01}, 1.1)}, "no change that was run explains it"),
        (
            {"fine": ({"time_step_s": 0.001}, 0.7), "other": (PHYSX | {"time_step_s": 0.001}, 0.75)},
            "'fine, in both' closes 75%",
        ),
    ],
    ids=["of one engine", "overshoots", "by chance", "in both"],
)
def test_a_planted_cause_is_named_and_a_coincidence_is_not(faults, words):
    assert turning(plain=({}, 0.9), physx=(PHYSX, 1.1), **faults) == ["0.900", "1.100", words]


def test_a_difference_within_the_seeds_scatter_is_not_explained():
    found = turning(0.1, plain=({}, 0.9), physx=(PHYSX, 1.1), slick=({"foot_torsion_m": 0}, 1.1))
    assert found[2] == "no clear difference"


def test_faults_that_differ_in_more_than_the_engine_are_not_compared():
    assert turning(plain=({}, 0.9), physx=(PHYSX | {"time_step_s": 0.001}, 1.1)) is None


@pytest.mark.skipif(not extra.installed(), reason="the physx extra is not installed")
def test_sim_gap_finds_that_soft_feet_slip_more(go2):
    only = [f"--only=flat, vx +0.5, {fault}" for fault in ("nominal", "physx", "hard contacts")]
    ended = go2("suite", "sim-gap", "--policy=blind", "--runs=1", "--workers=1", "--out=out", *only)
    results = json.loads(Path("out/results.json").read_text())
    (slip,) = (gap for gap in results["summary"]["by_policy"]["blind"]["engines"] if gap["metric"] == "slip_per_m")
    assert slip["physx"] < slip["mujoco"] / 2
    assert "'hard contacts' closes" in cells(slip)[3]
    assert cells(slip)[3] in ended.out
    assert cells(slip)[3] in html.unescape(Path("out/report.html").read_text())
    assert "sapien" in results["versions"]


@pytest.fixture
def no_physx(monkeypatch):
    monkeypatch.setattr(extra, "installed", lambda: False)
    monkeypatch.setattr(extra, "sapien", extra.sapien.__wrapped__)


def test_without_the_extra_sim_gap_says_what_it_leaves_out(no_physx):
    with pytest.warns(UserWarning, match="left out 'physx', 'physx with tgs', .* since PhysX is not installed"):
        plan = load_plan(Request("sim-gap", only=("flat",)))
    assert {each.settings.sim.engine for each in plan.conditions} == {"mujoco"}
    assert "'physx'" in plan.header()["left_out"]
    with pytest.raises(SetupError, match="needs the package sapien"):
        load_plan(Request("sim-gap", only=("physx",)))


def test_another_suite_needs_its_engine(no_physx, tmp_path):
    faults = "[{name: one}, {name: other, sim: {engine: physx}}]"
    (path := tmp_path / "both.yaml").write_text(f"cases: [{{scenes: [flat], faults: {faults}}}]")
    with pytest.raises(SetupError, match="needs the package sapien"):
        load_plan(Request(str(path)))
    with pytest.raises(InputError, match=r"sim\.engine has no effect in a live suite"):
        load_plan(Request(str(path), live=True))


def test_a_live_sim_gap_leaves_physx_out():
    with pytest.warns(UserWarning, match="since PhysX runs only in lockstep"):
        plan = load_plan(Request("sim-gap", only=("flat",), live=True))
    assert {each.settings.sim.engine for each in plan.conditions} == {"mujoco"}
