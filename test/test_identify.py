"""`go2 identify`, on logs of the real plant with values planted in it."""

import dataclasses
import functools
import io
import re
from contextlib import closing

import mujoco
import numpy as np
import pytest
from rich.console import Console
from support import SHARED, needs_shared, xyz

from go2_deploy import _core
from go2_deploy.base import reading
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.identification import csv_log
from go2_deploy.evaluation.identification.log import read_log
from go2_deploy.evaluation.identification.outputs import write_scale
from go2_deploy.evaluation.identification.recorded_log import read_columns
from go2_deploy.evaluation.identification.replay import Replay
from go2_deploy.evaluation.identification.twin import QUANTITIES
from go2_deploy.evaluation.identification.uncertainty import doubt
from go2_deploy.evaluation.trials.trial import run_trial
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording.topics import Log
from go2_deploy.recording.writer import Recorder
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS
from go2_deploy.robots.go2.motors import MEASURED_JOINTS
from go2_deploy.sim import _sim
from go2_deploy.sim.harness import Harness
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import load_scene

KEYS = ("armature", "viscous_friction", "dry_friction")
IDEAL = [(0.01, 0.1, 0.2)] * 3
MEASURED = [(0.019, 0.23, 0.23), (0.021, 0.23, 0.21), (0.043, 0.25, 0.82)]
WORN = [(0.03, 0.3, 0.4), (0.028, 0.35, 0.33), (0.07, 0.38, 1.1)]
LIGHT = [(0.015, 0.2, 0.17), (0.023, 0.15, 0.26), (0.03, 0.16, 0.57)]
PLANTED = np.array(IDEAL + MEASURED + WORN + LIGHT)
"""Each leg is another robot's."""
KP, KD, MOST_TORQUE_NM = 20.0, 0.5, 6.0
GAINS = ("--kp", KP, "--kd", KD)
POSE_RAD = np.array([-0.15, 0.8, -1.6, 0.15, 0.8, -1.6] * 2)


def planted(delay_s=0.0):
    joints = {joint: dict(zip(KEYS, row, strict=True)) for joint, row in zip(JOINTS, PLANTED.tolist(), strict=True)}
    return load_settings().changed({"sim": {"joints": joints, "command_delay_s": delay_s}}).sim


def chirps(duration_s=4.0, low_hz=0.5, high_hz=6.0):
    """Twice from slow to fast."""
    time_s = np.arange(0, duration_s, _core.STEP_S)
    phase = 2 * np.pi * _core.STEP_S * np.cumsum(low_hz * (high_hz / low_hz) ** (2 * time_s / duration_s % 1))
    return np.tile([0.2, 0.3, 0.35], 4) * np.sin(phase[:, None] + 2 * np.arange(12)) * np.tanh(5 * time_s)[:, None]


def record(sim, swings_rad, hold="harness", gains=(KP, KD), every=1, most_nm=MOST_TORQUE_NM):
    """The columns of a recording. The trunk is in a `harness`, `clamped`, or on its legs on the `ground`."""
    scene = load_scene("flat", sim)
    base = scene.parts.base_body
    if hold == "clamped":
        scene.model.dof_armature[scene.model.body_dofadr[base] + np.arange(6)] = 1e9
        scene.model.opt.tolerance /= 1e9  # it is relative to the mean inertia
    plant, data = plant_and_data(scene, sim, seed=0)
    data.qpos[2], data.qpos[7:] = 0.32 if hold == "ground" else 0.6, POSE_RAD
    mujoco.mj_forward(scene.model, data)
    rows, harness = [], Harness(data, base, 9.81 * plant.mass_kg())
    for step, swing_rad in enumerate(swings_rad):
        if step % every == 0:
            state = plant.sense()
            kp, kd = np.multiply.outer(gains(step) if callable(gains) else gains, np.ones(12))
            q, dq = np.array(state.q), np.array(state.dq)
            target = q + (np.clip(kp * (POSE_RAD + swing_rad - q) - kd * dq, -most_nm, most_nm) + kd * dq) / kp
            command = _core.MotorCommand(q=target, kp=kp, kd=kd)
            rows.append(
                (step * _core.STEP_S, state.tick_ms, q, target, kp, kd, xyz(state.gyro), xyz(state.accelerometer))
            )
        harness.step(hold == "harness")
        plant.step(command)
    names = ("time_s", "tick_ms", "joint_pos", "joint_target", "kp", "kd", "gyro", "accelerometer")
    columns = dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
    zeros = np.zeros((len(rows), 12))
    return columns | {"joint_target_vel": zeros, "joint_feedforward": zeros, "mode": np.full(len(rows), "exciting")}


