"""The parameter `policy`: it says which policy has the robot, and setting it switches to another."""

import logging

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from go2_deploy import _core
from go2_deploy.base.client import present_policy
from go2_deploy.errors import Go2Error, InputError
from go2_deploy.runtime.control.operate import switch_policy

log = logging.getLogger("bridge")

_NAME = "policy"
_ABOUT = "The policy that has the robot. Setting it switches to another of the controller's, at rest."


class PolicyChoice:
    """Make it before the other parameters. rclpy asks it last then, so a change that they refuse moves no robot."""

    def __init__(self, node: Node, domain: int) -> None:
        self._node = node
        self._domain = domain
        self._reported = ""
        self._place: tuple[int, int] | None = None
        self._mirroring = False
        try:
            self._at_start = node.declare_parameter(_NAME, "", ParameterDescriptor(description=_ABOUT)).value
        except ParameterException as error:
            raise InputError(f"The ROS parameter '{_NAME}' is not valid: {error}") from None
        node.add_on_set_parameters_callback(self._switch)
        self._changed = node.create_guard_condition(self._mirror)

    def follow(self, telemetry: _core.Telemetry) -> None:
        """From any one thread. The parameter itself is set on the thread that serves it."""
        place = telemetry.odometry_frame, telemetry.status.policy
        if place == self._place:  # reading the names takes far longer
            return
        self._place = place
        name = present_policy(telemetry)
        if name == self._reported:
            return
        if not self._reported and self._at_start not in ("", name):
            log.warning("The parameter %s has no effect at the start, so '%s' keeps the robot.", _NAME, name)
        self._reported = name
        self._changed.trigger()

    def _mirror(self) -> None:
        self._mirroring = True
        try:
            self._node.set_parameters([Parameter(_NAME, value=self._reported)])
        finally:
            self._mirroring = False

    def _switch(self, changes: list[Parameter]) -> SetParametersResult:
        for change in changes:
            if change.name != _NAME or self._mirroring:
                continue
            try:
                switch_policy(self._domain, change.value or "")
            except Go2Error as error:
                return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
