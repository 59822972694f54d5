"""The whole stack: which processes a run needs, and in what order they come and go."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from go2_deploy.base import process
from go2_deploy.base.client import Controller
from go2_deploy.base.network import LOOPBACK, check_ros_apart, dds_settings
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.errors import InputError, SetupError
from go2_deploy.policy.bundle import read_description, robot_for
from go2_deploy.recording.files import require_new
from go2_deploy.robots.catalogue import GO2, Robot
from go2_deploy.runtime import ros_environment
from go2_deploy.runtime.control import guardian
from go2_deploy.runtime.control.bring_up import bring_up
from go2_deploy.runtime.launcher import Launcher

VITAL = ("sim", "controller")
"""Without the others the controller halts or goes blind, and the robot stays up."""
_STOP_ORDER = ("controller", "guardian", "view", "bridge", "map", "sim")
_START_TIMEOUT_S = 60.0


def _flags(**values: object) -> list[str]:
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in values.items()
        if value is not None and value is not False
    ]


def require_allowed(robot: Robot, hardware: bool) -> None:
    if hardware and robot.spec.must_balance:
        raise InputError(
            f"--hardware is refused for the {robot.title}. "
            "Damping topples a humanoid, and no safe stop has been rehearsed."
        )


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
    hardware: bool = False
    shadow: bool = False
    share_domain: bool = False
    plugins: tuple[Path, ...] = ()
    """For the processes that build the scene."""
    start: str | None = None
    speed: float | None = None
    """With one, the stack runs on simulated time."""
    camera: bool = False
    alternatives: tuple[str, ...] = ()
    """The policies that an operator may switch to."""

    @property
    def policies(self) -> tuple[str, ...]:
        return (self.policy, *self.alternatives)

    def _policy_flags(self) -> list[str]:
        return [f"--policy={each}" for each in self.policies]

    def _mapped_policy(self) -> str | None:
        return next((each for each in self.policies if read_description(each)[1].uses_map), None)

    def _scene_flags(self) -> list[str]:
        return [*_flags(scene=self.scene or "flat"), *(f"--plugin={path}" for path in self.plugins)]

    def _needs_map(self) -> bool:
        controller = self.settings().controller
        return bool(self._mapped_policy()) or controller.always_map or controller.seen_ground_only

    def robot_kind(self) -> Robot:
        return robot_for(self.policy)

    def settings(self) -> Settings:
        return load_settings(self.config, self.robot).for_robot(self.robot_kind())

    def _built_in(self) -> str | None:
        named = self.settings().sim.named_robot
        return named.name if named else None

    def require_allowed(self) -> None:
        for robot in filter(None, (self.settings().sim.named_robot, self.robot_kind())):
            require_allowed(robot, self.hardware)

    def _check(self) -> None:
        self.require_allowed()
        dds_settings(self.domain, self.interface, self.hardware)
        if self.camera and not self.robot_kind().has_camera:
            raise InputError("--camera is the Go2's front camera")
        if self.hardware and (self.scene or self.robot or self.external_sim or self.publish_map):
            raise InputError(
                "--hardware has no simulator, so it takes no --scene, --robot, --external-sim or --publish-map"
            )
        if (self.hardware or self.external_sim) and (
            own := _flags(speed=bool(self.speed), start=self.start is not None, camera=self.camera)
        ):
            other = "--hardware" if self.hardware else "--external-sim"
            raise InputError(f"{', '.join(own)} cannot be used with {other}, where our simulator does not run")
        if self.camera and not self.ros:
            raise InputError("--camera needs the ROS bridge")
        if self.shadow and not self.hardware:
            raise InputError("--shadow runs beside a robot's own controller, so it needs --hardware")
        if self._needs_map() and self.external_sim and self.scene is None:
            raise InputError(
                f"The policy '{self._mapped_policy() or self.policy}' needs a map, so --external-sim needs --scene: "
                "the file that your simulator has loaded. Or use --policy blind."
            )
        if self.publish_map and (self.external_sim or not self.ros):
            raise InputError("--publish-map needs the ROS bridge, and the ground truth of `go2 sim`")
        if self.record:
            require_new(self.record)
        if self.ros:
            ros_environment.prepare()
            if self.hardware:
                check_ros_apart(self.domain, self.share_domain)

    def viewer_command(self, drive: bool) -> list[str]:
        scene = [] if self.hardware or self.external_sim else [*self._scene_flags(), *_flags(seed=self.seed)]
        shown = [*_flags(domain=self.domain, config=self.config), *self._policy_flags(), *scene]
        return ["view", *shown, *_flags(hardware=self.hardware, drive=drive or not self.hardware)]

    def commands(self) -> tuple[list[list[str]], list[str]]:
        """The processes that may start at once, and the controller, which waits for the robot."""
        self._check()
        shared = _flags(domain=self.domain, interface=self.interface, config=self.config, hardware=self.hardware)
        robot = self.robot_kind()
        kind = _flags(robot=None if robot is GO2 else robot.name)
        model = self.robot or self._built_in()
        world = [] if self.hardware else [*self._scene_flags(), *_flags(seed=self.seed, robot=model)]
        others = (
            []
            if self.external_sim or self.hardware
            else [["sim", *shared, *world, *_flags(start=self.start, speed=self.speed)]]
        )
        clock = _flags(sim_time=bool(self.speed))
        if not self.shadow:
            others.append(["guardian", *shared, *clock, *kind])
        # A blind policy needs no map, but navigation wants its scan.
        if (
            self._needs_map()
            or self.hardware
            or (self.ros and robot.has_lidar and not (self.external_sim and self.scene is None))
        ):
            others.append(["map", *shared, *world, *_flags(external_sim=self.external_sim)])
        if self.ros:
            own = _flags(namespace=self.namespace, share_domain=self.share_domain, camera=self.camera)
            mapped = [*self._scene_flags(), *_flags(start=self.start)] if self.publish_map else []
            others.append(["bridge", *shared, *kind, *own, *mapped, *self.ros_args])
        return others, [
            "controller",
            *shared,
            *clock,
            *self._policy_flags(),
            *_flags(record=self.record, shadow=self.shadow),
        ]


@dataclass
class Stack:
    plan: Plan
    launcher: Launcher
    controller: Controller
    stop: process.StopSignals

    def interrupted(self) -> bool:
        """Also raises if a process has died."""
        self.launcher.check()
        return bool(self.stop)

    def summaries(self) -> dict[str, Any]:
        """Each process's own figures, once the stack has stopped."""
        return {name: json.loads(text) for name, text in self.launcher.summaries.items() if text}


