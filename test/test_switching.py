"""Several policies in one controller, and the switch between them."""

import csv
import shutil
from itertools import groupby

import numpy as np
import pytest
import yaml
from rehearsal import Rehearsal
from support import DOMAIN, awaited, eventually, needs_ros, terrain, walking, xyz
from test_viewer import press, says, visit

import go2_deploy
from go2_deploy import _core
from go2_deploy._core import Limit, Mode, Request, Runaway, Verdict
from go2_deploy.base import resources
from go2_deploy.base.client import present_policy
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError
from go2_deploy.evaluation.comparison.twin import lineup_of
from go2_deploy.evaluation.trials.rig import COMMAND_PERIOD_S, lockstep_rig
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for_several
from go2_deploy.sim.scene import load_scene
from go2_deploy.viewer.recorded import read_recorded

ODD_NAME = '<b>stiff, "low"'
FORWARD = _core.VelocityCommand(_core.Twist(0.5), 2 * COMMAND_PERIOD_S)


def stiff_and_low(parent, name=ODD_NAME):
    """`blind`, with other gains and another pose."""
    folder = shutil.copytree(resources.shipped("policies")["blind"], parent / name)
    description = yaml.safe_load((folder / "deploy.yaml").read_text())
    for joint in description["joints"]:
        joint["kp"] = 40.0
        joint["default_rad"] *= 1.15
    (folder / "deploy.yaml").write_text(yaml.safe_dump(description))
    return folder


def in_turn(names):
    return [name for name, _ in groupby(names)]


def rig_of(*policies, scene="flat", record=None):
    settings = load_settings()
    lineup = lineup_for_several([load_bundle(str(each)) for each in policies], settings)
    return lockstep_rig(load_scene(str(scene)), lineup, settings, 0, record)


def drive_until(rig, condition, longest_s=15):
    for _ in range(round(longest_s / COMMAND_PERIOD_S)):
        rig.drive(FORWARD)
        if condition():
            return
    pytest.fail(f"not reached, with the limit {rig.status().command.limit.name}")


def roughness(rig, duration_s=2):
    """The greatest change within 20 ms of any joint's torque, and the trunk's greatest acceleration over that time."""
    torques = []
    velocities = []
    for _ in range(round(duration_s / _core.STEP_S)):
        rig.advance(_core.STEP_S)
        torques.append(rig.status().state.torque)
        velocities.append(xyz(rig.truth().velocity))
    torque_changes = np.subtract(torques[10:], torques[:-10])
    velocity_changes = np.subtract(velocities[10:], velocities[:-10])
    return np.abs(torque_changes).max(), np.linalg.norm(velocity_changes, axis=1).max() / 0.02


@pytest.mark.parametrize("first", ["student", "mpc"])
@pytest.mark.parametrize("mode", [Mode.walking, Mode.standing])
def test_a_switch_and_the_way_back_are_gentle_and_the_robot_walks_on(tmp_path, first, mode):
    with rig_of(first, stiff_and_low(tmp_path)) as rig:
        rig.bring_up()
        if mode == Mode.standing:
            rig.request(Request.stand)
        rig.wait(2)
        for place in (1, 0):
            assert rig.lockstep.choose_policy(place) == Verdict.accepted
            torque_change_nm, acceleration = roughness(rig)
            assert torque_change_nm < 3.5 and acceleration < 3
            status = rig.status()
            assert (status.policy, status.switching, status.mode) == (place, False, mode)
            rig.wait(0.5)
        rig.request(Request.walk)
        drive_until(rig, lambda: rig.truth().base.position.x > 0.5)
        assert rig.status().runaway == Runaway.none


def test_a_shove_ends_the_crossfade_at_once_and_the_robot_stays_up():
    with rig_of("mpc", "student") as rig:
        rig.bring_up()
        rig.wait(1)
        assert rig.lockstep.choose_policy(1) == Verdict.accepted
        rig.wait(0.1)
        rig.push(_core.Vec3(0, 0.75, 0))
        rig.wait(0.4)
        assert not rig.status().switching
        rig.wait(1.5)
        assert rig.status().mode == Mode.walking


