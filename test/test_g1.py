"""The G1: its model, its joints by name, its controllers, and its live chain."""

import json

import mujoco
import numpy as np
import pytest
import yaml
from support import DOMAIN, SHARED, awaited, needs_ros, needs_sdk2, needs_shared, walking

import go2_deploy
from go2_deploy import _core
from go2_deploy.base.client import Controller
from go2_deploy.policy.importers.draft import Flags
from go2_deploy.policy.importers.importing import import_policy
from go2_deploy.recording import ros_messages
from go2_deploy.robots.catalogue import G1
from go2_deploy.robots.g1.model import g1_spec
from go2_deploy.robots.urdf import urdf

REFERENCE = SHARED / "unitree_g1"


def crossing(policy, robot=None, vx=0.5):
    (run,) = go2_deploy.run_trial("flat", str(policy), vx, [0], robot=robot, route={"goal_m": [2, 0]})["runs"]
    assert run["outcome"] == "crossed"
    return run


def with_hands(path):
    """43 joints. The hands' come before the legs' and between the arms', and some actuators hold positions."""
    spec = g1_spec()
    for side, parent in (("left", "left_wrist_yaw_link"), ("right", "right_wrist_yaw_link")):
        link = spec.body(parent)
        for index in range(7):
            link = link.add_body(name=f"{side}_finger_{index}", pos=[0.015, 0, 0])
            link.add_geom(size=[0.005, 0, 0], mass=0.001, contype=0, conaffinity=0)
            name = link.add_joint(name=f"{side}_hand_{index}_joint", axis=[0, 1, 0], range=[-1, 1], armature=1e-3).name
            spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(kp=5, kv=0.1)
    elbow = spec.actuator("left_elbow")
    elbow.set_to_position(kp=40, kv=1)
    elbow.ctrlrange, elbow.forcerange = [-1, 2], [-25, 25]
    assert spec.compile().njnt == 1 + 43
    path.write_text(spec.to_xml())
    return path


@needs_shared
def test_the_model_is_the_reference_one():
    ours, theirs = g1_spec().compile(), mujoco.MjModel.from_xml_path(str(REFERENCE / "model/g1_collision.xml"))
    assert ours.body_subtreemass[1] == pytest.approx(theirs.body_subtreemass[1], abs=0.01)
    angles, seen = np.random.default_rng(0).uniform(-1, 1, len(G1.joints)), []
    for model in (ours, theirs):
        data, joints = mujoco.MjData(model), [model.joint(name).id for name in G1.joints]
        data.qpos[2], data.qpos[model.jnt_qposadr[joints]] = 0, angles
        mujoco.mj_forward(model, data)
        links = model.jnt_bodyid[joints]
        seen.append([model.jnt_range[joints], data.xaxis[joints], data.xanchor[joints], data.cinert[links]])
    for mine, reference in zip(*seen, strict=True):
        assert mine == pytest.approx(reference, abs=1e-3)


def test_its_urdf_is_current():
    assert ros_messages.urdf(G1) == urdf(G1)


def test_the_mpc_walks_alike_with_hands_and_replays(go2, tmp_path):
    flags = "--vx=0.3", "--runs=1", "--goal=1.2,0", "--json"
    (plain,) = go2("trial", "--robot=g1", "--record=run.mcap", *flags).json["runs"]
    (handed,) = go2("trial", "--policy=g1-mpc", f"--robot={with_hands(tmp_path / 'g1.xml')}", *flags).json["runs"]
    assert plain["outcome"] == handed["outcome"] == "crossed"
    assert handed["mean_speed"] == pytest.approx(plain["mean_speed"], abs=0.01)
    assert go2("replay", "run.mcap").status == 0


@needs_shared
@pytest.mark.parametrize(
    ("source", "preset", "speed"), [("rl_lab_velocity", None, 0.45), ("holosoma_fastsac", "holosoma", 0.41)]
)
def test_a_published_policy_walks_alike_with_hands(tmp_path, source, preset, speed):
    bundle, _ = import_policy(REFERENCE / source, tmp_path / "bundle", Flags(preset=preset))
    plain, handed = crossing(bundle.folder), crossing(bundle.folder, with_hands(tmp_path / "g1.xml"))
    assert plain["mean_speed"] == pytest.approx(speed, abs=0.05)
    assert handed["mean_speed"] == pytest.approx(plain["mean_speed"], abs=0.02)


