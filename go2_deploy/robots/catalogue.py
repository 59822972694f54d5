"""The robots that ship, and what the rest of the package needs to know of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from go2_deploy import _core
from go2_deploy.robots.g1 import joints as g1
from go2_deploy.robots.go2 import joints as go2

RobotName = Literal["go2", "g1"]
_Number = TypeVar("_Number", int, float)


@dataclass(frozen=True, eq=False)
class Robot:
    name: RobotName
    title: str
    joints: tuple[str, ...]
    legs: tuple[str, ...]
    joint_orders: dict[str, tuple[str, ...]]
    start_pose_rad: tuple[float, ...]
    start_height_m: float
    """Of the base over the ground, in that pose."""
    usual_policy: str
    hold_gains: tuple[tuple[float, float], ...] = ()
    """The kp and kd of each joint, if a policy may leave joints outside the legs undriven."""

    def __reduce__(self) -> tuple[object, ...]:
        return robot_of, (self.kind,)

    @property
    def kind(self) -> _core.RobotKind:
        return _core.RobotKind[self.name]

    @property
    def spec(self) -> _core.RobotSpec:
        return _core.robot_spec(self.kind)

    @property
    def leg_joints(self) -> tuple[str, ...]:
        return self.joints[: len(self.legs) * self.spec.skeleton.joints_per_leg]

    @property
    def imu_m(self) -> tuple[float, float, float]:
        place = self.spec.skeleton.imu_m
        return place.x, place.y, place.z

    def each(self, values: Sequence[_Number]) -> list[_Number]:
        """One for each joint, from one of the core's lists, which leave out zeros at their end."""
        return [values[index] if index < len(values) else 0 for index in range(len(self.joints))]

    def names_in(self, joints: int) -> list[str]:
        """Of a set with a bit for each."""
        return [name for index, name in enumerate(self.joints) if joints >> index & 1]


GO2 = Robot("go2", "Go2", go2.JOINTS, go2.LEGS, go2.JOINT_ORDERS, (0.0, 1.36, -2.65) * 4, 0.124999, "student")
G1 = Robot("g1", "G1", g1.JOINTS, g1.LEGS, g1.JOINT_ORDERS, g1.START_POSE_RAD, 0.776, "g1-mpc", g1.HOLD_GAINS)
ROBOTS: dict[str, Robot] = {robot.name: robot for robot in (GO2, G1)}


def robot_of(kind: _core.RobotKind) -> Robot:
    return ROBOTS[kind.name]
