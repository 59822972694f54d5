import shutil
import signal
import subprocess
import sys

import pytest
import yaml

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.settings import load_settings


def test_the_defaults_are_the_cores_own():
    ours, cores = load_settings().core(), _core.CoreSettings()
    assert {n: getattr(ours, n) for n in cores.__match_args__} == {n: getattr(cores, n) for n in cores.__match_args__}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_works_as_editors_save_it(tmp_path, encoding):
    text = "# 5 \u00b0 more\r\nlidar:\r\nsim:\r\n  time_step_s: 1e-3\r\n  contact_cone: Pyramidal\r\n"
    (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
    sim = load_settings(tmp_path / "c.yaml").sim
    assert (sim.time_step_s, sim.contact_cone) == (0.001, "pyramidal")


@pytest.mark.parametrize(
    ("text", "causes"),
    [
        ("controller: {max_tilt: 3}", ["controller.max_tilt", "Did you mean 'max_tilt_deg'"]),
        ("sim: {payload_kg: 1, payload_kg: 2}", ["line 1", "repeated"]),
        ("sim: {payload_kg: heavy}", ["sim.payload_kg", "heavy"]),
        ("sim: {payload_kg: yes}", ["payload_kg", "number"]),
        ("controller: {command_timeout_s: .nan}", ["command_timeout_s"]),
        ("lidar: {latency_s: [2, 1]}", ["lower bound"]),
        ("sim: [", ["not valid YAML"]),
        ("format: 2", ["format"]),
        ("a: &a [*a]", ["limits"]),
        ("\0\1", ["not a text file"]),
    ],
)
def test_a_bad_config_is_refused(go2, tmp_path, text, causes):
    (tmp_path / "c.yaml").write_text(text)
    go2("trial", "--config", "c.yaml").refused("c.yaml", *causes)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("s.xml", "<mujoco><worldbody>", "MuJoCo cannot load it"),
        ("s.xml", "<mujoco/>", "no ground"),
        ("s.xml", '<mujoco><worldbody><geom type="plane" size="0 0 1"/></worldbody></mujoco>', "needs a goal"),
        ("s.yaml", "segments: [{type: stair}]", "Did you mean 'stairs'"),
        ("s.yaml", "segments: [{type: stairs, rise: 1}]", "Did you mean 'rise_m'"),
        ("s.step", "solid", "expected MJCF"),
        ("s.stl", "solid", "s.stl"),
    ],
)
def test_a_bad_scene_is_refused(go2, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    go2("trial", "--scene", name).refused(name, cause)


@pytest.mark.parametrize("command", ["trial", "up", "controller"])
def test_a_second_config_does_not_replace_the_first(go2, tmp_path, command):
    (tmp_path / "slow.yaml").write_text("controller: {max_speed: 0.2}")
    (tmp_path / "laden.yaml").write_text("sim: {payload: {mass_kg: 1}}")
    go2(command, "--config", "slow.yaml", "--config=laden.yaml", "--policy=nonesuch").refused("--config takes one file")


@pytest.mark.parametrize("command", ["trial", "demo", "up", "controller"])
def test_an_unknown_policy_gets_the_valid_ones(go2, command):
    go2(command, "--policy", "studnet").refused("Did you mean 'student'", "blind")


@pytest.mark.parametrize(
    "command", ["sim", "controller", "guardian", "map", "bridge", "up", "demo", "doctor", "hand-back"]
)
def test_any_interface_but_loopback_needs_the_hardware_flag(go2, command):
    go2(command, "--interface", "nonesuch0").refused("nonesuch0", "--hardware")


def test_doubtful_hardware_flags_are_refused(go2, monkeypatch):
    go2("up", "--hardware", "--interface=nonesuch0").refused("nonesuch0", "Valid choices: lo")
    go2("up", "--hardware", "--scene=flat").refused("no simulator")
    go2("up", "--shadow").refused("--hardware")
    go2("controller", "--hardware", "--stand").refused("a step of its own")
    monkeypatch.delenv("ROS_DOMAIN_ID")
    go2("bridge", "--hardware").refused("domain 0", "--share-domain")


def test_an_external_simulator_needs_a_scene_for_the_map(go2):
    go2("up", "--external-sim").refused("--scene", "blind")


def test_missing_ros_says_what_to_do(go2, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    go2("up").refused("rclpy is not installed", "--no-ros", status=3)


def _edit(change):
    def apply(folder):
        description = yaml.safe_load((folder / "deploy.yaml").read_text())
        change(description)
        (folder / "deploy.yaml").write_text(yaml.safe_dump(description))

    return apply


def _link_out(folder):
    (folder / "policy.onnx").rename(folder.parent / "outside.onnx")
    (folder / "policy.onnx").symlink_to("../outside.onnx")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "policy.onnx").unlink(), "missing"),
        (
            lambda folder: (folder / "policy.onnx").write_bytes((folder / "policy.onnx").read_bytes()[:9999]),
            "truncated",
        ),
        (lambda folder: (folder / "policy.onnx").write_text("version https://git-lfs.github.com/spec/v1"), "Git LFS"),
        (_link_out, "out of the bundle"),
        (_edit(lambda d: d["inputs"][0]["terms"].pop()), "its terms"),
        (_edit(lambda d: d["inputs"][0]["terms"][0].update(term="gyro")), "base_ang_vel"),
        (_edit(lambda d: d.pop("memory")), "not accounted for"),
        (_edit(lambda d: d["joints"][0].update(name="FL_hip_joint")), "must be listed once"),
        (_edit(lambda d: d["commands"].update(vx=[0.2, 1])), "could not halt"),
        (_edit(lambda d: d.update(fallback="../elsewhere")), "not a shipped policy"),
    ],
)
def test_a_bad_bundle_is_refused(go2, tmp_path, spoil, cause):
    spoil(shutil.copytree(resources.CONFIG_DIR / "policies/student", tmp_path / "mine"))
    go2("controller", "--policy", "mine").refused("mine", cause)


@pytest.mark.parametrize(
    ("policy", "old", "new", "cause"),
    [
        ("mpc", "stand_rad: -1.6", "stand_rad: 1.6", "FR_calf_joint is at 1.6 rad, outside"),
        ("mpc", "stand_rad: -1.6, ", "", "FR_calf_joint is at 0 rad, outside"),
        ("mpc", "\nheight_m: 0.3", "\nheight_m: 0.6", "the legs do not reach"),
        ("mpc", "height_m: [-0.1,", "height_m: [-0.4,", "below the feet"),
        ("g1-mpc", "knee: {stand_rad: 0.6", "knee: {stand_rad: -0.6", "left_knee_joint is at -0.6"),
    ],
)
def test_an_mpcs_impossible_pose_is_refused(go2, tmp_path, policy, old, new, cause):
    description = shutil.copytree(resources.find("policy", policy, "policies"), tmp_path / "mine") / "deploy.yaml"
    description.write_text(description.read_text().replace(old, new))
    go2("trial", "--policy=mine").refused("mine/deploy.yaml", cause)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_partial_file_and_still_ends_the_process(tmp_path, number):
    script = f"""
import pathlib, signal
from go2_deploy.base import writing
signal.signal({number:d}, signal.SIG_DFL)
with writing.replacing(pathlib.Path("first.csv")) as partial:
    partial.write_text("whole")
assert signal.getsignal({number:d}) == signal.SIG_DFL
with writing.replacing(pathlib.Path("second.csv")) as partial:
    partial.write_text("half")
    signal.raise_signal({number:d})
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == -number
    assert [path.name for path in tmp_path.iterdir()] == ["first.csv"]