def test_policies_that_stand_by_change_nothing():
    ends = []
    for policies in (["student"], ["student", "mpc", "blind"]):
        with rig_of(*policies) as rig:
            rig.bring_up()
            drive_until(rig, lambda rig=rig: rig.truth().base.position.x > 0.5)
            ends.append((xyz(rig.truth().base.position), rig.lockstep.motors().q))
    assert ends[0] == ends[1]


@pytest.fixture(scope="module")
def relay_race(tmp_path_factory):
    """`mpc` walks to a flight of stairs, `student` climbs it, and a third takes over at the top."""
    folder = tmp_path_factory.mktemp("switching")
    stairs = "{type: stairs, steps: 4, rise_m: 0.15, tread_m: 0.25}"
    scene = terrain(folder, "{type: flat, length_m: 1.2}", stairs, "{type: flat, length_m: 4}")
    verdicts = {}
    with rig_of("mpc", "student", stiff_and_low(folder), scene=scene, record=folder / "run.mcap") as rig:
        rig.bring_up()
        drive_until(rig, lambda: rig.status().command.twist.vx > 0.3)
        verdicts["on the way"] = rig.lockstep.choose_policy(1)
        drive_until(rig, lambda: rig.status().command.limit == Limit.obstacle)
        rig.wait(2)
        verdicts["at the foot"] = rig.lockstep.choose_policy(1)
        drive_until(rig, lambda: rig.truth().base.position.z > 0.6)
        rig.wait(2)
        verdicts["on the stairs"] = rig.lockstep.choose_policy(0)
        drive_until(rig, lambda: rig.truth().base.position.x > 3.3)
        rig.wait(2)
        verdicts["at the top"] = rig.lockstep.choose_policy(2)
        drive_until(rig, lambda: rig.truth().base.position.x > 3.6)
    return folder / "run.mcap", verdicts


def test_a_switch_is_refused_on_the_move_and_on_ground_that_the_next_cannot_take(relay_race):
    assert relay_race[1] == {
        "on the way": Verdict.moving,
        "at the foot": Verdict.accepted,
        "on the stairs": Verdict.beyond_abilities,
        "at the top": Verdict.accepted,
    }


def test_the_recording_holds_every_policy_and_replays_exactly(go2, relay_race):
    replayed = go2("replay", relay_race[0], "--json")
    assert (replayed.status, replayed.json["first_difference"]) == (0, None)
    assert replayed.json["matching_steps"] > 5000
    assert in_turn(frame.policy for frame in read_recorded(relay_race[0]).frames) == [
        "mpc",
        "student",
        ODD_NAME,
    ]
    with pytest.raises(InputError, match="several policies walked"):
        lineup_of(relay_race[0])


