"""What comes out of a recording: arrays, exports, ROS 2 messages and frames."""

import csv
import json
import re
import shutil

import mujoco
import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from support import ROOT

from go2_deploy import Go2Warning, InputError, Simulation, _core, read_recording
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.evaluation.trials.trial import run_trial
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.recording.signals import SIGNALS
from go2_deploy.recording.topics import TYPES
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.sim import scenery
from go2_deploy.sim.scene import load_scene
from go2_deploy.viewer.recorded import read_recorded

RELEASED = ROOT / "test/released"
STEP_M = 0.08
SCENE = f"""<mujoco><asset>
  <mesh name="wedge" vertex="0 0 0  1 0 0  0 1 0  1 1 0  1 0 .4  1 1 .4"/>
  <hfield name="bumps" nrow="2" ncol="3" size=".5 .5 .3 .1" elevation="0 1 0  .5 .2 0"/>
</asset><worldbody>
  <geom type="plane" size="0 0 1"/>
  <geom type="box" size="2 1 {STEP_M}" pos="2.8 0 0"/>
  <body pos="0 3 0" euler="0 0 30"><geom type="mesh" mesh="wedge"/></body>
  <geom type="hfield" hfield="bumps" pos="0 -3 0"/>
  <site name="goal" pos="1.6 0 {STEP_M}"/>
</worldbody></mujoco>"""


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    """Its scene's file is gone afterwards."""
    folder = tmp_path_factory.mktemp("signals")
    (scene := folder / "step.xml").write_text(SCENE)
    result = run_trial(str(scene), vx=0.8, seeds=[0], record=lambda _: folder / "run.mcap")["runs"][0]
    scene.unlink()
    return folder / "run.mcap", result


@pytest.fixture(scope="module")
def run(trial):
    return read_recording(trial[0])


def test_each_signal_has_a_row_for_each_step_with_its_unit_and_columns(run):
    assert np.diff(run["time_s"]) == pytest.approx(_core.STEP_S)
    for name, values in run.items():
        assert values.shape == (len(run["time_s"]), *filter(None, [len(run.columns(name))])), name
    assert list(dict.fromkeys(run["mode"])) == ["passive", "standing_up", "standing", "walking"]
    assert (run["kp"][0, 0], run["kp"][-1, 0]) == (0, 30)
    assert (run.unit("joint_torque"), run.columns("joint_torque")) == ("N m", JOINTS)
    assert np.linalg.norm(run["orientation"], axis=1) == pytest.approx(1, abs=1e-3)
    assert run["accelerometer"][:, 2].mean() == pytest.approx(9.45, abs=0.5)  # a real one reads low
    assert run["command"][-1, 0] == pytest.approx(0.8, abs=0.05) and run["map_state"][-1] == "good"


def test_the_truth_is_the_simulators_and_the_odometry_follows_it(run, trial):
    times_s, position = run.samples("true_position")
    assert np.diff(times_s) == pytest.approx(0.02) and np.array_equal(times_s, run.samples("odom_position")[0])
    assert position[-1] == pytest.approx([1.6, 0, 0.32 + STEP_M], abs=0.1)
    assert run.samples("true_velocity")[1].sum(axis=0) * 0.02 == pytest.approx(position[-1] - position[0], abs=0.03)
    walked_m = np.linalg.norm(run["odom_position"][-1, :2])
    assert walked_m == pytest.approx(np.linalg.norm((position[-1] - position[0])[:2]), abs=0.1)
    assert np.abs(run.samples("true_gyro")[1] - run["gyro"][::10]).mean() < 0.05


def test_a_slower_signal_is_held_and_is_nan_before_its_first_value(run):
    times_s, actions = run.samples("action")
    first = np.searchsorted(run["time_s"], times_s[0] - 1e-6)
    assert np.isnan(run["action"][:first]).all() and run["mode"][first] == "walking"
    assert np.array_equal(run["action"][first : first + 20], np.repeat(actions[:2], 10, axis=0))


def test_the_observations_give_the_actions_and_the_actions_the_targets(run):
    bundle, (times_s, actions) = load_bundle("student"), run.samples("action")
    model, memory = _core.Model(onnxruntime_library(), bundle.spec.model), None
    seen = np.hstack([run.samples(name)[1] for name in ("observation", "observation_map")])
    for observation, action in zip(seen, actions, strict=False):
        memory = (
            np.zeros(sum(each.size() for each in bundle.spec.model.inputs) - len(observation))
            if memory is None
            else memory
        )
        output, memory = np.split(model.run(np.concatenate([observation, memory])), [12])
        assert np.array_equal(output, action)
    joint, row = bundle.description.joints[0], np.searchsorted(run["time_s"], times_s[5] - 1e-6)
    column, motor = run.columns("observation").index(f"joint_pos.{joint.name}"), JOINTS.index(joint.name)
    assert run["observation"][row, column] == pytest.approx(2 * (run["joint_pos"][row, motor] - joint.default_rad))
    target_rad = joint.default_rad + joint.action_scale * run["action"][row, run.columns("action").index(joint.name)]
    assert run["joint_target"][row + 9, motor] == pytest.approx(target_rad)


