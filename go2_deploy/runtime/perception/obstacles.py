"""From an elevation grid to a laser scan of what the robot can neither climb nor step down."""

from collections.abc import Callable

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.runtime.perception.second_look import SecondLook, stands_on_stairs

BEAMS = 240
BEARINGS_RAD = np.linspace(-np.pi, np.pi, BEAMS, endpoint=False)
MIN_RANGE_M = 0.2
MAX_RANGE_M = _core.LANE_M
_OBSTACLE, _AT_BRINK, _GROUND_ENDS = range(3)
_BRINK_BEAMS = 4
"""Few points land below a brink, so each one speaks for this many beams on either side."""
_BESIDE = np.add.outer(np.arange(-_BRINK_BEAMS, _BRINK_BEAMS + 1), np.arange(BEAMS)) % BEAMS


def _unmark(lanes: Floats, beams: Indices, is_real: Callable[[Floats, Floats], Bools]) -> None:
    if len(beams):
        stairs = beams[~is_real(BEARINGS_RAD[beams], lanes[beams, _OBSTACLE])]
        lanes[stairs, _GROUND_ENDS] = lanes[stairs, _OBSTACLE]  # the lane went no farther
        lanes[stairs, _OBSTACLE] = np.inf


def _lanes(grid: _core.Grid, odometry: _core.Odometry, abilities: _core.Abilities) -> Floats:
    """What `follow_lanes` finds, without the marks that are only stairs."""
    lanes = _core.follow_lanes(grid, odometry, BEARINGS_RAD, abilities)
    if np.isinf(lanes[:, _OBSTACLE]).all():
        return lanes
    look = SecondLook(grid, odometry, abilities)
    brinks = np.flatnonzero(lanes[:, _AT_BRINK])
    if len(brinks) and not look.sees_treads():
        brinks = brinks[look.is_between_steps(BEARINGS_RAD[brinks], lanes[brinks, _OBSTACLE])]
    if len(brinks):
        doubted = brinks[~look.is_a_gap(BEARINGS_RAD[brinks], lanes[brinks, _OBSTACLE])]
        over_gaps = _core.Abilities(abilities.step_m, abilities.drop_m, MAX_RANGE_M)
        lanes[doubted] = _core.follow_lanes(grid, odometry, BEARINGS_RAD[doubted], over_gaps)
        _unmark(lanes, doubted[lanes[doubted, _AT_BRINK] > 0], look.is_a_drop)
    _unmark(lanes, np.flatnonzero(np.isfinite(lanes[:, _OBSTACLE]) & (lanes[:, _AT_BRINK] == 0)), look.is_a_wall)
    return lanes


def scan_ranges(grid: _core.Grid, odometry: _core.Odometry, abilities: _core.Abilities) -> Floats:
    """For each bearing from the heading: the range to an obstacle or a brink, inf if clear, NaN if partly unseen."""
    obstacle_m, at_brink, ground_ends_m = _lanes(grid, odometry, abilities).T
    # Past a stretch that is hidden, a few low points may as well be stairs. From stairs, high ones are the next flight.
    on_stairs = stands_on_stairs(odometry)
    obstacle_m = np.where(np.logical_or(at_brink, on_stairs) & (obstacle_m > ground_ends_m), np.inf, obstacle_m)
    beside_m = np.where(at_brink, obstacle_m, np.inf)[_BESIDE].min(axis=0)
    nearest_m = np.maximum(np.minimum(obstacle_m, beside_m), MIN_RANGE_M)
    return np.where(np.isinf(nearest_m) & np.isfinite(ground_ends_m), np.nan, nearest_m)
