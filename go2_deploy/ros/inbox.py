"""Subscriptions that are served without rclpy's executor, whose bookkeeping was half of a command's delay."""

from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

NEWEST_ONLY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""A best-effort subscriber hears reliable publishers too."""


class _NotForExecutors(ReentrantCallbackGroup):
    def can_execute(self, _: object) -> bool:
        return False


class Inbox:
    """It waits and takes as `rclpy.wait_for_message` does. Callbacks run in the order in which they are given."""

    def __init__(self, node: Node, topics: dict[str, tuple[type, Callable[[Any], None]]]) -> None:
        group = _NotForExecutors()
        self._subscriptions: list[Subscription] = [
            node.create_subscription(kind, name, callback, NEWEST_ONLY, callback_group=group)
            for name, (kind, callback) in topics.items()
        ]
        self._waiting = rclpy_implementation.WaitSet(len(topics), 0, 0, 0, 0, 0, node.context.handle)

    def serve(self, timeout_s: float) -> None:
        self._waiting.clear_entities()
        places = [self._waiting.add_subscription(each.handle) for each in self._subscriptions]
        self._waiting.wait(round(timeout_s * 1e9))
        for place, each in zip(places, self._subscriptions, strict=True):
            if self._waiting.is_ready("subscription", place) and (
                taken := each.handle.take_message(each.msg_type, False)
            ):
                each.callback(taken[0])
