"""`go2 bridge`: the robot as a ROS 2 mobile base."""

import logging
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.client import Controller
from go2_deploy.base.settings import Settings
from go2_deploy.recording import ros_messages
from go2_deploy.robots.catalogue import GO2, Robot
from go2_deploy.ros import camera
from go2_deploy.ros.commands import Commands
from go2_deploy.ros.diagnostics import diagnostics
from go2_deploy.ros.ground_truth import GroundTruth
from go2_deploy.ros.messages import Stamps, Topic, as_message
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.policy_choice import PolicyChoice
from go2_deploy.ros.services import serving
from go2_deploy.ros.session import WAKE_S, running_node, spinning
from go2_deploy.ros.state import State
from go2_deploy.ros.terrain import Terrain

if TYPE_CHECKING:
    from go2_deploy.sim.scene import Scene

log = logging.getLogger("bridge")

_REPEAT_S, _SLOW_S = 0.05, 0.5
_GIL_TURN_S = 2e-4
"""How long a command may wait for the publishing thread."""


@dataclass(frozen=True)
class Job:
    domain: int
    namespace: str = ""
    ros_args: tuple[str, ...] = ()
    ranges: _core.CommandRanges | None = None
    scene: "Scene | None" = None
    """To publish as a map, with the robot's place on it."""
    camera: bool = False
    robot: Robot = GO2


class _Outputs:
    """Publishes at the pace of the controller's reports, on a thread apart from the commands."""

    def __init__(self, node: Node, parameters: Parameters, commands: Commands, stamps: Stamps, job: Job) -> None:
        self._commands, self._stamps = commands, stamps
        mounts = ros_messages.mounts(job.robot) | (camera.MOUNTS if job.camera else {})
        self._state = State(node, parameters, commands, stamps, mounts, job.robot)
        self._terrain = Terrain(node, parameters, stamps, job.domain)
        self._truth = GroundTruth(node, parameters, stamps, self._state.transforms, job.domain, job.scene)
        self._diagnostics = Topic(node, DiagnosticArray, "diagnostics")

    def run(self, controller: Controller, choice: PolicyChoice, done: threading.Event) -> None:
        repeat_s = slow_s = 0.0
        while not done.is_set():
            if telemetry := controller.poll(_REPEAT_S):
                process.announce(process.Phase.ready)
                self._stamps.follow(telemetry)
                self._state.publish(telemetry.status)
                self._truth.publish(telemetry.status)
                self._terrain.publish(telemetry)
                choice.follow(telemetry)
                controller.keep_pace(telemetry)
            if (now_s := time.monotonic()) >= repeat_s:
                repeat_s = now_s + _REPEAT_S
                self._commands.repeat()
            if now_s >= slow_s:
                slow_s, recent = now_s + _SLOW_S, controller.latest if controller.silent_s < _SLOW_S else None
                self._diagnostics.offer(
                    diagnostics,
                    as_message(self._stamps.now()),
                    recent,
                    self._commands.problems(),
                    self._commands.counts,
                )
                if recent:
                    self._state.publish_slowly(recent.status)


def run(settings: Settings, job: Job) -> dict[str, Any]:
    stop, done, domain = process.StopSignals(), threading.Event(), job.domain
    sys.setswitchinterval(_GIL_TURN_S)
    with running_node("go2_bridge", job.namespace, job.ros_args) as node:
        choice = PolicyChoice(node, domain)
        parameters, controller, stamps = Parameters(node, settings.controller), Controller(domain), Stamps(node)
        commands = Commands(node, parameters, controller, job.ranges)
        with serving(node, parameters, domain), ThreadPoolExecutor(2) as threads:
            try:
                work = [threads.submit(_Outputs(node, parameters, commands, stamps, job).run, controller, choice, done)]
                if job.camera:
                    work.append(threads.submit(camera.Camera(node, parameters, stamps, domain).run, done))
                topic = node.resolve_topic_name("cmd_vel")
                log.info("Following %s for the controller on SDK2 domain %d", topic, domain)
                with spinning(node, SingleThreadedExecutor()) as parameter_services:
                    process.announce(process.Phase.checked)
                    while not (stop or any(each.done() for each in (*work, parameter_services))):
                        commands.inbox.serve(WAKE_S)
            finally:
                done.set()
            for each in work:
                each.result()
    return commands.counts