def csv_lines(columns):
    table = np.column_stack([columns["time_s"], columns["joint_target"], columns["joint_pos"]])
    return [",".join(csv_log.COLUMNS), *(",".join(f"{value:.6f}" for value in row) for row in table)]


def saved(path, lines):
    path.write_text("\n".join(lines) + "\n")
    return path


@functools.cache
def clamped_lines():
    """At 250 Hz."""
    return tuple(csv_lines(record(planted(), chirps(), "clamped", every=2)))


@functools.cache
def hung_columns():
    return record(planted(delay_s=0.008), chirps())


@pytest.fixture
def as_recording(monkeypatch, tmp_path):
    """A file that reads as the given columns."""

    def make(columns):
        monkeypatch.setattr("go2_deploy.evaluation.identification.recorded_log.read_columns", lambda _: columns)
        return saved(tmp_path / "sweep.mcap", [])

    return make


@pytest.fixture
def still_log(tmp_path):
    """The quickest to fit."""
    return saved(tmp_path / "still.csv", csv_lines(record(planted(), np.zeros((1100, 12)), "clamped")))


def values(result):
    return np.array([[result["joints"][joint][key] for key in KEYS] for joint in JOINTS])


def undetermined(result):
    return {(each["joint"], each["value"]) for each in result["undetermined"]}


def assert_recovered(ended, delay_s):
    assert ended.status == 0, ended.err
    result = ended.json
    assert result["format"] == 1 and not result["undetermined"] and not result["warnings"]
    np.testing.assert_allclose(values(result), PLANTED, rtol=0.15)
    assert result["command_delay_s"] == delay_s
    before, after = (result["held_out_rms_rad"][when]["calf"] for when in ("before", "after"))
    assert after < 0.002 and before > 0.02


def test_planted_values_are_recovered_from_a_csv_and_the_settings_reproduce_the_robot(go2, tmp_path):
    log = saved(tmp_path / "<b>&.csv", clamped_lines())
    assert_recovered(go2("identify", log, *GAINS, "--out", "twins/mine.yaml", "--json"), delay_s=0)

    twin, other_motion = load_settings(tmp_path / "twins/mine.yaml").sim, chirps(2.0, 1.0, 3.0)
    real, fitted, default = (record(sim, other_motion)["joint_pos"] for sim in (planted(), twin, load_settings().sim))
    assert np.std(fitted - real) < 0.002 and np.std(default - real) > 0.02

    report = (tmp_path / "twins/mine.html").read_text()
    assert "&lt;b&gt;&amp;.csv" in report and "<b>&" not in report
    assert not re.search("<script|src=|href=", report)
    assert report.count("<svg") == 3 * len(JOINTS) and "says nothing about higher speeds" in report


def test_planted_values_and_delay_are_recovered_from_a_swaying_robot_with_missed_steps(go2, as_recording, tmp_path):
    kept = np.arange(2000) % 97 != 50
    columns = {name: column[kept] for name, column in hung_columns().items()}
    columns["mode"][:5] = columns["mode"][-5:] = "passive"
    columns["tick_ms"] = (columns["tick_ms"] + 2**32 - 1000) % 2**32
    columns["time_s"] = 1.3 * columns["time_s"]  # the robot's clock is the one that counts
    ended = go2("identify", as_recording(columns), "--json")
    assert_recovered(ended, delay_s=0.008)
    assert any("Rows are missing in 21 places" in note for note in ended.json["notes"])
    assert load_settings(tmp_path / "mine.yaml").sim.command_delay_s == 0.008


