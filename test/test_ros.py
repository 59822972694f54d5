"""The bridge, on real rclpy."""

import math
import sys
import time

import numpy as np
import pytest
from support import DOMAIN, ROOT, alive, awaited, eventually, walking, xyz

from go2_deploy import _core
from go2_deploy._core import Limit
from go2_deploy.base.client import Controller, Simulator
from go2_deploy.robots.go2.joints import JOINTS

pytest.importorskip("rclpy")
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, Imu, JointState, LaserScan, PointCloud2
from std_msgs.msg import Float32, Float32MultiArray, String

from go2_deploy.ros import tf_on_dds
from go2_deploy.ros.messages import LATCHED


def twist(vx=0.0, wz=0.0):
    return Twist(linear=Vector3(x=vx), angular=Vector3(z=wz))


class StandIn:
    """In the controller's place, to see exactly what the bridge sends."""

    def __init__(self, domain):
        self.endpoint = _core.Endpoint(_core.controller_port(domain))

    def received(self):
        return list(iter(self.endpoint.receive, None))

    def after(self, publish, condition):
        return eventually(lambda: publish() or next(filter(condition, self.received()), None))


@pytest.fixture
def stand_ins():
    both = StandIn(DOMAIN), StandIn(DOMAIN + 1)
    yield both
    for each in both:
        each.endpoint = None  # a failed test's traceback would keep the port


def test_commands_are_clamped_expire_and_must_be_finite(spawn, ros, stand_ins):
    controller, bridge = (
        stand_ins[0],
        spawn("bridge", "--policy=student", "--json", "--ros-args", "-p", "use_sim_time:=true"),
    )
    sent = controller.after(lambda: ros.publish("cmd_vel", twist(5.0, 1.0), qos_profile_sensor_data), bool)
    assert (sent.twist.vx, sent.twist.wz) == pytest.approx((2.5, 0.5))
    assert 0 < sent.lifetime_s <= 0.5

    def nan_and_a_jump_in_time():
        ros.publish("cmd_vel", twist(math.nan))
        ros.publish("/clock", Clock(clock=Time(sec=time.monotonic_ns() % 10**9)))

    assert controller.after(nan_and_a_jump_in_time, lambda command: command.lifetime_s <= 0).twist.vx == pytest.approx(
        2.5
    )
    eventually(lambda: nan_and_a_jump_in_time() or "not finite" in bridge.err)
    assert not [
        command for command in controller.received() if command.lifetime_s > 0 and command.twist.vx != sent.twist.vx
    ]
    counts = bridge.stop().json
    assert counts["clamped"] and counts["not_finite"] and counts["timeouts"]


def test_a_flood_never_queues(spawn, ros, stand_ins):
    controller, _ = stand_ins[0], spawn("bridge", "--policy=blind")
    controller.after(lambda: ros.publish("cmd_vel", twist(0.1), 1000), bool)
    for i in range(3000):
        ros.publish("cmd_vel", twist(0.2 + i * 1e-4))
    passed_on = []
    eventually(
        lambda: (
            ros.publish("cmd_vel", twist(-0.1))
            or passed_on.extend(controller.received())
            or (passed_on[-1:] and passed_on[-1].twist.vx == -0.1)
        )
    )
    assert len(passed_on) < 1500


def test_parameters_are_validated_and_take_effect(spawn, ros, stand_ins):
    controller, _ = stand_ins[0], spawn("bridge", "--policy=blind")
    for name, value, reason in [
        ("velocity_timeout", 3.0, "range"),
        ("velocity_timeout", math.nan, "velocity_timeout"),
        ("max_velocity", [0.5, -1.0, 1.0], "0 or more"),
        ("max_velocity", "fast", "type"),
        ("base_frame_id", "other", "read-only"),
    ]:
        before, answer = ros.get(name), ros.set(name, value)
        assert not answer.successful and reason in answer.reason
        assert ros.get(name) == before
    assert ros.set("max_velocity", [0.3, 0.3, 1.0]).successful and ros.set("velocity_timeout", 0.2).successful
    sent = controller.after(
        lambda: ros.publish("cmd_swing_height", Float32(data=0.125)) or ros.publish("cmd_vel", twist(0.6, 0.4)),
        lambda command: command.swing_height_m == 0.125,
    )
    assert (sent.twist.vx, sent.twist.wz) == pytest.approx((0.3, 0.2))
    assert sent.lifetime_s <= 0.2 + 1e-9


