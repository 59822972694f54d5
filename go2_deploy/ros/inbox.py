"""Subscriptions that are served without rclpy's executor, whose bookkeeping was half of a command's delay."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription, SubscriptionEventCallbacks

NEWEST_ONLY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""It asks for nothing, so it matches every publisher's QoS."""


class Reading(NamedTuple):
    topic: str
    kind: type
    callback: Callable[[Any], None]
    qos: QoSProfile = NEWEST_ONLY


class _NotForExecutors(ReentrantCallbackGroup):
    def can_execute(self, _: object) -> bool:
        return False


class Inbox:
    """It waits and takes as `rclpy.wait_for_message` does. Callbacks run in the order in which they are given."""

    def __init__(self, node: Node, readings: list[Reading]) -> None:
        group = _NotForExecutors()
        # An event that nobody takes, such as a publisher's incompatible QoS, would end every wait at once.
        no_events = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._subscriptions: list[Subscription] = [
            node.create_subscription(
                each.kind, each.topic, each.callback, each.qos, callback_group=group, event_callbacks=no_events
            )
            for each in readings
        ]
        self._waiting = rclpy_implementation.WaitSet(len(readings), 0, 0, 0, 0, 0, node.context.handle)

    def serve(self, timeout_s: float) -> None:
        """Takes one message from each subscription that has any."""
        self._waiting.clear_entities()
        places = [self._waiting.add_subscription(each.handle) for each in self._subscriptions]
        self._waiting.wait(round(timeout_s * 1e9))
        for place, each in zip(places, self._subscriptions, strict=True):
            if self._waiting.is_ready("subscription", place) and (
                taken := each.handle.take_message(each.msg_type, False)
            ):
                each.callback(taken[0])
