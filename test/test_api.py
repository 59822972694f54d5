"""The public Python names, used as the manual shows them."""

import gc
import re
import resource
import subprocess
import sys
import warnings

import numpy as np
import onnx
import pytest
import yaml
from onnx import TensorProto, helper
from support import ROOT
from test_importers import write_model

import go2_deploy
from go2_deploy import Go2Error, InputError, PythonPolicy, Simulation
from go2_deploy.recording.replay import replay

STANDING = np.array([joint.default_rad for joint in go2_deploy.load_policy("blind").description.joints])
IDEAL = {"sim": {"motors": "ideal", "sensor_noise": 0}}


def walk(sim, seconds, **command):
    end_s = sim.time_s + seconds
    while sim.time_s < end_s - 1e-9:
        state = sim.step(**command)
    return state


def python(script, cwd):
    (cwd / "script.py").write_text(script)
    ended = subprocess.run([sys.executable, "script.py"], cwd=cwd, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout.strip()


def test_the_package_is_light_and_its_names_are_typed_and_in_the_manual(tmp_path):
    heavy = "{'numpy', 'mujoco', 'pydantic', 'gymnasium', 'torch'}"
    assert python(f"import sys, go2_deploy; print({heavy} & set(sys.modules))", tmp_path) == "set()"
    typed = re.findall(r" as (\w+)\n", (ROOT / "go2_deploy/__init__.py").read_text())
    assert sorted(typed) == sorted(go2_deploy.__all__)
    manual = (ROOT / "docs/python.md").read_text()
    members = [name for name in [*dir(go2_deploy.State), *dir(Simulation)] if not name.startswith("_")]
    assert all(getattr(go2_deploy, name) for name in typed)
    assert [name for name in [*typed, *members] if not re.search(rf"`@?(\w+\.)?{name}\b", manual)] == []


def test_it_climbs_the_stairs_and_maps_them():
    sim = Simulation(scene="stairs_up", policy="student", seed=0, config={"sim": {"payload_kg": 2}})
    start = sim.state
    assert (start.time_s, sim.step().time_s, start.mode) == (0, 0.02, "walking")
    state = walk(sim, 5, vx=0.5)
    assert state.true_position[0] > 1.8 and state.true_position[2] > start.true_position[2] + 0.1
    assert state.command == pytest.approx([0.5, 0, 0]) and state.joint_torque.shape == (12,)
    assert state.velocity == pytest.approx(state.true_velocity, abs=0.2)
    assert np.nanmean(state.height_map[24:]) > np.nanmean(state.height_map[:12]) + 0.2


def test_a_seed_repeats_and_the_settings_count(tmp_path):
    (tmp_path / "heavy.yaml").write_text("sim: {payload_kg: 5}")
    sim = Simulation(policy="blind", seed=3)
    first = walk(sim, 0.5, vx=0.5).joint_pos
    assert sim.reset().time_s == 0 and (walk(sim, 0.5, vx=0.5).joint_pos == first).all()
    assert sim.reset(4, start={"yaw_deg": 90}).true_yaw == pytest.approx(np.pi / 2, abs=0.05) and sim.seed == 4
    by_file, by_dict = (
        Simulation(policy="blind", seed=3, config=config).state
        for config in (tmp_path / "heavy.yaml", {"sim": {"payload_kg": 5}})
    )
    assert (by_file.foot_force == by_dict.foot_force).all()
    assert by_dict.foot_force.sum() - sim.state.foot_force.sum() == pytest.approx(5 * 9.81, rel=0.2)


def test_modes_pushes_and_guards():
    sim = Simulation(policy="blind")
    assert sim.request("halt").time_s == 0.02 and not walk(sim, 0.2, vx=1).command.any()
    sim.request("resume")
    sim.push(vy=1)
    assert sim.step().true_velocity[1] > 0.5
    sim.reset()
    stopped = sim.request("emergency-stop")
    assert (stopped.mode, stopped.guard, stopped.fallen) == ("emergency", "operator_stop", True)
    with pytest.raises(Go2Error, match="walk was refused: the emergency stop is latched"):
        sim.request("walk")
    walk(sim, 1)
    sim.request("reset")
    sim.request("stand")
    assert walk(sim, 3).mode == "standing"


def test_a_picture_follows_the_robot():
    with Simulation("stairs_up", "blind") as sim:
        before = sim.render(320)
        walk(sim, 1, vx=1)
        after = sim.render(320)
    assert (before.shape, before.dtype) == ((180, 320, 3), np.uint8) and 0.02 < (before != after).mean() < 0.9


def test_a_recording_replays_even_if_nobody_closes_it(tmp_path):
    sim = Simulation(policy="blind", record=tmp_path / "first.mcap")
    walk(sim, 0.5, vx=0.5)
    with pytest.raises(InputError, match="never replaces"):
        sim.reset(record=tmp_path / "first.mcap")
    sim.step()
    sim.reset(record=tmp_path / "second.mcap")
    del sim
    gc.collect()
    first, second = (replay(tmp_path / f"{name}.mcap") for name in ("first", "second"))
    assert not any(each["first_difference"] or each["cut_short"] for each in (first, second))
    assert first["matching_steps"] - second["matching_steps"] == 260


def test_a_function_sees_no_truth_and_is_asked_once_a_period(tmp_path):
    seen = []
    with Simulation("kerb", lambda sensors: seen.append(sensors) or STANDING, record=tmp_path / "run.mcap") as sim:
        assert not seen and walk(sim, 1, vx=0.2).mode == "walking"
    assert [each.time_s for each in seen] == pytest.approx(np.arange(50) * 0.02)
    assert not [name for name in dir(seen[-1]) if "tru" in name]
    assert np.nanmedian(seen[-1].height_map) == pytest.approx(-sim.state.true_position[2], abs=0.03)
    with pytest.raises(InputError, match="was the Python function"):
        replay(tmp_path / "run.mcap")


@pytest.mark.parametrize(("delay_s", "moved"), [(0.004, True), (0.02, False)])
def test_a_functions_targets_wait_for_the_delay(delay_s, moved):
    def after_a_step(offset_rad):
        policy = PythonPolicy(lambda _: STANDING + offset_rad, action_delay_s=delay_s, lidar=False)
        return Simulation(policy=policy, config=IDEAL).step().joint_pos

    assert (after_a_step(0) != after_a_step(0.3)).any() == moved


def test_a_function_meets_the_limiter_and_the_guards():
    config = IDEAL | {"controller": {"torque_share": 0.5}}
    sim = Simulation(policy=PythonPolicy(lambda _: STANDING + 50, lidar=False), config=config)
    states = [sim.step() for _ in range(100)]
    assert 11 < max(abs(each.joint_torque[::3]).max() for each in states if not each.fallen) < 12.5
    assert states[-1].guard in ("torque", "joint_limit", "tilt")
    assert Simulation(policy=PythonPolicy(lambda _: STANDING * np.nan, lidar=False)).step().guard == "invalid_action"


def test_a_period_off_the_cores_grid_keeps_its_mean():
    asked = []
    sim = Simulation(policy=PythonPolicy(lambda s: asked.append(s) or STANDING, period_s=0.025, lidar=False))
    assert [sim.step().time_s for _ in range(4)] == [0.026, 0.05, 0.076, 0.1] and len(asked) == 4


@pytest.fixture
def puppet(tmp_path):
    """A bundle whose action is its external input `pose`, which it gets second and scaled."""
    ends = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, size]) for name, size in (("a", 2), ("b", 12))]
    action = helper.make_tensor_value_info("action", TensorProto.FLOAT, [1, 12])
    graph = helper.make_graph([helper.make_node("Identity", ["b"], ["action"])], "puppet", ends, [action])
    (folder := tmp_path / "puppet").mkdir()
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), folder / "policy.onnx"
    )
    inputs = [
        {"name": "a", "terms": [{"term": "external", "name": "target", "size": 2}]},
        {"name": "b", "terms": [{"term": "external", "name": "pose", "size": 12, "scale": 2}]},
    ]
    blind = yaml.safe_load((ROOT / "config/policies/blind/deploy.yaml").read_text())
    (folder / "deploy.yaml").write_text(yaml.safe_dump(blind | {"inputs": inputs}))
    return folder