def test_a_parameter_lifts_the_rule_of_unseen_ground_but_cannot_promise_it(spawn, ros, stand_ins, tmp_path):
    plain = spawn("bridge", "--policy=blind")
    assert "cannot be switched on" in ros.set("seen_ground_only", True).reason
    plain.stop()
    (tmp_path / "c.yaml").write_text("controller: {seen_ground_only: true}")
    spawn("bridge", "--policy=blind", config="c.yaml")

    def source_at(vx):
        return stand_ins[0].after(lambda: ros.publish("cmd_vel", twist(vx)), lambda sent: sent.twist.vx == vx).source

    assert source_at(0.25) == _core.Source.navigation
    assert ros.set("seen_ground_only", False).successful
    assert source_at(0.5) == _core.Source.navigation_over_unseen


def test_bad_arguments_are_refused(spawn):
    spawn("bridge", "--ros-args", "-p", "velocity_timeout:=9.0").end().refused("velocity_timeout")
    spawn("bridge", "--namespace=1 x").end().refused("--namespace")


def test_two_robots_side_by_side_with_a_remapped_and_a_stamped_topic(spawn, ros, stand_ins):
    first, second = stand_ins
    plain = spawn("bridge", "--policy=blind", "--namespace=a", "--ros-args", "-r", "cmd_vel:=wish")
    spawn(
        "bridge",
        "--policy=blind",
        "--ros-args",
        "-r",
        "__ns:=/b",
        "-p",
        "enable_stamped_cmd_vel:=true",
        domain=DOMAIN + 1,
    )

    def publish():
        ros.publish("a/wish", twist(0.1))
        ros.publish("b/cmd_vel", TwistStamped(twist=twist(0.2)))

    assert (first.after(publish, bool).twist.vx, second.after(publish, bool).twist.vx) == (0.1, 0.2)
    assert ros.trigger("b/halt") == (False, f"No controller on domain {DOMAIN + 1} answered 'halt' within 2 s")
    ros.publish("a/cmd_vel_teleop", TwistStamped())
    plain.says("sends TwistStamped on /a/cmd_vel_teleop, which takes Twist")
    eventually(lambda: ros.publish("a/wish", twist(0.1)) or time.sleep(0.25) or "under 10 Hz" in plain.err)


def test_priorities_services_and_a_killed_bridge(spawn, ros):
    stack = spawn("up", "--policy=blind")
    controller, simulator, limits = walking(), Simulator(DOMAIN), ros.listen(String, "cmd_vel_limit")
    assert (
        ros.drive(
            controller, twist(0.0, 5.0), lambda command: command.limit == Limit.none and command.twist.wz
        ).twist.wz
        == 1.2
    )
    eventually(lambda: ros.publish("cmd_vel", twist(0.0, 5.0)) or (limits and limits[-1].data.startswith("clamped")))
    stack.says("bridge: Clamping commands")
    ros.drive(
        controller,
        twist(-0.2),
        lambda command: ros.publish("cmd_vel", twist(0.5)) or command.twist.vx == -0.2,
        "cmd_vel_teleop",
    )
    assert ros.trigger("halt") == (True, "walking, halted")
    assert (
        ros.drive(
            controller, twist(-0.2), lambda command: command.twist.vx == 0 and command.requested.vx, "cmd_vel_teleop"
        ).limit
        == Limit.halted
    )
    assert ros.trigger("resume") == (True, "walking")

    ros.drive(controller, twist(0.5), lambda command: command.twist.vx == 0.5)
    (bridge := stack.child("bridge")).kill()
    eventually(lambda: not alive(bridge))
    moving_s = [killed_s := time.monotonic()]
    awaited(controller, lambda t: t.status.command.limit == Limit.timed_out or moving_s.append(t.status.state_time_s))
    assert moving_s[-1] - killed_s < 0.51
    awaited(simulator, lambda truth: math.hypot(truth.velocity.x, truth.velocity.y) < 0.02)
    assert awaited(controller).status.mode == _core.Mode.walking

    spawn("bridge", "--ros-args", "-r", "__ns:=/again")  # the dead one's services linger in ROS's graph
    assert ros.trigger("again/lie_down") == (True, "passive")
    assert ros.trigger("again/walk") == (False, "Refused: not possible in the present mode. Now: passive")
    assert ros.trigger("again/stand") == (True, "standing")
    assert ros.trigger("again/emergency_stop")[1].startswith("EMERGENCY STOP")
    assert not ros.trigger("again/stand")[0]
    assert ros.trigger("again/reset") == (True, "passive")
    assert ros.trigger("again/reset_simulation")[0]
    assert xyz(awaited(simulator).base.position) == pytest.approx([0, 0, 0.3], abs=0.12)


