"""The simulated robot and its scenes."""

import mujoco  # noqa: F401 (loads the shared library that `_sim` links against)