def test_the_replay_follows_the_plant_through_sway_and_changing_gains_only_with_the_imu(as_recording):
    columns = record(planted(0.004), chirps(2.5), gains=lambda step: (10 + step / 100, 0.4 + step / 2000))
    columns["tick_ms"] *= 0
    # The same torques, asked for in another way.
    columns["joint_target_vel"] = np.ones_like(columns["kp"])
    columns["joint_feedforward"] = 0.1 * columns["kp"] - columns["kd"]
    columns["joint_target"] -= 0.1
    sweep = read_log(as_recording(columns), None, None)
    with_imu, without = (
        Replay(each).errors_rad([np.append(PLANTED, 0.004)])[0].std(axis=0).max()
        for each in (sweep, dataclasses.replace(sweep, imu=None))
    )
    assert with_imu < 0.002 and without > 0.004


def test_the_last_part_is_judged_and_not_fitted(go2, as_recording):
    columns = hung_columns() | {"joint_pos": hung_columns()["joint_pos"].copy()}
    columns["joint_pos"][1201:] += 0.06 * np.sin(30 * columns["time_s"][1201:, None])
    ended = go2("identify", as_recording(columns), "--json")
    np.testing.assert_allclose(values(ended.json), PLANTED, rtol=0.15)
    assert ended.json["held_out_rms_rad"]["after"]["hip"] == pytest.approx(0.06 / 2**0.5, rel=0.05)
    assert "Warning: The twin is still over 30 mrad from the log" in ended.err


def test_a_slow_sweep_and_a_still_leg_leave_values_out(go2, tmp_path):
    swings_rad = chirps(6.0, 0.25, 0.25) * np.repeat([0.4, 0.4, 0.4, 0], 3)
    columns = record(planted(), swings_rad, "clamped", gains=(60, 3))
    log = saved(tmp_path / "slow.csv", csv_lines({name: column[300:] for name, column in columns.items()}))
    result = go2("identify", log, "--kp", 60, "--kd", 3, "--json").json
    assert {("RL_calf_joint", key) for key in KEYS} | {("FR_hip_joint", "armature")} <= undetermined(result)
    kept = np.array([[(joint, key) not in undetermined(result) for key in KEYS] for joint in JOINTS])
    assert (np.abs(values(result) - PLANTED) <= values(result["margins"]))[kept].all()
    assert result["joints"]["RL_calf_joint"] == {key: getattr(MEASURED_JOINTS["calf"], key) for key in KEYS}
    assert result["joints"]["RR_calf_joint"]["dry_friction"] == pytest.approx(1.1, rel=0.15)

    written = reading.read_yaml(tmp_path / "mine.yaml")["sim"]["joints"]
    left_out = {(joint, key) for joint in JOINTS for key in KEYS if key not in written[joint]}
    assert left_out == undetermined(result) - {(None, "command_delay_s")}
    assert "# armature keeps its default, since the log cannot determine it" in (tmp_path / "mine.yaml").read_text()
    assert "RL_calf_joint dry_friction: there was no motion to fit" in (tmp_path / "mine.html").read_text()
    load_settings(tmp_path / "mine.yaml")


@needs_shared
@pytest.mark.long
def test_the_real_robot_is_followed_where_it_was_not_fitted(go2):
    result = go2("identify", SHARED / "real_logs/iit_go2_in_air/traj_0.csv", "--kp", 20, "--kd", 1.5, "--json").json
    before, after = result["held_out_rms_rad"]["before"], result["held_out_rms_rad"]["after"]
    assert np.all([after[part] for part in LEG_PARTS] <= np.array([0.008, 0.006, 0.018]))
    # The defaults meet those bounds too.
    assert after["calf"] < 0.85 * before["calf"]
    assert (None, "command_delay_s") in undetermined(result)
    assert result["trunk"] == "fixed"


def real_chirp(name, folder):
    """As a CSV, with its gains."""
    log = np.load(SHARED / f"real_logs/chirps/chirp_{name}.npz")
    lines = csv_lines({"time_s": log["t"], "joint_target": log["q_target"], "joint_pos": log["q"]})
    return saved(folder / f"{name}.csv", lines), float(log["kp"]), float(log["kd"])


