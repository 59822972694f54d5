"""The real processes, on real DDS and UDP."""

import os
import pty
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from support import DOMAIN, alive, awaited, eventually, needs_ros, walking

from go2_deploy import _core, read_recording
from go2_deploy.base.client import Controller, Simulator
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.network import LOOPBACK, dds_settings
from go2_deploy.base.settings import load_settings
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording.reader import opened
from go2_deploy.runtime.control.teleop import Keyboard
from go2_deploy.viewer.recorded import read_recorded


@needs_ros
def test_the_demo_climbs_stairs_over_cmd_vel_and_replays(spawn, go2, tmp_path):
    ended = spawn("demo", "--scene=stairs_up", "--record=run.mcap", "--json").end()
    result = ended.json
    assert (ended.status, result["outcome"]) == (0, "crossed")
    assert result["climbed_m"] == pytest.approx(1.2, abs=0.15)
    assert 0 < result["estimator_error"] < 0.1
    assert set(result["processes"]) == {"sim", "guardian", "map", "bridge", "controller"}
    assert result["processes"]["bridge"]["received"] > 50 and result["processes"]["bridge"]["timeouts"] > 0
    assert result["processes"]["sim"]["rejected_commands"] == result["processes"]["controller"]["allocations"] == 0
    replayed = go2("replay", "run.mcap", "--json").json
    assert replayed["first_difference"] is None and not replayed["cut_short"]
    assert replayed["matching_steps"] > 2000
    run, shown = read_recording(tmp_path / "run.mcap"), read_recorded(tmp_path / "run.mcap")
    assert run["true_position"][-1, 2] > 1 and np.isfinite(run.samples("action")[1]).all()
    assert shown.scenery.ngeom > 8 and sum(frame.scan is not None for frame in shown.frames) > len(shown.frames) / 3


def loaded_by(code):
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_the_command_loads_nothing_heavy_until_a_process_needs_it():
    """Each of the stack's six processes pays for these, and the guardian needs none."""
    heavy = {"numpy", "mcap", "ssl", "mujoco", "onnxruntime", "rclpy"}
    loaded = loaded_by("import go2_deploy.cli.commands, go2_deploy.runtime.control.guardian")
    assert "typer" in loaded and not heavy & loaded
    loaded = loaded_by(
        "import go2_deploy.cli.main, go2_deploy.runtime.control.service\n"
        "from go2_deploy.base.settings import load_settings\n"
        "from go2_deploy.runtime.control.loading import load_lineup\n"
        "lineup = load_lineup(['student'], load_settings())\n"
        "assert lineup.fallback is lineup.rescue and lineup.fallback.name == 'blind'"
    )
    assert "typer" in loaded and not {"rich", *heavy} & loaded


def test_the_launcher_does_not_keep_the_scene_that_it_checked(spawn):
    stack = spawn("up", "--no-ros", "--policy=blind", "--scene=stairs_up")
    stack.says("starting sim")
    assert not [each.path for each in psutil.Process(stack.pid).memory_maps() if "libmujoco" in each.path]


def test_ctrl_c_lies_the_robot_down_and_leaves_nothing(spawn):
    stack = spawn("up", "--no-ros", "--policy=blind")
    controller, simulator = walking(), Simulator(DOMAIN)
    children = psutil.Process(stack.pid).children()
    stack.send_signal(signal.SIGINT)
    awaited(controller, lambda telemetry: telemetry.status.mode == _core.Mode.lying_down)
    awaited(simulator, lambda truth: truth.base.position.z < 0.2)
    assert stack.end().status == 0
    assert len(children) == 3 and not any(map(alive, children))


def test_sigterm_on_a_descent_sinks_the_robot_onto_the_steps(spawn):
    stack = spawn("up", "--no-ros", "--policy=blind", "--scene=stairs_down")
    controller = walking()

    def well_down(telemetry):
        controller.send(_core.VelocityCommand(_core.Twist(0.4)))
        return telemetry.status.odometry.pose.position.z < -0.1

    awaited(controller, well_down)
    stack.send_signal(signal.SIGTERM)
    assert awaited(controller, lambda telemetry: telemetry.status.sinking).status.ground == _core.Underfoot.uneven
    assert stack.end().status == 0


