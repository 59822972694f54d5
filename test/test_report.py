"""A suite's report, as a reader sees it."""

import re
import subprocess

import numpy as np
import pytest
from browser import PHONE
from support import ROOT

from go2_deploy.evaluation.charts import HEIGHT, WIDTH, chart
from go2_deploy.evaluation.suites.report import _colours
from go2_deploy.evaluation.suites.summary import pooled
from go2_deploy.evaluation.suites.traces import way
from go2_deploy.evaluation.suites.verdict import verdict
from go2_deploy.evaluation.trials.meanings import MEANINGS
from go2_deploy.evaluation.trials.metrics import METRICS
from go2_deploy.robots.catalogue import ROBOTS

SUITE = """
about: Three conditions.
policies: [blind, mpc]
seeds: 1
require: {limits: {max_tilt_deg: {max: 60}}}
cases:
  - scenes: [{name: blocked, segments: [{type: flat, length_m: 0.8}, {type: bar, height_m: 1, length_m: 0.3}]}]
    commands: [0.8]
  - {scenes: [flat], commands: [{type: track, vx: 0.5}, {type: track, wz: 0.5}]}
"""


def test_a_report_explains_itself_on_a_desktop_and_a_phone(go2, page, tmp_path):
    (tmp_path / "own.yaml").write_text(SUITE)
    ended = go2("suite", "own.yaml", "--only=blocked", "--only=vx", "--workers=1")
    assert "Failed, in 2 of the suite's 3 conditions" in ended.err
    page.set_viewport_size({"width": 1200, "height": 800})
    page.goto((tmp_path / "results/own/report.html").as_uri())
    assert "only 2 of the suite's 3 conditions ran" in page.inner_text("h1")
    assert "Three conditions" not in page.inner_text("body") and "too few runs to compare" in page.inner_text(
        "#verdict"
    )
    rows = page.locator("#conditions tbody").first.locator("tr").all_inner_texts()
    assert "blind" in rows[0] and "mpc" in rows[1] and all("needs 1" in row and "≤ 60" in row for row in rows)
    assert page.locator("#conditions thead a").all_text_contents() == page.locator("dt").all_text_contents()
    assert all("better" in each for each in page.locator("dd").all_text_contents())

    failure = page.locator("details:has(.bad)").first
    assert failure.locator("polyline.limit").count() == 2 and "% of the motor's" in failure.inner_text()
    height = failure.locator("figure", has_text="Height")
    ground, base = (height.locator(f"polyline.{name}").bounding_box() for name in ("ground", "base"))
    assert ground["y"] < base["y"] and base["width"] < 0.55 * ground["width"]  # the wall shows, and the way ends at it

    fits = (
        "[document.documentElement, ...document.querySelectorAll('table')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    assert page.evaluate(fits)
    page.set_viewport_size(PHONE)
    assert page.evaluate(fits)
    where = page.locator("details code").last.text_content().replace("go2 suite", "ls").partition(" --")[0]
    assert subprocess.run(where, shell=True, cwd=tmp_path / "results/own", check=False).returncode == 0


FALLS = """
policies: [blind]
seeds: 1
require: {pass_rate: 0, limits: {max_tilt_deg: {max: 30}}}
cases:
  - ladder: drops
    past_abilities: true
    for_each: {h: [0.02, 1]}
    scenes: [{name: $h m, segments: [{type: flat, length_m: 0.7}, {type: stairs, steps: 3, rise_m: -$h, tread_m: 0.6}]}]
    commands: [0.8]
"""
COLOURS = "names => names.map(name => [name.textContent, getComputedStyle(name).color])"


def test_a_fall_that_the_suite_allows_is_not_shown_as_a_pass(go2, page, tmp_path):
    (tmp_path / "own.yaml").write_text(FALLS)
    ended = go2("suite", "own.yaml", "--only=1 m", "--workers=1")
    assert ended.status == 0 and "though 1 of 1 runs failed (1 fell)" in ended.err
    page.goto((tmp_path / "results/own/report.html").as_uri())
    assert "1 of 1 runs failed (1 fell), which the suite allows" in page.inner_text("h1")
    assert page.locator(".good").count() == 0 and page.locator("td.tolerated").count() == 2
    assert page.locator("td.bad[data-name=max_tilt_deg]").count() == 2
    assert "worst" in page.inner_text("#conditions") and "max_tilt_deg" in page.inner_text("summary")
    assert "ladder" not in page.inner_text("body") + ended.out
    assert "every requirement" not in page.inner_text("#verdict")
    assert "every condition that ran" in page.inner_text("#verdict")
    lines = {tuple(each) for each in page.locator("figcaption .limb").evaluate_all(COLOURS)}
    assert len(lines) == len(dict(lines)) >= 7


@pytest.mark.parametrize("robot", ROBOTS.values(), ids=list(ROBOTS))
def test_each_joint_has_a_colour_of_its_own(robot):
    assert len({_colours()[joint.removesuffix("_joint")] for joint in robot.joints}) == len(robot.joints)


def test_every_axis_has_three_numbers():
    rng = np.random.default_rng(0)
    for _ in range(500):
        values = (
            rng.choice([0, 1, -40, 2e6]) + 10 ** rng.uniform(-3, 4) * rng.normal(size=rng.integers(1, 4))
        ).tolist()
        plot = chart("", "", 0.05, {"line": (values, values)})
        for ticks, pixels in ((plot.x_ticks, WIDTH), (plot.y_ticks, HEIGHT)):
            assert len(ticks) >= 3 and all(0 <= at <= pixels for at in ticks.values()), values


def results(**policies):
    rows = [
        {"policy": name, "condition": "c", "runs": 20, "passed": passed, "met": passed == 20, "outcomes": {}}
        | {"mean": {"kicks": kicks}, "deviation": {"kicks": 1.0}}
        for name, (passed, kicks) in policies.items()
    ]
    totals = {row["policy"]: pooled([row]) for row in rows}
    return {"summary": {"by_policy": totals, "by_condition": rows}, "conditions": [], "regressions": None}


@pytest.mark.parametrize(
    ("second", "opening"),
    [
        ((10, 5), "a leads b on passes (20 to 10)."),
        ((19, 5), "Chance explains the passes of a and b. Metrics are compared only"),
        ((20, 4.5), "The difference between a and b is too small to tell"),
        ((20, 1), "b leads a on kicks"),
    ],
)
def test_only_a_difference_beyond_chance_is_a_lead(second, opening):
    assert verdict(results(a=(20, 5), b=second))[0].startswith(opening)


def test_several_policies_are_ranked():
    ranking, *standings = verdict(results(a=(5, 1), b=(20, 5), c=(20, 1), d=(20, 5)))
    assert ranking.startswith("The ranking is 1. c; 2. b and d; 4. a.")
    assert [each[0] for each in standings] == list("cbda") and "c leads b on kicks" in standings[1]
    assert "too small to tell" in verdict(results(a=(20, 5), b=(20, 5), c=(20, 5)))[0]


def test_shuffling_on_the_spot_covers_no_distance():
    x = np.concatenate([np.linspace(0, 2, 100), 2 + 0.1 * np.sin(np.arange(300))])
    along_m = way(np.column_stack([x, 0 * x, 0 * x]), 0)[2]
    assert along_m == pytest.approx(x)


def test_each_metric_means_what_the_manual_says():
    manual = (ROOT / "docs/suites.md").read_text().replace("`", "")
    assert set(MEANINGS) == set(METRICS)
    for name, (meaning, _) in MEANINGS.items():
        assert re.search(rf"^\| {name} \|.* {re.escape(meaning[:-1])} \|$", manual, re.M), name