def test_a_wrong_name_gets_the_choices_and_a_missing_signal_its_cause(run):
    with pytest.raises(InputError, match=r"Did you mean 'joint_pos'\? Valid choices: time_s, joint_pos"):
        run["joint_position"]
    with pytest.raises(KeyError, match="has no 'battery_voltage', since the robot did not report it"):
        run["battery_voltage"]
    assert "battery_voltage" not in run and run.get("battery_voltage") is None


def test_released_recordings_give_what_they_hold_and_no_more():
    walk, flight = (read_recording(str(RELEASED / name)) for name in ("recording.mcap", "flight.mcap"))
    assert walk["odom_position"][-1] == pytest.approx([0.578, -0.068, 0.305], abs=1e-3)
    assert walk["command"][-1] == pytest.approx([0.4, -0.0154, 0.0171], abs=1e-4)
    assert np.isnan(walk["command"][0]).all() and walk["map_state"][0] == ""
    assert flight["trip"][-1] == "motor_error" and flight["motor_errors"][-1].any() and flight["time_s"][0] < 0.01
    assert 20 < flight["battery_voltage"].min() < 35 and 15 < flight["motor_temperature"].min() < 60
    later = {"observation", "observation_map", "action", "footing", "policy", "driver", "runaway"}
    later |= {name for name in SIGNALS if "true_" in name}
    assert set(SIGNALS) - set(flight) == later
    for name in later:
        with pytest.raises(InputError, match="format 1 did not store it"):
            walk[name]