@needs_shared
def test_a_twin_from_a_real_chirp_predicts_the_chirps_that_it_did_not_see(go2, tmp_path):
    path, kp, kd = real_chirp("9hz_kp25_kd1.2", tmp_path)
    ended = go2("identify", path, "--kp", kp, "--kd", kd, "--json")
    assert ended.json["trunk"] == "swaying" and "The trunk was not fixed" in ended.err
    assert all(ended.json["held_out_rms_rad"]["after"][part] < 0.015 for part in LEG_PARTS)
    twin = np.append(values(ended.json), ended.json["command_delay_s"])
    for name in ("9hz_kp25_kd3", "2hz_kp25_kd3"):
        # On a fixed trunk, so that nothing but the start comes from the other chirp's angles.
        errors_rad = Replay(read_log(*real_chirp(name, tmp_path))).errors_rad([twin])[0]
        assert np.sqrt((errors_rad**2).reshape(-1, len(LEG_PARTS)).mean(axis=0)).max() < 0.015


@needs_shared
def test_a_rosbags_folder_is_read_as_a_rosbag(go2):
    go2("identify", SHARED / "real_logs/walking/walking5_bag").refused("no /lowcmd")


def test_a_trunk_that_swayed_is_found_and_fitted_without_an_imu(go2, tmp_path):
    """Taken as fixed, this trunk puts an armature 66 % wrong, and hides the delay."""
    log = saved(tmp_path / "hung.csv", csv_lines(record(planted(delay_s=0.004), chirps())))
    ended = go2("identify", log, *GAINS, "--json")
    assert ended.json["trunk"] == "swaying" and "The trunk was not fixed" in (tmp_path / "mine.yaml").read_text()
    assert ended.json["command_delay_s"] == 0.004
    np.testing.assert_allclose(values(ended.json)[:, 0], PLANTED[:, 0], rtol=0.25)
    assert ended.json["held_out_rms_rad"]["after"]["hip"] < 0.005


@pytest.mark.parametrize(
    ("estimate", "margin", "cause"),
    [(0.004, 0.006, ""), (0.001, 0.003, ""), (0.004, 0.009, "it is uncertain"), (0.3, 0.003, "the fit ran to")],
)
def test_a_light_joint_does_not_fall_back_to_a_default_that_the_log_rules_out(estimate, margin, cause):
    found = doubt(QUANTITIES[0], estimate, margin, default=0.019, still=False)
    assert found.startswith(cause) and bool(found) == bool(cause)


def test_the_joints_and_the_odometrys_scale_each_outlast_a_new_measurement_of_the_other(go2, still_log, tmp_path):
    twin = tmp_path / "mine.yaml"
    go2("identify", still_log, *GAINS)
    fitted = twin.read_text().splitlines()[:-1]
    write_scale(twin, 1.12)
    assert [line for line in twin.read_text().splitlines()[:-1] if "odometry_scale" not in line] == fitted
    assert go2("identify", still_log, *GAINS).status == 0
    assert load_settings(twin).hardware.odometry_scale == 1.12

    twin.write_text("# mine\n" + twin.read_text())
    write_scale(twin, 1.1)
    go2("identify", still_log, *GAINS).refused("edited since")
    assert go2("identify", still_log, *GAINS, "--force").status == 0
    assert load_settings(twin).hardware.odometry_scale == 1.1


def test_only_its_own_unedited_files_are_replaced(go2, still_log, tmp_path, monkeypatch):
    terminal = io.StringIO()
    with monkeypatch.context() as patch:
        patch.setattr("go2_deploy.cli.identify.messages", Console(file=terminal, force_terminal=True, _environ={}))
        assert "not determined" in go2("identify", still_log, *GAINS).out
    assert "Fitting" in terminal.getvalue()
    again = go2("identify", still_log, *GAINS)
    assert again.status == 0 and "Fitting" not in again.err

    for path in (tmp_path / "mine.html", tmp_path / "mine.yaml"):
        path.write_text(edited := "# mine\n" + path.read_text())
        go2("identify", still_log, *GAINS).refused(path.name, "--force")
        assert path.read_text() == edited
    assert go2("identify", still_log, *GAINS, "--force").status == 0
    assert "# mine" not in (tmp_path / "mine.yaml").read_text()