TOPICS = {
    # name: (type, frame, rate in Hz)
    "odom": (Odometry, "odom", (50, 50)),
    "ground_truth/odom": (Odometry, "map", (45, 55)),
    "imu": (Imu, "imu", (50, 50)),
    "joint_states": (JointState, "base_link", (50, 50)),
    "cmd_vel_applied": (TwistStamped, "base_link", (50, 50)),
    "battery": (BatteryState, "base_link", (2, 2)),
    "diagnostics": (DiagnosticArray, "", (2, 2)),
    "lidar/points": (PointCloud2, "utlidar_lidar", (10, 17)),
    "elevation_map": (PointCloud2, "odom", (10, 17)),
    "scan": (LaserScan, "base_link", (10, 17)),
}
FOLLOWING_REPORTS = set(TOPICS) - {"battery", "diagnostics"}


def stamp_s(message):
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


def points(cloud):
    return np.frombuffer(cloud.data, "<f4").reshape(-1, 3)


def pose_of(translation, rotation):
    return _core.Pose(_core.Vec3(*translation), _core.Quat(rotation[3], *rotation[:3]))


def placed(pose, point):
    return np.add(xyz(pose.position), xyz(pose.orientation.rotate(_core.Vec3(*point))))


def test_each_report_of_the_controller_the_map_and_the_simulator_becomes_one_message(spawn, ros):
    sources = [_core.Endpoint(port(DOMAIN)) for port in (_core.simulator_port, _core.map_port, _core.controller_port)]
    spawn("bridge")
    heard = [ros.listen(TOPICS[name][0], name, qos_profile_sensor_data) for name in FOLLOWING_REPORTS]

    def subscribe():
        for source in sources:
            source.receive()

    def report():
        subscribe()
        now_s, (simulator, mapper, controller) = time.monotonic(), sources
        simulator.publish(_core.Truth(now_s))
        mapper.publish(_core.Cloud(now_s))
        mapper.publish(_core.MapUpdate())
        controller.publish(_core.Telemetry(status=_core.Status(has_state=True, state_time_s=now_s)))
        return ros.node.get_clock().now().nanoseconds * 1e-9

    def caught_up(sent_s):
        subscribe()
        return all(messages and stamp_s(messages[-1]) > sent_s - 0.25 for messages in heard)

    try:
        eventually(lambda: report() and all(heard))
        time.sleep(0.5)  # so that the next report's stamp is told from those
        sent_s = report()
        eventually(lambda: caught_up(sent_s))
        counts = [len(messages) for messages in heard]
        for reports in range(1, 51):
            report()
            wanted = [count + reports for count in counts]
            eventually(lambda wanted=wanted: subscribe() or [len(messages) for messages in heard] == wanted)
    finally:
        sources.clear()  # a failed test's traceback would keep the ports


def test_the_controller_the_map_and_the_simulator_report_at_the_topics_rates(spawn):
    """By their own clocks, and with no message skipped."""
    spawn("up", "--no-ros", "--scene=flat")
    walking()
    listener, times_s = _core.Endpoint(), {_core.Telemetry: [], _core.Truth: [], _core.Cloud: []}

    def heard_enough():
        for port in (_core.controller_port, _core.simulator_port, _core.map_port):
            listener.send(port(DOMAIN), _core.Subscribe())
        for message in iter(listener.receive, None):
            if isinstance(message, _core.Telemetry):
                times_s[_core.Telemetry].append(message.loop.ticks * _core.STEP_S)
            elif type(message) in times_s:
                times_s[type(message)].append(getattr(message, "sim_time_s", message.time_s))
        return min(map(len, times_s.values())) > 60

    eventually(heard_enough)
    for kind, name in ((_core.Telemetry, "odom"), (_core.Truth, "ground_truth/odom"), (_core.Cloud, "lidar/points")):
        assert 1 / np.median(np.diff(times_s[kind])) > 0.8 * TOPICS[name][2][0], name


