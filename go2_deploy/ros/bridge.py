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
from go2_deploy.base.settings.sim import Payload
from go2_deploy.robots.catalogue import Robot
from go2_deploy.ros import camera, description
from go2_deploy.ros.commands import Commands
from go2_deploy.ros.diagnostics import diagnostics
from go2_deploy.ros.ground_truth import GroundTruth
from go2_deploy.ros.inbox import Inbox
from go2_deploy.ros.interlocks import Heartbeat, StopButton
from go2_deploy.ros.messages import Stamps, Topic, as_message
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.policy_choice import PolicyChoice
from go2_deploy.ros.publishers import Problem, wrong_types
from go2_deploy.ros.services import serving
from go2_deploy.ros.session import WAKE_S, running_node, spinning
from go2_deploy.ros.state import State
from go2_deploy.ros.status import Status
from go2_deploy.ros.terrain import Terrain

if TYPE_CHECKING:
    from go2_deploy.sim.scene import Scene

log = logging.getLogger("bridge")

_REPEAT_S = 0.05
_SLOW_S = 0.5
_GIL_TURN_S = 2e-4
"""How long a command may wait for the publishing thread."""
_REST_S = 5e-4
"""Between commands, so that a flood of them cannot take a core at real-time priority."""


@dataclass(frozen=True)
class BridgeOptions:
    domain: int
    robot: Robot
    namespace: str = ""
    ros_args: tuple[str, ...] = ()
    ranges: _core.CommandRanges | None = None
    scene: "Scene | None" = None
    """To publish as a map, with the robot's place on it."""
    camera: bool = False


class _Inputs:
    """All that the bridge reads from ROS."""

    def __init__(self, node: Node, commands: Commands, controller: Controller) -> None:
        self._node = node
        self.commands = commands
        self._stop = StopButton(controller)
        self._heartbeat = Heartbeat(node, controller)
        self._readings = [*self._stop.readings(), *self._heartbeat.readings(), *commands.readings()]
        self._logged = set[Problem]()
        self.inbox = Inbox(node, self._readings)

    def repeat(self) -> None:
        self._stop.repeat()
        self.commands.repeat()

    def review(self) -> list[str]:
        """What is wrong with the publishers now. It also goes to the status line, and once to the log."""
        problems = [*wrong_types(self._node, self._readings), *self._heartbeat.problems(), *self.commands.problems()]
        for problem in problems:
            if problem not in self._logged:
                self._logged.add(problem)
                log.warning(str(problem))
        process.set_note(", ".join(each.gist for each in problems) or self.commands.absence())
        return [str(each) for each in problems]


class _Outputs:
    """Publishes at the pace of the controller's reports, on a thread apart from the commands."""

    def __init__(
        self,
        node: Node,
        parameters: Parameters,
        inputs: _Inputs,
        stamps: Stamps,
        options: BridgeOptions,
        payload: Payload | None,
    ) -> None:
        self._inputs = inputs
        self._stamps = stamps
        mounts = description.mounts(options.robot, payload) | (camera.MOUNTS if options.camera else {})
        self._status = Status(node, inputs.commands)
        self._state = State(node, parameters, inputs.commands, stamps, mounts, description.urdf(options.robot, payload))
        self._terrain = Terrain(node, parameters, stamps, options.domain)
        self._truth = GroundTruth(node, parameters, stamps, self._state.transforms, options.domain, options.scene)
        self._diagnostics = Topic(node, DiagnosticArray, "diagnostics")

    def _publish(self, telemetry: _core.Telemetry) -> None:
        self._stamps.follow(telemetry)
        self._status.publish(telemetry.status)
        self._state.publish(telemetry.status)
        self._truth.publish(telemetry.status)
        self._terrain.publish(telemetry)

    def _publish_slowly(self, recent: _core.Telemetry | None) -> None:
        header = as_message(self._stamps.now())
        self._diagnostics.offer(diagnostics, header, recent, self._inputs.review(), self._inputs.commands.counts)
        if recent:
            self._state.publish_slowly(recent.status)
        else:
            self._status.withdraw()

    def run(self, controller: Controller, choice: PolicyChoice, done: threading.Event, priority: int) -> None:
        process.try_realtime(priority)  # put aside while it holds the GIL, it would keep a command waiting
        repeat_s = slow_s = 0.0
        while not done.is_set():
            telemetry = controller.poll(_REPEAT_S)
            if telemetry:
                process.announce(process.Phase.ready)
                self._publish(telemetry)
                choice.follow(telemetry)
                controller.keep_pace(telemetry)
            now_s = time.monotonic()
            if now_s >= repeat_s:
                repeat_s = now_s + _REPEAT_S
                self._inputs.repeat()
            if now_s >= slow_s:
                slow_s = now_s + _SLOW_S
                self._publish_slowly(controller.latest if controller.silent_s < _SLOW_S else None)
        self._status.withdraw()


def run(settings: Settings, options: BridgeOptions) -> dict[str, Any]:
    stop = process.StopSignals()
    done = threading.Event()
    domain = options.domain
    sys.setswitchinterval(_GIL_TURN_S)
    with running_node("go2_bridge", options.namespace, options.ros_args) as node:
        choice = PolicyChoice(node, domain)
        parameters = Parameters(node, settings.controller)
        controller = Controller(domain)
        stamps = Stamps(node)
        inputs = _Inputs(node, Commands(node, parameters, controller, options.ranges), controller)
        outputs = _Outputs(node, parameters, inputs, stamps, options, settings.sim.payload)
        command_threads = process.threads()
        with serving(node, parameters, domain), ThreadPoolExecutor(2) as threads:
            try:
                work = [threads.submit(outputs.run, controller, choice, done, settings.realtime_priority // 4)]
                if options.camera:
                    work.append(threads.submit(camera.Camera(node, parameters, stamps, domain).run, done))
                topic = node.resolve_topic_name("cmd_vel")
                log.info("Following %s for the controller on SDK2 domain %d", topic, domain)
                with spinning(node, SingleThreadedExecutor()) as parameter_services:
                    for thread in command_threads:  # this one and the middleware's, well below the controller
                        process.try_realtime(settings.realtime_priority // 2, thread)
                    process.announce(process.Phase.checked)
                    while not (stop or any(each.done() for each in (*work, parameter_services))):
                        inputs.inbox.serve(WAKE_S)
                        time.sleep(_REST_S)
            finally:
                done.set()
            for each in work:
                each.result()
    return inputs.commands.counts
