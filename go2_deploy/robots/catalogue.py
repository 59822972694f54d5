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
    leg_parts: tuple[str, ...]
    """The names that stand for one joint of every leg."""
    has_lidar: bool
    has_camera: bool
    reports_battery: bool
    senses_feet: bool
    is_measured: bool
    """Whether real ones have given us its motors, its sensors and how they vary."""
    runs_on_hardware: bool
    is_trainable: bool
    walks_damaged: bool
    engines: tuple[str, ...]
    film_view: tuple[float, float, float]
    """The camera's distance in m, and its azimuth and elevation in degrees."""
    eye_m: tuple[float, float, float]
    """Where the viewer's camera starts."""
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


GO2 = Robot(
    name="go2",
    title="Go2",
    joints=go2.JOINTS,
    legs=go2.LEGS,
    joint_orders=go2.JOINT_ORDERS,
    start_pose_rad=(0.0, 1.36, -2.65) * 4,
    start_height_m=0.124999,
    usual_policy="student",
    leg_parts=go2.LEG_PARTS,
    has_lidar=True,
    has_camera=True,
    reports_battery=True,
    senses_feet=True,
    is_measured=True,
    runs_on_hardware=True,
    is_trainable=True,
    walks_damaged=True,
    engines=("mujoco", "physx"),
    film_view=(1.7, 72, -24),
    eye_m=(-0.8, -1.2, 0.7),
)
G1 = Robot(
    name="g1",
    title="G1",
    joints=g1.JOINTS,
    legs=g1.LEGS,
    joint_orders=g1.JOINT_ORDERS,
    start_pose_rad=g1.START_POSE_RAD,
    start_height_m=0.776,
    usual_policy="g1-mpc",
    leg_parts=(),
    has_lidar=False,
    has_camera=False,
    reports_battery=False,
    senses_feet=False,
    is_measured=False,
    runs_on_hardware=False,
    is_trainable=False,
    walks_damaged=False,
    engines=("mujoco",),
    film_view=(3.0, 110, -12),
    eye_m=(1.1, -1.7, 0.4),
    hold_gains=g1.HOLD_GAINS,
)
ROBOTS: dict[str, Robot] = {robot.name: robot for robot in (GO2, G1)}


def robot_of(kind: _core.RobotKind) -> Robot:
    return ROBOTS[kind.name]
