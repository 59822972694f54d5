"""One rclpy context and node, whose signals we handle ourselves."""

from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from go2_deploy.errors import InputError, SetupError


@contextmanager
def running_node(name: str, namespace: str = "", ros_args: tuple[str, ...] = ()) -> Iterator[Node]:
    try:
        rclpy.init(args=["go2", *ros_args], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise (InputError if ros_args else SetupError)(f"ROS 2 did not start: {error}") from None
    try:
        try:
            node = Node(name, namespace=namespace)
        except NameValidationException as error:
            raise InputError(f"--namespace: {error}") from None
        yield node
        node.destroy_node()
    finally:
        rclpy.shutdown()
