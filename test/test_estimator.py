"""The estimator, on robots whose joints it is not told."""

import math

import numpy as np
import pytest
from support import ready_rig, xyz

from go2_deploy import _core
from go2_deploy._core import Footing, Limit, Twist
from go2_deploy.base.settings import load_settings
from go2_deploy.bench.estimator import ROBOTS, standing_drift_m, two_laps
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.evaluation.trials.run import Run
from go2_deploy.evaluation.trials.tasks import mean_twist
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.runtime.control.explain import condition
from go2_deploy.sim.harness import Harness
from go2_deploy.sim.plant import plant_and_data
from go2_deploy.sim.scene import load_scene

each_robot = pytest.mark.parametrize("robot", ROBOTS.values(), ids=ROBOTS)


def test_the_speed_and_its_estimate_hold_at_the_ends_of_the_actuators_suite(go2):
    robots = ("ideal with 5 kg", "heavy knees with 5 kg")
    only = [f"--only={command}, {robot}" for command in ("vx +0.3", "+0.3 m/s") for robot in robots] + ["--only=capped"]
    ended = go2("suite", "actuators", "--runs=1", "--workers=1", *only, "--json")
    assert [(run["condition"], run["failures"]) for run in ended.json["runs"] if not run["passed"]] == []
    assert len(ended.json["runs"]) == 7


@pytest.mark.parametrize("robot", [pytest.param(r, marks=[pytest.mark.long] * (r != "measured")) for r in ROBOTS])
def test_two_laps_of_the_building_drift_little_and_within_the_covariance(robot):
    error_m, length_m, rig = two_laps("student", robot, 0)
    assert math.hypot(*error_m[:2]) < 0.015 * length_m and abs(error_m[2]) < 0.1
    deviations_m = np.sqrt(rig.status().odometry.position_covariance[::4])
    assert (np.abs(error_m) < 3 * deviations_m).all() and deviations_m.max() < 1
    assert rig.tally().sliding_s < 0.02 * rig.tally().time_s and rig.tally().lifted_s == 0


@pytest.mark.long
def test_a_standing_robot_stays_put():
    """`go2 bench estimator` stands for the whole half hour."""
    assert standing_drift_m("blind", "measured", 240) < 0.02 * 240 / 1800


class Hoisted(LockstepRig):
    def __init__(self, robot):
        settings, scene = load_settings().changed({"sim": robot}), load_scene("flat")
        plant, data = plant_and_data(scene, settings.sim, 0)
        super().__init__(plant, lineup_for(load_bundle("student"), settings), settings, 0)
        self.harness, self.holding = Harness(data, scene.parts.base_body, 9.81 * plant.mass_kg()), False

    def drive(self, command):
        if command:
            self.lockstep.command(command)
        for _ in range(25):
            self.harness.step(self.holding)
            self.lockstep.advance(_core.STEP_S)


@each_robot
@pytest.mark.parametrize("vx", [0, 0.4])
def test_a_lifted_robot_says_so_stops_trotting_and_walks_on_once_it_is_set_down(robot, vx):
    (rig := Hoisted(robot)).bring_up()
    (run := Run(rig)).drive(Twist(vx), 2)
    before = rig.status().odometry
    rig.holding = True
    run.drive(Twist(vx), 1)
    assert (rig.status().odometry.footing, rig.status().command.limit) == (Footing.lifted, Limit.lifted)
    assert "off its feet" in condition(rig.status())
    run.drive(Twist(vx), 1)
    for _ in range(20):
        run.drive(Twist(vx))
        assert np.abs(rig.status().state.dq).max() < 0.5
    now = rig.status().odometry
    assert now.position_covariance[0] > 4 * before.position_covariance[0]
    assert now.velocity_covariance[0] > 4 * before.velocity_covariance[0] and not now.sure()
    rig.holding = False
    run.drive(Twist(vx), 4)
    assert mean_twist(run, Twist(vx), 2)[0] == pytest.approx(vx, abs=0.04) and rig.status().odometry.sure()


@pytest.mark.parametrize(("thigh_nm", "footing"), [(-5, Footing.firm), (0.5, Footing.lifted)])
def test_a_robot_that_stands_on_straight_front_legs_is_not_taken_for_lifted(thigh_nm, footing):
    """As `student` stops on its way down stairs. In the air the knees strain as hard, but the thighs do not."""
    attitude, estimator = _core.Quat(0.96, 0, 0.28, 0), _core.QuadrupedEstimator()
    state = _core.RobotState(
        q=[0.03, 0.05, -0.83, -0.05, 0.05, -0.83, -0.12, 0.56, -1.05, 0.12, 0.55, -1.03],
        torque=[-0.8, thigh_nm, 10, 0.8, thigh_nm, 10, -0.7, 0, -0.4, 0.7, 0, -0.4],
        orientation=attitude,
        accelerometer=attitude.unrotate(_core.Vec3(0, 0, 9.81)),
    )
    for _ in range(500):
        estimator.update(_core.STEP_S, state)
    assert estimator.odometry().footing == footing


