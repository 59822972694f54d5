"""A suite scores a user's own planner."""

import math
from pathlib import Path

import numpy as np
import pytest
from support import DOMAIN, ROOT, needs_ros

import go2_deploy
from go2_deploy.base import plugins
from go2_deploy.evaluation.suites.job import jobs
from go2_deploy.evaluation.suites.plan import Request, load_plan

pytestmark = pytest.mark.usefixtures("own")

OWN = """\
import math
import numpy as np
import go2_deploy

@go2_deploy.planner
def slide(robot, short_m=0.15):
    sensors = robot.sensors
    while math.dist(sensors.position[:2], robot.goal[:2]) > short_m:
        x, y = robot.goal[:2] - sensors.position[:2]
        turn = math.atan2(y, x) - sensors.yaw
        sensors = robot.drive(0.5 * math.cos(turn), 0.5 * math.sin(turn))
    robot.note(clear=np.isinf(sensors.scan).sum(), walls=np.isfinite(sensors.scan_far).sum())
    robot.note(points=len(sensors.points), battery=sensors.battery, x=robot.origin[0], y=robot.origin[1])

@go2_deploy.planner
def stubborn(robot):
    for _ in range(100):
        try:
            robot.drive(for_s=60)
        except Exception:
            pass

@go2_deploy.planner
def cheat(robot):
    robot.sensors.true_position

@go2_deploy.planner
def one_step(robot):
    return 0.5, 0, 0

@go2_deploy.task
def look(robot):
    robot.note(nearest_m=np.nanmin(robot.state.scan), points=len(robot.state.points))
"""
TRIP = "planner: slide, places_m: [[1, 1], [0.2, 0]]"


@pytest.fixture
def own(go2, no_plugins):
    Path("own.py").write_text(OWN)
    plugins.load([Path("own.py")])


def suite(keys, scenes="office", more=""):
    Path("suite.yaml").write_text(
        f"seeds: 1\ncases: [{{scenes: [{scenes}], commands: [{{type: navigate, {keys}}}]{more}}}]"
    )
    return "suite.yaml"


def only_run(path, policy="blind"):
    (job,) = jobs(load_plan(Request(path, (policy,))), set(), {})
    return job.run(0)


def test_a_worker_runs_a_planner_that_has_the_lidar_even_with_a_blind_policy(go2):
    ended = go2("suite", suite(TRIP), "--plugin=own.py", "--policy=blind", "--runs=2", "--workers=1", "--json")
    there, back = ended.json["runs"]
    assert ended.status == 0 and {tuple(there["goal_m"]), tuple(back["goal_m"])} == {(1, 1), (0.2, 0)}
    assert math.dist(there["start_m"], back["goal_m"]) < 0.2 and "--plugin=" in there["repeat"]
    for run in (there, back):
        notes = run["notes"]
        assert run["outcome"] == "crossed" and run["goal_error_m"] < 0.25
        assert run["walked_m"] == pytest.approx(1.15, abs=0.2)
        assert notes["clear"] > 20 and notes["walls"] > 80 and notes["points"] > 200
        assert notes["battery"] == 1
        assert math.dist((notes["x"], notes["y"]), run["start_m"]) < 0.1


def test_the_truth_judges_a_planner():
    early = only_run(suite("planner: {type: slide, short_m: 5}, places_m: [[1, 1], [0.2, 0]]"))
    assert (early["outcome"], early["passed"]) == ("failed", False)
    assert early["goal_error_m"] == pytest.approx(1.28, abs=0.2) and "planner returned" in early["events"][-1]["event"]
    late = only_run(suite("planner: Stubborn, within_s: 1"))
    assert (late["outcome"], late["duration_s"]) == ("stuck", pytest.approx(1))


@pytest.mark.parametrize(
    ("name", "cause"), [("cheat", "own.py, line 25: AttributeError"), ("one_step", "must call robot.drive")]
)
def test_a_planners_mistake_is_an_error_of_its_run(name, cause):
    run = only_run(suite(f"planner: {name}"))
    assert run["outcome"] == "error" and cause in run["failures"][0]


def test_a_task_has_the_scan_too():
    Path("suite.yaml").write_text(
        "seeds: 1\ncases: [{scenes: [{name: office, start: {x_m: 1.9, y_m: 1.2}}], commands: [{type: look}]}]"
    )
    notes = only_run("suite.yaml", "student")["notes"]
    assert notes["nearest_m"] == pytest.approx(1.05, abs=0.2) and notes["points"] > 200


