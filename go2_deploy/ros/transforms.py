"""Publishes `tf` and `tf_static`."""

from importlib import util

from rclpy.node import Node

from go2_deploy.ros.messages import LATCHED


class Transforms:
    """The topics are relative, as Nav2 has them, so that each namespace has a tree of its own."""

    def __init__(self, node: Node, fixed: bytes) -> None:
        if util.find_spec("tf2_msgs"):
            from tf2_msgs.msg import TFMessage

            self._moving = node.create_publisher(TFMessage, "tf", 100)
            self._fixed = node.create_publisher(TFMessage, "tf_static", LATCHED)
        else:
            from go2_deploy.ros import tf_on_dds

            participant = tf_on_dds.participant(node.context.get_domain_id())
            self._moving, self._fixed = (
                participant.publisher(node.resolve_topic_name(name), name == "tf_static")
                for name in ("tf", "tf_static")
            )
        self._fixed.publish(fixed)

    @property
    def wanted(self) -> bool:
        return self._moving.get_subscription_count() > 0

    def publish(self, message: bytes) -> None:
        self._moving.publish(message)