def test_a_recording_cut_short_is_read_with_a_warning(trial, run, tmp_path):
    (tmp_path / "cut.mcap").write_bytes((content := trial[0].read_bytes())[: -len(content) // 5])
    with pytest.warns(Go2Warning, match="cut short"):
        cut = read_recording(tmp_path / "cut.mcap")
    assert not cut.complete and 1000 < (rows := len(cut["time_s"])) < len(run["time_s"])
    assert np.array_equal(cut["joint_pos"], run["joint_pos"][:rows])


def test_an_export_has_the_arrays_and_their_units(go2, trial, run, tmp_path):
    assert "--signal observation_map" in go2("export", trial[0], "--out=run.npz").err
    arrays = np.load(tmp_path / "run.npz")
    assert set(arrays) == set(run) - {"observation_map"} | {"format", "units", "columns"}
    for name in set(arrays) & set(run):
        np.testing.assert_array_equal(arrays[name], run[name])
    assert json.loads(str(arrays["units"]))["gyro"] == "rad/s"
    assert json.loads(str(arrays["columns"]))["joint_pos"] == list(JOINTS)

    go2("export", trial[0], "--out=run.CSV", "--signal=command", "--signal=mode", "--signal=joint_pos")
    with (tmp_path / "run.CSV").open() as file:
        header, *rows = csv.reader(file)
    assert header[:5] == ["time_s [s]", "command.vx [m/s]", "command.vy [m/s]", "command.wz [rad/s]", "mode"]
    assert [row[4] for row in rows] == run["mode"].tolist()
    assert np.array_equal(np.array([row[5:] for row in rows], np.float32), run["joint_pos"])


def test_an_export_refuses_what_it_cannot_do_and_leaves_nothing(go2, tmp_path):
    shutil.copy(RELEASED / "flight.mcap", tmp_path)
    (tmp_path / "mine.csv").write_text("mine")
    go2("export", "flight.mcap", "--out=mine.csv").refused("never replaces")
    go2("export", "flight.mcap", "--out=run.mat").refused("'.mat'", ".npz or .csv")
    go2("export", "flight.mcap", "--out=absent/run.csv").refused("folder")
    go2("export", "flight.mcap", "--out=run.csv", "--signal=gyros").refused("Did you mean 'gyro'")
    go2("export", "flight.mcap", "--out=run.npz", "--signal=action").refused("format 1")
    go2("export", "mine.csv", "--out=run.csv").refused("not a recording")
    assert (tmp_path / "mine.csv").read_text() == "mine" and not list(tmp_path.glob("*run*"))


def test_rosbags_reads_every_message_and_the_standard_types_are_the_real_ones(trial, run):
    with AnyReader([trial[0]]) as bag:
        last = {each.topic: bag.deserialize(data, each.msgtype) for each, _, data in bag.messages()}
        counts, stored = {each.topic: each.msgcount for each in bag.connections}, bag.typestore.fielddefs
    assert set(last) == set(TYPES) - {"/battery", "/ground_truth/bodies"}
    assert counts["/joint_states"] == counts["/odom"] == pytest.approx(run["time_s"][-1] * 50, abs=1)
    standard = get_typestore(Stores.ROS2_HUMBLE).fielddefs
    for kind in (kind for kind in stored if not kind.startswith("go2_deploy/")):
        assert [(name, field) for name, field in stored[kind][1]] == standard[kind][1], kind

    joints, row = last["/joint_states"], np.searchsorted(run["time_s"], run.samples("command")[0][-1] - 1e-6)
    assert (tuple(joints.name), joints.effort.tolist()) == (JOINTS, run["joint_torque"][row].tolist())
    assert last["/imu"].angular_velocity.y == run["gyro"][row, 1]
    assert last["/odom"].pose.pose.position.x == last["/tf"].transforms[0].transform.translation.x
    assert last["/ground_truth/odom"].pose.pose.orientation.w == run["true_orientation"][-1, 0]
    assert last["/cmd_vel_applied"].twist.linear.x == run["command"][-1, 0]
    assert len(last["/lidar/points"].data) == 12 * last["/lidar/points"].width > 3000
    # The paths that a Foxglove layout for format 1 plots.
    status, body = last["/go2/status"], last["/go2/body"]
    assert (status.mode, status.limit, status.degraded) == ("walking", run["command_limit"][-1], False)
    assert (status.requested.vx, status.velocity.x) == (run["command_requested"][-1, 0], run["odom_velocity"][-1, 0])
    assert (body.joints.RL_calf_joint.q, body.foot_force.FL) == (run["joint_pos"][row, 11], run["foot_force"][row, 1])


def test_the_view_has_the_scene_whose_file_is_gone_and_the_lidars_points_lie_on_it(trial, run):
    shown = read_recorded(trial[0])
    last = shown.frames[-1]
    assert shown.scenery.ngeom == 4 and last.position == pytest.approx(run["true_position"][-1], abs=0.06)
    assert last.status.state.q in run["joint_pos"][-30:].tolist()
    assert (last.status.mode, last.status.map, last.status.has_state) == (_core.Mode.walking, _core.MapState.good, True)
    assert 0.3 < last.status.odometry.pose.position.z - last.status.odometry.ground_z < 0.45  # the legs' reach
    x, y, z = np.vstack([frame.scan.placed() for frame in shown.frames[-40:] if frame.scan]).T
    assert np.median(z[(x > 1.8) & (np.abs(y) < 0.9)]) == pytest.approx(STEP_M, abs=0.01)
    assert np.median(z[np.abs(y) > 1.2]) == pytest.approx(0, abs=0.015)


def test_the_stored_scenery_has_the_surfaces_of_meshes_and_height_fields(tmp_path):
    (tmp_path / "step.xml").write_text(SCENE)
    scene = load_scene(str(tmp_path / "step.xml"))
    data = mujoco.MjData(model := scenery.of(scene))
    mujoco.mj_forward(model, data)
    points = [(x, y, 1.0) for x in (-0.3, 0.1, 0.4, 1.0) for y in (-3.3, -2.8, 0.5, 3.6, 3.9)]
    heights = [1 - mujoco.mj_ray(model, data, point, [0, 0, -1], None, True, -1, None) for point in points]
    assert heights == pytest.approx(scene.ground_under(points), abs=1e-5) and len(set(np.round(heights, 3))) > 8


def test_the_manual_lists_each_signal_with_its_unit_and_each_topic_with_its_type():
    page = (ROOT / "docs/recordings.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `([\w/]+)` \|[ `]*([^|`]*?)[ `]*\|", page, re.MULTILINE))
    assert rows == {name: unit for name, (unit, _) in SIGNALS.items()} | TYPES


def test_a_python_function_has_actions_and_no_observation(tmp_path):
    with Simulation(policy=lambda _: np.array([0, 0.8, -1.5] * 4), record=tmp_path / "run.mcap") as sim:
        sim.step()
    run = read_recording(tmp_path / "run.mcap")
    assert run["action"][-1] == pytest.approx([0, 0.8, -1.5] * 4)
    with pytest.raises(InputError, match="Python function"):
        run["observation"]