def test_seeds_in_a_row_make_every_trip():
    (condition,) = load_plan(Request(suite("planner: slide, places_m: [[0, 0], [2, 1], [5, 0], [0, 4]]"))).conditions
    trips = [condition.task.trip(condition.scene, seed) for seed in range(7, 19)]
    assert len({(each.origin.x_m, each.origin.y_m, *each.route_m()) for each in trips}) == 12
    assert len({each.origin.yaw_deg for each in trips}) > 3


def test_conditions_are_named_by_what_for_each_varies():
    def names(*arguments):
        return [each.name for each in load_plan(Request(suite(*arguments))).conditions]

    assert names("planner: slide", "{name: office, goal_m: $to}", ", for_each: {to: [[1, 1], [5, -0.5]]}") == [
        "office (goal_m 1,1), slide",
        "office (goal_m 5,-0.5), slide",
    ]
    assert names("planner: {type: slide, short_m: $m}", "flat", ", for_each: {m: [0.1, 0.2]}")[1] == (
        "flat, slide (short_m 0.2)"
    )
    long = np.arange(1, 25).reshape(-1, 2).tolist()
    assert names("planner: slide", "{name: flat, waypoints_m: $by}", f", for_each: {{by: [[], {long}]}}") == [
        "flat (waypoints_m #1), slide",
        "flat (waypoints_m #2), slide",
    ]


@pytest.mark.parametrize(
    ("keys", "scene", "causes"),
    [
        ("planner: slid", "flat", ["Did you mean 'slide'", "--plugin"]),
        ("within_m: 1", "flat", ["planner' is missing"]),
        ("planner: {short_m: 1}", "flat", ["planner's name"]),
        ("planner: {type: slide, short: 1}", "flat", ["Did you mean 'short_m'"]),
        ("planner: slide, places_m: [[0, 0]]", "flat", ["two places"]),
        ("planner: slide, places_m: [[0, 0], [0, 0.6]]", "flat", ["0.8 m apart"]),
        ("planner: slide, places_m: [[0, 0], [3, 2]]", "office", ["places_m: [3.0, 2.0]"]),
        (TRIP, "{name: flat, goal_m: [3, 0]}", ["places_m would replace its goal_m"]),
    ],
)
def test_a_bad_suite_is_refused_before_any_run(go2, keys, scene, causes):
    go2("suite", suite(keys, scene)).refused(*causes)


@pytest.mark.long
def test_a_cluster_scores_a_planner_as_local_workers_do():
    distributed = pytest.importorskip("distributed")
    path = suite(TRIP)
    here = go2_deploy.run_suite(path, workers=1)["runs"]
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        there = go2_deploy.run_suite(path, cluster=local.scheduler_address)["runs"]
    assert there == here and here[0]["passed"]


@pytest.mark.long
@needs_ros
def test_the_same_planner_drives_the_live_stack():
    (run,) = go2_deploy.run_suite(suite(TRIP), live=True, workers=1, domain=DOMAIN)["runs"]
    assert run["outcome"] == "crossed", run["failures"]
    assert run["notes"]["battery"] == 0.9
    assert run["notes"]["clear"] > 20 and run["notes"]["walls"] > 80 and run["notes"]["points"] > 200


@pytest.mark.long
def test_the_example_finds_its_way_between_rooms():
    plugins.load([ROOT / "examples/planner/shortest_way.py"])
    results = go2_deploy.run_suite(ROOT / "examples/planner/suite.yaml", runs=2, workers=1)
    assert all(run["passed"] and run["walked_m"] > 4 for run in results["runs"])


def test_a_goal_right_over_the_start_is_not_reached_from_below(go2):
    path = suite("planner: slide, places_m: [[1, 0, 0], [1, 0, 3.06]]", "storeys")
    runs = [job.run(0) for job in jobs(load_plan(Request(path, ("blind",), runs=2)), set(), {})]
    assert sorted(run["goal_m"][2] for run in runs) == pytest.approx([0, 3.06], abs=0.01)
    assert all("on the wrong floor" in str(run) and run["goal_error_m"] < 0.2 for run in runs)
    go2("trial", "--scene=storeys", "--goal=0,0,3.06").refused("as seen from above")