def _leave_the_motors_damped(launcher: Launcher, plan: Plan, settings: Settings) -> SetupError | None:
    """Ends the controller, then the guardian, and damps the motors if both are lost. Returns any warning."""
    child = launcher.children.get("controller")
    in_charge = child is not None and child.phase() == process.Phase.ready and not plan.shadow
    controller_status = launcher.stop("controller")
    guardian_status = launcher.stop("guardian")
    if not (child and in_charge and controller_status):
        return None
    if guardian_status != 0:
        guardian.stand_in(
            dds_settings(plan.domain, plan.interface, plan.hardware), settings, plan.hardware, plan.robot_kind()
        )
    return SetupError(str(child.death()))


@contextmanager
def running(
    plan: Plan, tell: Callable[[str], None] = lambda _: None, take_over: Callable[[], None] = lambda: None
) -> Iterator[Stack]:
    """A stack whose robot is up and following velocities, unless a signal came first. A real one is left lying.

    `take_over` comes last before the controller starts.
    """
    settings = plan.settings()
    others, controller = plan.commands()
    stop = process.StopSignals()
    launcher = Launcher(stop, math.inf if plan.hardware else settings.controller.shutdown_timeout_s + 5)
    try:
        tell(f"starting {', '.join(arguments[0] for arguments in [*others, controller])}")
        for arguments in others:
            launcher.start(arguments)
        # The controller starts only once every other process has accepted its input.
        launcher.wait_until(process.Phase.checked, _START_TIMEOUT_S)
        if not stop:
            with stop.interrupting():
                take_over()
            launcher.check()
            launcher.start(controller)
        launcher.wait_until(process.Phase.ready, _START_TIMEOUT_S + settings.controller.connect_timeout_s)
        stack = Stack(plan, launcher, Controller(plan.domain), stop)
        if not plan.hardware:
            tell("standing up")
            bring_up(stack.controller, stack.interrupted)
        yield stack
        tell("lying down")
    finally:
        try:
            failure = _leave_the_motors_damped(launcher, plan, settings)
        finally:
            launcher.close(_STOP_ORDER)
    if failure:
        raise failure
