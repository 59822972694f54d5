"""The reward terms, each with its default weight. A term whose weight is zero is not computed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from go2_deploy.base import plugins
from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.errors import InputError
from go2_deploy.robots.go2.motors import HEATING_C_PER_NM2
from go2_deploy.train import contract, layout
from go2_deploy.train.env.geometry import STANDING_HEIGHT_M
from go2_deploy.train.env.motion import Motion, squares

_BODY_MARGIN_M = 0.04
"""Nearer to the ground than this, a shin is warned before it touches."""
_FACE_MARGIN_M = 0.028
"""The same for a foot and a riser. Forces alone miss a foot that touches one while it stands."""
_NOMINAL_FEET_M = np.array([[0.19, -0.16], [0.19, 0.16], [-0.22, -0.16], [-0.22, 0.16]])
_STAIR_SLOPE_RAD = 0.55
"""An ordinary flight's. More tilt than this eats into the margin before the tilt guard."""
_MAX_JOINT_SPEED = np.array([20.0, 20.0, 14.0] * 4)
"""Inside the real motors' limits, rad/s."""
_HARMLESS_RISE_C = 15.0
_HEAT_UNIT_C = 30.0

Formula = Callable[[Motion], Floats]


@dataclass(frozen=True)
class Term:
    about: str
    formula: Formula
    weight: float = 0.0
    style: bool = False
    """Waived while a robot recovers from a push."""


def _speed_and_share(m: Motion) -> tuple[Floats, Floats]:
    speed = np.linalg.norm(m.command[:, :2], axis=1)
    return speed, (m.twist[:, :2] * m.command[:, :2]).sum(axis=1) / np.maximum(speed, 0.1) ** 2


def _progress(m: Motion) -> Floats:
    speed, share = _speed_and_share(m)
    return np.where(speed > 0.1, np.clip(share, -1, 1), np.exp(-squares(m.twist_error[:, :2]) / 0.05))


def _haste(m: Motion) -> Floats:
    """A slow walk sways about its speed, so under `progress` alone it pays to go too fast."""
    speed, share = _speed_and_share(m)
    return np.clip(share - 1, 0, 1) * (speed > 0.1) * (speed < 0.3)


def _gait(m: Motion) -> Floats:
    # Around lift-off and touch-down either state is right.
    off_beat = np.where(m.touching, m.swing > 0.45, (m.swing < -0.3) | ~m.stepping[:, None])
    return 1 - (off_beat & m.sound_legs).sum(axis=1) / 2


def _clearance_shortfall(m: Motion) -> Floats:
    shortfall_m = np.maximum(m.swing_height_m[:, None] * m.swing - m.foot_clearance_m, 0) * (m.swing > 0)
    return np.minimum(shortfall_m * m.sound_legs, 0.1).sum(axis=1)


def _clearance_excess(m: Motion) -> Floats:
    over_the_highest_m = m.scan_m[:, :, layout.FOOT_SCAN_STEP].min(axis=2)
    return np.clip((over_the_highest_m - m.swing_height_m[:, None] - 0.01) * m.sound_legs, 0, 0.15).sum(axis=1)


def _drag(m: Motion) -> Floats:
    lowness = np.clip(1 - m.foot_clearance_m / (0.6 * m.swing_height_m[:, None]), 0, 1)
    return (np.minimum(m.foot_speed2, 4) * lowness * ~m.lost[:, ::3]).sum(axis=1)


def _body_near(m: Motion) -> Floats:
    gaps_m = m.terrain.gaps(m.robots.capsules[:, ~m.robots.is_foot_shape], _BODY_MARGIN_M)
    return squares(1 - np.maximum(gaps_m, 0) / _BODY_MARGIN_M)


def _foot_near(m: Motion) -> Floats:
    # Raised by the margin, a foot's own ground is out of reach.
    raised = m.robots.capsules[:, m.robots.is_foot_shape] + np.array([0, 0, 1, 0, 0, 1, 0]) * _FACE_MARGIN_M
    return squares(1 - np.maximum(m.terrain.gaps(raised, _FACE_MARGIN_M), 0) / _FACE_MARGIN_M)


def _shin_lean(m: Motion) -> Floats:
    """Facing downhill, the knees point at the steps, and only upright shins clear them."""
    lean_rad = -(m.joint_pos[:, 1::3] + m.joint_pos[:, 2::3] + np.arcsin(np.clip(m.gravity[:, :1], -1, 1)))
    step_behind = m.scan_m[:, :, layout.FOOT_SCAN_BEHIND].min(axis=2) < -0.06
    return (np.maximum(lean_rad - 0.3, 0) * m.touching * step_behind).sum(axis=1)


