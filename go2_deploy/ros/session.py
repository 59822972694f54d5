"""One rclpy context and node, whose signals we handle ourselves."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from go2_deploy.errors import InputError, SetupError

WAKE_S = 0.2
"""How soon a waiting thread notices that it should end."""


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


@contextmanager
def spinning(node: Node, executor: Executor) -> Iterator[Future[None]]:
    """On a thread that ends first, since an executor that is shut down as it begins to wait can wait for ever."""
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(timeout_sec=WAKE_S)

    executor.add_node(node)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                yield (job := thread.submit(spin))
            finally:
                done.set()
        job.result()
    finally:
        executor.shutdown()
