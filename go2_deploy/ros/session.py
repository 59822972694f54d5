"""One rclpy context, whose signals we handle ourselves."""

from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions

from go2_deploy.errors import InputError, SetupError


@contextmanager
def session(ros_args: tuple[str, ...] = ()) -> Iterator[None]:
    try:
        rclpy.init(args=["go2", *ros_args], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise (InputError if ros_args else SetupError)(f"ROS 2 did not start: {error}") from None
    try:
        yield
    finally:
        rclpy.shutdown()
