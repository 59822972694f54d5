"""How well a log determines each fitted value.

Misses are by sample and joint. Their slopes are by sample, joint and value, for a change of one spread in the value.
"""

import numpy as np

from go2_deploy.base.arrays import Bools, Floats
from go2_deploy.evaluation.identification.twin import QUANTITIES, SPREADS, Quantity, joint_values

PULL_RAD = 0.0005
"""The miss in one sample that counts as much as a value that is one spread from its default."""
_PARTS = 8
_WORST_SHARE = 0.3
_LEAST_TRAVEL_RAD = 0.02


def _curvature(slopes_rad: Floats) -> Floats:
    return np.tensordot(slopes_rad, slopes_rad, axes=([0, 1], [0, 1]))


def _pull() -> Floats:
    return PULL_RAD**2 * np.eye(len(QUANTITIES))


def margins(misses_rad: Floats, slopes_rad: Floats) -> Floats:
    """Two standard errors of each value.

    A real robot's misses are not independent noise, so this is a jackknife: how far the values move when each part of
    the log in turn is left out. The pull's own term keeps a value that has no effect from seeming certain.
    """
    parts = list(zip(np.array_split(misses_rad, _PARTS), np.array_split(slopes_rad, _PARTS), strict=True))
    curvatures = np.array([_curvature(slopes) for _, slopes in parts])
    gradients = np.array([np.tensordot(misses, slopes) for misses, slopes in parts])
    whole = curvatures.sum(axis=0) + _pull()
    moves = np.linalg.solve(whole - curvatures, (gradients - gradients.mean(axis=0))[..., None])[..., 0]
    return 2 * SPREADS * np.sqrt((_PARTS - 1) * moves.var(axis=0) + np.diag(np.linalg.solve(whole, _pull())))


def change_per_delay(slopes_rad: Floats) -> Floats:
    """How each joint's best values shift with the delay that is assumed, per second."""
    whole = _curvature(slopes_rad) + _pull()
    shift = np.append(-np.linalg.solve(whole[:-1, :-1], whole[:-1, -1]), 1)
    return joint_values(shift * SPREADS / SPREADS[-1])


def unmoved(angle_rad: Floats) -> Bools:
    """The values of each joint that stayed still, and the delay if all did."""
    still = np.full(len(QUANTITIES), False)
    joint_values(still)[np.ptp(angle_rad, axis=0) < _LEAST_TRAVEL_RAD] = True
    still[-1] = still[:-1].all()
    return still


def doubt(quantity: Quantity, estimate: float, margin: float, default: float, still: bool) -> str:
    """Why the log cannot determine a value, or nothing if it can."""
    low, high = quantity.bounds
    if still:
        return "there was no motion to fit"
    precise = margin <= max(_WORST_SHARE * estimate, quantity.close_enough)
    # Even a rough value is better than a default that the log rules out.
    better_than_default = margin < min(estimate, abs(estimate - default))
    # A light joint's margin may reach zero, and still lie wholly nearer to the estimate than to the default.
    nearer_than_default = 2 * margin < abs(estimate - default)
    if not (precise or better_than_default or nearer_than_default):
        return f"it is uncertain by {margin:.2g} {quantity.unit}"
    # No friction at all is a possible answer. So is the lightest joint, where the default is clearly too heavy.
    may_be_lowest = low == 0 or (low > 0 and nearer_than_default)
    if np.isclose(estimate, high) or (np.isclose(estimate, low) and not may_be_lowest):
        return f"the fit ran to its limit of {estimate:.2g} {quantity.unit}"
    return ""
