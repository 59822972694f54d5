"""The robot's state as ROS topics, by REP-103 and REP-105."""

import math

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, Imu, JointState
from std_msgs.msg import Float32MultiArray, Header, MultiArrayDimension, String

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.arrays import Floats
from go2_deploy.robots.go2.joints import JOINTS, LEGS
from go2_deploy.ros import messages
from go2_deploy.ros.commands import Commands
from go2_deploy.ros.messages import Topic
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.transforms import Transforms
from go2_deploy.runtime.control.explain import LIMITS

# Standard deviations of what the IMU gives, and the filter takes as it comes.
_TILT_RAD, _GYRO, _ACCELEROMETER = 0.01, 0.01, 0.3


def _attitude_covariance(odometry: _core.Odometry) -> Floats:
    return messages.covariance(_TILT_RAD, _TILT_RAD, math.sqrt(odometry.heading_variance))


def _joined(linear: list[float], angular: Floats) -> Floats:
    covariance = np.zeros((6, 6))
    covariance[:3, :3], covariance[3:, 3:] = np.reshape(linear, (3, 3)), angular.reshape(3, 3)
    return covariance.ravel()


class State:
    def __init__(self, node: Node, parameters: Parameters, commands: Commands) -> None:
        self._node, self._parameters, self._commands = node, parameters, commands
        self._base, self._odom = parameters["base_frame_id"], parameters["odom_frame_id"]
        mounts = {
            messages.IMU_FRAME: _core.Pose(_core.Vec3(*_core.IMU_POSITION_M)),
            messages.LIDAR_FRAME: _core.LIDAR_MOUNTING,
        }
        now = Header(stamp=node.get_clock().now().to_msg(), frame_id=self._base)
        self.transforms = Transforms(node, [messages.transform(now, frame, pose) for frame, pose in mounts.items()])
        description = (resources.CONFIG_DIR / "go2.urdf").read_text()
        node.create_publisher(String, "robot_description", messages.LATCHED).publish(String(data=description))
        self._fast = {
            Topic(node, Odometry, "odom"): self._odometry,
            Topic(node, JointState, "joint_states"): self._joints,
            Topic(node, Imu, "imu"): self._imu,
            Topic(node, Float32MultiArray, "foot_forces"): self._foot_forces,
            Topic(node, TwistStamped, "cmd_vel_applied"): self._applied,
            Topic(node, String, "cmd_vel_limit"): self._limit,
        }
        self._battery_topic = Topic(node, BatteryState, "battery")
        self._state_time_s = -math.inf

    def publish(self, status: _core.Status) -> None:
        """Each measured state goes out once, so that silence from the robot is silence here."""
        if status.state_time_s == self._state_time_s or not status.has_state:
            return
        self._state_time_s = status.state_time_s
        if self.transforms.wanted and self._parameters["publish_tf"]:
            self.transforms.publish(messages.transform(self._header(self._odom), self._base, status.odometry.pose))
        for topic, build in self._fast.items():
            topic.offer(build, status)

    def publish_slowly(self, status: _core.Status) -> None:
        if status.has_state:
            self._battery_topic.offer(self._battery, status.state.health)

    def _header(self, frame: str) -> Header:
        return messages.header(self._node, frame, self._state_time_s)

    def _odometry(self, status: _core.Status) -> Odometry:
        message = Odometry(header=self._header(self._odom), child_frame_id=self._base)
        message.pose.pose = messages.pose(status.odometry.pose)
        message.pose.covariance = _joined(status.odometry.position_covariance, _attitude_covariance(status.odometry))
        message.twist.twist = Twist(
            linear=messages.vector(status.odometry.velocity), angular=messages.vector(status.state.gyro)
        )
        message.twist.covariance = _joined(status.odometry.velocity_covariance, messages.covariance(*[_GYRO] * 3))
        return message

    def _joints(self, status: _core.Status) -> JointState:
        state = status.state
        return JointState(
            header=self._header(self._base), name=JOINTS, position=state.q, velocity=state.dq, effort=state.torque
        )

    def _imu(self, status: _core.Status) -> Imu:
        return Imu(
            header=self._header(messages.IMU_FRAME),
            orientation=messages.quaternion(status.odometry.pose.orientation),
            orientation_covariance=_attitude_covariance(status.odometry),
            angular_velocity=messages.vector(status.state.gyro),
            angular_velocity_covariance=messages.covariance(*[_GYRO] * 3),
            linear_acceleration=messages.vector(status.state.accelerometer),
            linear_acceleration_covariance=messages.covariance(*[_ACCELEROMETER] * 3),
        )

    def _foot_forces(self, status: _core.Status) -> Float32MultiArray:
        message = Float32MultiArray(data=status.state.foot_force)
        message.layout.dim = [MultiArrayDimension(label=",".join(LEGS), size=len(LEGS), stride=len(LEGS))]
        return message

    def _applied(self, status: _core.Status) -> TwistStamped:
        twist = status.command.twist
        return TwistStamped(
            header=self._header(self._base),
            twist=Twist(linear=Vector3(x=twist.vx, y=twist.vy), angular=Vector3(z=twist.wz)),
        )

    def _limit(self, status: _core.Status) -> String:
        command = status.command
        limit = (
            _core.Limit.clamped
            if command.limit == _core.Limit.none and self._commands.was_clamped(command.source)
            else command.limit
        )
        overridden = command.source != _core.Source.navigation and limit.value < _core.Limit.timed_out.value
        return String(data=f"{limit.name}: {LIMITS[limit]}" + (f", from {command.source.name}" if overridden else ""))

    def _battery(self, health: _core.Health) -> BatteryState:
        unknown = dict.fromkeys(
            ("voltage", "current", "percentage", "temperature", "charge", "capacity", "design_capacity"), math.nan
        )
        known = {"voltage": health.battery_v, "current": health.battery_a, "percentage": health.battery_percent / 100}
        return BatteryState(
            header=self._header(self._base),
            present=health.battery_v > 0,
            **(unknown | (known if health.battery_v > 0 else {})),
        )
