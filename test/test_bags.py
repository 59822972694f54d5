"""Rosbags of Unitree's own topics, with our simulated robot's data. test_real_logs.py has real robots'."""

import shutil
from dataclasses import replace

import bags
import numpy as np
import pytest
from support import drive_for, needs_sdk2

from go2_deploy import Go2Warning, InputError, Simulation, _core, read_recording
from go2_deploy.base.settings import load_settings
from go2_deploy.sim.harness import Harness
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import load_scene
from go2_deploy.viewer.recorded import read_recorded

WALKING = slice(-2000, None)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """It lies as a real robot does, stands up, and walks."""
    path = tmp_path_factory.mktemp("walk") / "run.mcap"
    with Simulation("flat", "blind", config={"sim": {"lying_calf_rad": -2.89}}, record=path) as simulation:
        drive_for(simulation, 4, 0.8)
    return read_recording(path)


@pytest.fixture(scope="module")
def bag(run, tmp_path_factory):
    messages = bags.messages_of(run, first_tick_ms=2**32 - 4000, temperature_c=78)
    return bags.write_bag(tmp_path_factory.mktemp("bag") / "walk", messages)


def failed(report):
    return [each["check"] for each in report["findings"] if each["level"] == "failed"]


def test_a_healthy_robot_that_lies_folded_and_is_78_c_warm_raises_nothing(go2, run, bag):
    assert run["joint_pos"][100, 2::3].max() < -2.85
    ended = go2("replay", bag, "--json")
    report = ended.json
    assert (report["trips"], report["rescues"], report["alarms"], failed(report)) == ([], [], [], [])
    assert ended.status == 0 and report["has_commands"] and report["sliding_share"] < 0.05
    assert report["distance_m"] == pytest.approx(np.linalg.norm(run["true_position"][-1, :2]), rel=0.03)
    assert "No guard would have tripped" in go2("replay", bag).out


def test_its_signals_are_those_that_were_recorded(run, bag):
    read = read_recording(bag)
    assert read["time_s"] == pytest.approx(run["time_s"])
    for name in ("joint_pos", "joint_torque", "gyro", "accelerometer", "joint_target", "kp"):
        assert read[name] == pytest.approx(run[name], abs=1e-5), name
    assert read["odom_position"][-1] == pytest.approx(run["odom_position"][-1], abs=0.03)
    with pytest.raises(InputError, match="our controller did not drive"):
        read["mode"]
    frames = read_recorded(bag).frames
    assert frames[-1].time_s == pytest.approx(run["time_s"][-1], abs=0.1) and frames[-1].base.position.x > 2.5


def test_every_form_of_bag_opens(go2, run, tmp_path):
    messages = list(bags.messages_of(run, slice(-300, None), commands=False))
    mcap = bags.write_bag(tmp_path / "a b", messages)
    foxy = bags.write_bag(tmp_path / "foxy", messages, "sqlite3", definitions=False)
    named = bags.write_bag(tmp_path / "named", [(f"/go2{topic}", *rest) for topic, *rest in messages], "sqlite3")
    killed = shutil.copytree(foxy, tmp_path / "killed", ignore=shutil.ignore_patterns("*.yaml"))
    for path in (
        mcap,
        next(mcap.glob("*.mcap")),
        mcap / "metadata.yaml",
        foxy,
        next(foxy.glob("*.db3")),
        named,
        killed,
    ):
        assert read_recording(path)["joint_pos"] == pytest.approx(run["joint_pos"][-300:], abs=1e-6), path
    assert go2("export", foxy, "--out=run.csv", "--json").json["rows"] == 300
    go2("export", foxy, "--out=more.csv", "--signal=kp").refused("no /lowcmd")
    go2("identify", foxy).refused("no /lowcmd")


@pytest.mark.parametrize(("gap_s", "trips"), [(0.057, []), (0.096, []), (0.2, ["stale_state"])])
def test_a_gap_trips_only_beyond_a_tenth_of_a_second(go2, run, tmp_path, gap_s, trips):
    rows = np.arange(-1000, 0)
    kept = np.delete(rows, slice(500, 500 + round(gap_s / _core.STEP_S) - 1))
    ended = go2("replay", bags.write_bag(tmp_path / "gap", bags.messages_of(run, kept, commands=False)), "--json")
    assert [each["cause"] for each in ended.json["trips"]] == trips and ended.status == len(trips)


def test_it_names_each_fault_and_its_time(go2, run, tmp_path):
    def spoiled(topic, time_s, message):
        since_s = time_s - run["time_s"][WALKING][0]
        if topic == "/lowstate":
            motors = message.motor_state
            motors[0] = replace(motors[0], q=1.3) if 0.5 < since_s < 0.9 else motors[0]
            motors[5] = replace(motors[5], tau_est=0.0) if since_s > 2.5 else motors[5]
            motors[7] = replace(motors[7], temperature=83) if since_s > 3.5 else motors[7]
        return topic, time_s, message

    path = bags.write_bag(tmp_path / "faults", (spoiled(*each) for each in bags.messages_of(run, WALKING)))
    ended = go2("replay", path, "--json")
    limit, dead = ended.json["trips"]
    assert (limit["cause"], limit["time_s"]) == ("joint_limit", pytest.approx(0.7, abs=0.01))
    assert "FL_calf_joint" in dead["why"] and 2.5 < dead["time_s"] < 3 and ended.status == 1
    assert ("heat", 3.5) in [(each["cause"], round(each["time_s"], 1)) for each in ended.json["alarms"]]
    (tmp_path / "mine.yaml").write_text("controller: {joint_limit_time_s: 1}")
    assert len(go2("replay", path, "--config=mine.yaml", "--json").json["trips"]) == 1


