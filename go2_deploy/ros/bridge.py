"""`go2 bridge`: passes `/cmd_vel` to the controller, clamped and under a watchdog."""

import logging
import math
import time
from typing import Any

from geometry_msgs.msg import Twist
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Float32

from go2_deploy import _core, process
from go2_deploy.control.client import Controller
from go2_deploy.ros.session import session

log = logging.getLogger("bridge")

_PERIOD_S = 0.05
NEWEST_ONLY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""A best-effort subscriber hears reliable publishers too."""


class Bridge:
    def __init__(
        self, node: Node, controller: Controller, timeout_s: float, ranges: _core.CommandRanges | None
    ) -> None:
        """Without `ranges`, it clamps to those of the policy that the controller says it runs."""
        self._controller, self._timeout_s, self._ranges = controller, timeout_s, ranges
        self._twist, self._expires_s, self._swing_height_m = _core.Twist(), -math.inf, 0.0
        self._driving = False
        self.counts = {"received": 0, "clamped": 0, "not_finite": 0, "timeouts": 0}
        node.create_subscription(Twist, "cmd_vel", self._on_velocity, NEWEST_ONLY)
        node.create_subscription(Float32, "cmd_swing_height", self._on_swing_height, NEWEST_ONLY)

    def _count(self, event: str, first_time: str) -> None:
        self.counts[event] += 1
        if self.counts[event] == 1:
            log.warning(first_time)

    def _on_velocity(self, message: Twist) -> None:
        self.counts["received"] += 1
        linear, angular = message.linear, message.angular
        if not all(map(math.isfinite, (linear.x, linear.y, linear.z, angular.x, angular.y, angular.z))):
            self._count("not_finite", "Dropping commands that are not finite. They do not feed the watchdog.")
            return
        telemetry = self._controller.latest
        if (ranges := self._ranges or (telemetry and telemetry.ranges)) is None:
            return
        twist = self._twist = ranges.clamp(_core.Twist(linear.x, linear.y, angular.z))
        if (twist.vx, twist.vy, twist.wz) != (linear.x, linear.y, angular.z):
            limits = ", ".join(
                f"{axis} {getattr(ranges, axis).low:g} to {getattr(ranges, axis).high:g}" for axis in ("vx", "vy", "wz")
            )
            self._count("clamped", f"Clamping commands to the policy's range: {limits}")
        # The monotonic clock, so that no jump in ROS time or wall time can move the deadline.
        self._expires_s, self._driving = time.monotonic() + self._timeout_s, True
        self._send()

    def _on_swing_height(self, message: Float32) -> None:
        if math.isfinite(message.data):
            self._swing_height_m = message.data

    def _send(self) -> None:
        lifetime_s = self._expires_s - time.monotonic()
        self._controller.send(
            _core.VelocityCommand(self._twist, lifetime_s, self._swing_height_m, _core.Source.navigation)
        )

    def tick(self) -> None:
        """Repeats the command with what is left of its life, in case a datagram was lost."""
        self._controller.poll()
        if self._driving:
            self._send()
            self._driving = time.monotonic() < self._expires_s
            if not self._driving:
                self.counts["timeouts"] += 1
                log.info("No command for %g s: halting", self._timeout_s)


def run(
    domain: int, timeout_s: float, ranges: _core.CommandRanges | None, namespace: str, ros_args: tuple[str, ...]
) -> dict[str, Any]:
    stop = process.StopSignals()
    with session(ros_args):
        node, controller, executor = (
            Node("go2_bridge", namespace=namespace),
            Controller(domain),
            SingleThreadedExecutor(),
        )
        bridge = Bridge(node, controller, timeout_s, ranges)
        executor.add_node(node)
        log.info("Following %s for the controller on SDK2 domain %d", node.resolve_topic_name("cmd_vel"), domain)
        process.announce(process.Phase.checked)
        tick_s = 0.0
        while not stop:
            executor.spin_once(timeout_sec=max(tick_s - time.monotonic(), 0.0))
            if time.monotonic() >= tick_s:
                tick_s = time.monotonic() + _PERIOD_S
                bridge.tick()
                if controller.latest:
                    process.announce(process.Phase.ready)
        executor.shutdown()
        node.destroy_node()
    return bridge.counts
