"""Turns what the core logs into the messages of a recording."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from go2_deploy import _core
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording import columns, frames
from go2_deploy.recording import format as names
from go2_deploy.recording import ros_messages as ros
from go2_deploy.recording.cdr import Writer
from go2_deploy.recording.ros_messages import Header
from go2_deploy.recording.ros_types import LATER_STATUS_WORDS, STATUS_FLAGS
from go2_deploy.recording.steps import begins_with_snapshot, first_time_s
from go2_deploy.robots.catalogue import Robot, robot_of

TYPES = {
    "/joint_states": "sensor_msgs/JointState",
    "/imu": "sensor_msgs/Imu",
    "/odom": "nav_msgs/Odometry",
    names.POSE_TOPIC: "tf2_msgs/TFMessage",
    "/tf_static": "tf2_msgs/TFMessage",
    "/robot_description": "std_msgs/String",
    "/cmd_vel_applied": "geometry_msgs/TwistStamped",
    "/battery": "sensor_msgs/BatteryState",
    names.CLOUD_TOPIC: "sensor_msgs/PointCloud2",
    names.TRUTH_TOPIC: "nav_msgs/Odometry",
    names.BODIES_TOPIC: "std_msgs/Float32MultiArray",
    names.OBSERVATION_TOPIC: "std_msgs/Float32MultiArray",
    names.ACTION_TOPIC: "std_msgs/Float32MultiArray",
    names.STATUS_TOPIC: "go2_deploy/Status",
    "/go2/body": "go2_deploy/Body",
    names.STEPS_TOPIC: "go2_deploy/Steps",
}
"""There is no `/cmd_vel`, so that playing a recording never drives a robot."""
LATCHED = ("/tf_static", "/robot_description")

_LOG_BYTES = 24 * 2**20
"""About 15 s of steps, for when the disk stalls."""
_WORLD = "map"
_ODOM = "odom"
_BASE = "base_link"
_FOOTPRINT = "base_footprint"
_TRUTH_LASTS_S = 0.1
_BATTERY_PERIOD_S = 0.5
_POINTS_PER_M = 1024
"""Rounding the lidar's points to this, which is far below their noise, halves their size in the file."""


class Message(NamedTuple):
    topic: str
    time_ns: int
    data: bytes


@dataclass(frozen=True)
class Batch:
    messages: list[Message]
    """The steps come last."""
    begins_with_snapshot: bool


def constants(time_ns: int, robot: Robot) -> list[Message]:
    """What a recording says once."""
    return [
        Message("/tf_static", time_ns, ros.transforms(Header(time_ns, _BASE), ros.mounts(robot))),
        Message("/robot_description", time_ns, ros.string(ros.urdf(robot))),
    ]


def _status(status: _core.Status, policy: str) -> bytes:
    command = status.command
    odometry = status.odometry
    words = status.mode, status.trip, status.map, status.heat, status.battery, command.limit, odometry.footing
    writer = Writer().text(*(word.name for word in words)).put("?", *(getattr(status, name) for name in STATUS_FLAGS))
    twists = (value for twist in (command.requested, command.twist) for value in (twist.vx, twist.vy, twist.wz))
    age_s = status.map_age_s if math.isfinite(status.map_age_s) else -1.0
    writer.put("d", age_s, odometry.ground_z, *twists, *ros.xyz(odometry.velocity))
    return writer.text(*(getattr(status, name).name for name in LATER_STATUS_WORDS), policy).done()


def _body(state: _core.RobotState) -> bytes:
    joints = (value for joint in zip(state.q, state.dq, state.torque, strict=True) for value in joint)
    return Writer().put("d", *joints, *state.foot_force, *ros.xyz(state.gyro)).done()


