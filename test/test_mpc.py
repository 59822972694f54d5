"""The model-based controller, on the Go2, and the dynamics and the planner of both robots."""

import math
import shutil

import mujoco
import numpy as np
import pytest
import yaml
from rehearsal import Rehearsal
from support import ROOT, awaited, needs_ros, walking, xyz

import go2_deploy
from go2_deploy import _core
from go2_deploy.bench.mpc import by_osqp, problems_of
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.robots.catalogue import ROBOTS
from go2_deploy.robots.models import built_in_spec


def tuned(folder, **changes):
    shutil.copytree(ROOT / "config/policies/mpc", folder)
    document = yaml.safe_load((folder / "deploy.yaml").read_text())
    for key, value in changes.items():
        document[key] = document[key] | value if isinstance(value, dict) else value
    (folder / "deploy.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
    return str(folder)


def spatial(values):
    return _core.Spatial(_core.Vec3(*values[:3]), _core.Vec3(*values[3:]))


@pytest.mark.parametrize("robot", ROBOTS.values(), ids=ROBOTS)
def test_the_dynamics_are_mujocos(robot):
    model, rng = built_in_spec(robot).compile(), np.random.default_rng(0)
    model.dof_armature[:] = 0
    data, dofs = mujoco.MjData(model), np.array([model.joint(name).dofadr[0] for name in robot.joints])
    for _ in range(5):
        data.qpos, data.qvel = rng.uniform(-1, 1, model.nq), rng.uniform(-2, 2, model.nv)
        mujoco.mj_normalizeQuat(model, data.qpos)
        mujoco.mj_forward(model, data)
        data.qacc, theirs = rng.uniform(-5, 5, model.nv), np.zeros(model.nv)
        mujoco.mj_rne(model, data, 1, theirs)
        mujoco.mj_subtreeVel(model, data)
        turn = data.xmat[1].reshape(3, 3)
        velocity, acceleration = (spatial([*each[:3], *turn @ each[3:6]]) for each in (data.qvel, data.qacc))
        joints = [list(each) for each in (data.qpos[dofs + 1], data.qvel[dofs], data.qacc[dofs])]
        base = _core.Pose(_core.Vec3(*data.qpos[:3]), _core.Quat(*data.qpos[3:7]))
        ours = _core.inverse_dynamics(robot.kind, base, velocity, acceleration, joints)
        assert robot.each(ours["torque_nm"]) == pytest.approx(theirs[dofs], abs=0.02)
        assert xyz(ours["load"].linear) == pytest.approx(theirs[:3], abs=0.05)
        assert xyz(ours["centre"]) == pytest.approx(data.subtree_com[1], abs=1e-4)
        assert xyz(ours["momentum"].angular) == pytest.approx(data.subtree_angmom[1], abs=2e-3)


@pytest.mark.parametrize("name", ["mpc", "g1-mpc"])
def test_a_plan_is_the_optimum_and_keeps_within_friction_and_the_soles(name):
    bundle = load_bundle(name)
    planner, planning = _core.Planner(bundle.robot.kind, bundle.spec), bundle.description.planning
    foot, legs = bundle.robot.spec.skeleton.foot, len(bundle.robot.legs)
    for problem in problems_of(bundle, 0.4)[::15]:
        loads = planner.solve(problem)[: 6 * legs].reshape(legs, 6)
        loads = loads[loads[:, 2] > 0]
        down_n = loads[:, 2]
        assert (down_n > planning.force_n[0] - 0.01).all() and (down_n < planning.force_n[1] + 0.01).all()
        assert (np.hypot(loads[:, 0], loads[:, 1]) < math.sqrt(2) * planning.friction * down_n + 0.01).all()
        assert (np.hypot(loads[:, 3], loads[:, 4]) <= math.hypot(foot.half_length_m, foot.half_width_m) * down_n).all()
        axes = 6 if foot.half_length_m else 3
        shares = by_osqp(planner, eps_abs=1e-9, eps_rel=1e-9, max_iter=10**5)[0][2::axes][: len(loads)]
        assert down_n / down_n.sum() == pytest.approx(shares / shares.sum(), abs=1e-3)
    problem[0] = math.nan
    assert np.isnan(planner.solve(problem)).all()


def test_a_trial_with_a_load_that_it_was_not_told_of_replays_exactly(go2, tmp_path):
    (tmp_path / "load.yaml").write_text("{sim: {payload_kg: 5}, controller: {ledge_stop: false}}")
    flags = "--policy=mpc", "--scene=kerb", "--runs=1", "--config=load.yaml", "--record=run.mcap", "--json"
    (run,) = go2("trial", *flags).json["runs"]
    assert run["outcome"] == "crossed" and run["speed_share"] > 0.85
    assert go2("replay", "run.mcap").status == 0
    assert go2("replay", "run.mcap", "--policy", tuned(tmp_path / "tall", height_m=0.31)).status == 1


def test_it_holds_a_posture_through_each_gait():
    def drive(vx):
        for _ in range(100):
            state = robot.step(vx=vx)
        return state

    with go2_deploy.Simulation("flat", "mpc") as robot:
        usual_m = drive(0).true_position[2]
        robot.set_posture(height_m=-0.05, roll_rad=0.15, pitch_rad=-0.15)
        for vx in (0, 0.1, 0.5, 0):
            state = drive(vx)
            up = _core.Quat(*state.true_orientation).unrotate(_core.Vec3(0, 0, 1))
            assert state.true_position[2] - usual_m == pytest.approx(-0.05, abs=0.015)
            assert (up.y, -up.x) == pytest.approx((0.15, -0.15), abs=0.04)
        with pytest.raises(InputError, match="height_m"):
            robot.set_posture(height_m=1)
    with go2_deploy.Simulation("flat", "direct") as robot, pytest.raises(InputError, match="takes no posture"):
        robot.set_posture()


def test_without_a_map_it_feels_its_way(tmp_path):
    stepping = {"stretch_s_per_m": 0, "stair_speed": None}
    changes = {"uses_map": False, "commands": {"uneven_speed": None}, "stepping": stepping}
    assert go2_deploy.run_trial("rough", tuned(tmp_path / "own", **changes), seeds=[0])["crossed"] == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"planning": {"stages": 99}}, "stages"),
        ({"planning": {"sole_share": 0.5}}, "flat soles"),
        ({"planning": {"horizon_s": 2}}, "horizon_s"),
        ({"joints": {"elbow": {"kp": 5}}}, "elbow"),
        ({"stepping": {"reach": 0.2}}, "reach_m"),
        ({"robot": "g1"}, "G1"),
    ],
)
def test_a_mistuned_copy_is_refused_with_its_cause(go2, tmp_path, changes, cause):
    go2("trial", "--policy", tuned(tmp_path / "own", **changes)).refused("deploy.yaml", cause)


