"""A terrain segment, a reward, an observation and a trial task of your own. docs/training.md runs them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import go2_deploy

if TYPE_CHECKING:
    from torch import Tensor


@go2_deploy.segment
def cables(ground: go2_deploy.Ground, count: int = 3, height_m: float = 0.015) -> None:
    """Cable covers, half a metre apart."""
    for _ in range(count):
        ground.add("bar", height_m=height_m, length_m=0.1)
        ground.add("flat", length_m=0.5)


@go2_deploy.reward
def power(motion: go2_deploy.Motion) -> NDArray[np.floating]:
    """The motors' mechanical power in W, for each robot. The recipe gives it a negative weight."""
    return np.abs(motion.torque * motion.joint_vel).sum(axis=1)


@go2_deploy.observation
def leg_lengths(signals: "dict[str, Tensor]") -> "Tensor":
    """How much longer each leg is than when standing, at about unit size."""
    knees_rad = signals["joint_pos"][:, 2::3]
    return (2 * 0.213 * (knees_rad / 2).cos() - 0.31) * 20


@go2_deploy.task
def there_and_back(robot: go2_deploy.TaskRobot, vx: float = 0.4, for_s: float = 4.0) -> bool:
    """Passes if the robot gets at least halfway out, and at least halfway back."""
    out_m = float(robot.drive(vx=vx, for_s=for_s).true_position[0])
    back_m = float(robot.drive(vx=-vx, for_s=for_s).true_position[0])
    robot.note(out_m=out_m, back_m=back_m)
    return out_m > vx * for_s / 2 and back_m < out_m / 2