@each_robot
@pytest.mark.parametrize(("scene", "vx"), [("flat", 1.0), ("ramp", 0.5)])
def test_sliding_on_a_friction_of_0_2_is_reported_within_a_second(robot, scene, vx):
    rig = ready_rig("student", scene, sim=robot | {"foot_friction": 0.2})
    firm_variance, slip_m, since_s = 0.05**2, [0.0], None
    while rig.status().odometry.footing != Footing.sliding:
        rig.drive(_core.VelocityCommand(Twist(vx)))
        slip_m.append(rig.tally().slip_m)
        # The soles have slid 5 cm each in the last stride. A shorter skid is not told from one on rough ground.
        if since_s is None and slip_m[-1] - slip_m[-9:][0] > 0.2:
            since_s = rig.truth().sim_time_s
        assert rig.truth().sim_time_s < (since_s or 12) + 1
    assert "sliding" in condition(rig.status()) and not rig.status().odometry.sure()
    variances = [
        rig.drive(_core.VelocityCommand(Twist(vx))) or rig.status().odometry.velocity_covariance[0] for _ in range(10)
    ]
    assert max(variances) > firm_variance


@pytest.mark.parametrize(("scene", "feet_friction"), [("flat", 0.4), ("stairs_down", 0.8)])
def test_it_bears_states_that_come_at_200_hz_with_no_tick(scene, feet_friction):
    """As from unitree_mujoco's Python simulator, whose sensors are exact, and whose 5 ms steps seem 4 and 6 ms."""
    theirs = {"motors": "ideal", "sensor_noise": 0, "time_step_s": 0.005, "foot_friction": feet_friction}
    rig = ready_rig("student", scene, sim=theirs)
    estimator, errors, footings = _core.QuadrupedEstimator(), [], set()
    for sample in range(1400):
        dt_s = (0.004, 0.006)[sample % 2]
        rig.lockstep.command(_core.VelocityCommand(Twist(0.5)))
        rig.lockstep.advance(dt_s)
        estimator.update(dt_s, rig.status().state)
        truth, odometry = rig.truth(), estimator.odometry()
        errors.append(math.dist(xyz(odometry.velocity), xyz(truth.base.orientation.unrotate(truth.velocity))))
        footings |= {odometry.footing} if sample > 20 else set()
    assert np.sqrt(np.mean(np.square(errors))) < 0.08 and Footing.lifted not in footings


@pytest.fixture(scope="module")
def climb():
    """Each 2 ms of a climb: the state, and the truth when it was read."""
    rig, samples = ready_rig("student", "stairs_up"), []
    for _ in range(4000):
        truth = rig.truth()
        rig.lockstep.command(_core.VelocityCommand(Twist(0.5)))
        rig.lockstep.advance(_core.STEP_S)
        samples.append((rig.status().state, truth))
    return samples


def errors_over(samples, arrivals_s):
    """The RMS error of the velocity, and the last error of the height."""
    estimator, before, errors = _core.QuadrupedEstimator(), samples[0][0], []
    for (state, truth), waited_s in zip(samples, np.diff(arrivals_s, prepend=0), strict=True):
        estimator.update(_core.robot_time_s(before, state, waited_s), state)
        before, odometry = state, estimator.odometry()
        errors.append(math.dist(xyz(odometry.velocity), xyz(truth.base.orientation.unrotate(truth.velocity))))
    climbed_m = truth.base.position.z - samples[0][1].base.position.z
    assert climbed_m > 1
    return np.sqrt(np.mean(np.square(errors))), abs(odometry.pose.position.z - climbed_m)


@pytest.mark.parametrize(("lost", "of"), [(1, 2), (4, 23), (10, 97), (19, 211), (50, 977)])
def test_it_bears_states_that_are_lost_in_a_row(climb, lost, of):
    kept = [sample for index, sample in enumerate(climb) if index % of < of - lost]
    speed_error, height_error_m = errors_over(kept, np.zeros(len(kept)))
    assert speed_error < 0.1 and height_error_m < 0.1


@pytest.mark.parametrize(("bunch", "real_time_factor"), [(5, 1), (1, 0.7)])
def test_it_bears_a_simulator_with_no_tick_that_is_uneven_or_slow(climb, bunch, real_time_factor):
    sent = ("q", "dq", "torque", "orientation", "gyro", "accelerometer")
    samples = [(_core.RobotState(*(getattr(state, name) for name in sent)), truth) for state, truth in climb[::2]]
    speed_error, height_error_m = errors_over(
        samples, np.arange(len(samples)) // bunch * bunch * 2 * _core.STEP_S / real_time_factor
    )
    assert speed_error < 0.08 and height_error_m < 0.05
