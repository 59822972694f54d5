"""The one motor model, in the plant and in the trainer."""

import math

import numpy as np
import pytest
from support import ROOT, ready_rig

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.trial import run_trial
from go2_deploy.robots.go2 import motors
from go2_deploy.robots.go2.joints import JOINTS, MOTOR_TORQUE_NM
from go2_deploy.robots.go2.model import go2_spec
from go2_deploy.sim import _sim
from go2_deploy.sim.plant import plant_and_data, tuned
from go2_deploy.sim.scene import load_scene
from go2_deploy.train.backends.mujoco_cpu import MujocoCpu
from go2_deploy.train.contract import Contract
from go2_deploy.train.env.environment import Env
from go2_deploy.train.recipe import load_recipe

THIGH, CALF = 1, 2
MEASURED = motors.motor_specs("measured", list(MOTOR_TORQUE_NM), [1.0] * 12)


def sim(**changes):
    return load_settings().changed({"sim": changes}).sim


def joints_of(settings):
    scene = tuned(load_scene("flat", settings), settings)
    dofs = scene.model.jnt_dofadr[scene.parts.joints]
    return np.column_stack([getattr(scene.model, field)[dofs] for field in motors.MODEL_FIELDS.values()])


@pytest.mark.parametrize(
    ("joint", "wanted_nm", "speed", "torque_nm"),
    [
        (THIGH, 5, 10, 5),
        (THIGH, 99, 13.5, 20.2),
        (THIGH, -99, 5, -23.4),
        (THIGH, -99, -21.75, -10.1),
        (THIGH, 99, 30, 0),
        (CALF, 99, 7, 38.7),
        (CALF, 99, -1, 44.9),
        (CALF, 99, 11.35, 19.3),
        (CALF, 99, 15.7, 0),
    ],
)
def test_the_curve_is_unitrees_with_the_knees_gearing(joint, wanted_nm, speed, torque_nm):
    assert MEASURED[joint].torque_nm(wanted_nm, speed) == pytest.approx(torque_nm, abs=0.1)


@pytest.mark.parametrize("kind", ["measured", "ideal"])
def test_the_trainers_arrays_follow_the_plants_law(kind):
    rng = np.random.default_rng(0)
    wanted_nm, speeds, strengths = rng.normal(0, 40, (200, 12)), rng.normal(0, 15, (200, 12)), rng.uniform(0.5, 1.5, 12)
    speeds[:10] = 0
    specs = motors.motor_specs(kind, [23.7, 12.0, 35.0] * 4, strengths.tolist())
    low, high = np.moveaxis(motors.Curves(specs).span_nm(speeds), -1, 0)
    plants = [list(map(_core.MotorSpec.torque_nm, specs, *row)) for row in zip(wanted_nm, speeds, strict=True)]
    assert strengths * np.clip(wanted_nm, low, high) == pytest.approx(np.array(plants))


def top_knee_speed_in_the_plant(kind):
    plant, data = plant_and_data(load_scene("flat"), sim(motors=kind, sensor_noise=0), 0)
    data.qpos[2], speeds = 5, []
    for _ in range(25):
        plant.step(_core.MotorCommand(torque=[0, 0, 35] * 4))
        speeds.append(plant.sense().dq[CALF])
    return max(speeds)


def top_knee_speed_in_training(kind):
    robots, one = MujocoCpu(1, 1, Contract(), kind, {}), np.array([0])
    robots.place(one, np.array([[0, 0, 5.0]]), np.zeros(1), np.array([[0, 1.3, -2.7] * 4]))
    level, targets = _sim.TerrainBatch(1), [np.array([[0, 1.3, 9] * 4])] * 2
    return max(robots.step(level, targets) and robots.joint_vel[0, CALF] for _ in range(3))


@pytest.mark.parametrize("top_speed", [top_knee_speed_in_the_plant, top_knee_speed_in_training])
def test_only_an_ideal_knee_drives_itself_past_the_no_load_speed(top_speed):
    assert 13 < top_speed("measured") < 15.7 and top_speed("ideal") > 25


def test_the_built_in_joints_are_the_measured_ones_unless_changed():
    assert joints_of(sim())[:3].tolist() == [[0.019, 0.23, 0.23], [0.021, 0.23, 0.21], [0.043, 0.25, 0.82]]
    assert joints_of(sim(motors="ideal")).tolist() == [[0.01, 0.1, 0.2]] * 12
    changed = joints_of(
        sim(joint_friction_nm=0.5, joints={"fl_calf_joint": {"armature": 0.05}, "calf": {"armature": 0.07}})
    )
    assert changed[2::3].tolist() == [[0.05 if name == "FL_calf_joint" else 0.07, 0.25, 0.5] for name in JOINTS[2::3]]
    for wrong, cause in (({"knee": {}}, "'knee' is no joint"), ({"calf": {"armatur": 1}}, "Did you mean 'armature'")):
        with pytest.raises(InputError, match=cause):
            sim(joints=wrong)


