"""The layout of each observation: its size, and its mirror image left to right."""

import numpy as np

from go2_deploy.train import contract

FOOT_SCAN_M = np.array(
    [(x, 0.0) for x in (0, 0.05, -0.05, 0.1, -0.1, 0.16, -0.16, 0.25, -0.25, 0.36)]
    + [(0.0, y) for y in (0.05, -0.05, 0.14, -0.14)]
)
"""Where the teacher reads the ground around each foot, in the heading's frame."""
FOOT_SCAN_NEAR = np.linalg.norm(FOOT_SCAN_M, axis=1) < 0.06
FOOT_SCAN_AHEAD = FOOT_SCAN_M[:, 0] > 0.06
FOOT_SCAN_BEHIND = FOOT_SCAN_M[:, 0] < -0.06
FOOT_SCAN_STEP = np.linalg.norm(FOOT_SCAN_M, axis=1) < 0.26

# A mirror lists, for each value, the value that takes its place, counted from 1 and signed.
Mirror = list[int]


def chain(*parts: Mirror) -> Mirror:
    whole: Mirror = []
    for part in parts:
        whole += [source + len(whole) * (1 if source > 0 else -1) for source in part]
    return whole


def _per_leg(leg: Mirror) -> Mirror:
    legs = np.reshape(chain(leg, leg, leg, leg), (4, -1))
    return [int(source) for source in legs[[1, 0, 3, 2]].ravel()]


_VECTOR = [1, -2, 3]
_ROTATION = [-1, 2, -3]
_SCAN = [FOOT_SCAN_M.tolist().index([x, -y]) + 1 for x, y in FOOT_SCAN_M]

ACTION = _per_leg([-1, 2, 3])
PRIVILEGED = chain(_VECTOR, [1], _per_leg([1]), _per_leg([1]), _per_leg(_SCAN))
"""Velocity, height, feet down, feet against a face, and the scans."""
DAMAGE = chain(_per_leg([1, 2, 3]), _per_leg([1, 2, 3]))
"""The lost joints, and the failed ones."""
CRITIC_EXTRA_SIZE = 10
"""Dynamics (4), delay, mean tracking error (3), other contacts, and curriculum level."""


def proprio(gait: contract.Gait, frames: int = 1) -> Mirror:
    # Where left and right legs take turns, the mirror image is half a stride later.
    clock = [1, 2] if gait.swing_sign[0] == gait.swing_sign[1] else [-1, -2]
    return chain(*[chain(_ROTATION, _VECTOR, [1, -2, -3], ACTION, ACTION, ACTION, clock, [1])] * frames)
