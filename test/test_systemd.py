"""The example unit: systemd's own check of it, and its command line against the rehearsed robot."""

import configparser
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

import pytest
from rehearsal import Rehearsal
from support import DOMAIN, ROOT, alive, awaited, eventually

from go2_deploy import _core

UNIT = ROOT / "examples/systemd/go2.service"
GO2 = Path(sys.executable).with_name("go2")
LYING_M, STANDING_M = 0.15, 0.25


@pytest.fixture
def service():
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(UNIT)
    return unit["Service"]


def command_of(service, **changes):
    """Its words and its variables. As in systemd, `$NAME` becomes several words, and `${NAME}` stays one."""
    variables = dict(pair.split("=", 1) for pair in shlex.split(service["Environment"]))
    assert changes.keys() <= variables.keys()
    variables |= changes
    words = [GO2]
    for word in shlex.split(service["ExecStart"])[1:]:
        expanded = Template(word).substitute(variables)
        words += shlex.split(expanded) if word[0] == "$" and word[1] != "{" else [expanded]
    return words, variables


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_no_fault_in_the_unit(service, tmp_path):
    copy = tmp_path / UNIT.name
    copy.write_text(UNIT.read_text().replace(service["ExecStart"].split()[0], str(GO2)))
    ended = subprocess.run(["systemd-analyze", "verify", copy], capture_output=True, text=True)
    # A key or a value that it does not know is only a warning.
    assert ended.returncode == 0 and UNIT.name not in ended.stdout + ended.stderr, ended.stderr


def test_systemd_runs_and_signals_only_go2_up_and_kills_nothing(service):
    assert (service["KillMode"], service["SendSIGKILL"]) == ("mixed", "no")
    assert [key for key in service if key.startswith("exec")] == ["execstart"]


@pytest.mark.long
def test_its_command_leaves_the_robot_down_at_boot_and_after_each_kind_of_restart(service, spawn, ros, tmp_path):
    from geometry_msgs.msg import Twist, Vector3

    robot = Rehearsal(spawn, tmp_path)
    words, variables = command_of(
        service,
        INTERFACE="lo",
        POLICY="blind",
        ROS_DOMAIN_ID=os.environ["ROS_DOMAIN_ID"],
        OPTIONS=f"--unchecked --domain={DOMAIN} --config={robot.config}",
    )

    def start():
        """Navigation is already asking it to go, and for three seconds of its own time the robot must lie."""
        stack = spawn.command(*words, env=os.environ | variables, stdin=subprocess.DEVNULL)
        stack.says("Ready")
        forward = Twist(linear=Vector3(x=0.3))
        ros.drive(robot.controller, forward, lambda command: command.requested.vx > 0)
        until_s = awaited(robot.simulator).sim_time_s + 3
        while (truth := awaited(robot.simulator)).sim_time_s < until_s:
            ros.publish("cmd_vel", forward)
            assert truth.base.position.z < LYING_M
            assert robot.until(bool).mode == _core.Mode.passive
        return stack

    def stand():
        robot.walk()
        awaited(robot.simulator, lambda truth: truth.base.position.z > STANDING_M)

    def restarts(stack):
        assert service["Restart"] == "on-failure"
        return str(stack.end().status) not in ("0", *service["RestartPreventExitStatus"].split())

    # A real robot stands up on its own controller when it is switched on.
    robot.inject("remote_stand", 0.2)
    awaited(robot.simulator, lambda truth: truth.base.position.z > STANDING_M)
    stack = start()

    stand()
    stack.child("controller").kill()
    assert restarts(stack)
    stack = start()

    stand()
    orphans = [child for child, _ in stack.descendants()]
    stack.kill()
    robot.until(lambda status: status.mode == _core.Mode.lying_down)
    eventually(lambda: not any(map(alive, orphans)), "the end of the orphans")
    assert restarts(stack)
    stack = start()

    stand()
    stack.terminate()
    robot.until(lambda status: status.mode == _core.Mode.lying_down)
    assert not restarts(stack)
    awaited(robot.simulator, lambda truth: truth.base.position.z < LYING_M)
