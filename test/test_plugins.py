"""Users' own segments and tasks, from their own files."""

import pickle
from pathlib import Path

import pytest
from support import needs_ros

import go2_deploy
from go2_deploy.base import plugins
from go2_deploy.runtime.stack import Plan
from go2_deploy.sim.scene import load_scene

pytestmark = pytest.mark.usefixtures("no_plugins")

OWN = """\
import go2_deploy

@go2_deploy.segment
def pit(ground, length_m: float, depth_m=0.02):
    ground.step(-depth_m)
    ground.add("flat", length_m=length_m)
    ground.step(depth_m)
    ground.box((0.2, 0.2, 0.4), ahead_m=0.5, left_m=1)

@go2_deploy.task("turn")
def turning(robot, by_rad=0.3):
    yaw_rad = robot.drive(wz=0.8, for_s=1).true_yaw
    robot.note(yaw_rad=yaw_rad)
    return yaw_rad > by_rad
"""
SEGMENTS = "[{type: flat, length_m: 0.5}, {type: Pit, length_m: 0.5}]"
SUITE = f"""
policies: [blind]
seeds: 1
cases:
  - scenes: [{{name: own, segments: {SEGMENTS}}}]
    commands: [{{type: turn}}, {{type: turn, by_rad: 3}}]
"""


@pytest.fixture
def own(go2):
    Path("own.py").write_text(OWN)
    Path("pit.yaml").write_text(f"segments: {SEGMENTS}")
    Path("suite.yaml").write_text(SUITE)


def test_a_segment_builds_what_it_says(own):
    plugins.load([Path("own.py")])
    heights = load_scene("pit.yaml").ground_under([(0.3, 0.5, 1), (0.75, 0.5, 1), (1.5, 0, 1), (1.5, 1, 1)])
    assert heights == pytest.approx([0, -0.02, 0, 0.4])


def test_a_suites_workers_run_a_task_and_changed_code_is_another_suite(go2, own):
    from go2_deploy.evaluation.suites.plan import Request, load_plan

    ended = go2("suite", "suite.yaml", "--plugin=own.py", "--workers=1", "--json")
    enough, too_far = ended.json["runs"]
    assert (ended.status, enough["outcome"], too_far["outcome"], too_far["passed"]) == (1, "done", "failed", False)
    assert 0.3 < enough["notes"]["yaw_rad"] < 1.2 and "--plugin=" in enough["repeat"]
    assert [each["file"] for each in ended.json["plugins"]] == ["own.py"]
    assert load_plan(Request("suite.yaml")).header()["fingerprint"] == ended.json["fingerprint"]
    Path("own.py").write_text(OWN.replace("wz=0.8", "wz=0.7"))
    plugins.load([Path("own.py")])
    assert load_plan(Request("suite.yaml")).header()["fingerprint"] != ended.json["fingerprint"]


def test_a_file_beside_a_plugin_is_imported_and_hashed(go2, own):
    Path("pit_sizes.py").write_text("DEPTH_M = 0.1")
    Path("own.py").write_text("import pit_sizes\n" + OWN)
    plugins.load([Path("own.py")])
    assert [each["file"] for each in plugins.hashes()] == ["own.py", "pit_sizes.py"]


def test_a_function_defined_in_place_travels_with_its_code():
    @go2_deploy.task
    def answer(robot):
        return robot + 1

    from go2_deploy.evaluation.trials.tasks import TASKS

    assert pickle.loads(pickle.dumps(TASKS["answer"]))(1) == 2


@needs_ros
def test_each_process_that_builds_the_scene_gets_the_plugin(go2, own):
    plan = Plan(scene="pit.yaml", publish_map=True, plugins=(Path("own.py"),))
    others, controller = plan.commands()
    building = [each for each in [*others, controller, plan.viewer_command(False)] if "--scene=pit.yaml" in each]
    assert [each[0] for each in building] == ["sim", "map", "bridge", "view"]
    Path("own.py").write_text("raise ValueError('it was loaded')")
    for command in building:
        go2(*command).refused("own.py, line 1", "it was loaded")


@pytest.mark.parametrize(
    ("old", "new", "causes"),
    [
        ("def pit", "def def", ["own.py, line 4", "not valid Python"]),
        ("import go2_deploy", "import nothing_like_it", ["own.py, line 1", "ModuleNotFoundError"]),
        ("-depth_m", "1 / 0", ["own.py, line 5", "ZeroDivisionError"]),
        ("-depth_m", "float('nan')", ["own.py, line 5", "rise_m"]),
        ('"flat"', '"flta"', ["own.py, line 6", "Did you mean 'flat'?"]),
        ("ground.step(depth_m)", "while True: ground.add('stairs', steps=100)", ["line 7", "beyond the limit"]),
        ("def pit", "def stairs", ["own.py, line 3", "'stairs' is a built-in segment"]),
        ('task("turn")', 'segment("pit")', ["own.py, line 10", "a segment 'pit' already", "line 3"]),
        ("def pit", "def pits", ["pit.yaml: segments[1]", "Did you mean 'pits'?", "--plugin"]),
        ("length_m: float", "long_m: float", ["segments[1]", "unknown key 'length_m'", "'long_m' is missing"]),
        ("@go2", "# @go2", ["own.py: it adds nothing"]),
    ],
)
def test_a_mistake_is_named(go2, own, old, new, causes):
    Path("own.py").write_text(OWN.replace(old, new))
    go2("trial", "--scene=pit.yaml", "--plugin=own.py").refused(*causes)


def test_a_scene_runs_no_code_by_itself(go2, own):
    go2("trial", "--scene=pit.yaml").refused("'pit' is not known", "--plugin")
    go2("trial", "--plugin=pit.yaml").refused("ends in .py")
    go2("trial", "--plugin=absent.py").refused("absent.py", "No such file")