def test_the_example_tours_the_building_and_every_topic_is_sound(spawn, ros):
    started_s = time.time()
    spawn("up", "--scene=building", "--publish-map")
    for name, (kind, _, _) in TOPICS.items():
        ros.listen(kind, name, qos_profile_sensor_data)
    forces, maps, descriptions = (
        ros.listen(Float32MultiArray, "foot_forces"),
        ros.listen(OccupancyGrid, "map", LATCHED),
        ros.listen(String, "robot_description", LATCHED),
    )
    dds = tf_on_dds.participant(ros.node.context.get_domain_id())
    moving, fixed = dds.reader("/tf", latched=False), dds.reader("/tf_static", latched=True)
    walking()
    tour = spawn.command(sys.executable, ROOT / "examples/tour.py").end()
    assert tour.status == 0 and tour.err.count("Reached") == 5
    awaited(
        Controller(DOMAIN),
        lambda telemetry: telemetry.status.command.limit == Limit.timed_out and telemetry.status.command.twist.vx == 0,
    )
    awaited(Simulator(DOMAIN), lambda truth: np.linalg.norm(xyz(truth.velocity)) < 0.01)
    heard = {name: list(messages) for name, messages in ros.heard.items()}

    for name, (_, frame, (slowest_hz, fastest_hz)) in TOPICS.items():
        stamps_s = np.array([stamp_s(message) for message in heard[name]])
        assert {message.header.frame_id for message in heard[name]} == {frame}, name
        assert started_s < stamps_s[0] < stamps_s[-1] < time.time(), name
        # A busy bridge skips to the newest report, so the fast topics' lower bound is a test of its own.
        rate_hz = 1 / np.median(np.diff(stamps_s))
        assert rate_hz < 1.2 * fastest_hz and (name in FOLLOWING_REPORTS or rate_hz > 0.8 * slowest_hz), name
    truth, odometry = heard["ground_truth/odom"], heard["odom"]
    assert max(each.pose.pose.position.z for each in truth) > 0.85
    assert xyz(odometry[-1].pose.pose.position)[:2] == pytest.approx(xyz(truth[-1].pose.pose.position)[:2], abs=0.5)
    assert (
        odometry[-1].child_frame_id == "base_link"
        and odometry[-1].pose.covariance[0] > odometry[0].pose.covariance[0] > 0
    )
    coming_back = [each.twist.twist.linear.x for each in odometry if abs(each.pose.pose.orientation.z) > 0.99]
    assert np.median(coming_back) > 0.4
    assert list(heard["joint_states"][-1].name) == list(JOINTS)
    assert np.median([sum(each.data) for each in forces]) == pytest.approx(150, rel=0.2)
    assert heard["battery"][-1].present and 0.8 < heard["battery"][-1].percentage <= 0.9
    assert {"mode", "degraded", "late_ticks", "map_age_s", "FR_hip_joint"} < {
        value.key for entry in heard["diagnostics"][-1].status for value in entry.values
    }
    assert "FL_calf_joint" in descriptions[0].data and set(maps[0].data) == {0, 100}

    edges = {
        (t.frame_id, t.child_frame_id): pose_of(t.translation, t.rotation_xyzw)
        for sample in [*fixed.take(9), *moving.take(100)]
        for t in sample.transforms
    }
    on_base = {("base_link", child) for child in ("imu", "utlidar_lidar", "base_footprint")}
    assert set(edges) == {("map", "odom"), ("odom", "base_link"), *on_base}
    base = edges["odom", "base_link"]
    assert placed(edges["map", "odom"], xyz(base.position)) == pytest.approx(
        xyz(truth[-1].pose.pose.position), abs=0.05
    )
    floor_z = np.median(
        [
            placed(base, placed(edges["base_link", "utlidar_lidar"], point))[2]
            for point in points(heard["lidar/points"][-1])
        ]
    )
    assert base.position.z - floor_z == pytest.approx(truth[-1].pose.pose.position.z, abs=0.06)
    assert placed(base, xyz(edges["base_link", "base_footprint"].position))[2] == pytest.approx(floor_z, abs=0.06)
    assert np.median(points(heard["elevation_map"][-1])[:, 2]) == pytest.approx(floor_z, abs=0.06)
    assert any(np.isfinite(scan.ranges).any() for scan in heard["scan"])
