"""`go2 bridge`: the Go2 as a ROS 2 mobile base."""

import logging
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.client import Controller
from go2_deploy.ros.commands import Commands
from go2_deploy.ros.diagnostics import diagnostics
from go2_deploy.ros.ground_truth import GroundTruth
from go2_deploy.ros.messages import Topic
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.services import serving
from go2_deploy.ros.session import WAKE_S, running_node, spinning
from go2_deploy.ros.state import State
from go2_deploy.ros.terrain import Terrain

log = logging.getLogger("bridge")

_REPEAT_S, _SLOW_S = 0.05, 0.5
_GIL_TURN_S = 2e-4
"""How long a command may wait for the publishing thread."""


class _Outputs:
    """Publishes at the pace of the controller's reports, on a thread apart from the commands."""

    def __init__(self, node: Node, parameters: Parameters, commands: Commands, domain: int, scene: str | None) -> None:
        self._node, self._commands = node, commands
        self._state, self._terrain = State(node, parameters, commands), Terrain(node, parameters, domain)
        self._truth = GroundTruth(node, parameters, self._state.transforms, domain, scene)
        self._diagnostics = Topic(node, DiagnosticArray, "diagnostics")

    def run(self, controller: Controller, done: threading.Event) -> None:
        repeat_s = slow_s = 0.0
        while not done.is_set():
            if telemetry := controller.poll(_REPEAT_S):
                process.announce(process.Phase.ready)
                self._state.publish(telemetry.status)
                self._truth.publish(telemetry.status)
                self._terrain.publish(telemetry)
            if (now_s := time.monotonic()) >= repeat_s:
                repeat_s = now_s + _REPEAT_S
                self._commands.repeat()
            if now_s >= slow_s:
                slow_s, recent = now_s + _SLOW_S, controller.latest if controller.silent_s < _SLOW_S else None
                self._diagnostics.offer(
                    diagnostics, self._node, recent, self._commands.problems(), self._commands.counts
                )
                if recent:
                    self._state.publish_slowly(recent.status)


def run(
    domain: int,
    timeout_s: float,
    ranges: _core.CommandRanges | None,
    namespace: str,
    scene: str | None,
    ros_args: tuple[str, ...],
) -> dict[str, Any]:
    """With a `scene`, it also publishes that as a map, and the robot's place on it."""
    stop, done = process.StopSignals(), threading.Event()
    sys.setswitchinterval(_GIL_TURN_S)
    with (
        running_node("go2_bridge", namespace, ros_args) as node,
        serving(node, domain),
        ThreadPoolExecutor(1) as thread,
    ):
        parameters, controller = Parameters(node, timeout_s), Controller(domain)
        commands = Commands(node, parameters, controller, ranges)
        publishing = thread.submit(_Outputs(node, parameters, commands, domain, scene).run, controller, done)
        try:
            log.info("Following %s for the controller on SDK2 domain %d", node.resolve_topic_name("cmd_vel"), domain)
            with spinning(node, SingleThreadedExecutor()) as parameter_services:
                process.announce(process.Phase.checked)
                while not (stop or publishing.done() or parameter_services.done()):
                    commands.inbox.serve(WAKE_S)
        finally:
            done.set()
        publishing.result()
    return commands.counts