def test_the_launchers_death_leaves_nothing(spawn):
    stack = spawn("up", "--no-ros", config=None)
    awaited(Controller(DOMAIN))
    children = psutil.Process(stack.pid).children()
    stack.kill()
    eventually(lambda: not any(map(alive, children)), "the children's end")
    assert len(children) == 4


def test_a_dead_mapper_is_survived_and_a_dead_simulator_is_named(spawn):
    stack = spawn("up", "--no-ros", "--scene=flat")
    stack.says("Ready")
    controller = walking()
    awaited(controller, lambda telemetry: telemetry.status.map == _core.MapState.good)
    stack.child("map").kill()
    assert awaited(controller, lambda telemetry: telemetry.status.degraded).status.mode == _core.Mode.walking
    stack.says("'map' was killed by SIGKILL")
    spawn("map")
    assert awaited(controller, lambda telemetry: not telemetry.status.degraded).status.mode == _core.Mode.walking
    stack.child("sim").kill()
    stack.end().refused("'sim' was killed by SIGKILL", status=3)


def test_bad_input_stops_the_stack_before_the_controller_starts(spawn, tmp_path):
    (tmp_path / "broken.xml").write_text("<mujoco>")
    ended = spawn("up", "--no-ros", "--scene=broken.xml").end()
    ended.refused("broken.xml", "MuJoCo cannot load it")
    assert "standing up" not in ended.err


def test_with_no_lowstate_the_controller_names_where_it_looked(spawn, tmp_path):
    (tmp_path / "c.yaml").write_text("controller: {connect_timeout_s: 0.3}")
    spawn("controller", config="c.yaml").end().refused("No LowState", f"interface 'lo', domain {DOMAIN}", status=3)


def test_a_stopped_loop_has_counted_what_came_after_its_last_report():
    blind, dds = load_bundle("blind"), dds_settings(DOMAIN, LOOPBACK)
    loop = _core.LiveLoop(
        blind.robot.kind,
        load_settings().core(),
        Lineup(blind).core(),
        dds,
        onnxruntime_library(),
        _core.LinkSettings(),
        None,
    )
    try:
        awaited(controller := Controller(DOMAIN))
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(b"x", ("127.0.0.1", controller.port))
        controller.request(_core.Request.halt, 60)  # its answer shows that the datagram before it was read
    finally:
        loop.stop()
    assert loop.telemetry().datagrams.malformed == 1


def test_the_controller_counts_bad_datagrams_and_ends_in_damping(spawn):
    robot, process = _core.RobotEnd(dds_settings(DOMAIN, LOOPBACK)), spawn("controller", "--policy=blind", "--json")
    controller, standing = Controller(DOMAIN), _core.RobotState(q=[0, 0.8, -1.5] * 4)

    def stepped(condition):
        return eventually(lambda: robot.publish(standing) or condition())

    stepped(lambda: (telemetry := controller.poll()) and telemetry.status.has_state)
    spawn("controller", "--policy=blind").end().refused("Another controller", status=3)
    with socket.socket(type=socket.SOCK_DGRAM) as relay:
        relay.bind(("127.0.0.1", 0))
        sender = _core.Endpoint()
        for _ in range(2):
            sender.send(relay.getsockname()[1], _core.VelocityCommand())
        first, second = relay.recv(999), relay.recv(999)
        for datagram in (second, second, first, first[:5], b"x" * len(first)):
            relay.sendto(datagram, ("127.0.0.1", controller.port))
    stepped(lambda: controller.request(_core.Request.stand, 60) == _core.Verdict.accepted)
    stepped(lambda: min(robot.command().kp) > 0)
    eventually(lambda: process.terminate() or robot.publish(standing) or process.poll() is not None)
    eventually(lambda: (robot.command().kp, robot.command().kd) == ([0] * 12, [3] * 12), "damping")
    counts = process.end().json["datagrams"]
    assert [counts[kind] for kind in ("repeated", "out_of_order", "malformed", "foreign")] == [1] * 4
    assert robot.rejected == 0


