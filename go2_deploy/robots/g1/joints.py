"""The names and orders of the G1's joints. `controller_cpp/robots/g1/spec.cpp` has their figures."""

LEGS = ("left", "right")
_LEG = ("hip_pitch", "hip_roll", "hip_yaw", "knee", "ankle_pitch", "ankle_roll")
_ARM = ("shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow", "wrist_roll", "wrist_pitch", "wrist_yaw")
LEG_JOINTS = tuple(f"{side}_{part}_joint" for side in LEGS for part in _LEG)
JOINTS = (
    *LEG_JOINTS,
    *(f"waist_{axis}_joint" for axis in ("yaw", "roll", "pitch")),
    *(f"{side}_{part}_joint" for side in LEGS for part in _ARM),
)
"""In SDK2's order."""
_DEPTHS = (*range(6), *range(6), *range(3), *range(3, 10), *range(3, 10))
JOINT_ORDERS = {
    "sdk": JOINTS,
    "urdf": JOINTS,
    "isaac": tuple(name for _, _, name in sorted(zip(_DEPTHS, range(len(JOINTS)), JOINTS, strict=True))),
}

START_POSE_RAD = (
    *(-0.22, 0.0, 0.0, 0.5, -0.28, 0.0) * 2,
    *(0.0, 0.0, 0.0),
    *(0.25, 0.22, 0.0, 0.8, 0.0, 0.0, 0.0),
    *(0.25, -0.22, 0.0, 0.8, 0.0, 0.0, 0.0),
)
"""Between the standing poses of the published policies."""
HOLD_GAINS = (*[(150.0, 4.0)] * 12, *[(500.0, 10.0)] * 3, *[(40.0, 1.5)] * 14)
"""For a joint that a policy does not drive."""
