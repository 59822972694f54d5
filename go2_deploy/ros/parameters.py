"""The bridge's ROS parameters, under Nav2's names where the meaning is the same."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from go2_deploy.base.places import START_FORM, parse_start
from go2_deploy.base.settings.controller import Controller
from go2_deploy.errors import InputError
from go2_deploy.runtime.perception.sight import scan_limits

Check = Callable[[Any], str | None]
"""Returns what is wrong with a value."""

_NO_SUCH_RULE = "cannot be switched on, since the controller runs without the setting of that name"


def _axes(sign: int) -> Check:
    rule = f"needs three values for x, y and yaw, each {'0 or more' if sign > 0 else '0 or less'}"
    return lambda values: None if len(values) == 3 and all(sign * value >= 0 for value in values) else rule


def _frame(name: str) -> str | None:
    return None if name and not name.startswith("/") else "needs a frame's name, without a leading slash"


def _start(text: str) -> str | None:
    try:
        if text:
            parse_start(text, "is")
    except InputError as error:
        return str(error)
    return None


def _between(low: int, high: int) -> Check:
    return lambda value: None if low <= value <= high else f"needs a value from {low} to {high}"


@dataclass(frozen=True)
class _Declaration:
    default: Any
    description: str
    bounds: tuple[float, float] | None = None
    check: Check = lambda _: None
    read_only: bool = False


def _declarations(settings: Controller) -> dict[str, _Declaration]:
    limits = scan_limits(settings)
    timeout_s = settings.command_timeout_s
    return {
        "enable_stamped_cmd_vel": _Declaration(False, "Take TwistStamped instead of Twist.", read_only=True),
        "velocity_timeout": _Declaration(
            timeout_s, "Seconds without a command before the robot halts.", (min(0.05, timeout_s), timeout_s)
        ),
        "max_velocity": _Declaration(
            [10.0] * 3, "Upper limits for x, y and yaw. The policy's own apply too.", check=_axes(1)
        ),
        "min_velocity": _Declaration(
            [-10.0] * 3, "Lower limits for x, y and yaw. The policy's own apply too.", check=_axes(-1)
        ),
        "max_step_height": _Declaration(
            limits.step_m, "Metres. Anything higher is an obstacle in the scan and the map.", (0.02, 1.0)
        ),
        "max_drop_height": _Declaration(
            limits.drop_m, "Metres. Any deeper drop is an obstacle in the scan.", (0.02, 1.0)
        ),
        "max_gap_width": _Declaration(limits.gap_m, "Metres. Any wider gap is an obstacle in the scan.", (0.0, 0.4)),
        "seen_ground_only": _Declaration(
            settings.seen_ground_only,
            "cmd_vel never takes the robot onto ground that it has not seen.",
            check=lambda wanted: _NO_SUCH_RULE if wanted and not settings.seen_ground_only else None,
        ),
        "publish_tf": _Declaration(True, "Publish the transform from odometry. Turn it off if a filter does that."),
        "global_frame_id": _Declaration(
            "map", "The frame of the ground truth and the scene's map.", check=_frame, read_only=True
        ),
        "odom_frame_id": _Declaration("odom", "The estimator's frame.", check=_frame, read_only=True),
        "base_frame_id": _Declaration("base_link", "The robot's frame.", check=_frame, read_only=True),
        "footprint_frame_id": _Declaration(
            "base_footprint", "The level frame on the ground under the robot.", check=_frame, read_only=True
        ),
        "reset_pose": _Declaration(
            "", f"Where reset_simulation puts the robot: {START_FORM}, or empty for its start.", check=_start
        ),
        "camera_width": _Declaration(640, "Pixels.", check=_between(16, 1920), read_only=True),
        "camera_height": _Declaration(360, "Pixels.", check=_between(16, 1080), read_only=True),
        "camera_fov": _Declaration(120.0, "Degrees from left to right.", (10.0, 160.0), read_only=True),
        "camera_rate": _Declaration(10.0, "Frames a second, at most.", (0.1, 50.0)),
    }


class Parameters:
    """Always valid: a bad value is refused with its reason, and the old one stays."""

    def __init__(self, node: Node, settings: Controller) -> None:
        self._node = node
        self._declared = _declarations(settings)
        node.add_on_set_parameters_callback(self._validate)
        for name, each in self._declared.items():
            ranges = [FloatingPointRange(from_value=each.bounds[0], to_value=each.bounds[1])] if each.bounds else []
            descriptor = ParameterDescriptor(
                description=each.description, read_only=each.read_only, floating_point_range=ranges
            )
            try:
                node.declare_parameter(name, each.default, descriptor)
            except ParameterException as error:
                raise InputError(f"The ROS parameter '{name}' is not valid: {error}") from None

    def _validate(self, changes: list[Parameter]) -> SetParametersResult:
        for change in changes:
            if change.name in self._declared:
                unusable = change.value is None or (isinstance(change.value, float) and math.isnan(change.value))
                reason = "needs a value" if unusable else self._declared[change.name].check(change.value)
                if reason:
                    return SetParametersResult(successful=False, reason=f"{change.name} {reason}")
        return SetParametersResult(successful=True)

    def lifts_seen_ground_only(self) -> bool:
        return bool(self._declared["seen_ground_only"].default and not self["seen_ground_only"])

    def __getitem__(self, name: str) -> Any:
        return self._node.get_parameter(name).value