def test_the_recording_says_who_drove_and_gives_each_ones_actions(go2, tmp_path, relay_race):
    run = go2_deploy.read_recording(relay_race[0], policy="student")
    assert in_turn(run["policy"]) == ["mpc", "student", ODD_NAME]
    climbing = run["policy"] == "student"
    assert run["true_position"][climbing, 2].max() > 0.85
    assert run["action"].shape[1] == 12 and "observation_map" in run
    acting = np.isfinite(run["action"]).all(axis=1)
    assert not acting[~climbing].any()
    assert np.sum(climbing & ~acting) * _core.STEP_S == pytest.approx(1, abs=0.05)  # as it changes its stance

    assert go2("export", relay_race[0], "--out=run.csv", "--signal=policy", "--signal=action").status == 0
    with (tmp_path / "run.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["policy"] for row in rows] == run["policy"].tolist()
    assert rows[-1]["action.FR.force_z"] == "nan"
    go2("export", relay_race[0], "--out=other.csv", "--policy=limp").refused("no policy 'limp'", "mpc, student")


def test_policies_that_cannot_be_told_apart_or_share_a_robot_are_refused(go2, tmp_path):
    twin = stiff_and_low(tmp_path / "mine", "blind")
    for command in ("up", "controller"):
        go2(command, "--policy=blind", f"--policy={twin}").refused("Two policies are called 'blind'", twin)
    go2("up", "--policy=blind", "--policy=g1-mpc").refused("'g1-mpc' is for the", "one robot")
    go2("up", *["--policy=blind"] * 9).refused("9 times", "8 at most")
    go2("up", "--policy=blind", f"--policy={stiff_and_low(tmp_path, 'x' * 65)}").refused("64 bytes")
    go2("up", "--no-ros", "--external-sim", "--policy=blind", "--policy=student").refused("'student' needs a map")
    go2("mode", "walk", "mpc").refused("Only `go2 mode policy` takes a name")


@needs_ros
def test_a_shell_and_a_ros_parameter_switch_a_running_stack(go2, spawn, ros, tmp_path):
    stack = spawn("up", "--policy=blind", "--policy=mpc", "--record=run.mcap", "--json")
    controller = walking()
    domain = f"--domain={DOMAIN}"
    assert go2("mode", "policy", domain).out == "blind (has the robot)\nmpc\n"
    go2("mode", "policy", "student", domain).refused("no policy 'student'", "blind, mpc")

    assert "policy mpc" in eventually(lambda: go2("mode", "policy", "mpc", domain).out)
    assert awaited(controller).status.map != _core.MapState.unused
    eventually(lambda: ros.get("policy") == "mpc")
    assert "It has: blind, mpc" in ros.set("policy", "student").reason
    eventually(lambda: ros.set("policy", "blind").successful)
    assert (present_policy(awaited(controller)), ros.get("policy")) == ("blind", "blind")

    assert stack.stop().json["controller"]["allocations"] == 0
    run = go2_deploy.read_recording(tmp_path / "run.mcap")
    assert in_turn(run["policy"]) == ["blind", "mpc", "blind"]
    second_turn = np.flatnonzero(run["policy"] == "mpc")[-1] + 1
    assert np.isnan(run["action"][second_turn]).all()  # nothing is held over from its first
    assert go2("replay", "run.mcap").status == 0


@pytest.mark.long
def test_the_viewer_switches_a_robot_that_walks_and_one_that_has_been_stopped(spawn, page, tmp_path):
    visit(page, spawn("up", "--no-ros", "--policy=blind", f"--policy={stiff_and_low(tmp_path)}", viewer=True))
    controller = walking()
    says(page, "walking, policy blind")
    assert page.locator("#policies button").all_text_contents() == ["blind", ODD_NAME]
    press(page, "#policies [aria-pressed=false]")
    says(page, ODD_NAME, "#policies [aria-pressed=true]")
    awaited(controller, lambda telemetry: not telemetry.status.switching)

    controller.request(Request.emergency_stop)
    says(page, "EMERGENCY STOP")
    press(page, "#policies [aria-pressed=false]")
    awaited(controller, lambda telemetry: present_policy(telemetry) == "blind")


@pytest.mark.long
def test_on_hardware_each_policy_is_checked_and_a_flight_recording_replays_a_switch(go2, spawn, tmp_path):
    rehearsal = Rehearsal(spawn, tmp_path)
    stack = rehearsal.up("--policy=blind", "--policy=mpc", "--policy=student")
    before_the_take_over = stack.err.partition("Type 'release'")[0]
    assert all(f"'{name}'" in before_the_take_over for name in ("blind", "mpc", "student"))
    rehearsal.walk()

    def switch_to(name):
        eventually(lambda: go2("mode", "policy", name, f"--domain={DOMAIN}").status == 0)

    switch_to("mpc")
    # From its third file on, the flight recorder's longer one begins in mid-run.
    eventually(lambda: list(tmp_path.glob("state/**/recent-*-3.mcap")))
    switch_to("student")
    rehearsal.controller.request(Request.emergency_stop)
    rehearsal.until(lambda status: status.mode == Mode.emergency)
    stack.stop()
    (flight,) = tmp_path.glob("state/**/trip-*.mcap")
    run = go2_deploy.read_recording(flight)
    assert run["mode"][0] == "walking" and in_turn(run["policy"])[-2:] == ["mpc", "student"]
    assert go2("replay", flight).status == 0