@needs_ros
def test_live_it_follows_cmd_vel_and_cmd_posture(spawn, ros):
    from geometry_msgs.msg import Pose, Twist

    stack = spawn("up", "--policy=mpc", "--speed=0.5")
    controller, posture, twist = walking(), Pose(), Twist()
    posture.position.z, twist.linear.x = -0.06, 0.4
    topics = {"cmd_posture": posture, "cmd_vel": twist}
    publishers = {ros.node.create_publisher(type(each), topic, 1): each for topic, each in topics.items()}

    def arrived(telemetry):
        for publisher, message in publishers.items():
            publisher.publish(message)
        odometry = telemetry.status.odometry
        return odometry.pose.position.x > 0.5 and odometry.pose.position.z - odometry.ground_z < 0.26

    assert awaited(controller, arrived).status.mode == _core.Mode.walking
    assert stack.stop().status == 0


@pytest.mark.long
def test_it_meets_its_targets(go2):
    assert go2("suite", "baseline", "--policy=mpc").status == 0


def test_it_slows_on_a_flight_and_not_on_a_kerb(tmp_path):
    # As shipped, it stops short of both.
    bold = tuned(tmp_path / "bold", abilities={"step_m": 0.2, "drop_m": 0.2})

    def speed_at(scene, x_m):
        with go2_deploy.Simulation(scene, bold) as robot:
            while robot.step(vx=0.5).true_position[0] < x_m:
                assert not robot.state.fallen and robot.state.time_s < 15
            return np.mean([robot.step(vx=0.5).true_velocity[0] for _ in range(50)])

    assert speed_at("stairs_up", 1.3) < 0.38 < speed_at("kerb", 1.3)


@pytest.mark.long
def test_it_walks_in_the_hardware_rehearsal(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path)
    robot.up("--policy=mpc")
    robot.walk()
    assert robot.drive(0.3, lambda status: status.odometry.pose.position.x > 0.8).mode == _core.Mode.walking
