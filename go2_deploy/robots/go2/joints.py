"""The names, orders and limits of the Go2's joints."""

from typing import Literal

LEGS = ("FR", "FL", "RR", "RL")
"""In SDK2's order, which every array in this package follows."""
LEG_PARTS = ("hip", "thigh", "calf")
JOINTS = tuple(f"{leg}_{part}_joint" for leg in LEGS for part in LEG_PARTS)
_LEFT_FIRST = ("FL", "FR", "RL", "RR")
JOINT_ORDERS = {
    "sdk": JOINTS,
    "urdf": tuple(f"{leg}_{part}_joint" for leg in _LEFT_FIRST for part in LEG_PARTS),
    "isaac": tuple(f"{leg}_{part}_joint" for part in LEG_PARTS for leg in _LEFT_FIRST),
}
MOTOR_TORQUE_NM = (23.7, 23.7, 45.43) * 4
FOOT_RADIUS_M = 0.022

Motors = Literal["measured", "ideal"]
JointChanges = dict[str, dict[str, float]]
"""By a joint's name or its part's, its armature and friction."""
Loss = Literal["no_calf", "no_leg"]
LOST_JOINTS: dict[str, tuple[int, ...]] = {"no_calf": (2,), "no_leg": (0, 1, 2)}
"""Within the leg."""


def joint_range_rad(name: str) -> tuple[float, float]:
    thigh = (-1.5708, 3.4907) if name.startswith("F") else (-0.5236, 4.5379)
    return {"hip": (-1.0472, 1.0472), "thigh": thigh, "calf": (-2.7227, -0.83776)}[name.split("_")[1]]
