"""`go2 up --speed`, and what the simulated base offers beside its odometry."""

import itertools
import math

import numpy as np
import pytest
from support import DOMAIN, awaited, eventually, needs_osmesa, walking, xyz

from go2_deploy import _core
from go2_deploy.base.client import Controller, Simulator
from go2_deploy.base.network import dds_settings

pytest.importorskip("rclpy")
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2


def seconds(stamp):
    return stamp.sec + stamp.nanosec * 1e-9


def test_speed_is_refused_where_our_simulator_does_not_run(go2):
    go2("up", "--speed=5", "--hardware", "--interface=lo").refused("--speed", "--hardware")
    go2("up", "--speed=max", "--external-sim", "--policy=blind").refused("--speed", "--external-sim")
    go2("up", "--speed=0").refused("--speed '0'")


def test_the_clock_the_stamps_and_the_watchdog_keep_simulated_time(spawn, ros):
    clock, odometry = ros.listen(Clock, "/clock", qos_profile_sensor_data), ros.listen(Odometry, "odom")
    stack = spawn("up", "--speed=max", "--scene=flat", config=None)  # the stock guards: a busy machine slows the clock
    controller, simulator = walking(), Simulator(DOMAIN)
    ros.drive(controller, Twist(linear=Vector3(x=0.5)), lambda command: command.twist.vx == 0.5)
    last_s = awaited(controller).status.state_time_s
    halted = awaited(Controller(DOMAIN), lambda t: t.status.command.limit == _core.Limit.timed_out).status
    eventually(lambda: clock and odometry and seconds(odometry[-1].header.stamp) > halted.state_time_s)
    assert halted.mode == _core.Mode.walking and last_s < seconds(clock[-1].clock) <= awaited(simulator).sim_time_s + 1
    assert all(seconds(a.clock) <= seconds(b.clock) for a, b in itertools.pairwise(list(clock)))
    assert stack.stop().status == 0


def test_dds_still_carries_the_state_and_the_guardians_damping(spawn):
    """On simulated time the controller itself has a shorter way to the simulator."""
    spawn("sim", "--speed=max")
    spawn("guardian", "--sim-time", config=None)
    controller = spawn("controller", "--sim-time", "--policy=blind", "--stand")
    walking()
    assert _core.hears(_core.RobotKind.go2, dds_settings(DOMAIN, "lo"), 60)
    simulator = Simulator(DOMAIN)
    assert awaited(simulator).base.position.z > 0.25
    controller.kill()
    awaited(simulator, lambda truth: truth.base.position.z < 0.15)


def test_a_second_writer_still_stops_the_controller(spawn):
    spawn("sim", "--speed=max")
    spawn("controller", "--sim-time", "--policy=blind", "--stand")
    controller = walking()
    other = _core.Onboard(dds_settings(DOMAIN, "lo"))
    awaited(controller, lambda t: other.command(_core.MotorCommand()) or t.status.trip == _core.Trip.second_writer)


@needs_osmesa
def test_a_reset_places_the_robot_and_restarts_odom_and_the_sensors_see_the_room(spawn, ros, tmp_path):
    (tmp_path / "s.yaml").write_text("rooms: [{x_m: [-2, 3], y_m: [-2, 7]}]")
    small = "--ros-args", "-p", "camera_width:=64", "-p", "camera_height:=36", "-p", "camera_rate:=2.0"
    spawn("up", "--scene=s.yaml", "--policy=student", "--speed=3", "--camera", *small)
    walking()
    assert ros.set("reset_pose", "3,0").successful
    assert "inside a wall of rooms[0]" in ros.trigger("reset_simulation")[1]
    assert ros.set("reset_pose", "1,2,90").successful and ros.trigger("reset_simulation")[0]
    base = awaited(Simulator(DOMAIN)).base
    assert [*xyz(base.position)[:2], base.orientation.yaw()] == pytest.approx([1, 2, math.pi / 2], abs=0.1)

    kinds = {"odom": Odometry, "scan_far": LaserScan, "lidar/cloud": PointCloud2, "camera/depth/image_raw": Image}
    kinds |= {"camera/image_raw": Image, "camera/camera_info": CameraInfo}
    heard = [ros.listen(kind, name, qos_profile_sensor_data) for name, kind in kinds.items()]
    eventually(lambda: all(heard) and len(heard[1]) > 10)
    odometry, scan, cloud, depth, colour, info = (messages[-1] for messages in heard)
    pose = odometry.pose.pose
    assert [pose.position.x, pose.position.y, pose.orientation.z] == pytest.approx([0, 0, 0], abs=0.1)
    wall_m = 6.95 - base.position.y
    ahead_m = np.array([each.ranges[170:190] for each in list(heard[1])])
    assert scan.header.frame_id == "base_footprint" and np.nanmedian(ahead_m) == pytest.approx(wall_m, abs=0.15)
    assert {"x", "y", "z", "intensity", "time"} <= {field.name for field in cloud.fields}
    assert np.frombuffer(depth.data, "<f4").reshape(36, 64)[14, 32] == pytest.approx(wall_m - 0.33, abs=0.15)
    assert (colour.encoding, len(colour.data)) == ("rgb8", 64 * 36 * 3) and np.ptp(colour.data) > 20
    assert info.k[0] == pytest.approx(32 / math.tan(math.radians(60)))
