"""Subscribes to everything that the bridge publishes, so that its full cost can be measured."""

from importlib import import_module

from cyclonedds.sub import DataReader
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from go2_deploy.ros import tf_on_dds


def transform_reader(node: Node) -> DataReader:
    return tf_on_dds.participant(node.context.get_domain_id()).reader(node.resolve_topic_name("tf"), latched=False)


def odometry_rate_hz(transforms: DataReader) -> float:
    """Over the messages that the reader still holds."""
    stamps_s = [
        each.sec + each.nanosec * 1e-9
        for message in transforms.take(tf_on_dds.DEPTH)
        for each in message.transforms
        if each.child_frame_id.endswith("base_link")
    ]
    return float((len(stamps_s) - 1) / (stamps_s[-1] - stamps_s[0])) if len(stamps_s) > 1 else 0.0


def subscribe_to_all(node: Node) -> list[object]:
    """The subscriptions last as long as the result is kept. The node need not spin."""
    subscriptions: list[object] = [transform_reader(node)]
    for topic, (kind,) in node.get_publisher_names_and_types_by_node("go2_bridge", node.get_namespace()):
        package, _, name = kind.split("/")
        message = getattr(import_module(f"{package}.msg"), name)
        subscriptions.append(node.create_subscription(message, topic, lambda _: None, qos_profile_sensor_data))
    return subscriptions