def test_states_that_come_in_bursts_all_reach_the_controller_and_replay(spawn, go2, tmp_path):
    robot = _core.RobotEnd(dds_settings(DOMAIN, LOOPBACK))
    process, controller = spawn("controller", "--policy=blind", "--record=run.mcap"), Controller(DOMAIN)

    def publish(ticks_ms):
        for tick_ms in ticks_ms:
            robot.publish(_core.RobotState(q=[0, 0.8 + tick_ms * 1e-4, -1.5] * 4, tick_ms=tick_ms))

    eventually(lambda: publish([2]) or ((telemetry := controller.poll()) and telemetry.status.has_state))
    for first_ms in range(4, 404, 40):
        publish(range(first_ms, first_ms + 40, 2))
        awaited(controller, lambda telemetry, last_ms=first_ms + 38: telemetry.status.state.tick_ms == last_ms)
    process.stop()
    with opened(tmp_path / "run.mcap") as recording:
        states = [step.state for batch in recording.batches() for step in recording.decoder.decode(batch.steps)]
    assert {state["tick_ms"] for state in states if state is not None} == set(range(2, 404, 2))
    assert np.diff(read_recording(tmp_path / "run.mcap")["time_s"]).min() > 0
    assert go2("replay", "run.mcap", "--json").json["first_difference"] is None


def test_a_held_key_drives_until_its_repeats_stop():
    keyboard = Keyboard(0.4)
    keyboard.type("+\x1b[A", 0.0)
    assert keyboard.command(0.5).twist.vx == 0.5
    keyboard.type("W", 0.5)
    assert keyboard.command(0.6).lifetime_s == pytest.approx(0.05)
    assert keyboard.command(0.7) is None
    assert keyboard.type("e x", 1.0) == [_core.Request.halt, _core.Request.emergency_stop]
    assert keyboard.command(1.0) is None


def test_teleop_drives_and_stops_from_a_terminal(spawn, go2):
    spawn("up", "--no-ros", "--policy=blind")
    keys, terminal = pty.openpty()
    controller, teleop = (
        walking(),
        spawn.command(sys.executable, "-m", "go2_deploy", "teleop", f"--domain={DOMAIN}", stdin=terminal),
    )
    teleop.says("walking")
    command = awaited(controller, lambda t: os.write(keys, b"w") and t.status.command.twist.vx == 0.4).status.command
    assert command.source == _core.Source.teleop
    awaited(controller, lambda telemetry: telemetry.status.command.twist.vx == 0)
    os.write(keys, b"x")
    awaited(controller, lambda telemetry: telemetry.status.trip == _core.Trip.operator_stop)
    assert teleop.stop().status == 0
    go2("mode", "stand", "--domain", DOMAIN).refused("reset it first", status=1)
    go2("health", "controller", "--domain", DOMAIN, "--timeout", 0.2).refused("no sign of health", status=1)
    assert go2("mode", "reset", "--domain", DOMAIN).out == "passive\n"
    go2("teleop").refused("needs a terminal")


@pytest.mark.skipif(not any(Path("/usr/lib").glob("*/libddsc.so*")), reason="the system has no Cyclone DDS")
def test_it_walks_on_the_systems_cyclone_as_on_an_arm_computer(spawn, monkeypatch, tmp_path):
    monkeypatch.setenv("CYCLONEDDS_HOME", str(tmp_path))
    assert "CYCLONEDDS_HOME" in spawn("sim").end().err
    monkeypatch.setenv("CYCLONEDDS_HOME", "/usr")
    stack = spawn("up", "--no-ros", "--policy=blind")
    walking()
    loaded = {each.path for each in stack.child("controller").memory_maps() if "libddsc" in each.path}
    assert loaded and all(path.startswith("/usr/lib") for path in loaded)
    assert stack.stop().status == 0