def test_bad_flags_and_paths_are_refused(go2, still_log, as_recording, tmp_path, monkeypatch):
    go2("identify", still_log, "--kp", 20).refused("--kd is missing")
    go2("identify", still_log, "--kp", "nan", "--kd", 1).refused("--kp nan")
    go2("identify", "absent.csv", *GAINS).refused("absent.csv", "No such file")
    go2("identify", tmp_path, *GAINS).refused("Is a directory")
    go2("identify", saved(tmp_path / "text.mcap", ["t"])).refused("not a recording")
    go2("identify", as_recording({}), "--kd", 1).refused("holds its own gains")
    go2("identify", still_log, *GAINS, "--out", "mine.html").refused(".yaml")
    go2("identify", still_log, *GAINS, "--out", still_log / "mine.yaml").refused("cannot be written")
    log = still_log.rename("log.yaml")
    go2("identify", log, *GAINS, "--out", log, "--force").refused("the log itself")
    monkeypatch.setattr(csv_log, "MAX_BYTES", 1000)
    go2("identify", log, *GAINS).refused("limit of 1,000 bytes")


def with_cell(lines, line, column, text):
    cells = lines[line - 1].split(",")
    cells[csv_log.COLUMNS.index(column)] = text
    return [*lines[: line - 1], ",".join(cells), *lines[line:]]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: [line.rpartition(",")[0] for line in lines], "line 1: missing column q_RL_calf"),
        (lambda lines: [f"{lines[0]},t", *lines[1:]], "column t is repeated"),
        (lambda lines: with_cell(lines, 7, "q_FL_hip", "nan"), "line 7: q_FL_hip is 'nan', not a finite number"),
        (lambda lines: with_cell(lines, 7, "t", "#N/A"), "line 7: t is '#N/A'"),
        (lambda lines: with_cell(lines, 7, "t", ""), "line 7: t is empty"),
        (lambda lines: with_cell(lines, 7, "q_FL_hip", "0,1"), "line 7: 26 values"),
        (lambda lines: with_cell(lines, 7, "q_FL_calf", "-91.7"), "line 7: FL_calf_joint is at -91.7, outside"),
        (lambda lines: with_cell(lines, 7, "target_FL_calf", "-91.7"), "line 7: target_FL_calf is -91.7"),
        (lambda lines: with_cell(lines, 7, "t", "0.001"), "line 7: the time runs backward"),
        (lambda lines: [*lines[:9], *lines[8:]], "line 10: the time is the same"),
        (lambda lines: [*lines[:500], *lines[524:]], "line 501: a gap in time of 0.100 s"),
        (lambda lines: lines[::10], "50 rows a second"),
        (lambda lines: [*lines[:-1], lines[-1][:30]], "line 1001: 4 values"),
        (lambda lines: lines[:100], "too short"),
        (lambda lines: lines[:1], "too short"),
        (lambda lines: [lines[0], *(f"{i / 50},{lines[1].partition(',')[2]}" for i in range(6100))], "too long"),
        (lambda lines: lines[1:], "header"),
        (lambda lines: [], "header"),
    ],
)
def test_a_bad_csv_gets_its_cause(go2, tmp_path, spoil, cause):
    go2("identify", saved(tmp_path / "log.csv", spoil(list(clamped_lines()))), *GAINS).refused("log.csv", cause)
    assert not list(tmp_path.glob("mine.*"))


@pytest.mark.parametrize("delimiter", [",", " ", "\t"])
def test_what_numpy_saves_reads_the_same(tmp_path, delimiter):
    plain = read_log(saved(tmp_path / "plain.csv", clamped_lines()), KP, KD)
    table = np.loadtxt(tmp_path / "plain.csv", delimiter=",", skiprows=1)
    np.savetxt(tmp_path / "n.csv", table, delimiter=delimiter, header=delimiter.join(csv_log.COLUMNS), footer="end")
    np.testing.assert_array_equal(read_log(tmp_path / "n.csv", KP, KD).angle_rad, plain.angle_rad)


def test_a_last_number_that_was_cut_short_is_left_out(tmp_path):
    text = "\n".join(clamped_lines())
    (tmp_path / "whole.csv").write_text(text)
    (tmp_path / "cut.csv").write_text(text[:-6])
    whole, cut = (read_log(tmp_path / name, KP, KD) for name in ("whole.csv", "cut.csv"))
    assert len(whole.time_s) == 1000 and not whole.notes
    np.testing.assert_array_equal(cut.angle_rad, whole.angle_rad[:-1])
    assert "Line 1001 was not used" in cut.notes[0]


