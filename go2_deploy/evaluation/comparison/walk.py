"""A walk as a robot's own sensors tell it, whether it was recorded or simulated. Ground truth has no part in it."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.errors import InputError
from go2_deploy.recording.signals import read_recording
from go2_deploy.robots.go2.joints import JOINTS, LEGS
from go2_deploy.robots.go2.model import FOOT_POSITION_M, LINKS

ROWS_PER_S = round(1 / _core.STEP_S)
_MOVING_SPEED = 0.08
_TURNING_RATE = 0.2
_LEVEL_M = 0.06
"""On level ground the trunk's height changes less than this within a second."""


def _turned(vectors: Floats, axis: int, angle_rad: Floats) -> Floats:
    first = (axis + 1) % 3
    second = (axis + 2) % 3
    turned = np.broadcast_to(vectors, (*angle_rad.shape, 3)).copy()
    turned[..., first] = np.cos(angle_rad) * vectors[..., first] - np.sin(angle_rad) * vectors[..., second]
    turned[..., second] = np.sin(angle_rad) * vectors[..., first] + np.cos(angle_rad) * vectors[..., second]
    return turned


def smoothed(values: Floats, duration_s: float) -> Floats:
    rows = min(round(duration_s * ROWS_PER_S), len(values))
    return np.convolve(values, np.full(rows, 1 / rows), "same")


@dataclass(frozen=True)
class Walk:
    """A row for each 2 ms."""

    angle_rad: Floats
    speed: Floats
    torque_nm: Floats
    orientation: Floats
    gyro: Floats
    velocity: Floats
    """This and the height are the estimator's."""
    height_m: Floats
    driven: Bools
    """Whether it is on its feet under the controller that is being compared."""
    command: Floats
    """NaN where it is not known, as are the next three."""
    kp: Floats
    kd: Floats
    drive_nm: Floats
    """The motors are asked for `drive - kp * angle - kd * speed`."""

    def __len__(self) -> int:
        return len(self.driven)

    def part(self, rows: slice) -> "Walk":
        return replace(self, **{each.name: getattr(self, each.name)[rows] for each in fields(self)})

    @cached_property
    def tilt_rad(self) -> Floats:
        """Roll and pitch."""
        w, x, y, z = self.orientation.T
        roll_rad = np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
        return np.column_stack([roll_rad, np.arcsin(np.clip(2 * (w * y - z * x), -1, 1))])

    def _feet_m(self, angle_rad: Floats) -> Floats:
        hip_rad, thigh_rad, calf_rad = angle_rad.reshape(len(self), len(LEGS), 3).transpose(2, 0, 1)
        mirror = np.array([[1 if leg[0] == "F" else -1, 1 if leg[1] == "L" else -1, 1] for leg in LEGS])
        foot_m = _turned(np.array(FOOT_POSITION_M), 1, calf_rad) + LINKS["calf"].origin_m
        foot_m = _turned(foot_m, 1, thigh_rad) + mirror * LINKS["thigh"].origin_m
        foot_m = _turned(foot_m, 0, hip_rad) + mirror * LINKS["hip"].origin_m
        roll_rad, pitch_rad = np.repeat(self.tilt_rad.T[..., None], len(LEGS), axis=2)
        return _turned(_turned(foot_m, 0, roll_rad), 1, pitch_rad)

    @cached_property
    def feet_m(self) -> Floats:
        """By row, leg and axis, from the base, in a level frame that heads as the robot does."""
        return self._feet_m(self.angle_rad)

    @cached_property
    def forces_n(self) -> Floats:
        """On each foot and in the same frame, from the torques alone."""
        nudge_rad = 1e-4
        nudged = [self._feet_m(self.angle_rad + np.tile(nudge_rad * joint, len(LEGS))) for joint in np.eye(3)]
        levers_m = np.stack([(each - self.feet_m) / nudge_rad for each in nudged], axis=2)
        return -np.linalg.solve(levers_m, self.torque_nm.reshape(len(self), len(LEGS), 3, 1))[..., 0]

    @cached_property
    def stepping(self) -> Bools:
        speed = np.hypot(smoothed(self.velocity[:, 0], 1), smoothed(self.velocity[:, 1], 1))
        return self.driven & ((speed > _MOVING_SPEED) | (np.abs(smoothed(self.gyro[:, 2], 1)) > _TURNING_RATE))

    @cached_property
    def level(self) -> Bools:
        height_m = smoothed(self.height_m - self.height_m[0], 0.4)
        rows = np.arange(len(self))
        ahead_m, behind_m = (
            np.interp(rows + side * ROWS_PER_S / 2, rows[100:-100], height_m[100:-100]) for side in (1, -1)
        )
        return np.abs(ahead_m - behind_m) < _LEVEL_M


def read_walk(path: Path) -> Walk:
    run = read_recording(path)
    if run.columns("joint_pos") != JOINTS:
        raise InputError(f"{path}: it is of another robot, and only a Go2's walks can be compared")
    rows = len(run["time_s"])

    def signal(name: str, columns: int) -> Floats:
        return run[name] if name in run else np.full((rows, columns), np.nan)

    driven = ~np.isnan(run["odom_velocity"][:, 0])
    if "mode" in run:
        driven &= (run["mode"] == "walking") & (run["ownership"] != "shadow")
    if "runaway" in run:
        driven &= run["runaway"] == "none"
    if "footing" in run:
        driven &= np.isin(run["footing"], ("firm", "sliding"))
    kp, kd, target_rad, target_speed, feedforward_nm = (
        signal(name, len(JOINTS)) for name in ("kp", "kd", "joint_target", "joint_target_vel", "joint_feedforward")
    )
    walk = Walk(
        angle_rad=run["joint_pos"],
        speed=run["joint_vel"],
        torque_nm=run["joint_torque"],
        orientation=run["orientation"],
        gyro=run["gyro"],
        velocity=np.nan_to_num(run["odom_velocity"]),
        height_m=np.nan_to_num(run["odom_position"][:, 2]),
        driven=driven,
        command=signal("command", 3),
        kp=kp,
        kd=kd,
        drive_nm=kp * target_rad + kd * target_speed + feedforward_nm,
    )
    on_its_feet = np.flatnonzero(driven)
    if len(on_its_feet) < ROWS_PER_S:
        raise InputError(
            f"{path}: the robot never walks in it under its own controller, so there is nothing to compare"
        )
    return walk.part(slice(on_its_feet[0], on_its_feet[-1] + 1))