def _over_a_hole(m: Motion) -> Floats:
    """Feet that are low over a trench or down in it: one that is on its way across passes higher."""
    under_m = m.scan_m[:, :, 0]
    rims_m = np.maximum(
        *(m.scan_m[:, :, side].min(axis=2) for side in (layout.FOOT_SCAN_AHEAD, layout.FOOT_SCAN_BEHIND))
    )
    return ((under_m - rims_m > 0.1) * np.clip(1 - rims_m / 0.04, 0, 2)).sum(axis=1)


def _joint_limit(m: Motion) -> Floats:
    low, high = m.robots.joint_range_rad.T
    return (np.maximum(0.1 - np.minimum(m.joint_pos - low, high - m.joint_pos), 0) * m.sound).sum(axis=1)


def _steep(m: Motion) -> Floats:
    return np.square(np.maximum(np.arccos(np.clip(-m.gravity[:, 2], -1, 1)) - _STAIR_SLOPE_RAD, 0))


def _halted(m: Motion) -> Bools:
    return np.asarray(~m.command[:, :3].any(axis=1))


def _on_the_level(m: Motion) -> Bools:
    ground_z = m.robots.foot_position[:, :, 2] - m.scan_m[:, :, 0]
    return np.asarray(np.ptp(ground_z, axis=1) < 0.03)


def _heat(m: Motion) -> Floats:
    """A climb is over before a motor has warmed, so it counts only what may go on for long."""
    excess_c = np.clip(m.mean_torque2 * HEATING_C_PER_NM2 - _HARMLESS_RISE_C, 0, 3 * _HEAT_UNIT_C)
    # By the command, or it would pay to keep stepping down stairs instead of halting on them.
    lasting = _halted(m) | (_on_the_level(m) & (np.abs(m.command[:, 0]) < 1))
    return squares(excess_c / _HEAT_UNIT_C) * lasting


