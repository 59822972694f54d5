"""The values that published Go2 policies usually have."""

from go2_deploy.robots.go2.joints import JOINT_ORDERS, LEG_PARTS, LEGS

ORDERS = JOINT_ORDERS | {
    "by joint type, right first": tuple(f"{leg}_{part}_joint" for part in LEG_PARTS for leg in LEGS),
}
POSES = {
    # name: (left hip, front thigh, rear thigh, calf)
    "Isaac Lab's": (0.1, 0.8, 1.0, -1.5),
    "robot_lab's": (0.0, 0.8, 0.8, -1.5),
    "mjlab's": (-0.1, 0.9, 0.9, -1.8),
    "Playground's": (0.1, 0.9, 0.9, -1.8),
    "Menagerie's": (0.0, 0.9, 0.9, -1.8),
}
ACTION_SCALES = ((0.25, 0.25), (0.125, 0.25), (0.5, 0.5), (1.0, 1.0))
"""Of the hips, and of the other joints."""
GAINS = ((20.0, 0.5), (25.0, 0.5), (30.0, 0.8), (40.0, 1.0))
SCALE_SETS = {
    "legged_gym's scales": {
        "base_lin_vel": [2.0],
        "base_ang_vel": [0.25],
        "velocity_command": [2.0, 2.0, 0.25],
        "joint_vel": [0.05],
    },
    "unitree_rl_lab's scales": {"base_ang_vel": [0.2], "joint_vel": [0.05]},
    "robot_lab's scales": {"base_lin_vel": [2.0], "base_ang_vel": [0.25], "joint_vel": [0.05]},
    "no scales": {},
}


def order_flag(name: str) -> str:
    """As `--joint-order` takes it."""
    return ",".join(ORDERS[name]) if name and name not in JOINT_ORDERS else name


def pose(name: str) -> dict[str, float]:
    hip, front, rear, calf = POSES[name]
    return {
        f"{leg}_{part}_joint": angle
        for leg in LEGS
        for part, angle in zip(
            LEG_PARTS, (hip if leg[1] == "L" else -hip, front if leg[0] == "F" else rear, calf), strict=True
        )
    }
