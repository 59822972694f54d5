"""The named reward terms. Their weights are in the recipe."""

from dataclasses import dataclass

import numpy as np

from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.train import contract

STANDING_HEIGHT_M = 0.31
BODY_MARGIN_M = 0.04
"""Nearer to the ground than this, a shin is warned before it touches."""
FACE_MARGIN_M = 0.028
"""The same for a foot and a riser. Forces alone miss a foot that touches one while it stands."""
_NOMINAL_FEET_M = np.array([[0.19, -0.16], [0.19, 0.16], [-0.22, -0.16], [-0.22, 0.16]])
_STAIR_SLOPE_RAD = 0.55
"""An ordinary flight's. More tilt than this eats into the margin before the tilt guard."""
_LEG_LAG_S = 0.035
"""How long a leg takes to follow the clock."""
_MAX_JOINT_SPEED = np.array([20.0, 20.0, 14.0] * 4)
"""Inside the real motors' limits, rad/s."""
_STYLE = (
    *("gait", "clearance_shortfall", "clearance_excess", "drag", "stance", "hip_angle", "slip", "height", "crouch"),
    *("body_near", "action_change", "action_jerk", "joint_speed", "fidget", "splay"),
)
"""Waived while a robot recovers from a push."""


@dataclass
class Motion:
    """The truth about one policy step, for every robot."""

    clock: contract.GaitClock
    command: Floats
    swing_height_m: Floats
    twist: Floats
    """Horizontal velocity along the heading and to its left, then the yaw rate."""
    mean_twist_error: Floats
    """Averaged over about a stride, so that the gait's own sway does not count."""
    vertical_speed: Floats
    gyro: Floats
    gravity: Floats
    height_m: Floats
    joint_pos: Floats
    joint_vel: Floats
    joint_margin_rad: Floats
    torque: Floats
    residuals: Floats
    """(3, robots, 12): the last actions without their feed-forward lift, newest first."""
    foot_force_n: Floats
    foot_level_force_n: Floats
    foot_velocity: Floats
    foot_clearance_m: Floats
    foot_excess_m: Floats
    """Height above the highest ground within a step of the foot."""
    step_behind_m: Floats
    """How high the ground under the knee is, above the sole."""
    foot_offset_m: Floats
    """Level distance along the heading and across it, from the base."""
    kicked: Bools
    other_contacts: Floats
    body_gaps_m: Floats
    face_gaps_m: Floats
    recovering: Bools


def _squares(values: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", values, values))


def terms(m: Motion) -> dict[str, Floats]:
    moving, touching = m.clock.running, m.foot_force_n > 2
    error = m.twist - m.command
    speed = np.linalg.norm(m.command[:, :2], axis=1)
    progress = (m.twist[:, :2] * m.command[:, :2]).sum(axis=1) / np.maximum(speed, 0.1) ** 2
    swing = m.clock.phase(_LEG_LAG_S)[:, :1] * contract.SWING_SIGN
    # Around lift-off and touch-down either state is right.
    off_beat = np.where(touching, swing > 0.45, (swing < -0.3) | ~moving[:, None])
    shortfall_m = np.maximum(m.swing_height_m[:, None] * swing - m.foot_clearance_m, 0) * (swing > 0)
    newest, previous, oldest = m.residuals
    mean_error_m_s = np.linalg.norm(m.mean_twist_error[:, :2], axis=1)
    shin_lean_rad = -(m.joint_pos[:, 1::3] + m.joint_pos[:, 2::3] + np.arcsin(np.clip(m.gravity[:, :1], -1, 1)))
    foot_speed2 = _squares(m.foot_velocity[:, :, :2])
    lowness = np.clip(1 - m.foot_clearance_m / (0.6 * m.swing_height_m[:, None]), 0, 1)
    values = {
        "alive": np.ones_like(speed),
        "velocity": np.exp(-_squares(error[:, :2]) / 0.15),
        "mean_velocity": np.exp(-mean_error_m_s / 0.12),
        "progress": np.where(speed > 0.1, np.clip(progress, -1, 1), np.exp(-_squares(error[:, :2]) / 0.05)),
        "yaw_rate": np.exp(-np.square(error[:, 2]) / 0.25),
        "mean_yaw_rate": np.exp(-np.abs(m.mean_twist_error[:, 2]) / 0.15),
        "gait": 1 - off_beat.sum(axis=1) / 2,
        "clearance_shortfall": np.minimum(shortfall_m, 0.1).sum(axis=1),
        "clearance_excess": np.clip(m.foot_excess_m - m.swing_height_m[:, None] - 0.01, 0, 0.15).sum(axis=1),
        "drag": (np.minimum(foot_speed2, 4) * lowness).sum(axis=1),
        "stance": _squares(m.foot_offset_m - _NOMINAL_FEET_M).sum(axis=1),
        "joint_speed": _squares(m.joint_vel),
        "body_contact": np.minimum(m.other_contacts, 3),
        "body_near": _squares(1 - np.maximum(m.body_gaps_m, 0) / BODY_MARGIN_M),
        "foot_near": _squares(1 - np.maximum(m.face_gaps_m, 0) / FACE_MARGIN_M),
        "shin_lean": (np.maximum(shin_lean_rad - 0.3, 0) * touching * (m.step_behind_m > 0.06)).sum(axis=1),
        "kick": m.kicked.sum(axis=1),
        "vertical_speed": np.square(m.vertical_speed),
        "rocking": _squares(m.gyro[:, :2]),
        "roll": np.square(m.gravity[:, 1]),
        "pitch": np.square(m.gravity[:, 0]),
        "steep": np.square(np.maximum(np.arccos(np.clip(-m.gravity[:, 2], -1, 1)) - _STAIR_SLOPE_RAD, 0)),
        "height": np.square(m.height_m - STANDING_HEIGHT_M),
        "crouch": np.square(np.minimum(m.height_m - STANDING_HEIGHT_M, 0)),
        "torque": _squares(m.torque),
        "action_change": _squares(newest - previous),
        "action_jerk": _squares(newest - 2 * previous + oldest),
        "hip_angle": _squares((m.joint_pos - contract.DEFAULT_POSE_RAD)[:, ::3]),
        "slip": (foot_speed2 * touching).sum(axis=1),
        "joint_limit": np.maximum(0.1 - m.joint_margin_rad, 0).sum(axis=1),
        "overspeed": np.maximum(np.abs(m.joint_vel) - _MAX_JOINT_SPEED, 0).sum(axis=1),
        "impact": np.clip(m.foot_force_n - 180, 0, 300).sum(axis=1),
        "fidget": np.minimum(_squares(m.joint_vel), 30) * ~moving,
        "splay": np.minimum(m.foot_level_force_n, 50).sum(axis=1) * ~moving,
        "recovery_tilt": _squares(m.gravity[:, :2]) * m.recovering,
        "recovery_speed": np.linalg.norm(error[:, :2], axis=1) * m.recovering,
    }
    return values | {name: values[name] * ~m.recovering for name in _STYLE}
