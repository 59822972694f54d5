"""Faults on the wire, the guardian, and the flight recorder. The C++ tests have each guard's timing."""

import shutil
import subprocess
import sys

import pytest
from rehearsal import Rehearsal
from support import DOMAIN, alive, awaited, eventually

from go2_deploy import _core
from go2_deploy._core import Concern, Limit, Mode, Request, Source, Trip, Verdict
from go2_deploy.libraries import LOOPBACK, dds_settings

DAMPING = ([0] * 12, [3] * 12)


def gains(wire):
    command = wire.command()
    return command.kp, command.kd


def test_faults_in_lowstate_reach_their_guards_and_the_flight_recorder(spawn, go2, tmp_path):
    robot = Rehearsal(spawn, tmp_path)
    stack, wire = robot.up("--policy=blind"), _core.RobotEnd(dds_settings(DOMAIN, LOOPBACK))
    trips = {"motor_lost": Trip.motor_lost, "motor_error": Trip.motor_error, "remote_stop": Trip.operator_stop}
    for fault, trip in trips.items():
        eventually(lambda: robot.controller.request(Request.stand, 60) == Verdict.accepted)
        eventually(lambda: gains(wire) != DAMPING)
        robot.inject(fault)
        assert robot.until(lambda status: status.mode == Mode.emergency).trip == trip
        eventually(lambda: gains(wire) == DAMPING)
        robot.inject(fault, 0)
        robot.until(lambda status: not status.state.remote.keys)
        robot.reset()

    robot.walk()
    robot.inject("remote_forward")
    assert robot.drive(-0.3, lambda status: status.command.twist.vx == 0.3).command.source == Source.remote
    robot.inject("remote_lost")
    lost = robot.drive(0.3, lambda status: status.remote_lost and status.command.twist.vx == 0)
    assert (lost.mode, lost.command.limit) == (Mode.walking, Limit.remote_lost)
    for fault in ("remote_forward", "remote_lost"):
        robot.inject(fault, 0)
    # The next recording has begun by then, in mid-stride.
    robot.drive(0.3, lambda _: any((tmp_path / "state/go2/flights").glob("trip-*")))
    robot.inject("low_battery")
    assert robot.until(lambda status: status.battery == Concern.warning).mode == Mode.walking
    robot.inject("hot")
    assert robot.until(lambda status: status.mode == Mode.passive).trip == Trip.none
    assert robot.controller.request(Request.stand, 60) == Verdict.unfit

    robot.inject("second_writer")
    robot.until(lambda status: status.trip == Trip.second_writer)
    robot.inject("second_writer", 0)
    assert robot.controller.request(Request.reset, 60) == Verdict.not_owner
    assert robot.writers() == 0
    assert stack.stop().status == 0

    kept = sorted((tmp_path / "state/go2/flights").glob("trip-*"), key=lambda path: path.stat().st_mtime)
    assert kept[0].name.endswith("motor_lost.mcap") and kept[-1].name.endswith("second_writer.mcap")
    for path in kept:
        replayed = go2("replay", path, "--json").json
        assert replayed["first_difference"] is None and replayed["matching_steps"] > 500


def test_the_guardian_damps_a_frozen_controller_which_then_does_not_fight_it(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path, controller={"guardian_timeout_s": 2})
    stack, wire = robot.up("--policy=blind"), _core.RobotEnd(dds_settings(DOMAIN, LOOPBACK))
    robot.walk()
    eventually(lambda: gains(wire)[0][0] > 0)
    stack.child("controller").suspend()
    eventually(lambda: gains(wire) == DAMPING)
    stack.child("controller").resume()
    robot.until(lambda status: status.trip == Trip.guardian)
    assert robot.writers() == 1 and gains(wire) == DAMPING
    stack.says("The controller fell silent")


def test_the_guardian_damps_a_killed_controller_whose_last_seconds_are_on_disk(spawn, go2, tmp_path):
    robot = Rehearsal(spawn, tmp_path, controller={"guardian_timeout_s": 2})
    stack, wire = robot.up("--policy=blind"), _core.RobotEnd(dds_settings(DOMAIN, LOOPBACK))
    robot.walk()
    eventually(lambda: gains(wire)[0][0] > 0)
    guardian = stack.child("guardian")
    stack.child("controller").kill()
    eventually(lambda: gains(wire) == DAMPING)
    stack.end().refused("'controller' was killed", status=3)
    assert not alive(guardian) and awaited(robot.simulator).base.position.z < 0.2
    longest = max((tmp_path / "state/go2/flights").glob("recent-*"), key=lambda path: path.stat().st_size)
    replayed = go2("replay", longest, "--json").json
    assert replayed["first_difference"] is None and replayed["cut_short"]


def test_a_full_disk_disturbs_nothing_and_a_lost_guardian_lays_the_robot_down(spawn, tmp_path):
    (tmp_path / "disk").mkdir()
    robot = Rehearsal(spawn, tmp_path, hardware={"flight_folder": "disk"})
    mount = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o size=64k none disk && exec "$@"',
        "-",
    ]
    if not shutil.which("unshare") or subprocess.run([*mount, "true"], cwd=tmp_path, check=False).returncode:
        pytest.skip("no small disk can be mounted")
    flags = [
        "--hardware",
        "--confirmed",
        "--no-ros",
        "--no-viewer",
        "--policy=blind",
        f"--domain={DOMAIN}",
        f"--config={robot.config}",
    ]
    stack = spawn.command(*mount, sys.executable, "-m", "go2_deploy", "up", *flags)
    stack.says("No space left on device")
    robot.walk()
    assert robot.drive(0.3, lambda status: status.odometry.pose.position.x > 0.3).mode == Mode.walking
    stack.child("guardian").kill()
    assert robot.until(lambda status: status.mode == Mode.passive).trip == Trip.none
    assert stack.stop().status == 0
