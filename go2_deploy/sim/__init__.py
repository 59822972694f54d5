"""The simulated robot and its scenes."""

import mujoco  # also loads the shared library that `_sim` links against

# MuJoCo would copy each warning into a MUJOCO_LOG.TXT, in whatever folder the user is in.
_log = mujoco.MjLogConfig.get()
_log.logto_file = False
_log.set()
