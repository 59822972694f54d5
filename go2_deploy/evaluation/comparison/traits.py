"""What is measured of a walk, to set it beside another."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.evaluation.comparison.walk import Walk
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS, LEGS

DELAY = "delay from a command to its torque"
WEIGHT = "weight that the torques bear"
LAGS_MS = 1e3 * _core.STEP_S * np.arange(40)
_GRAVITY = 9.81
_STANDS_N = 30


@dataclass(frozen=True)
class Trait:
    name: str
    group: str
    unit: str
    least: float
    """Two sound runs of one robot may well differ by this much."""


def torque_misses_nm(walk: Walk, rows: Bools) -> Floats:
    """For each of `LAGS_MS`, how far the torques are from what the commands of that long before ask for."""
    late = np.flatnonzero(rows)
    late = late[late >= len(LAGS_MS)]
    if not len(late) or np.isnan(walk.drive_nm[late]).all():
        return np.full(len(LAGS_MS), np.nan)
    late = late[:: len(late) // 5000 * 10 + 1]  # such a step meets every phase of the policy's period
    squares = []
    for lag in range(len(LAGS_MS)):
        sent = late - lag
        asked_nm = walk.drive_nm[sent] - walk.kp[sent] * walk.angle_rad[late] - walk.kd[sent] * walk.speed[late]
        squares.append(np.mean((asked_nm - walk.torque_nm[late]) ** 2))
    return np.sqrt(squares)


def _delay_ms(walk: Walk, rows: Bools) -> float:
    """Of both directions together."""
    misses_nm = torque_misses_nm(walk, rows)
    return np.nan if np.isnan(misses_nm).any() else LAGS_MS[np.argmin(misses_nm)]


def _of_joints(walk: Walk, rows: Bools) -> Iterator[tuple[Trait, float]]:
    angle_rad = walk.angle_rad[rows]
    torque_nm = walk.torque_nm[rows]
    speed = walk.speed[rows]
    for j, joint in enumerate(JOINTS):
        yield Trait(f"mean angle of {joint}", "joints", "rad", 0.004), angle_rad[:, j].mean()
        yield Trait(f"swing of {joint}", "joints", "rad RMS", 0.004), angle_rad[:, j].std()
        yield Trait(f"mean torque of {joint}", "torques", "N m", 0.1), torque_nm[:, j].mean()
        yield Trait(f"varying torque of {joint}", "torques", "N m RMS", 0.15), torque_nm[:, j].std()
    for p, part in enumerate(LEG_PARTS):
        power_w = (torque_nm * speed)[:, p::3].mean()
        yield Trait(f"mean power of a {part}", "torques", "W", 0.1 + 0.05 * abs(power_w)), power_w


def _of_trunk(walk: Walk, rows: Bools) -> Iterator[tuple[Trait, float]]:
    for axis, name in enumerate(("roll", "pitch")):
        yield Trait(f"mean {name}", "trunk", "degrees", 0.25), np.degrees(walk.tilt_rad[rows, axis].mean())
        yield Trait(f"rate of {name}", "trunk", "rad/s RMS", 0.03), walk.gyro[rows, axis].std()
    for axis, name in enumerate(("forward", "sideways")):
        yield Trait(f"speed {name}", "speed", "m/s", 0.01), walk.velocity[rows, axis].mean()
    yield Trait("rate of turn", "speed", "rad/s", 0.015), walk.gyro[rows, 2].mean()


def _of_feet(walk: Walk, rows: Bools) -> Iterator[tuple[Trait, float]]:
    forces_n = walk.forces_n[rows]
    yield Trait(WEIGHT, "torques", "kg", 0.1), forces_n[..., 2].sum(axis=1).mean() / _GRAVITY
    for axis, name in enumerate(("forward", "sideways")):
        yield Trait(f"net push {name}", "torques", "N", 0.7), forces_n[..., axis].sum(axis=1).mean()
    stands = np.maximum(forces_n[..., 2] - _STANDS_N, 1e-9)
    heights_mm = 1e3 * np.average(walk.feet_m[rows, :, 2], axis=0, weights=stands)
    travel_mm_s = 1e3 * np.gradient(walk.feet_m, _core.STEP_S, axis=0)[rows]
    travel_mm_s = (travel_mm_s * stands[..., None]).sum(axis=0) / stands.sum(axis=0)[:, None]
    yield Trait("height of the trunk", "trunk", "mm", 1.5), -heights_mm.mean()
    for place, leg in enumerate(LEGS):
        yield Trait(f"height of the standing {leg} foot", "joints", "mm", 1), heights_mm[place] - heights_mm.mean()
        yield Trait(f"rise of the standing {leg} foot", "joints", "mm/s", 4), travel_mm_s[place, 2]


def measured(walk: Walk, rows: Bools) -> tuple[list[Trait], Floats]:
    """Over these rows. A value that the walk does not tell is NaN."""
    delay = Trait(DELAY, "delay", "ms", 0.5), _delay_ms(walk, rows)
    found = [delay, *_of_joints(walk, rows), *_of_trunk(walk, rows), *_of_feet(walk, rows)]
    return [trait for trait, _ in found], np.array([value for _, value in found])


def values_of(walk: Walk, rows: Bools) -> Floats:
    return measured(walk, rows)[1]
