"""`cmd_emergency_stop` and `cmd_heartbeat`. The bridge passes them on, and the controller enforces them."""

import math
import threading
import time

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool, Empty

from go2_deploy import _core
from go2_deploy.base.client import Controller
from go2_deploy.ros.inbox import Reading
from go2_deploy.ros.publishers import Problem

_STOP = "cmd_emergency_stop"
_HEARTBEAT = "cmd_heartbeat"
_DEPTH = 100
"""So that a release never overwrites the press before it."""
_HISTORY_S = 0.2
"""A latched publisher hands over its old messages one by one. Only the last of them is the button's state."""


class StopButton:
    """A press is repeated until the controller has shown that it holds it, however soon the release follows."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._lock = threading.Lock()
        self._pressed = False
        self._holding = False
        self._before_the_press: _core.Telemetry | None = None
        self._latched_press_s = math.inf

    def readings(self) -> list[Reading]:
        """No one QoS gets all that publishers offer, so it has one of each kind.

        The reliable one is announced first, since `ros2 topic pub --once` sends as soon as it has found any.
        """
        callbacks = {DurabilityPolicy.VOLATILE: self._on_live, DurabilityPolicy.TRANSIENT_LOCAL: self._on_latched}
        return [
            Reading(_STOP, Bool, callback, QoSProfile(depth=_DEPTH, reliability=reliability, durability=durability))
            for reliability in (ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT)
            for durability, callback in callbacks.items()
        ]

    def _press(self) -> None:
        self._pressed = True
        self._holding = True
        self._before_the_press = self._controller.latest
        self._controller.send(_core.StopButton(pressed=True))

    def _on_live(self, message: Bool) -> None:
        with self._lock:
            if message.data:
                self._press()
            else:
                self._pressed = False

    def _on_latched(self, message: Bool) -> None:
        with self._lock:
            self._latched_press_s = min(self._latched_press_s, time.monotonic()) if message.data else math.inf

    def repeat(self) -> None:
        with self._lock:
            if time.monotonic() > self._latched_press_s + _HISTORY_S:
                self._latched_press_s = math.inf
                self._press()
            elif self._holding:
                telemetry = self._controller.latest
                shown = telemetry and telemetry is not self._before_the_press and telemetry.stop_held
                self._holding = self._pressed or not shown
                self._controller.send(_core.StopButton(pressed=self._holding))


class Heartbeat:
    def __init__(self, node: Node, controller: Controller) -> None:
        self._node = node
        self._controller = controller
        self._topic = node.resolve_topic_name(_HEARTBEAT)

    def readings(self) -> list[Reading]:
        return [Reading(_HEARTBEAT, Empty, lambda _: self._controller.send(_core.OperatorHeartbeat()))]

    def problems(self) -> list[Problem]:
        telemetry = self._controller.latest
        if not telemetry or telemetry.heartbeat_required or not self._node.count_publishers(self._topic):
            return []
        return [Problem(f"{self._topic} has no effect", "Set controller.heartbeat_timeout_s to require it.")]
