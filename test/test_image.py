"""The compose file's services, run from the files that the Dockerfile makes on plain Debian. No engine runs."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from containers.compose import TOOLS, Project, services
from containers.image import Build, NotBuilt
from support import PATIENT, ROOT, awaited, eventually, walking

from go2_deploy import _core
from go2_deploy.base.client import Controller, Simulator

pytestmark = pytest.mark.long

STACK = ("sim", "guardian", "map", "controller", "bridge", "viewer")
PATIENTLY = [f"--config=/files/{PATIENT.name}"]
SIMULATED_TIME = {"sim": ["--speed=1"], "guardian": ["--sim-time"], "controller": ["--sim-time"]}
"""The services have no real-time priority here, so on a busy machine the robot would not wait for its controller."""
HOSTS_USER = 4321
"""One that the image does not know."""
LYING_M, STANDING_M = 0.15, 0.25


@pytest.fixture(scope="module")
def image():
    if os.getuid() or not all(map(shutil.which, TOOLS)):
        pytest.skip(f"it needs root, and {', '.join(TOOLS)}")
    try:
        return Build(services()["sim"]["build"], make=False).image()
    except NotBuilt:
        pytest.skip("the image is not built from these sources: make test-image")


@pytest.fixture
def files(tmp_path):
    folder = tmp_path / "my files"
    folder.mkdir()
    for path in (PATIENT, ROOT / "test/short_suite.yaml", ROOT / "test/containers/visitor.py"):
        shutil.copy(path, folder)
    return folder


@pytest.fixture
def out(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    os.chown(folder, HOSTS_USER, HOSTS_USER)
    return folder


@pytest.fixture
def packets_out():
    """Gives the tests' own network a cable that leads nowhere, and counts what is sent down it."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    steps = """
        link add cable type veth peer name nowhere
        link set cable addrgenmode none
        link set nowhere addrgenmode none
        address add 192.0.2.1/24 dev cable
        link set nowhere up
        link set cable up
    """
    subprocess.run(["ip", "-batch", "-"], input=steps, text=True, check=True)
    yield lambda: psutil.net_io_counters(pernic=True)["cable"].packets_sent
    subprocess.run(["ip", "link", "delete", "cable"], check=True)


def namespaces(container, kind):
    return Path(f"/proc/{container.init.pid}/ns/{kind}").stat().st_ino


def test_the_images_check_fails_when_a_package_of_messages_is_broken(spawn, image, files):
    command = "find /opt/go2 -name 'libnav_msgs*fastrtps*' -print -delete | grep -q . && python /opt/go2/check_ros.py"
    broken = Project(spawn, image, GO2_FILES=files).run("sim", user="root", command=["sh", "-c", command])
    ended = broken.process.end()
    assert ended.status == 1 and "nav_msgs" in ended.err, ended.err


def test_up_stands_the_robot_a_node_beside_it_drives_it_and_down_lays_it_down(spawn, image, files):
    project = Project(spawn, image, PATIENTLY, GO2_FILES=files, GO2_SCENE="flat")
    project.up(**SIMULATED_TIME)
    containers = [project.containers[name] for name in STACK]
    distinct = {kind: len({namespaces(each, kind) for each in containers}) for kind in ("net", "pid", "mnt", "ipc")}
    assert distinct == {"net": 1, "pid": len(STACK), "mnt": len(STACK), "ipc": len(STACK)}
    assert {each.init.uids().effective for each in containers} == {1000}
    assert Simulator(1).wait_for(bool, 0.5) is None
    assert "Read-only" in project.containers["bridge"].exec("touch", "/files/new").end().err

    visitor = project.run("bridge", command=["python", "/files/visitor.py"]).process
    visitor.says("driven")
    assert project.down() == dict.fromkeys(STACK, 0)
    seen = visitor.end().json
    assert seen["first_m"] > STANDING_M and seen["last_m"] < LYING_M
    assert "lying_down" in seen["modes"] and "emergency" not in seen["modes"]


def test_on_the_hosts_network_a_node_and_a_browser_reach_it_and_nothing_leaves(spawn, image, files, ros, packets_out):
    from geometry_msgs.msg import Twist, Vector3

    domain = os.environ["ROS_DOMAIN_ID"]
    project = Project(spawn, image, PATIENTLY, GO2_FILES=files, GO2_NETWORK="host", ROS_DOMAIN_ID=domain)
    project.up(**SIMULATED_TIME)
    simulator = Simulator(1)
    start_m = awaited(simulator).base.position.x
    ros.drive(
        walking(1),
        Twist(linear=Vector3(x=0.5)),
        lambda _: (truth := simulator.poll()) and truth.base.position.x > start_m + 0.5,
    )
    viewer = project.containers["viewer"].process
    viewer.says("Viewer: ")
    page = build_opener(ProxyHandler({})).open(re.search(r"Viewer: (\S+)", viewer.err)[1]).read()
    assert b'id="emergency_stop"' in page
    assert {each.laddr.ip for each in psutil.net_connections("tcp") if each.status == "LISTEN"} == {"127.0.0.1"}
    assert project.down() == dict.fromkeys(STACK, 0)
    assert packets_out() == 0


def test_the_trial_writes_a_report_that_the_hosts_user_owns(spawn, image, files, out):
    user = f"{HOSTS_USER}:{HOSTS_USER}"
    suite = "/files/short_suite.yaml"
    project = Project(spawn, image, PATIENTLY, GO2_FILES=files, GO2_OUT=out, GO2_USER=user, GO2_SUITE=suite)

    def unstalled():
        """A stalled run is never scored, so on a busy machine the same command is given again, and resumes."""
        ended = project.run("trial", "--only=step", "--json").process.end()
        return "machine stalled" not in ended.err and ended

    ended = eventually(unstalled, timeout_s=400)
    assert ended.status == 0, ended.err
    assert (ended.json["mode"], ended.json["runs"][0]["outcome"]) == ("live", "crossed")
    assert (out / "results/short_suite/report.html").exists()
    assert {(path.stat().st_uid, path.stat().st_gid) for path in out.rglob("*")} == {(HOSTS_USER, HOSTS_USER)}


def test_the_robots_service_takes_a_rehearsed_robot_over_and_leaves_it_lying(spawn, image, files, out):
    user = f"{HOSTS_USER}:{HOSTS_USER}"
    variables = {"GO2_FILES": files, "GO2_OUT": out, "GO2_USER": user, "GO2_INTERFACE": "lo", "GO2_POLICY": "blind"}
    spawn("sim", "--like-hardware", domain=0)
    awaited(Simulator(0), lambda truth: truth.sim_time_s > 1)
    robot = Project(spawn, image, PATIENTLY, **variables).run("robot", "--unchecked")
    with robot.process.stdin as typed:
        typed.write(b"release\n")
    robot.process.says("Ready")
    assert awaited(Controller(0)).status.mode == _core.Mode.passive
    eventually(lambda: list(out.glob("results/go2/flights/*.mcap")), "a flight recording")
    caching = "from go2_deploy.base.resources import cache_folder; cache_folder().mkdir(parents=True, exist_ok=True)"
    assert robot.exec("python", "-c", caching).end().status == 0
    robot.ask_to_stop()
    assert robot.await_end() == 0
