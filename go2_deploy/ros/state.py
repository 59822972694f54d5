"""The robot's state as ROS topics."""

import math

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, Imu, JointState
from std_msgs.msg import Float32MultiArray, String

from go2_deploy import _core
from go2_deploy.recording import frames
from go2_deploy.recording import ros_messages as encoded
from go2_deploy.robots.catalogue import robot_of
from go2_deploy.ros import messages
from go2_deploy.ros.commands import Commands
from go2_deploy.ros.messages import Stamps, Topic
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.transforms import Transforms
from go2_deploy.runtime.control.explain import LIMITS

_WHOEVER_COMMANDS = {
    _core.Limit[name] for name in ("timed_out", "map_lost", "remote_lost", "halted", "not_walking", "lifted")
}


class State:
    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        commands: Commands,
        stamps: Stamps,
        mounts: dict[str, _core.Pose],
        urdf: str,
    ) -> None:
        self._stamps = stamps
        self._parameters = parameters
        self._commands = commands
        self._footprint_frame = parameters["footprint_frame_id"]
        self._base_frame = parameters["base_frame_id"]
        self._odom_frame = parameters["odom_frame_id"]
        self.transforms = Transforms(node, encoded.transforms(stamps.now(self._base_frame), mounts))
        node.create_publisher(String, "robot_description", messages.LATCHED).publish(String(data=urdf))
        self._odometry = Topic(node, Odometry, "odom")
        self._joints = Topic(node, JointState, "joint_states")
        self._imu = Topic(node, Imu, "imu")
        self._forces = Topic(node, Float32MultiArray, "foot_forces")
        self._applied = Topic(node, TwistStamped, "cmd_vel_applied")
        self._limit = Topic(node, String, "cmd_vel_limit")
        self._battery = Topic(node, BatteryState, "battery")
        self._state_time_s = -math.inf

    def publish(self, status: _core.Status) -> None:
        """Each measured state goes out once, so that silence from the robot is silence here."""
        if status.state_time_s == self._state_time_s or not status.has_state:
            return
        self._state_time_s = status.state_time_s
        base = self._stamps.header(self._base_frame, status.state_time_s)
        odom = base._replace(frame=self._odom_frame)
        if self.transforms.wanted and self._parameters["publish_tf"]:
            footprint = base, self._footprint_frame, frames.footprint(status.odometry)
            self.transforms.publish(encoded.edges((odom, base.frame, status.odometry.pose), footprint))
        self._odometry.offer(encoded.odometry, odom, base.frame, status)
        self._joints.offer(encoded.joint_state, base, status)
        self._imu.offer(encoded.imu, base._replace(frame=encoded.IMU_FRAME), status)
        robot = robot_of(status.robot)
        if robot.senses_feet:
            self._forces.offer(encoded.float_array, ",".join(robot.legs), status.state.foot_force)
        self._applied.offer(encoded.twist_stamped, base, status.command.twist)
        self._limit.offer(self._limit_text, status.command)

    def publish_slowly(self, status: _core.Status) -> None:
        if status.has_state:
            stamped = self._stamps.header(self._base_frame, status.state_time_s)
            self._battery.offer(encoded.battery_state, stamped, status.state.health)

    def _limit_text(self, command: _core.AppliedCommand) -> bytes:
        limit = self._commands.limit_of(command)
        overridden = command.source in (_core.Source.teleop, _core.Source.remote) and limit not in _WHOEVER_COMMANDS
        return encoded.string(f"{limit.name}: {LIMITS[limit]}" + f", from {command.source.name}" * overridden)