class Log:
    """A control loop fills `steps`, and one other thread may take the batches."""

    def __init__(self, lineup: Lineup, snapshot_period_s: float = math.inf) -> None:
        self.steps = _core.StepLog(lineup.robot.kind, _LOG_BYTES, snapshot_period_s)
        policies = lineup.policies()
        self._names = [each.name for each in policies]
        self._observed = [len(columns.observed(each.walk.description)) for each in policies]
        self._actions = [len(columns.acted(each.walk.description)) for each in policies]
        self._robot = lineup.robot
        self._links = frames.Links(lineup.robot)
        self._truths: list[_core.Truth] = []
        self._epoch_ns: int | None = None
        self._asked_ns = 0
        self._battery_s = -math.inf

    def _unix_ns(self, core_s: float) -> int:
        if self._epoch_ns is None:
            self._epoch_ns = time.time_ns() - round(core_s * 1e9)
        return self._epoch_ns + round(core_s * 1e9)

    def _edges(self, time_ns: int, status: _core.Status) -> Iterator[frames.Edge]:
        """The base comes first, where `contents` looks for it."""
        yield Header(time_ns, _ODOM), _BASE, status.odometry.pose
        if not status.has_state:
            return
        yield Header(time_ns, _BASE), _FOOTPRINT, frames.footprint(status.odometry)
        yield from self._links.at(time_ns, self._robot.each(status.state.q))
        state_s = status.state_time_s
        truth = min(self._truths, key=lambda each: abs(each.time_s - state_s), default=None)
        if truth and abs(truth.time_s - state_s) < _TRUTH_LASTS_S:
            yield Header(time_ns, _WORLD), _ODOM, frames.odom_in_map(truth, status)

    def _of_status(self, time_s: float, status: _core.Status) -> Iterator[Message]:
        time_ns = self._unix_ns(time_s)
        state = status.state
        yield Message(names.STATUS_TOPIC, time_ns, _status(status, self._names[status.policy]))
        base = Header(time_ns, _BASE)
        odom = Header(time_ns, _ODOM)
        yield Message(names.POSE_TOPIC, time_ns, ros.edges(*self._edges(time_ns, status)))
        if not status.has_state:
            return
        yield Message("/joint_states", time_ns, ros.joint_state(base, status))
        yield Message("/imu", time_ns, ros.imu(Header(time_ns, ros.IMU_FRAME), status))
        yield Message("/odom", time_ns, ros.odometry(odom, _BASE, status))
        yield Message("/cmd_vel_applied", time_ns, ros.twist_stamped(base, status.command.twist))
        if robot_of(status.robot).senses_feet:
            yield Message("/go2/body", time_ns, _body(state))
        if time_s >= self._battery_s + _BATTERY_PERIOD_S and state.health.reported():
            self._battery_s = time_s
            yield Message("/battery", time_ns, ros.battery_state(base, state.health))

    def _of_note(self, note: "_core.Note") -> Iterator[Message]:
        """An action has the time of the observation that it answers. The policy's memory is left out of both."""
        action = note.action()
        if len(action):
            label = names.job_label("action", note.answering_policy)
            acted = action[: self._actions[note.answering_policy]]
            yield Message(names.ACTION_TOPIC, self._asked_ns, ros.float_array(label, acted))
        observation = note.observation()
        if len(observation):
            self._asked_ns = self._unix_ns(note.time_s)
            label = names.job_label("observation", note.policy)
            observed = observation[: self._observed[note.policy]]
            yield Message(names.OBSERVATION_TOPIC, self._asked_ns, ros.float_array(label, observed))
        status = note.status
        if status:
            yield from self._of_status(note.time_s, status)

    def _of_world(
        self, truths: Sequence[_core.Truth], clouds: Sequence[_core.Cloud], bodies: Sequence[_core.Bodies]
    ) -> Iterator[Message]:
        for each in bodies:
            poses = ros.float_array("x y z qw qx qy qz", each.rows().ravel().tolist())
            yield Message(names.BODIES_TOPIC, self._unix_ns(each.time_s), poses)
        for truth in truths:
            header = Header(self._unix_ns(truth.time_s), _WORLD)
            yield Message(names.TRUTH_TOPIC, header.stamp_ns, ros.true_odometry(header, _BASE, truth))
        for cloud in clouds:
            header = Header(self._unix_ns(cloud.time_s), ros.LIDAR_FRAME)
            points = np.round(cloud.points() * _POINTS_PER_M) / _POINTS_PER_M
            yield Message(names.CLOUD_TOPIC, header.stamp_ns, ros.point_cloud(header, points))

    def take(
        self,
        truths: Sequence[_core.Truth] = (),
        clouds: Sequence[_core.Cloud] = (),
        bodies: Sequence[_core.Bodies] = (),
    ) -> list[Batch]:
        """All that was logged since the last call, with what the simulator and the lidar gave meanwhile."""
        batches = []
        self._truths = [*self._truths[-1:], *truths]
        for steps, notes in iter(self.steps.drain, (b"", [])):
            last = Message(
                names.STEPS_TOPIC, self._unix_ns(first_time_s(steps)), Writer().block(len(steps), steps).done()
            )
            messages = [message for note in notes for message in self._of_note(note)]
            batches.append(
                Batch([*messages, *self._of_world(truths, clouds, bodies), last], begins_with_snapshot(steps))
            )
            truths = clouds = bodies = ()
        return batches