def test_a_policy_of_the_legs_leaves_the_rest_holding_their_pose(go2, tmp_path):
    from onnx import TensorProto, helper, numpy_helper, save

    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, size])] for name, size in (("x", 47), ("y", 12))
    ]
    weights = [numpy_helper.from_array(np.zeros((47, 12), np.float32), "w")]
    graph = helper.make_graph([helper.make_node("MatMul", ["x", "w"], ["y"])], "still", *ends, weights)
    (tmp_path / "run").mkdir()
    save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), tmp_path / "run/p.onnx")
    source = {"control_dt": 0.02, "kps": 500, "kds": 10, "default_angles": list(G1.start_pose_rad[:12]), "num_obs": 47}
    arms = {"arm_waist_joint2motor_idx": list(range(12, 29)), "arm_waist_target": [0] * 6 + [0.4] + [0] * 10}
    (tmp_path / "run/g1.yaml").write_text(yaml.safe_dump(source | arms | {"action_scale": 0.25}))
    assert go2("policy", "import", "run", "--out=legs", "--json").json["robot"] == "g1"
    with go2_deploy.Simulation("flat", "legs", robot=with_hands(tmp_path / "g1.xml")) as robot:
        for _ in range(40):
            state = robot.step()
    held = dict(zip(state.joint_names, state.joint_pos, strict=True))
    assert (held["left_elbow_joint"], held["right_elbow_joint"]) == pytest.approx((0.4, 0), abs=0.08)


def test_a_fall_is_a_trip():
    with go2_deploy.Simulation("flat", "g1-mpc") as robot:
        robot.push(vy=3)
        for _ in range(75):
            state = robot.step()
    assert state.mode == "emergency"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["trial", "--robot=g1", "--policy=student"], "is for the Go2, and this robot is a G1"),
        (["up", "--robot=go2", "--policy=g1-mpc"], "is for the G1, and this robot is a Go2"),
        (["suite", "g1", "--policy=g1-mpc", "--policy=blind"], "'blind' is for the Go2"),
        (["up", "--hardware", "--robot=g1"], "Damping topples"),
        (["up", "--hardware", "--policy=g1-mpc"], "Damping topples"),
        (["controller", "--hardware", "--policy=g1-mpc"], "Damping topples"),
        (["guardian", "--hardware", "--robot=g1"], "Damping topples"),
    ],
)
def test_the_wrong_pair_and_hardware_are_refused(go2, arguments, cause):
    go2(*arguments).refused(cause)


@needs_ros
def test_live_it_follows_cmd_vel_and_balances_through_a_halt(spawn, ros):
    from geometry_msgs.msg import Twist

    stack = spawn("up", "--robot=g1", "--speed=0.5")
    controller, twist, publisher = walking(), Twist(), ros.node.create_publisher(Twist, "cmd_vel", 1)
    twist.linear.x = 0.3
    awaited(controller, lambda report: publisher.publish(twist) or report.status.odometry.pose.position.x > 0.4)
    controller.request(_core.Request.halt)
    halted_s = awaited(controller, lambda report: report.status.halted).time_s
    status = awaited(controller, lambda report: report.time_s > halted_s + 2).status
    assert (status.mode, status.robot) == (_core.Mode.walking, G1.kind) and abs(status.odometry.velocity.x) < 0.1
    assert stack.stop().status == 0


@needs_sdk2
def test_a_stock_client_moves_the_simulated_one(spawn):
    simulator = spawn("sim", "--robot=g1", "--json")
    seen = json.loads(spawn.peer("humanoid.py", "client").end().out.splitlines()[-1])
    assert seen["machine"] == 5 and seen["crc_good"]
    assert seen["wrists"] == pytest.approx({"wrong crc": 0, "wrong machine": 0, "right": 0.6}, abs=0.15)
    assert simulator.stop().json["rejected_commands"] > 0


@needs_sdk2
def test_the_controller_commands_a_stock_robot(spawn):
    robot = spawn.peer("humanoid.py", "robot")
    spawn("controller", "--policy=g1-mpc")
    status = awaited(Controller(DOMAIN), lambda report: report.status.has_state).status
    assert status.state.q[28] == pytest.approx(0.28)
    seen = json.loads(robot.end().out.splitlines()[-1])
    assert seen == {"crc_good": True, "machine": 6, "mode_pr": 0, "enabled": 29}


@pytest.mark.parametrize("vx", [0, 0.3])
def test_the_mpc_bears_a_push_from_every_side(vx):
    with go2_deploy.Simulation("flat", "g1-mpc") as robot:
        for bearing_rad in np.linspace(0, 2 * np.pi, 6, endpoint=False):
            for _ in range(110):
                robot.step(vx)
            robot.push(0.3 * np.cos(bearing_rad), 0.3 * np.sin(bearing_rad))
        assert not any(robot.step(vx).fallen for _ in range(110))
