"""The transforms of ROS's tree that follow from a robot's state: its links, its footprint, and the map."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from go2_deploy import _core
from go2_deploy.recording.ros_messages import Header, urdf, xyz
from go2_deploy.robots.catalogue import Robot

Edge = tuple[Header, str, _core.Pose]
"""A parent, its child, and the child's pose."""
_STEPS_PER_RAD = 4096
"""Rounding the joints to this moves a foot by under 0.1 mm, and lets the file's compression find repeats."""


class _Joint(NamedTuple):
    number: int
    parent: str
    child: str
    origin: _core.Pose
    axis: list[float]


def _joint(element: ElementTree.Element, robot: Robot) -> _Joint:
    parts = {part.tag: part.attrib for part in element}

    def numbers(tag: str, name: str) -> list[float]:
        return [float(each) for each in parts[tag][name].split()]

    origin = _core.Pose(_core.Vec3(*numbers("origin", "xyz")), _core.Quat.from_angles(*numbers("origin", "rpy")))
    number = robot.joints.index(element.attrib["name"])
    return _Joint(number, parts["parent"]["link"], parts["child"]["link"], origin, numbers("axis", "xyz"))


class Links:
    """What `robot_state_publisher` makes of the robot's URDF, all of whose joints turn."""

    def __init__(self, robot: Robot) -> None:
        self._joints = [_joint(each, robot) for each in ElementTree.fromstring(urdf(robot)).findall("joint")]

    def at(self, stamp_ns: int, angles_rad: Sequence[float]) -> Iterator[Edge]:
        for number, parent, child, origin, (x, y, z) in self._joints:
            if math.isfinite(angles_rad[number]):
                half_rad = round(angles_rad[number] * _STEPS_PER_RAD) / _STEPS_PER_RAD / 2
                sine = math.sin(half_rad)
                turn = _core.Quat(math.cos(half_rad), sine * x, sine * y, sine * z)
                yield Header(stamp_ns, parent), child, _core.Pose(origin.position, origin.orientation * turn)


def footprint(odometry: _core.Odometry) -> _core.Pose:
    """Level, and on the ground under the base, as the base sees it."""
    base = odometry.pose
    half_rad = base.orientation.yaw() / 2
    down = base.orientation.unrotate(_core.Vec3(0, 0, odometry.ground_z - base.position.z))
    return _core.Pose(down, base.orientation.inverse() * _core.Quat(math.cos(half_rad), 0, 0, math.sin(half_rad)))


def odom_in_map(truth: _core.Truth, status: _core.Status) -> _core.Pose:
    """Where `odom` must be for the estimated pose to be the true one."""
    true = truth.base_at(status.state_time_s)
    estimated = status.odometry.pose
    rotation = true.orientation * estimated.orientation.inverse()
    moved = rotation.rotate(estimated.position)
    origin = (there - here for there, here in zip(xyz(true.position), xyz(moved), strict=True))
    return _core.Pose(_core.Vec3(*origin), rotation)
