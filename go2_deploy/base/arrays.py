"""The types of NumPy arrays."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Bools = NDArray[np.bool_]
Indices = NDArray[np.integer]
