"""The bring-up of a real robot, rehearsed."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from rehearsal import Rehearsal
from support import DOMAIN, ROOT, awaited, eventually

from go2_deploy import _core, read_recording
from go2_deploy._core import MapState, Mode, Ownership
from go2_deploy.base.client import Stream
from go2_deploy.base.network import LOOPBACK, dds_settings, wired_xml
from go2_deploy.errors import Go2Error, InputError, SetupError
from go2_deploy.runtime.hardware.excite import attempt
from go2_deploy.runtime.hardware.joint_check import judge
from go2_deploy.runtime.hardware.services import Services, mode_in

TOP_M = 1.2


def sport_mode():
    return Services(dds_settings(DOMAIN, LOOPBACK), 60).mode()


def climb(robot):
    """The share of the way that the fallback walked."""
    robot.walk()
    robot.until(lambda status: status.map == MapState.good)
    degraded = []

    def at_the_top(status):
        degraded.append(status.degraded)
        robot.simulator.poll()
        # The last riser is at 3.25 m. It walks on until the watchdog halts it, and the stairs must stay on its map.
        return robot.simulator.latest.base.position.x > 3.9

    assert robot.drive(0.5, at_the_top).mode == Mode.walking
    assert robot.simulator.latest.base.position.z > 1.4
    # The last cells ahead of the robot are where the scene has them.
    grid = awaited(Stream(_core.map_port(DOMAIN), _core.MapUpdate)).grid
    position = robot.until(bool).odometry.pose.position
    behind = [grid.height(grid.at(position.x + dx, position.y).mean_mm) - position.z for dx in (0.5, -1.45)]
    true_m = TOP_M - awaited(robot.simulator).base.position.z
    assert behind[0] == pytest.approx(true_m, abs=0.06) and behind[1] < -0.5
    return np.mean(degraded)


def test_the_whole_bring_up_climbs_stairs_on_the_raw_cloud_and_hands_back(spawn, tmp_path):
    robot = Rehearsal(
        spawn, tmp_path, "stairs_up", lidar={"mounting": "b"}, hardware={"mounting": "b", "max_speed": 0.5}
    )
    refused = robot.start("up", "--no-ros", typed="yes\n").end()
    refused.refused("Not confirmed", status=1)
    assert sport_mode() == "mcf"

    stack = robot.up()
    assert (robot.until(bool).mode, sport_mode(), robot.writers()) == (Mode.passive, "", 1)
    assert max(robot.until(bool).state.q[2::3]) < -2.85
    assert climb(robot) < 0.1
    robot.start("hand-back", typed="return\n").end().refused("not silent", status=1)
    assert stack.stop().status == 0
    assert robot.writers() == 0
    assert "'mcf'" in robot.start("hand-back", typed="return\n").end().out
    assert robot.writers() == 1


@pytest.mark.long
def test_the_student_climbs_on_another_programs_gridmap_and_pose(spawn, tmp_path):
    topics = {"gridmap_topic": "/elevation_map", "pose_topic": "/lio/odometry", "max_speed": 0.5}
    robot = Rehearsal(spawn, tmp_path, "stairs_up", hardware=topics)
    spawn.command(sys.executable, ROOT / "test/peers/elevation_mapper.py", DOMAIN)
    robot.up()
    assert climb(robot) < 0.1


def test_the_doctor_names_each_thing_that_is_wrong(spawn, tmp_path):
    wrong = [{"fault": fault} for fault in ("hot", "low_battery", "remote_lost", "motor_error", "joint_limit")]
    robot = Rehearsal(spawn, tmp_path, sim={"faults": wrong}, lidar={"mounting": "b"})
    spawn("sim", "--like-hardware").end().refused("Another simulator", status=3)
    ended = robot.start("doctor", "--json").end()
    failed = {each["check"]: each for each in ended.json["findings"] if each["level"] == "failed"}
    assert ended.status == 1
    assert set(failed) == {"temperatures", "battery", "remote", "motors", "joints", "lidar mounting"}
    assert "mounting: b" in failed["lidar mounting"]["advice"] and "RR_thigh" in failed["motors"]["seen"]
    robot.start("up", "--no-ros", "--confirmed").end().refused("checks failed", status=1)
    assert sport_mode() == "mcf"


def test_on_loopback_the_doctor_blames_the_computer_and_not_the_cable(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path, hardware={"max_lateness_s": 1e-9})
    advice = {each["check"]: each["advice"] for each in robot.start("doctor", "--json").end().json["findings"]}
    assert "simulator" in advice["LowState jitter"] and not any("Wi-Fi" in each for each in advice.values())


def test_the_doctor_with_no_robot(go2):
    ended = go2("doctor", "--domain", DOMAIN)
    ended.refused("network", status=3)
    assert f"no LowState on interface 'lo', domain {DOMAIN}" in ended.out


def test_any_doubt_about_the_release_is_a_refusal(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path, controller={"connect_timeout_s": 4})
    spawn("controller", config=robot.config).end().refused("Another program writes rt/lowcmd", status=3)
    robot.start("controller").end().refused("No guardian", status=3)
    robot.inject("switcher_silent")
    robot.start("up", "--no-ros", "--confirmed").end().refused("did not answer", status=1)
    robot.inject("switcher_silent", 0)
    robot.inject("switcher_stuck")
    robot.start("up", "--no-ros", "--confirmed").end().refused("did not fall silent", status=3)
    robot.start("doctor").end().refused("rt/lowcmd", status=1)


@pytest.mark.parametrize("reply", ["", "{}", "[]", "null", '{"name": null}', '{"name": 0}', '{"name": ""', "[" * 99999])
def test_only_an_empty_name_means_released(reply):
    with pytest.raises(SetupError):
        mode_in(reply)
    assert mode_in('{"name": ""}') == ""


@pytest.mark.long
def test_shadow_runs_the_policy_and_a_standing_robot_is_laid_down_before_the_release(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path)
    lying = robot.start("up", "--no-ros", "--shadow")
    lying.says("Shadow verdict: NOT READY: the robot is not standing")
    assert lying.stop().status == 0
    robot.inject("remote_stand", 0.2)
    eventually(lambda: awaited(robot.simulator).base.position.z > 0.3 and abs(robot.simulator.latest.velocity.z) < 0.01)
    shadow = robot.start("up", "--no-ros", "--shadow", "--json")
    shadow.says("Shadow verdict")
    status = robot.drive(0.5, lambda status: status.command.twist.vx == 0.3)
    assert (status.ownership, status.mode) == (Ownership.shadow, Mode.walking)
    assert (sport_mode(), robot.writers()) == ("mcf", 1)
    ended = shadow.stop()
    # A busy machine may make the policy or the map late, which the verdict is right to say.
    problems = [
        each for each in ended.json["controller"]["shadow"]["problems"] if "late" not in each and "map" not in each
    ]
    assert (ended.status, problems) == (0, [])
    assert abs(awaited(robot.simulator).base.position.x) < 0.15
    stack = robot.up()
    assert "lying down" in stack.err and awaited(robot.simulator).base.position.z < 0.15
    spawn("check-joints", config=None).end().refused("Hang the robot up", status=1)
    robot.start("excite", "--confirmed").end().refused("Stop `go2 up` first", status=3)
    assert stack.stop().status == 0
    robot.start("excite", "--confirmed").end().refused("Hang the robot up", status=1)


@pytest.mark.long
def test_a_hung_robot_is_swept_and_left_damped_by_the_command_that_failed_on_the_floor(spawn, go2, tmp_path):
    robot = Rehearsal(spawn, tmp_path)
    robot.start("excite", typed="release\n").end().refused("Hang the robot up", "sweep-unfinished-1.mcap", status=1)
    robot.inject("lifted")
    awaited(robot.simulator, lambda truth: truth.base.position.z > 0.55 and abs(truth.velocity.z) < 0.01)
    assert "go2 identify sweep.mcap" in robot.start("excite", typed="release\n").end().out
    columns = read_recording(tmp_path / "sweep.mcap")
    swept = columns["mode"] == "exciting"
    assert np.ptp(columns["time_s"][swept]) > 0.9 * _core.SWEEP_S and columns["kp"][-1].max() == 0
    assert np.ptp(columns["joint_pos"][swept][2000:], axis=0).min() > 0.2
    assert len(read_recording(tmp_path / "sweep-unfinished-1.mcap")["time_s"]) > 100
    go2("excite").refused("needs --hardware")
    go2("excite", "--hardware", "--domain", DOMAIN).refused("sweep.mcap: it exists")


def test_failed_sweeps_are_kept_apart_and_never_block_the_next(tmp_path):
    out = tmp_path / "sweep.mcap"
    told = []

    def record(text, failure=None):
        with attempt(out, told.append) as path:
            path.write_text(text)
            if failure:
                raise failure

    for text, failure in (("first", Go2Error), ("second", KeyboardInterrupt)):
        with pytest.raises(failure):
            record(text, failure)
    record("third")
    with pytest.raises(InputError, match="it exists"):
        record("fourth")
    kept = {path.name: path.read_text() for path in tmp_path.glob("*.mcap")}
    assert kept == {"sweep-unfinished-1.mcap": "first", "sweep-unfinished-2.mcap": "second", "sweep.mcap": "third"}
    assert len(told) == 2 and "sweep-unfinished-2.mcap" in told[1]


def test_the_rehearsals_remote_has_each_key_and_stick_of_the_checklist(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path)
    robot.up("--policy=blind")
    robot.walk()
    for fault, axis, value in (
        ("remote_backward", "vx", -0.3),
        ("remote_left", "vy", 0.3),
        ("remote_right", "vy", -0.3),
        ("remote_turn_left", "wz", 0.6),
        ("remote_turn_right", "wz", -0.6),
    ):
        robot.inject(fault)
        robot.until(lambda status, axis=axis, value=value: getattr(status.command.requested, axis) == value)
        robot.inject(fault, 0)
    for fault, done in (
        ("remote_select", lambda status: status.halted),
        ("remote_start", lambda status: not status.halted),
        ("lifted", lambda status: status.command.limit == _core.Limit.lifted),
        ("remote_stop_l1_x", lambda status: status.trip == _core.Trip.operator_stop),
    ):
        robot.inject(fault)
        robot.until(done)
        robot.inject(fault, 0)


@pytest.mark.long
def test_a_hung_robots_joints_are_checked_one_by_one(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path, sim={"hung": True})
    robot.up("--policy=blind")
    ended = spawn("check-joints", "--json", config=None).end()
    assert ended.status == 0, ended.out
    assert [round(abs(each["asked_rad"]), 1) for each in ended.json["joints"]] == pytest.approx([0.25] * 12, abs=0.06)


@pytest.mark.parametrize(
    ("joint", "share", "problem"),
    [
        (4, 0.8, None),
        (4, 0.1, "it hardly moved"),
        (4, -0.8, "it moved the wrong way"),
        (1, 0.8, "FR_thigh_joint moved instead"),
    ],
)
def test_a_joint_that_does_not_follow_is_named(joint, share, problem):
    travel = np.array([[0], [0.25], [0]])
    assert judge(4, travel * np.eye(12)[4], travel * share * np.eye(12)[joint]).problem == problem


def test_cyclone_accepts_the_settings_for_a_wired_interface():
    """With loopback in the interface's place."""
    settings = dds_settings(DOMAIN + 1, LOOPBACK)
    settings.config_xml = wired_xml(LOOPBACK)
    robot, listener = _core.RobotEnd(settings), _core.Listener(settings)
    with ThreadPoolExecutor() as pool:
        heard = pool.submit(listener.listen, 0.5)
        eventually(lambda: robot.publish(_core.RobotState(tick_ms=7)) or heard.done())
    assert heard.result().states[0].tick_ms == 7
