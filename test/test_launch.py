"""The launch files, and the other files that only ROS's own tools read. colcon_build.sh tries the installed ones."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer
import yaml
from support import ROOT, needs_ros

from go2_deploy.cli.commands import app

FILES = sorted(ROOT.glob("launch/*.launch.py"))
HARDWARE = "interface:=lo", "confirmed:=true"


def load(name, *arguments, **variables):
    command = [sys.executable, "-I", "-S", ROOT / "test/peers/load_launch_file.py", ROOT / "launch" / name, *arguments]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return subprocess.run(command, env=os.environ | {"PATH": path} | variables, capture_output=True, text=True)


def started(name, *arguments, **variables):
    loaded = load(name, *arguments, **variables)
    assert loaded.returncode == 0, loaded.stderr
    return json.loads(loaded.stdout)


def as_go2_up_reads(launched):
    assert launched["go2"]["cmd"][:2] == ["setpriv", "--pdeathsig=TERM"], "or it outlives a launch that is killed"
    _, name, *arguments = launched["go2"]["cmd"][2:]
    context = typer.main.get_command(app).commands[name].make_context(name, arguments)
    return context.params, context.args


def imported_by(paths):
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names


def test_the_launch_files_import_only_what_ros_has():
    assert imported_by(ROOT.glob("launch/*.py")) == {"launch", "launch_ros"}


@needs_ros
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_each_loads_without_our_dependencies_and_its_nodes_stay_on_this_computer(path):
    launched = started(path.name, *HARDWARE, ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET")
    given, _ = as_go2_up_reads(launched)
    assert (given["hardware"], given["external_sim"]) == ("hardware" in path.name, "external" in path.name)
    publisher = launched["robot_state_publisher"]
    assert publisher["parameters"][0]["robot_description"] == (ROOT / "config/go2.urdf").read_text()
    assert publisher["additional_env"] == {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    manual = (ROOT / "docs/ros.md").read_text()
    assert [name for name in launched["declared"] if f"`{name}" not in manual] == []


@needs_ros
def test_every_argument_reaches_go2_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.yaml").write_text("sim: {payload: {mass_kg: 1}}")
    values = {"scene": "my office.yaml", "start": "-2,1", "namespace": "dog", "interface": "lo", "config": "a.yaml"}
    switches = "publish_map", "camera", "confirmed", "unchecked", "shadow"
    launched = started(
        "sim.launch.py",
        *(f"{name}:={value}" for name, value in values.items()),
        *(f"{name}:={word}" for name, word in zip(switches, ("true", "True", "TRUE", "1", "1"), strict=True)),
        *("policy:=mpc, student", "speed:=2", "domain:=3", "params_file:=~/bridge.yaml", "rviz:=true"),
    )
    given, rest = as_go2_up_reads(launched)
    assert {name: str(given[name]) for name in values} == values
    assert all(given[name] for name in switches)
    assert '<link name="payload">' in launched["robot_state_publisher"]["parameters"][0]["robot_description"]
    assert (list(given["policy"]), float(given["speed"]), given["domain"]) == (["mpc", "student"], 2, 3)
    assert rest == ["--ros-args", "--params-file", str(Path.home() / "bridge.yaml")]
    assert launched["rviz2"]["arguments"] == ["-d", str(ROOT / "config/go2.rviz"), "-f", "map"]
    assert launched["rviz2"]["parameters"] == [{"use_sim_time": True}]
    assert float(launched["go2"]["sigterm_timeout"]) > 3600, "a SIGTERM sinks a robot that is balancing on stairs"


@needs_ros
def test_what_is_wrong_is_refused_before_anything_starts():
    assert "missing: interface, confirmed" in load("hardware.launch.py").stderr
    assert "shadow:=yes is neither" in load("hardware.launch.py", *HARDWARE, "shadow:=yes").stderr
    assert "Did you mean 'student'" in load("sim.launch.py", "policy:=studnet").stderr
    assert "go2 is not on the path" in load("sim.launch.py", PATH="").stderr


def test_package_xml_names_every_ros_package_that_is_used():
    declared = {each.text for each in ElementTree.parse(ROOT / "package.xml").findall("exec_depend")}
    imported = imported_by([*ROOT.glob("go2_deploy/ros/*.py"), *ROOT.glob("launch/*.py"), *ROOT.glob("examples/*.py")])
    of_ros = {name for name in imported if name.endswith(("_msgs", "_srvs", "_interfaces", "_ros", "rclpy"))}
    assert of_ros | {"launch", "robot_state_publisher", "rviz2"} <= declared


def test_rviz_can_give_amcl_its_pose_and_nav2_a_goal():
    """AMCL ignores a pose in any frame but the map's, and RViz sends it in its fixed frame."""
    shown = yaml.safe_load((ROOT / "config/go2.rviz").read_text())["Visualization Manager"]
    assert shown["Global Options"]["Fixed Frame"] == "map"
    topics = {each["Class"].partition("/")[2]: each["Topic"]["Value"] for each in shown["Tools"] if "Topic" in each}
    assert topics == {"SetInitialPose": "initialpose", "SetGoal": "goal_pose"}


def test_the_settings_for_jazzy_suit_the_later_nav2s():
    """Those throw on `error_code_names`, and send TwistStamped unless they are told otherwise."""
    nodes = yaml.safe_load((ROOT / "config/nav2-jazzy.yaml").read_text())
    assert "error_code_names" not in nodes["bt_navigator"]["ros__parameters"]
    servers = [f"{name}_server" for name in ("controller", "behavior", "docking", "following")]
    for name in (*servers, "velocity_smoother", "collision_monitor"):
        assert nodes[name]["ros__parameters"]["enable_stamped_cmd_vel"] is False, name
