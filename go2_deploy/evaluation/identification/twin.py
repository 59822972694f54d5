"""The values that are fitted, and where the search for them starts and ends."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from go2_deploy.base.arrays import Floats
from go2_deploy.robots.go2.joints import LEG_PARTS, LEGS
from go2_deploy.robots.go2.motors import MEASURED_JOINTS


@dataclass(frozen=True)
class Quantity:
    key: str
    """As settings name it."""
    unit: str
    bounds: tuple[float, float]
    spread: float
    """How far from the default a Go2's value might plausibly be."""
    close_enough: float
    """An uncertainty that is acceptable however small the value."""


JOINT_QUANTITIES = (
    Quantity("armature", "kg m^2", (0.001, 0.3), 0.03, 0.004),
    Quantity("viscous_friction", "N m s/rad", (0.0, 4.0), 0.3, 0.08),
    Quantity("dry_friction", "N m", (0.0, 4.0), 0.6, 0.08),
)
# The search may go a little below zero, since a bound at a likely value would skew the other values.
DELAY = Quantity("command_delay_s", "s", (-0.004, 0.05), 0.01, 0.002)

QUANTITIES = (*JOINT_QUANTITIES * (len(LEGS) * len(LEG_PARTS)), DELAY)
"""A twin is a vector of these: each joint's three values, and then the delay."""
SPREADS = np.array([quantity.spread for quantity in QUANTITIES])


def joint_values(twin: NDArray[Any]) -> NDArray[Any]:
    """A view, with a row for each joint and a column for each quantity."""
    return twin[:-1].reshape(-1, len(JOINT_QUANTITIES))


def default_twin() -> Floats:
    """The simulator's measured Go2."""
    leg = [getattr(MEASURED_JOINTS[part], quantity.key) for part in LEG_PARTS for quantity in JOINT_QUANTITIES]
    return np.array([*leg * len(LEGS), 0.0])
