"""Each metric, on a case whose answer is known."""

import math

import mujoco
import numpy as np
import pytest

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.suites.statistics import chance_of_so_few, wilson_interval
from go2_deploy.evaluation.trials.metrics import figures
from go2_deploy.robots.catalogue import GO2
from go2_deploy.sim import _sim
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import load_scene

STANDING = [0.0, 0.8, -1.5] * 4
HOLD = _core.MotorCommand(q=STANDING, kp=[200] * 12, kd=[3] * 12)


class Stage:
    """A robot that the test moves by hand."""

    def __init__(self, scene="flat", x=0.0, z=0.312, gravity=True, **sim):
        settings = load_settings().changed({"sim": {"motors": "ideal"} | sim})  # for which the answers are known
        self.plant, self.data = plant_and_data(load_scene(scene), settings.sim, 0)
        self.data.model.opt.gravity[2] *= gravity
        self.data.qpos[:3], self.data.qpos[7:] = [x, 0, z], STANDING
        self.restart()

    def restart(self):
        self.scorer = _sim.Scorer()

    def run(self, seconds, command=HOLD, status=None):
        for _ in range(round(seconds / _core.STEP_S)):
            self.plant.step(command)
            self.scorer.add(self.plant, status or _core.Status(), [20.0] * 12)
        return figures(self.scorer.tally(), self.plant.mass_kg(), GO2)


def test_tilt_tracking_estimation_and_map_figures():
    stage = Stage(z=2, gravity=False)
    mujoco.mju_axisAngle2Quat(stage.data.qpos[3:7], [1, 0, 0], math.radians(25))
    stage.data.qvel[0] = 0.3
    status = _core.Status(
        command=_core.AppliedCommand(requested=_core.Twist(3), allowed=_core.Twist(0.6, 0.4, -0.2)),
        odometry=_core.Odometry(velocity=_core.Vec3(0.4)),
        map=_core.MapState.good,
        map_age_s=0.25,
        map_coverage=0.6,
        degraded=True,
    )
    stage.run(1, status=status)
    status.map_age_s, status.degraded = math.inf, False
    measured = stage.run(1, status=status)
    expected = {
        "max_tilt_deg": 25,
        "tracking_error": 0.5,
        "yaw_rate_error": 0.2,
        "estimator_error": 0.1,
        "map_age_s": 0.25,
        "map_coverage": 0.6,
        "degraded_share": 0.5,
    }
    assert {name: measured[name] for name in expected} == pytest.approx(expected, rel=1e-3)


def test_body_contact_is_the_time_on_anything_but_feet():
    stage = Stage()
    assert stage.run(1)["body_contact_share"] == 0
    stage.run(3, _core.MotorCommand(q=[0, 1.5, -2.7] * 4, kp=[20] * 12, kd=[1] * 12))
    stage.restart()
    assert stage.run(1, _core.MotorCommand(kd=[1] * 12))["body_contact_share"] == pytest.approx(1, abs=0.02)


def test_feet_that_slide_into_a_step_kick_it_once_each():
    stage = Stage("kerb", x=1.2, foot_friction=0.001, foot_rolling_m=1e-5, foot_torsion_m=1e-5)
    stage.run(0.3)
    stage.data.qvel[0] = 0.3
    assert stage.run(0.1)["kicks"] == 0
    assert stage.run(0.4)["kicks"] == 2


def test_slip_is_the_distance_that_loaded_soles_slide():
    stage = Stage(foot_friction=0.001)
    stage.run(0.5)
    stage.restart()
    stage.data.qvel[0] = 0.3
    assert stage.run(1)["slip_per_m"] == pytest.approx(4, rel=0.1)


def test_work_torque_saturation_and_joint_speed():
    stage = Stage(z=2, gravity=False)
    stage.data.qvel[0] = 1
    measured = stage.run(0.02, _core.MotorCommand(torque=[0, 21] + [0] * 10))
    work_j, path_m = 21 * (stage.data.qpos[8] - 0.8), stage.scorer.tally().path_m
    assert measured["cost_of_transport"] == pytest.approx(work_j / (15.206 * 9.81 * path_m), rel=0.01)
    assert measured["torque_rms_nm"] == pytest.approx(21 / math.sqrt(12))
    assert measured["max_joint_speed"] == pytest.approx(np.abs(stage.data.qvel[6:]).max())
    assert {joint: share for joint, share in measured["saturated_share"].items() if share} == {"FR_thigh_joint": 1}


def test_jitter_is_the_change_of_target_in_20_ms():
    stage = Stage(z=2, gravity=False)
    for tick in range(101):
        measured = stage.run(0.02, _core.MotorCommand(q=[0.1 * (tick % 2)] * 12))
    assert measured["action_jitter_rad"] == pytest.approx(0.1, rel=0.01)


def test_a_hop_is_one_footstep_for_each_foot():
    stage = Stage()
    stage.run(0.5)
    stage.restart()
    stage.run(0.01)
    stage.data.qpos[2] += 0.04
    measured = stage.run(0.5)
    assert measured["footsteps"] == 4
    assert measured["foot_lift_m"] == pytest.approx(0.04, abs=0.004)


def test_statistics_match_the_tables():
    assert wilson_interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert wilson_interval(5, 5) == pytest.approx((0.5655, 1), abs=1e-4)
    assert chance_of_so_few(1, 5, 5, 5) == pytest.approx(1 / 42)
    assert chance_of_so_few(5, 5, 1, 5) == 1