TERMS: dict[str, Term] = {
    "alive": Term("1 for every step without a fall. It offsets the penalties.", lambda m: np.ones(len(m.twist)), 0.8),
    "velocity": Term(
        "Up to 1 for following the commanded level velocity.",
        lambda m: np.exp(-squares(m.twist_error[:, :2]) / 0.15),
        1.5,
    ),
    "mean_velocity": Term(
        "The same over a stride, and more exacting.",
        lambda m: np.exp(-np.linalg.norm(m.mean_twist_error[:, :2], axis=1) / 0.12),
        1.0,
    ),
    "progress": Term(
        "The speed along the command, as a share of it up to 1. Without a command, keeping still.", _progress, 0.6
    ),
    "yaw_rate": Term(
        "Up to 1 for following the commanded rate of turning.",
        lambda m: np.exp(-np.square(m.twist_error[:, 2]) / 0.25),
        0.7,
    ),
    "mean_yaw_rate": Term(
        "The same over a stride, and more exacting.", lambda m: np.exp(-np.abs(m.mean_twist_error[:, 2]) / 0.15), 0.6
    ),
    "gait": Term(
        "1 when each foot is up or down as the clock says, and 0.5 less for each that is not.", _gait, 0.5, style=True
    ),
    "clearance_shortfall": Term(
        "How far swinging feet are below the commanded swing height, in m.", _clearance_shortfall, -5.0, style=True
    ),
    "clearance_excess": Term(
        "How far feet are above that height over the highest ground nearby, in m.", _clearance_excess, -5.0, style=True
    ),
    "drag": Term("The squared speed of feet that are near the ground.", _drag, style=True),
    "stance": Term(
        "The feet's squared distance from their usual places.",
        lambda m: (squares(m.foot_offset_m - _NOMINAL_FEET_M) * m.sound_legs).sum(axis=1),
        -4.0,
        style=True,
    ),
    "joint_speed": Term("The joints' squared speeds.", lambda m: squares(m.joint_vel), -2e-4, style=True),
    "body_contact": Term(
        "How many contacts are not a foot's, up to 3.", lambda m: np.minimum(m.other_contacts, 3), -0.9
    ),
    "body_near": Term("How near the shins, thighs and trunk are to the ground, from 4 cm.", _body_near, style=True),
    "foot_near": Term("How near the feet are to a riser, from 2.8 cm.", _foot_near),
    "shin_lean": Term("How far a standing shin leans towards a step behind it, in rad.", _shin_lean),
    "steep": Term("The square of the trunk's tilt beyond 0.55 rad.", _steep),
    "kick": Term("How many feet hit a face.", lambda m: m.kicked.sum(axis=1), -1.2),
    "vertical_speed": Term("The base's squared speed up or down.", lambda m: np.square(m.vertical_speed), -0.5),
    "rocking": Term("The squared rates of rolling and pitching.", lambda m: squares(m.gyro[:, :2]), -0.03),
    "roll": Term("The squared sine of the roll.", lambda m: np.square(m.gravity[:, 1]), -2.0),
    "pitch": Term("The squared sine of the pitch.", lambda m: np.square(m.gravity[:, 0]), -0.3),
    "level_pitch": Term(
        "The same, only on level ground.", lambda m: np.square(m.gravity[:, 0]) * _on_the_level(m), style=True
    ),
    "height": Term(
        "The base's squared distance from a height of 0.31 m.",
        lambda m: np.square(m.height_m - STANDING_HEIGHT_M),
        -15.0,
        style=True,
    ),
    "crouch": Term(
        "The same, only below that height.",
        lambda m: np.square(np.minimum(m.height_m - STANDING_HEIGHT_M, 0)),
        style=True,
    ),
    "torque": Term("The joints' squared torques.", lambda m: squares(m.torque), -2.5e-4),
    "action_change": Term(
        "The squared change of the actions, without the clock's lift.",
        lambda m: squares(m.residuals[0] - m.residuals[1]),
        -0.012,
        style=True,
    ),
    "action_jerk": Term(
        "The squared change of that change.",
        lambda m: squares(m.residuals[0] - 2 * m.residuals[1] + m.residuals[2]),
        -0.003,
        style=True,
    ),
    "hip_angle": Term(
        "The hips' squared angles from the standing pose.",
        lambda m: squares(((m.joint_pos - contract.DEFAULT_POSE_RAD) * m.sound)[:, ::3]),
        -0.4,
        style=True,
    ),
    "slip": Term(
        "The squared speed of feet that touch.", lambda m: (m.foot_speed2 * m.touching).sum(axis=1), -0.08, style=True
    ),
    "joint_limit": Term("How far joints are within 0.1 rad of their limits.", _joint_limit, -4.0),
    "overspeed": Term(
        "How far joints exceed 20 rad/s, or knees 14.",
        lambda m: np.maximum(np.abs(m.joint_vel) - _MAX_JOINT_SPEED, 0).sum(axis=1),
        -0.04,
    ),
    "impact": Term(
        "The feet's forces beyond 180 N.", lambda m: np.clip(m.foot_force_n - 180, 0, 300).sum(axis=1), -0.002
    ),
    "fidget": Term(
        "The joints' squared speeds while the gait clock stands still.",
        lambda m: np.minimum(squares(m.joint_vel), 30) * ~m.stepping,
        -0.01,
        style=True,
    ),
    "splay": Term(
        "The feet's level forces while the gait clock stands still, in N.",
        lambda m: np.minimum(m.foot_level_force_n, 50).sum(axis=1) * ~m.stepping,
        style=True,
    ),
    "recovery_tilt": Term(
        "The squared sine of the tilt during `recovery_s`.", lambda m: squares(m.gravity[:, :2]) * m.recovering, -12.0
    ),
    "recovery_speed": Term(
        "The error of the velocity during `recovery_s`.",
        lambda m: np.linalg.norm(m.twist_error[:, :2], axis=1) * m.recovering,
        -0.7,
    ),
    "over_a_hole": Term("How many feet are low over a trench, or down in it.", _over_a_hole),
    "haste": Term("The speed beyond a command of 0.1 to 0.3 m/s, as a share of it.", _haste, style=True),
    "creep": Term(
        "The speed over a stride, while the command is zero.",
        lambda m: np.minimum(np.linalg.norm(m.mean_twist_error[:, :2], axis=1), 0.5) * _halted(m),
        style=True,
    ),
    "heat": Term(
        "The square of how far above 47 °C each motor would settle, in units of 30 °C. It counts while the robot "
        "is told to stand, or walks on the level at under 1 m/s.",
        _heat,
        style=True,
    ),
}
OF_THE_CLOCK = ("gait", "clearance_shortfall")
"""These can be earned only by a policy that is told the gait clock's phase."""
OF_OUR_GAIT = (*OF_THE_CLOCK, "clearance_excess", "stance", "height", "hip_angle")
"""Those with a default weight that ask for our own policies' gait and posture."""

OWN = plugins.Registry("reward", TERMS)
reward = OWN.decorator


def _own(name: str, motion: Motion) -> Floats:
    values = np.asarray(OWN[name](motion), dtype=float)
    if values.shape != motion.height_m.shape:
        raise InputError(f"The reward '{name}' must give one number for each robot, and its shape is {values.shape}")
    if not np.isfinite(values[~motion.robots.diverged()]).all():
        raise InputError(f"The reward '{name}' gave a number that is not finite")
    return values


def weighted(
    motion: Motion, weights: dict[str, float], strictness: float, diverged: Bools
) -> Iterator[tuple[str, Floats]]:
    """`strictness` scales the penalties, and with them `alive`, which is there to offset them."""
    not_styled = diverged | motion.recovering
    for name, weight in weights.items():
        if weight:
            term = TERMS.get(name) or Term(name, partial(_own, name))
            factor = strictness if weight < 0 or name == "alive" else 1
            yield name, np.where(not_styled if term.style else diverged, 0, factor * weight * term.formula(motion))
