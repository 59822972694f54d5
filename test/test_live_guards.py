"""Faults on the wire, the guardian, and the flight recorder. The C++ tests have each guard's timing."""

import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from rehearsal import Rehearsal
from support import DOMAIN, alive, awaited, eventually

from go2_deploy import _core
from go2_deploy._core import Concern, Limit, Mode, Ownership, Request, Source, Trip, Verdict
from go2_deploy.base.client import Controller
from go2_deploy.base.network import LOOPBACK, dds_settings
from go2_deploy.base.settings import load_settings

DAMPING = ([0] * 12, [3] * 12)


def gains(wire):
    command = wire.command()
    return command.kp, command.kd


@pytest.fixture
def rehearsed(spawn, tmp_path):
    """The robot, its stack, and what its motors are sent."""
    robot = Rehearsal(spawn, tmp_path)
    return robot, robot.up("--policy=blind"), _core.RobotEnd(dds_settings(DOMAIN, LOOPBACK))


def kept(tmp_path, cause="*"):
    return sorted((tmp_path / "state/go2/flights").glob(f"trip-*-{cause}.mcap"), key=lambda path: path.stat().st_size)


def replays(go2, path, cut_short=False):
    replayed = go2("replay", path, "--json").json
    return replayed["first_difference"] is None and replayed["matching_steps"] and replayed["cut_short"] == cut_short


def test_each_fault_damps_the_motors_until_a_reset_and_is_recorded(rehearsed, go2, tmp_path):
    robot, stack, wire = rehearsed
    trips = {
        "motor_lost": Trip.motor_lost,
        "motor_error": Trip.motor_error,
        "remote_stop": Trip.operator_stop,
        "command_timeout": Trip.command_timeout,
        "stray_command": Trip.second_writer,
    }
    assert robot.controller.request(Request.stand, 60) == Verdict.accepted
    for fault, trip in trips.items():
        eventually(lambda: gains(wire) != DAMPING)
        robot.inject(fault)
        assert robot.until(lambda status: status.mode == Mode.emergency).trip == trip
        eventually(lambda: gains(wire) == DAMPING)
        robot.inject(fault, 0)
        robot.until(lambda status: not status.state.remote.keys and status.ownership == Ownership.owned)
        eventually(lambda trip=trip: kept(tmp_path, trip.name))
        robot.reset()
        eventually(lambda: robot.controller.request(Request.stand, 60) == Verdict.accepted)
        robot.until(lambda status: status.mode != Mode.emergency)
    assert stack.stop().status == 0
    for trip in trips.values():
        assert replays(go2, kept(tmp_path, trip.name)[0]), trip


def test_the_remote_outranks_commands_and_without_it_the_robot_halts_and_does_not_stand_up(rehearsed):
    robot, _, _ = rehearsed
    robot.inject("remote_lost")
    robot.until(lambda status: status.remote_lost)
    assert robot.controller.request(Request.stand, 60) == Verdict.no_remote
    robot.inject("remote_lost", 0)
    robot.until(lambda status: not status.remote_lost)
    robot.walk()
    robot.inject("remote_forward")
    assert robot.drive(-0.3, lambda status: status.command.twist.vx == 0.3).command.source == Source.remote
    robot.inject("remote_lost")
    lost = robot.drive(0.3, lambda status: status.remote_lost and status.command.twist.vx == 0)
    assert (lost.mode, lost.command.limit) == (Mode.walking, Limit.remote_lost)


def test_a_hot_robot_lies_down_and_its_recording_from_mid_stride_replays(rehearsed, go2, tmp_path):
    robot, stack, _ = rehearsed
    robot.walk()
    robot.inject("low_battery")
    assert robot.until(lambda status: status.battery == Concern.warning).mode == Mode.walking
    # By then the first recording has given way to one that began while it walked.
    flights = tmp_path / "state/go2/flights"
    assert robot.drive(0.3, lambda _: any(flights.glob("recent-*-3.mcap"))).mode == Mode.walking
    robot.inject("hot")
    assert robot.until(lambda status: status.mode == Mode.passive).trip == Trip.none
    assert robot.controller.request(Request.stand, 60) == Verdict.unfit
    assert stack.stop().status == 0
    assert replays(go2, kept(tmp_path, "must_rest")[0])