def test_an_external_input_reaches_the_model_at_once_and_holds(puppet, tmp_path):
    first = {"pose": np.zeros(12), "target": [5, 5]}
    with Simulation(policy=puppet, external=first, record=tmp_path / "run.mcap") as sim:
        standing = sim.state.joint_pos
        assert sim.step(external={"pose": [0, 0, -0.5] * 4}).joint_vel[2] < -0.3
        walk(sim, 0.5)
        assert (sim.reset().joint_pos == standing).all()
        for wrong, cause in (({"post": 1}, "Did you mean 'pose'"), ({"pose": [1]}, "12 numbers"), ([1], "a dict")):
            with pytest.raises(InputError, match=cause):
                sim.step(external=wrong)
    targets = go2_deploy.read_recording(tmp_path / "run.mcap")["joint_target"][-1]
    assert targets - STANDING == pytest.approx([0, 0, -0.3] * 4, abs=1e-6)
    with pytest.raises(InputError, match="external input 'target'"):
        replay(tmp_path / "run.mcap")
    with pytest.raises(InputError, match="external input 'target'"):
        Simulation(policy=puppet, external={"pose": np.zeros(12)})


@pytest.mark.parametrize("command", ["trial", "suite", "controller", "policy check", "render --out=x.gif"])
def test_a_command_cannot_feed_an_external_input(go2, puppet, command):
    only = ["--only=kerb"] * (command == "suite")
    go2(*command.split(), *only, f"--policy={puppet}").refused("'puppet'", "external input 'target'")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda _: Simulation(scene="stair_up"), "Did you mean 'stairs_up'"),
        (lambda _: Simulation(scene=["flat"]), "scene: expected a name or a path"),
        (lambda _: Simulation(policy=None), "policy: expected a name or a path"),
        (lambda _: Simulation(sead=1), "Did you mean 'seed'"),
        (lambda _: Simulation(seed=-1), "seed: Input should be greater"),
        (lambda _: Simulation(config={"sim": {"payload": 2}}), "config: sim.payload: .* bare mass is payload_kg"),
        (lambda _: Simulation(config={"sim": {"load": 2}}), "config: unknown key 'sim.load'"),
        (lambda _: Simulation(config={"sim": {"hung": True}}), "config: sim.hung has no effect"),
        (lambda _: Simulation(config="absent.yaml"), "absent.yaml: No such file"),
        (lambda _: Simulation(policy=lambda _: [0] * 11).step(), "12 numbers, and not an array of the shape"),
        (lambda _: Simulation(policy=lambda _: None).step(), "12 numbers, and not None"),
        (lambda _: PythonPolicy(print, kp=0), "kp"),
        (lambda sim: sim.step(vx=float("nan")), "vx must be a number"),
        (lambda sim: sim.step(wz="fast"), "wz must be a number"),
        (lambda sim: sim.step(np.ones(3)), "vx must be a number"),
        (lambda sim: sim.step(swing_height_m=0.4), "For blind, swing_height_m must be a number from 0.06 to 0.15"),
        (lambda sim: sim.step(external={"x": 1}), "no external input 'x'"),
        (lambda sim: sim.push(vy=99), "vy must be a number from -10 to 10"),
        (lambda sim: sim.request("sit"), "Valid choices: stand"),
        (lambda sim: sim.reset(start={"x": 1}), "unknown key 'sim.start.x'"),
        (lambda sim: sim.render(width=1), "width"),
        (lambda sim: sim.state.height_map, "lidar"),
        (lambda _: go2_deploy.run_trial(seeds=5), r"range\(5\)"),
        (lambda _: go2_deploy.run_trial(vx=0), "needs a speed"),
        (lambda _: go2_deploy.run_suite("main", runs=0), "runs"),
        (lambda _: go2_deploy.run_suite("main", "blind"), "too many arguments"),
        (lambda _: go2_deploy.run_suite("main", only="nothing"), "no condition matches"),
        (lambda _: go2_deploy.load_policy("bland"), "Did you mean 'blind'"),
        (lambda _: go2_deploy.import_policy("absent", "out"), "no such file"),
    ],
)
def test_a_mistake_raises_our_error(standing, mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake(standing)
    assert standing.step().mode == "walking"


@pytest.fixture(scope="module")
def standing():
    return Simulation(policy="blind")


def test_run_trial_is_the_command(go2, tmp_path):
    printed = go2("trial", "--scene=kerb", "--policy=blind", "--runs=1", "--json").json
    assert go2_deploy.run_trial("kerb", "blind", seeds=[0], record="run.mcap") == printed
    assert replay(tmp_path / "run.mcap")["first_difference"] is None


def test_a_plain_script_runs_a_suite_with_its_own_task(tmp_path):
    (tmp_path / "suite.yaml").write_text("cases: [{scenes: [flat], commands: [{type: nudge}]}]")
    script = """
import go2_deploy
print("started")

@go2_deploy.task
def nudge(robot):
    robot.note(x_m=robot.drive(0.5, for_s=1).true_position[0])

results = go2_deploy.run_suite("suite.yaml", policy=go2_deploy.load_policy("blind"), runs=1)
print(results["passed"], results["runs"][0]["notes"]["x_m"] > 0.1, results["folder"], results["command"])
"""
    assert python(script, tmp_path) == "started\nTrue True results/suite python script.py"
    assert (tmp_path / "results/suite/report.html").exists()


def test_import_policy_is_the_command(go2, tmp_path):
    write_model(tmp_path / "m.onnx", {"obs": 48})
    flags = ["--preset=legged_gym", "--kp=25", "--max-command=1,0.5,2"]
    printed = go2("policy", "import", "m.onnx", "--out=typed", *flags, "--json").json
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        bundle = go2_deploy.import_policy("m.onnx", "called", preset="legged_gym", kp=25, max_command=(1, 0.5, 2))
    assert bundle.sha256 == printed["sha256"] == go2_deploy.load_policy(tmp_path / "called").sha256
    assert [str(each.message) for each in said] == printed["notes"][1:]


@pytest.mark.parametrize("call", [lambda sim: walk(sim, 3), Simulation.close], ids=["step", "close"])
def test_a_full_disk_under_a_recording_is_a_setup_error_that_names_it(tmp_path, call):
    sim = Simulation(policy="blind", record=tmp_path / "run.mcap")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, ((tmp_path / "run.mcap").stat().st_size, usual[1]))
    try:
        with pytest.raises(go2_deploy.SetupError, match=r"run\.mcap: File too large"):
            call(sim)
        sim.close()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    with pytest.warns(go2_deploy.Go2Warning, match="cut short"):
        assert len(go2_deploy.read_recording(tmp_path / "run.mcap")["time_s"]) > 100
    assert sim.reset().mode == "walking"
