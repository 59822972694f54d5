"""Fits a twin to the first part of a sweep, and decides which of its values to keep."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from go2_deploy._core import STEP_S
from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.errors import InputError
from go2_deploy.evaluation.identification import uncertainty
from go2_deploy.evaluation.identification.replay import Replay
from go2_deploy.evaluation.identification.search import Search
from go2_deploy.evaluation.identification.sway import fit_sway
from go2_deploy.evaluation.identification.sweep import Sweep, window_means
from go2_deploy.evaluation.identification.twin import DELAY, QUANTITIES, default_twin, joint_values
from go2_deploy.robots.go2.joints import JOINTS

FITTED_SHARE = 0.6
_LOAD_OVER_S = 0.5
_MOST_LOAD_NM = 2.5
"""A knee that bears the robot holds 4 to 6 N m, and no friction that we know of is half of that."""


@dataclass(frozen=True)
class Fit:
    twin: Floats
    """With the default wherever there is a doubt."""
    margins: Floats
    doubts: list[str]
    """Why the log cannot determine each value; empty where it can."""
    change_per_delay: Floats
    fitted_rows: int
    sway_fitted: bool
    """The log has no IMU, and its legs show that the trunk swayed."""
    before_rad: Floats
    after_rad: Floats
    """The default's and the twin's angles, less the log's, in every row."""


def _refuse_load(replay: Replay, errors_rad: Floats) -> None:
    """Wrong inertia and friction make errors that come and go with the motion. A load makes one that stays."""
    starts_s, loads_nm = window_means(replay.sweep.time_s, errors_rad * replay.kp, _LOAD_OVER_S)
    loaded = np.abs(loads_nm) > _MOST_LOAD_NM
    if loaded.any():
        window = loaded.any(axis=1).argmax()
        joint = np.abs(loads_nm[window]).argmax()
        raise InputError(
            f"{replay.sweep.source}: the legs were not free in the air. At {starts_s[window]:.1f} s, {JOINTS[joint]} "
            f"bore {abs(loads_nm[window, joint]):.1f} N m more than its leg's weight explains, as when the robot is "
            "standing or walking on the ground. Hang it so that its legs touch nothing."
            + " If it did hang, check --kp and --kd."
            * (replay.sweep.imu is None)
        )


def _settle(search: Search, best: Floats, doubted: Bools) -> Floats:
    """A twin with a delay in whole steps, as the plant has, and with the default for each doubted value."""
    twin = np.where(doubted, default_twin(), best)
    twin[-1] = STEP_S * max(round(twin[-1] / STEP_S), 0)
    # Viscous friction makes up for the delay's rounding, and a joint's other values for one that keeps its default.
    # Fitting everything again would put the rounding into the armature as well.
    free = np.array([quantity.key == "viscous_friction" for quantity in QUANTITIES])
    joint_values(free)[joint_values(doubted).any(axis=1)] = True
    free &= ~doubted
    return (search.best(twin, free) if free.any() else twin).round(5)


def fit(sweep: Sweep, progress: Callable[[float], None]) -> Fit:
    """`progress` is told the share that is done."""
    replay = Replay(sweep)
    default = default_twin()
    _refuse_load(replay, replay.errors_rad([default])[0])

    rows = int(np.searchsorted(sweep.time_s, FITTED_SHARE * sweep.duration_s))
    iterations = count(1)
    # The number of iterations is not known beforehand, so each takes a share of what is left.
    search = Search(replay, rows, lambda: progress(1 - 0.85 ** next(iterations)))
    still = uncertainty.unmoved(sweep.angle_rad[:rows])
    free = np.full(len(default), True)
    best = search.best(default, free)
    swaying = fit_sway(search, best) if sweep.imu is None else None
    if swaying:
        search, best = swaying
    misses_rad, slopes_rad = search.linearised(best, free)
    margins = uncertainty.margins(misses_rad, slopes_rad)
    change_per_delay = uncertainty.change_per_delay(slopes_rad)

    delay_doubt = uncertainty.doubt(DELAY, best[-1], margins[-1], default[-1], still[-1])
    if delay_doubt:
        # The joints' values can stand in for a delay, so they are still of use with the default one.
        best[-1] = default[-1]
        free[-1] = False
        best = search.best(best, free)
        margins[:-1] = uncertainty.margins(*search.linearised(best, free))[:-1]
    doubts = [*map(uncertainty.doubt, QUANTITIES[:-1], best, margins, default, still), delay_doubt]

    doubted = np.array([bool(doubt) for doubt in doubts])
    twin = _settle(search, best, doubted)
    # A value that stands in for another is that much further from the truth.
    margins += np.abs(twin - best) * ~doubted
    before_rad, after_rad = search.replay.errors_rad([default, twin])
    return Fit(twin, margins, doubts, change_per_delay, rows, bool(swaying), before_rad, after_rad)
