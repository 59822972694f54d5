"""Velocities from ROS to the controller, clamped and under a watchdog."""

import logging
import math
import threading
from dataclasses import dataclass, field
from functools import partial

from geometry_msgs.msg import Pose, Twist, TwistStamped
from rclpy.node import Node
from std_msgs.msg import Float32

from go2_deploy import _core
from go2_deploy.base.client import Controller
from go2_deploy.ros.inbox import Reading
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.publishers import Problem

log = logging.getLogger("bridge")

_TOPICS = {"cmd_vel": _core.Source.navigation, "cmd_vel_teleop": _core.Source.teleop}
_AXES = ("vx", "vy", "wz")
_SLOW_GAP_S = 0.115
_PAUSE_S = 3.0
_SLOW_IN_A_ROW = 3
_NO_YAW_RAD = 0.01
_LONGEST_LIFE_S = 2.01
"""Just over the longest timeout that the settings allow."""


@dataclass
class _Input:
    """Its times are the controller's, so that no jump in ROS time or wall time can move a deadline."""

    topic: str
    source: _core.Source
    twist: _core.Twist = field(default_factory=_core.Twist)
    heard_s: float = -math.inf
    expires_s: float | None = None
    clamped: bool = False
    slow_gaps: int = 0


class Commands:
    def __init__(
        self, node: Node, parameters: Parameters, controller: Controller, ranges: _core.CommandRanges | None
    ) -> None:
        """Without `ranges`, it clamps to those of the policy that the controller says it runs."""
        self._node = node
        self._parameters = parameters
        self._controller = controller
        self._ranges = ranges
        self._type = TwistStamped if parameters["enable_stamped_cmd_vel"] else Twist
        self._inputs = {source: _Input(node.resolve_topic_name(topic), source) for topic, source in _TOPICS.items()}
        self._swing_height_m = 0.0
        self._told = set[str]()
        self._sending = threading.Lock()  # a repeat must not overtake a newer command
        self.counts = {"received": 0, "clamped": 0, "not_finite": 0, "timeouts": 0}
        self._posture: _core.Posture | None = None

    def readings(self) -> list[Reading]:
        velocities = [
            Reading(topic, self._type, partial(self._on_velocity, self._inputs[source]))
            for topic, source in _TOPICS.items()
        ]
        return [
            Reading("cmd_swing_height", Float32, self._on_swing_height),
            Reading("cmd_posture", Pose, self._on_posture),
            *velocities,
        ]

    def _warn_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            log.warning(message)

    def _clamp(self, twist: _core.Twist, policy: _core.CommandRanges) -> _core.Twist:
        limits = zip(
            (getattr(policy, axis) for axis in _AXES),
            self._parameters["min_velocity"],
            self._parameters["max_velocity"],
            strict=True,
        )
        allowed = [_core.Interval(max(own.low, low), min(own.high, high)) for own, low, high in limits]
        clamped = _core.CommandRanges(*allowed).clamp(twist)
        if (clamped.vx, clamped.vy, clamped.wz) == (twist.vx, twist.vy, twist.wz):
            return twist
        self.counts["clamped"] += 1
        self._warn_once(
            "Clamping commands to "
            + ", ".join(f"{axis} {each.low:g} to {each.high:g}" for axis, each in zip(_AXES, allowed, strict=True))
        )
        return clamped

    def _on_velocity(self, channel: _Input, message: Twist | TwistStamped) -> None:
        self.counts["received"] += 1
        body = getattr(message, "twist", message)
        linear = body.linear
        angular = body.angular
        telemetry = self._controller.latest
        if not all(map(math.isfinite, (linear.x, linear.y, linear.z, angular.x, angular.y, angular.z))):
            self.counts["not_finite"] += 1
            self._warn_once("Dropping commands that are not finite. They do not feed the watchdog.")
            return
        ranges = self._ranges or (telemetry.ranges if telemetry else None)
        if ranges is None:
            return
        asked = _core.Twist(linear.x, linear.y, angular.z)
        now_s = self._controller.now_s
        with self._sending:
            channel.twist = self._clamp(asked, ranges)
            channel.expires_s = now_s + self._parameters["velocity_timeout"]
            self._send(channel, channel.expires_s - now_s)
        channel.clamped = channel.twist is not asked
        channel.slow_gaps = channel.slow_gaps + 1 if _SLOW_GAP_S < now_s - channel.heard_s < _PAUSE_S else 0
        channel.heard_s = now_s

    def _on_swing_height(self, message: Float32) -> None:
        if math.isfinite(message.data):
            self._swing_height_m = message.data

    def _on_posture(self, message: Pose) -> None:
        place = message.position
        turn = message.orientation
        length = math.hypot(turn.w, turn.x, turn.y, turn.z)
        if not (0 < length < math.inf and math.isfinite(place.z)):
            self._warn_once("Dropping postures that are not finite, or whose quaternion is zero.")
            return
        orientation = _core.Quat(*(each / length for each in (turn.w, turn.x, turn.y, turn.z)))
        up = orientation.unrotate(_core.Vec3(0, 0, 1))
        asked = (place.z, math.atan2(up.y, up.z), math.atan2(-up.x, math.hypot(up.y, up.z)))
        if place.x or place.y or abs(orientation.yaw()) > _NO_YAW_RAD:
            self._warn_once("cmd_posture takes a height, a roll and a pitch. Its x, y and yaw have no effect.")
        telemetry = self._controller.latest
        if telemetry:
            ranges = [getattr(telemetry.postures, name) for name in _core.Posture.__match_args__]
            if all(each.low == each.high for each in ranges):
                self._warn_once("This policy takes no posture, so cmd_posture has no effect. student and mpc take one.")
            elif any(each.clamp(value) != value for each, value in zip(ranges, asked, strict=True)):
                self._warn_once("Clamping postures to the ranges in the controller's deploy.yaml.")
        self._posture = _core.Posture(*asked)

    def _send(self, channel: _Input, lifetime_s: float) -> None:
        source = channel.source
        if source == _core.Source.navigation and self._parameters.lifts_seen_ground_only():
            source = _core.Source.navigation_over_unseen
        self._controller.send(_core.VelocityCommand(channel.twist, lifetime_s, self._swing_height_m, source))

    def repeat(self) -> None:
        """Sends each command again with what is left of its life, in case a datagram was lost."""
        with self._sending:
            if self._posture:
                self._controller.send(self._posture)
            for channel in self._inputs.values():
                if channel.expires_s is not None:
                    lifetime_s = channel.expires_s - self._controller.now_s
                    if lifetime_s > _LONGEST_LIFE_S:  # the controller has turned out to have another clock
                        lifetime_s = 0
                    self._send(channel, lifetime_s)
                    if lifetime_s <= 0:
                        channel.expires_s = None
                        self.counts["timeouts"] += 1

    def limit_of(self, command: _core.AppliedCommand) -> _core.Limit:
        """The controller's limit, which knows nothing of the clamping here."""
        source = _core.Source.navigation if command.source == _core.Source.navigation_over_unseen else command.source
        clamped = command.limit == _core.Limit.none and source in self._inputs and self._inputs[source].clamped
        return _core.Limit.clamped if clamped else command.limit

    def problems(self) -> list[Problem]:
        return [
            Problem(
                f"commands on {channel.topic} come at under 10 Hz", "Publish at 20 Hz, or the robot will walk in jerks."
            )
            for channel in self._inputs.values()
            if channel.slow_gaps >= _SLOW_IN_A_ROW and self._controller.now_s - channel.heard_s < _PAUSE_S
        ]

    def absence(self) -> str:
        """Says so if the robot waits for a velocity that nobody offers."""
        telemetry = self._controller.latest
        waiting = telemetry and telemetry.status.command.limit == _core.Limit.timed_out
        if not waiting or any(self._node.count_publishers(each.topic) for each in self._inputs.values()):
            return ""
        topic = self._inputs[_core.Source.navigation].topic
        return f"nobody publishes {topic} on ROS domain {self._node.context.get_domain_id()}"
