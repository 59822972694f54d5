"""Each compose service's own command and health check, as plain processes. test_image.py comes nearer, as root."""

import os
import re
import shutil
import sys

import pytest
import yaml
from containers.image import instructions
from support import DOMAIN, PATIENT, ROOT, awaited, eventually, walking

from go2_deploy import _core
from go2_deploy.base.client import Simulator
from go2_deploy.base.network import LOOPBACK_XML

SERVICES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
STEPS = instructions(ROOT / "docker/Dockerfile")


def as_process(words, *more, **variables):
    words = [re.sub(r"\$\{(\w+):-(.*?)\}", lambda match: variables.get(match[1], match[2]), word) for word in words]
    return [sys.executable, "-m", "go2_deploy", *words[words.index("go2") + 1 :], f"--domain={DOMAIN}", *more]


@pytest.fixture
def image_environment():
    """The Dockerfile's, but for where the files are."""
    line = dict(STEPS)["ENV"]
    variables = dict(pair.replace("/opt/go2", str(ROOT / "docker")).split("=") for pair in line.split()[1:])
    variables["CYCLONEDDS_URI"] = LOOPBACK_XML
    return {name: value for name, value in os.environ.items() if name != "ROS_AUTOMATIC_DISCOVERY_RANGE"} | variables


def test_compose_and_the_dockerfile_have_the_same_base_by_default():
    name, default = dict(STEPS)["ARG"].split("=")
    assert SERVICES["sim"]["build"]["args"] == {name: f"${{GO2_BASE:-{default}}}"}


@pytest.mark.parametrize("path", ["docker/install.sh", ".github/workflows/ci.yaml"])
def test_ros_packages_are_added_only_after_an_upgrade(path):
    text = (ROOT / path).read_text()
    jobs = [str(job) for job in yaml.safe_load(text)["jobs"].values()] if path.endswith(".yaml") else [text]
    adding = [job for job in jobs if "ros-$ROS_DISTRO-" in job]
    assert adding and all(job.index("apt-get dist-upgrade") < job.index("apt-get install") for job in adding)


@pytest.mark.long
def test_the_services_become_healthy_drive_and_stop_lying_down(spawn, ros, image_environment):
    from geometry_msgs.msg import Twist, Vector3

    def healthy(name, *more):
        return (
            spawn.command(*as_process(SERVICES[name]["healthcheck"]["test"], *more), env=image_environment).end().status
            == 0
        )

    assert not healthy("bridge", "--timeout=0.2")
    running = {}
    for name, service in SERVICES.items():
        if "profiles" not in service:
            assert set(service.get("depends_on", [])) <= set(running)
            running[name] = spawn.command(*as_process(service["command"], f"--config={PATIENT}"), env=image_environment)
    running["viewer"].says("Viewer: ")
    for name in running.keys() - {"viewer"}:
        eventually(lambda name=name: healthy(name), name)
    controller, simulator = walking(), Simulator(DOMAIN)
    ros.drive(
        controller, Twist(linear=Vector3(x=0.5)), lambda _: (truth := simulator.poll()) and truth.base.position.x > 0.5
    )
    assert [running[name].stop().status for name in ("viewer", "bridge", "controller", "map", "guardian")] == [0] * 5
    assert controller.poll().status.mode != _core.Mode.emergency
    awaited(simulator, lambda truth: truth.base.position.z < 0.15)
    assert running["sim"].stop().status == 0


@pytest.mark.long
def test_the_trial_runs_a_live_suite_that_agrees_with_lockstep(spawn, ros, go2, tmp_path, image_environment):
    shutil.copy(ROOT / "test/short_suite.yaml", tmp_path)
    command = as_process(
        SERVICES["trial"]["command"], f"--config={PATIENT}", "--only=step", "--json", GO2_SUITE="short_suite.yaml"
    )
    # A stalled run is never scored, so on a busy machine the same command is given again, and resumes.
    live = eventually(
        lambda: "machine stalled" not in (ended := spawn.command(*command, env=image_environment).end()).err and ended,
        timeout_s=400,
    )
    assert live.status == 0
    assert (tmp_path / "results/short_suite/report.html").exists()
    run, twin = (
        live.json["runs"][0],
        go2("suite", "short_suite.yaml", "--only=step", "--runs=1", "--json").json["runs"][0],
    )
    assert (live.json["mode"], run["outcome"]) == ("live", "crossed")
    assert run["mean_speed"] == pytest.approx(twin["mean_speed"], abs=0.06)
    assert run["torque_rms_nm"] == pytest.approx(twin["torque_rms_nm"], rel=0.2)