def test_a_users_robot_keeps_its_joints_and_its_limits(tmp_path):
    spec = go2_spec()
    spec.joint("FR_calf_joint").armature = 0.033
    spec.actuator("FR_hip").ctrlrange, spec.actuator("FR_thigh").ctrlrange = [-3, 3], [-47.4, 47.4]
    (tmp_path / "mine.xml").write_text(spec.to_xml())
    settings = sim(robot=tmp_path / "mine.xml", sensor_noise=0)
    assert joints_of(settings)[:3].tolist() == [[0.01, 0.1, 0.2]] * 2 + [[0.033, 0.1, 0.2]]
    plant, _ = plant_and_data(load_scene("flat", settings), settings, 0)
    plant.step(_core.MotorCommand(torque=[99] * 12))
    assert plant.sense().torque[:2] == pytest.approx([3, 46.8], abs=0.03)


def test_the_sensors_move_in_the_real_robots_steps():
    plant, _ = plant_and_data(load_scene("flat"), sim(), 0)
    plant.step(_core.MotorCommand(torque=[3] * 12))
    state = plant.sense()
    for values, steps in ((state.torque, [0.0247, 0.0247, 0.04735]), (state.dq, [0.00388, 0.00388, 0.002024])):
        counts = np.divide(values, steps * 4)
        assert counts == pytest.approx(counts.round(), abs=0.02) and counts.any()


def test_hard_work_heats_the_motors_until_the_guard_lays_the_robot_down():
    rig = ready_rig(sim={"payload_kg": 5}, controller={"warm_c": 33, "hot_c": 34})
    while rig.status().mode != _core.Mode.passive and rig.truth().sim_time_s < 120:
        rig.drive(_core.VelocityCommand(_core.Twist(0.5)))
    assert (rig.status().mode, rig.status().heat) == (_core.Mode.passive, _core.Concern.must_rest)
    assert rig.truth().sim_time_s > 10 and rig.tally().max_temperature_c == pytest.approx(34.2, abs=0.3)


def test_the_imus_heading_drifts_at_its_rate():
    plant, _ = plant_and_data(load_scene("flat"), sim(sensor_noise=0, heading_drift_deg_per_min=-60), 0)
    for _ in range(1000):
        plant.step(_core.MotorCommand(kd=[3] * 12))
    assert math.degrees(plant.sense().orientation.yaw() - plant.truth().base.orientation.yaw()) == pytest.approx(
        -2, abs=0.01
    )


def test_a_run_says_how_long_each_joint_was_at_the_curve_or_beyond_it(tmp_path):
    (tmp_path / "ideal.yaml").write_text("sim: {motors: ideal}")
    released = str(ROOT / "test/released/bundle")
    measured, ideal = (  # the released policy was trained on ideal motors, and asks too much of real ones
        run_trial(policy=released, seeds=[0], config=config)["runs"][0] for config in (None, tmp_path / "ideal.yaml")
    )
    assert measured["max_curve_limited_share"] == max(measured["curve_limited_share"][name] for name in JOINTS[2::3])
    assert measured["max_curve_limited_share"] > 0.03 and measured["max_over_speed_share"] < 0.005
    assert ideal["max_curve_limited_share"] == 0 and ideal["max_over_speed_share"] > 0.01
    assert ideal["over_speed_share"]["FR_hip_joint"] == 0 and ideal["max_temperature_c"] is None


def test_a_recipe_centres_its_ranges_on_a_twin(tmp_path):
    (tmp_path / "mine.yaml").write_text("sim: {joints: {FR_calf_joint: {armature: 0.2}}}")
    recipe = """
world:
  motors: %s
  tasks: [{terrain: flat, drive: free, share: 1}]
  randomise: {joints: mine.yaml, joint_scale: [0.9, 1.1]}
stages: [{name: a, method: ppo, actor: blind, transitions: 1}]
"""
    (tmp_path / "r.yaml").write_text(recipe % "measured")
    loaded = load_recipe(str(tmp_path / "r.yaml"))
    env = Env(loaded.stages[0].world, loaded.policy, 100, "blind", 0, 1)
    env.start({})
    armature = env.robots.batch.expand("dof_armature")[:, 6:]
    assert armature.mean(axis=0)[[2, 5]] == pytest.approx([0.2, 0.043], rel=0.05) and np.ptp(armature[:, 2]) > 0.04
    (tmp_path / "r.yaml").write_text(recipe % "ideal")
    with pytest.raises(InputError, match="joint_scale' has no effect with ideal motors"):
        load_recipe(str(tmp_path / "r.yaml"))
