"""Subscribes to everything that the bridge publishes, so that its full cost can be measured."""

from importlib import import_module

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from go2_deploy.ros import tf_on_dds


def subscribe_to_all(node: Node) -> list[object]:
    """Keep what it returns. The node need not spin."""
    subscriptions: list[object] = [
        tf_on_dds.participant(node.context.get_domain_id()).reader(node.resolve_topic_name("tf"), latched=False)
    ]
    for topic, (kind,) in node.get_publisher_names_and_types_by_node("go2_bridge", node.get_namespace()):
        package, _, name = kind.split("/")
        message = getattr(import_module(f"{package}.msg"), name)
        subscriptions.append(node.create_subscription(message, topic, lambda _: None, qos_profile_sensor_data))
    return subscriptions