def test_a_spreadsheets_csv_reads_the_same(tmp_path):
    plain = read_log(saved(tmp_path / "plain.csv", clamped_lines()), KP, KD)
    header, *rows = (";".join(line.replace(".", "|").split(",")[::-1]).replace("|", ",") for line in clamped_lines())
    lines = ["Sweep of Tuesday", "", f"{header.upper()};remark", *(f"{row};" for row in rows), ";;;"]
    (tmp_path / "sheet.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    sheet = read_log(tmp_path / "sheet.csv", KP, KD)
    for name in ("time_s", "angle_rad", "drive_nm"):
        np.testing.assert_array_equal(getattr(sheet, name), getattr(plain, name))
    assert "line 3" in sheet.notes[0] and "remark" in sheet.notes[1]


@pytest.mark.parametrize(
    ("name", "rows", "value", "cause"),
    [
        ("gyro", 500, np.nan, "1.000 s into the sweep: gyro is not a finite number"),
        ("tick_ms", slice(1900, None), 5000, "a gap in time of 1.202 s"),
        ("tick_ms", 500, 10, "runs backward"),
        ("mode", slice(500, 600), "passive", "2 sweeps"),
        ("accelerometer", slice(None), 0, "not gravity"),
    ],
)
def test_a_bad_recording_gets_its_cause(go2, as_recording, name, rows, value, cause):
    columns = hung_columns() | {name: hung_columns()[name].copy()}
    columns[name][rows] = value
    go2("identify", as_recording(columns)).refused(cause)


def test_a_robot_on_the_ground_is_refused(go2, as_recording, tmp_path):
    standing = record(planted(), 0.2 * chirps(2.5), "ground", gains=(40, 1), most_nm=20)
    go2("identify", saved(tmp_path / "a.csv", csv_lines(standing)), "--kp", 40, "--kd", 1).refused("standing")
    go2("identify", as_recording(standing)).refused("not free in the air")


def test_a_walking_robot_is_refused(go2, tmp_path):
    path = tmp_path / "walk.mcap"
    run_trial("kerb", vx=1.0, seeds=[0], record=lambda _: path)
    go2("identify", path).refused("no sweep", "walking")

    columns = read_columns(path)
    walking = {name: column[columns["mode"] == "walking"] for name, column in columns.items()}
    gains = ("--kp", walking["kp"][-1, 0], "--kd", walking["kd"][-1, 0])
    go2("identify", saved(tmp_path / "walk.csv", csv_lines(walking)), *gains).refused("not free in the air", "walking")


@pytest.mark.long
def test_the_controllers_own_sweep_gives_the_planted_joints(go2, tmp_path):
    """From the core's recording to the twin, on simulated time."""
    settings = load_settings().model_copy(update={"sim": planted(0.004)})
    scene, lineup = load_scene("flat"), Lineup(load_bundle("blind"))
    plant, data = plant_and_data(scene, settings.sim, 0)
    harness, log = Harness(data, scene.parts.base_body, 9.81 * plant.mass_kg()), Log(lineup)
    specs, library = lineup.core(), onnxruntime_library()
    run = _sim.Lockstep(_core.RobotKind.go2, plant, settings.core(), specs, library, _sim.L1Settings(), 0, log.steps)
    with closing(Recorder(tmp_path / "sweep.mcap", lineup, settings)) as recorder:
        for step in range(round((_core.SWEEP_S + 2) / _core.STEP_S)):
            harness.step(True)
            run.request(_core.Request.excite) if step == 900 else run.advance(_core.STEP_S)
            if step % 25 == 0:
                recorder.write(log.take())
    tally = run.scorer.tally()
    assert run.status().mode == _core.Mode.passive and max(tally.on_curve_s) == 0
    fitted = go2("identify", "sweep.mcap", "--out=mine.yaml", "--json").json["joints"]
    assert np.array([[fitted[joint][key] for key in KEYS] for joint in JOINTS]) == pytest.approx(PLANTED, rel=0.15)
