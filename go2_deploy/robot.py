"""Names and types shared by everything that speaks of the Go2's joints."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Bools = NDArray[np.bool_]
Indices = NDArray[np.integer]

LEGS = ("FR", "FL", "RR", "RL")
"""In SDK2's order, which every array in this package follows."""
LEG_PARTS = ("hip", "thigh", "calf")
JOINTS = tuple(f"{leg}_{part}_joint" for leg in LEGS for part in LEG_PARTS)
MOTOR_TORQUE_NM = (23.7, 23.7, 45.43) * 4
FOOT_RADIUS_M = 0.022