def test_a_shaking_robot_would_have_been_rescued(go2, run, tmp_path):
    shaking = dict(run) | {"joint_vel": run["joint_vel"] + 8 * np.sin(150 * run["time_s"])[:, None]}
    ended = go2("replay", bags.write_bag(tmp_path / "shaking", bags.messages_of(shaking, WALKING)), "--json")
    assert "shaking" in [each["cause"] for each in ended.json["rescues"]] and ended.status == 1


def test_what_is_no_log_of_a_go2_is_refused_with_what_it_is(go2, bag, tmp_path, monkeypatch):
    text = bags.TYPES.types["std_msgs/msg/String"]("hello")
    other = bags.write_bag(tmp_path / "other", [("/chatter", 0, text), ("/lowstate", 1, text)])
    for command in (["replay"], ["export", "--out=a.npz"], ["view"], ["identify"]):
        go2(*command, next(other.glob("*.mcap"))).refused("/chatter: 1 of std_msgs/msg/String", "LowState")
    go2("replay", tmp_path).refused("not a rosbag")
    (tmp_path / "cut.mcap").write_bytes(next(bag.glob("*.mcap")).read_bytes()[:100_000])
    go2("replay", "cut.mcap").refused("cut short", "mcap recover")
    (tmp_path / "bad.db3").write_bytes(b"SQLite format 3\0" + bytes(range(256)))
    go2("replay", "bad.db3").refused("cannot be read")
    go2("replay", bag, "--tolerance=1").refused("--tolerance", "rosbag")
    monkeypatch.setattr("go2_deploy.recording.bag.MOST_MESSAGES", 100)
    go2("replay", bag).refused("the limit is 100")


def test_commands_that_the_robot_would_refuse_are_left_out(run, tmp_path):
    messages = list(bags.messages_of(run, slice(-20, None)))
    messages[11] = (*messages[11][:2], bags.low_command([9] * 12, [1] * 12, [1] * 12, crc=1))
    with pytest.warns(Go2Warning, match="1 messages on /lowcmd have a wrong checksum"):
        assert read_recording(bags.write_bag(tmp_path / "bag", messages))["joint_target"].max() < 3


@needs_sdk2
def test_the_stock_sdks_bytes_are_read_with_their_checksums(spawn):
    state, command = map(bytes.fromhex, spawn.peer("serialise.py").end().out.split())
    assert _core.read_low_state(state).checksum == _core.Checksum.good and _core.read_low_command(command)
    assert _core.read_low_state(state[:-9] + b"\x7f" + state[-8:]).checksum == _core.Checksum.bad
    for wrong in (state[:-8], state + bytes(8), command):
        with pytest.raises(ValueError, match="not the Go2's layout"):
            _core.read_low_state(wrong)


def test_a_bag_of_a_hung_robot_gives_its_twin(go2, bag, tmp_path):
    settings, scene = load_settings({"sim": {"joints": {"calf": {"armature": 0.02}}}}), load_scene("flat")
    plant, data = plant_and_data(scene, settings.sim, 0)
    harness, messages = Harness(data, scene.parts.base_body, 9.81 * plant.mass_kg()), []
    for step in range(3000):
        time_s, state = step * _core.STEP_S, plant.sense()
        swing = np.sin(3 * max(time_s - 1.5, 0) ** 2 + np.tile([0, 2, 4], 4)) * np.repeat([1, -1, -1, 1], 3)
        command = (np.tile([0, 0.8, -1.5], 4) + 0.15 * swing).tolist(), [20] * 12, [1] * 12
        turn, gyro, felt = state.orientation, state.gyro, state.accelerometer
        imu = (turn.w, turn.x, turn.y, turn.z), (gyro.x, gyro.y, gyro.z), (felt.x, felt.y, felt.z)
        messages.append(("/lowstate", time_s, bags.low_state(state.q, state.dq, state.torque, *imu, state.tick_ms)))
        messages.append(("/lowcmd", time_s + 3e-4, bags.low_command(*command)))
        harness.step(True)
        plant.step(_core.MotorCommand(q=command[0], kp=command[1], kd=command[2]))
    fitted = go2("identify", bags.write_bag(tmp_path / "hung", messages[1500:], "sqlite3"), "--json").json
    assert fitted["joints"]["FL_calf_joint"]["armature"] == pytest.approx(0.02, abs=0.004)
    go2("identify", bag).refused("off the ground")