def test_a_second_writer_is_left_alone_but_for_an_operators_stop_and_damped_once_it_ends(rehearsed):
    robot, _, wire = rehearsed
    robot.inject("switcher_stuck")
    robot.until(lambda status: status.trip == Trip.second_writer)
    eventually(lambda: robot.writers() == 1 and robot.controller.request(Request.reset, 60) == Verdict.not_owner)
    assert robot.controller.request(Request.emergency_stop, 60) == Verdict.accepted
    assert robot.writers() == 2
    robot.inject("switcher_stuck", 0)
    eventually(lambda: robot.writers() == 1 and gains(wire) == DAMPING)


@pytest.mark.parametrize("presses", [2, 4])
def test_quick_ctrl_cs_damp_the_robot_without_waiting_for_it_to_lie_down(rehearsed, presses):
    robot, stack, wire = rehearsed
    robot.walk()
    eventually(lambda: gains(wire)[0][0] > 0)
    # Different signals do not merge, and a frozen launcher gets them all at once.
    psutil.Process(stack.pid).suspend()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGUSR1)[:presses]:
        stack.send_signal(number)
    stack.send_signal(signal.SIGCONT)
    stack.end()
    assert gains(wire) == DAMPING
    robot.controller.poll()
    assert robot.controller.latest.status.mode != Mode.passive


def test_go2_up_damps_the_motors_itself_when_the_controller_and_the_guardian_are_both_killed(rehearsed):
    robot, stack, wire = rehearsed
    robot.walk()
    eventually(lambda: gains(wire)[0][0] > 0)
    for child in (stack.child("guardian"), stack.child("controller")):
        child.kill()
    stack.end().refused("'controller' was killed", "last command was damping", status=3)
    assert gains(wire) == DAMPING


def test_a_frozen_guardian_is_reported_in_simulation(spawn):
    stack = spawn("up", "--no-ros", "--policy=blind")
    stack.says("Ready")
    awaited(Controller(DOMAIN), lambda telemetry: telemetry.guarded)
    stack.child("guardian").suspend()
    stack.says("The guardian does not answer")


def test_the_stricter_of_two_limits_holds_on_hardware():
    tight = {"max_speed": 0.1, "state_timeout_s": 0.02, "require_remote": True}
    loose = {"max_speed": 0.5, "state_timeout_s": 0.2, "require_remote": False}
    for changes in ({"controller": tight, "hardware": loose}, {"controller": loose, "hardware": tight}):
        assert load_settings().changed(changes).on_hardware().controller.model_dump(include=set(tight)) == tight
    assert load_settings().changed({"hardware": {"max_speed": 0.5}}).overruled_on_hardware() == []
    assert load_settings().changed({"controller": {"max_speed": 1}}).overruled_on_hardware() == [
        "controller.max_speed is 1.0, but the stricter hardware.max_speed of 0.3 holds"
    ]


def test_the_guardian_damps_a_frozen_controller_which_then_does_not_fight_it(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path, controller={"guardian_timeout_s": 2})
    stack, wire = robot.up("--policy=blind"), _core.RobotEnd(dds_settings(DOMAIN, LOOPBACK))
    robot.walk()
    eventually(lambda: gains(wire)[0][0] > 0)
    stack.child("controller").suspend()
    eventually(lambda: gains(wire) == DAMPING)
    stack.child("controller").resume()
    robot.until(lambda status: status.trip == Trip.guardian)
    eventually(lambda: robot.writers() == 1)
    assert gains(wire) == DAMPING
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
    assert not alive(guardian)
    awaited(robot.simulator, lambda truth: truth.base.position.z < 0.2)
    assert replays(go2, kept(tmp_path, "killed")[-1], cut_short=True)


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
        "--unchecked",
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
