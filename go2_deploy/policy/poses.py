"""Whether a robot can take the pose that a bundle states."""

from collections.abc import Mapping

from go2_deploy.robots.catalogue import Robot


def out_of_range(robot: Robot, pose_rad: Mapping[str, float]) -> list[str]:
    """A phrase for each joint that cannot reach its angle."""
    faults = []
    for name, angle_rad in pose_rad.items():
        allowed = robot.spec.range_rad[robot.joints.index(name)]
        if not allowed.low <= angle_rad <= allowed.high:
            faults.append(f"{name} is at {angle_rad:g} rad, outside its range of {allowed.low:g} to {allowed.high:g}")
    return faults
