"""What identification needs from a log, whichever kind of file it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError
from go2_deploy.robots.go2.joints import JOINTS, joint_range_rad

SHORTEST_S = 2.0
LONGEST_S = 120.0
LONGEST_PERIOD_S = 0.021
LONGEST_HOLE_S = 0.05
_BEYOND_RANGE_RAD = 0.3
_SPEED_OVER_S = 0.02


@dataclass(frozen=True)
class Sweep:
    """A row for each sample, and a column for each joint. A row's command was sent after its state was read."""

    source: Path
    time_s: Floats
    """From zero."""
    angle_rad: Floats
    kp: Floats
    kd: Floats
    drive_nm: Floats
    """The command's torque at zero angle and speed: the motor gives `drive - kp * angle - kd * speed`."""
    imu: Floats | None = None
    """The gyro and then the accelerometer. Without them the trunk is taken to be fixed and level."""
    notes: list[str] = field(default_factory=list)
    """What of the file was not used."""

    @property
    def duration_s(self) -> float:
        return float(self.time_s[-1])

    def speed_rad_s(self, times_s: Floats) -> Floats:
        """From the angles, over long enough to calm the encoders' noise."""
        early_s, late_s = (np.clip(times_s + side * _SPEED_OVER_S / 2, 0, self.duration_s) for side in (-1, 1))
        change_rad = resample(late_s, self.time_s, self.angle_rad) - resample(early_s, self.time_s, self.angle_rad)
        return change_rad / (late_s - early_s)[:, None]


def resample(new_times_s: Floats, times_s: Floats, columns: Floats) -> Floats:
    return np.column_stack([np.interp(new_times_s, times_s, column) for column in columns.T])


def window_means(times_s: Floats, columns: Floats, window_s: float) -> tuple[Floats, Floats]:
    """When each window begins, and the mean of its rows. The last window also takes what is left over."""
    count = max(int((times_s[-1] - times_s[0]) / window_s), 1)
    firsts = np.unique(np.searchsorted(times_s, times_s[0] + window_s * np.arange(count)))
    return times_s[firsts], np.add.reduceat(columns, firsts) / np.diff(firsts, append=len(times_s))[:, None]


def _check_clock(sweep: Sweep, place: Callable[[int], str]) -> None:
    if len(sweep.time_s) < 2:
        raise InputError(f"{sweep.source}: too short. A fit needs at least {SHORTEST_S:g} s of motion.")
    steps_s = np.diff(sweep.time_s)
    if (steps_s <= 0).any():
        row = int(np.argmax(steps_s <= 0))
        fault = f"runs backward by {-steps_s[row]:g} s" if steps_s[row] else "is the same as in the row before"
        raise InputError(f"{place(row + 1)}: the time {fault}")
    period_s = np.median(steps_s)
    if period_s > LONGEST_PERIOD_S:
        raise InputError(
            f"{sweep.source}: the rows are {period_s:g} s apart. A fit needs 50 rows a second, and time in seconds."
        )
    if steps_s.max() > LONGEST_HOLE_S:
        row = int(np.argmax(steps_s > LONGEST_HOLE_S))
        raise InputError(
            f"{place(row + 1)}: a gap in time of {steps_s[row]:.3f} s. What the motors were told in it is unknown, "
            f"so a log may miss at most {LONGEST_HOLE_S:g} s at once."
        )
    if not SHORTEST_S <= sweep.duration_s <= LONGEST_S:
        raise InputError(
            f"{sweep.source}: too {'short' if sweep.duration_s < SHORTEST_S else 'long'}. It has "
            f"{sweep.duration_s:.2f} s of motion, and the limits are {SHORTEST_S:g} to {LONGEST_S:g} s."
        )
    holes = int((steps_s > 1.75 * period_s).sum())
    if holes:
        sweep.notes.append(
            f"Rows are missing in {holes} places, for at most {1e3 * steps_s.max():.0f} ms. "
            "The last command was taken to hold there."
        )


def check(sweep: Sweep, place: Callable[[int], str]) -> None:
    """`place` names a row as its file's user would."""
    _check_clock(sweep, place)
    low, high = np.transpose([joint_range_rad(joint) for joint in JOINTS])
    outside = (sweep.angle_rad < low - _BEYOND_RANGE_RAD) | (sweep.angle_rad > high + _BEYOND_RANGE_RAD)
    for row, joint in np.argwhere(outside)[:1]:
        raise InputError(
            f"{place(row)}: {JOINTS[joint]} is at {sweep.angle_rad[row, joint]:g}, outside its range of "
            f"{low[joint]:.2f} to {high[joint]:.2f}. Angles must be in radians, with Unitree's signs."
        )
