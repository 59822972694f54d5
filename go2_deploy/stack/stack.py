"""The whole stack: which processes a run needs, and in what order they come and go."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from go2_deploy import process
from go2_deploy.control.bring_up import bring_up
from go2_deploy.control.client import Controller
from go2_deploy.errors import InputError
from go2_deploy.libraries import LOOPBACK, dds_settings
from go2_deploy.policy.bundle import read_description
from go2_deploy.ros import environment
from go2_deploy.settings import load_settings
from go2_deploy.stack.supervisor import Supervisor

VITAL = ("sim", "controller")
"""Without the others the controller halts or goes blind, and the robot stays up."""
_STOP_ORDER = ("controller", "bridge", "map", "sim")
_START_TIMEOUT_S = 60.0


@dataclass(frozen=True)
class Plan:
    policy: str = "student"
    scene: str | None = None
    config: Path | None = None
    robot: Path | None = None
    domain: int = 1
    interface: str = LOOPBACK
    seed: int = 0
    ros: bool = True
    external_sim: bool = False
    record: Path | None = None
    namespace: str = ""
    publish_map: bool = False
    ros_args: tuple[str, ...] = ()
    """For the bridge, from `--ros-args` on."""

    def commands(self) -> tuple[list[list[str]], list[str]]:
        """The processes that may start at once, and the controller, which waits for the robot."""
        dds_settings(self.domain, self.interface)
        _, description = read_description(self.policy)
        needs_map = any(term.layout for each in description.inputs for term in each.terms)
        if needs_map and self.external_sim and self.scene is None:
            raise InputError(
                f"The policy '{self.policy}' needs a map, so --external-sim needs --scene: "
                "the file that your simulator has loaded. Or use --policy blind."
            )
        if self.publish_map and (self.external_sim or not self.ros):
            raise InputError("--publish-map needs the ROS bridge, and the ground truth of `go2 sim`")
        # A blind policy needs no map, but navigation wants its scan.
        mapped = needs_map or (self.ros and not (self.external_sim and self.scene is None))
        if self.ros:
            environment.prepare()
        shared = [
            f"--domain={self.domain}",
            f"--interface={self.interface}",
            *([f"--config={self.config}"] if self.config else []),
        ]
        world = [
            f"--scene={self.scene or 'flat'}",
            f"--seed={self.seed}",
            *([f"--robot={self.robot}"] if self.robot else []),
        ]
        others = [] if self.external_sim else [["sim", *shared, *world]]
        others += [["map", *shared, *world, *(["--external-sim"] if self.external_sim else [])]] if mapped else []
        others += (
            [
                [
                    "bridge",
                    *shared,
                    f"--namespace={self.namespace}",
                    *(world[:1] if self.publish_map else []),
                    *self.ros_args,
                ]
            ]
            if self.ros
            else []
        )
        record = [f"--record={self.record}"] if self.record else []
        return others, ["controller", *shared, f"--policy={self.policy}", *record]


@dataclass
class Stack:
    plan: Plan
    supervisor: Supervisor
    controller: Controller
    stop: process.StopSignals

    def interrupted(self) -> bool:
        """Also raises if a process has died."""
        self.supervisor.check()
        return bool(self.stop)

    def summaries(self) -> dict[str, Any]:
        """Each process's own figures, once the stack has stopped."""
        return {name: json.loads(text) for name, text in self.supervisor.summaries.items() if text}


@contextmanager
def running(plan: Plan, tell: Callable[[str], None] = lambda _: None) -> Iterator[Stack]:
    """A stack whose robot is up and following velocities, unless a signal came first."""
    settings = load_settings(plan.config, plan.robot)
    others, controller = plan.commands()
    stop = process.StopSignals()
    supervisor = Supervisor(stop, settings.controller.shutdown_timeout_s + 5)
    try:
        tell(f"starting {', '.join(arguments[0] for arguments in [*others, controller])}")
        for arguments in others:
            supervisor.start(arguments)
        # The controller starts only once every other process has accepted its input.
        supervisor.wait_until(process.Phase.checked, _START_TIMEOUT_S)
        if not stop:
            supervisor.start(controller)
        supervisor.wait_until(process.Phase.ready, _START_TIMEOUT_S + settings.controller.connect_timeout_s)
        stack = Stack(plan, supervisor, Controller(plan.domain), stop)
        tell("standing up")
        bring_up(stack.controller, stack.interrupted)
        yield stack
        tell("lying down")
    finally:
        supervisor.close(_STOP_ORDER)
