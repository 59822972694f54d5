"""Trainers whose exports carry no description: their stock settings."""

from collections.abc import Callable
from pathlib import Path

from go2_deploy._core import IMU_POSITION_M
from go2_deploy.policy.importers.draft import Draft, Section, height_scan
from go2_deploy.robots.catalogue import G1, Robot
from go2_deploy.robots.go2.joints import JOINT_ORDERS

_OPEN = frozenset({"terms", "scales", "joint_order", "gains"})
_USUAL_TERMS = (
    "base_lin_vel",
    "base_ang_vel",
    "projected_gravity",
    "velocity_command",
    "joint_pos",
    "joint_vel",
    "last_action",
)


def _legged_gym(path: Path, *more_terms: Section) -> Draft:
    scales = {
        "base_lin_vel": 2.0,
        "base_ang_vel": 0.25,
        "projected_gravity": 1.0,
        "velocity_command": [2.0, 2.0, 0.25],
        "joint_pos": 1.0,
        "joint_vel": 0.05,
        "last_action": 1.0,
    }
    terms = [{"term": term, "scale": scale, "clip": [-100, 100]} for term, scale in scales.items()]
    columns: Section = {
        "default_rad": [0.1, 0.8, -1.5, -0.1, 0.8, -1.5, 0.1, 1.0, -1.5, -0.1, 1.0, -1.5],
        "kp": [20.0] * 12,
        "kd": [0.5] * 12,
        "action_scale": [0.25] * 12,
        "action_clip": [[-100, 100]] * 12,
    }
    commands = {axis: [-1.0, 1.0] for axis in ("vx", "vy", "wz")}
    notes = ["These are unitree_rl_gym's stock Go2 settings. Give a flag for each one that you changed."]
    return Draft(
        path,
        "legged_gym preset",
        list(JOINT_ORDERS["urdf"]),
        columns,
        [{"terms": [*terms, *more_terms]}],
        0.02,
        commands,
        notes,
        left_open=_OPEN,
        values_go_with_names=True,
        stock_activation="elu",
    )


def _legged_gym_rough(path: Path) -> Draft:
    return _legged_gym(
        path, height_scan({"cells_x": 17, "cells_y": 11, "cell_m": 0.1, "fastest": "y"}, 0.5, [-1, 1], 5.0)
    )


def _isaaclab(path: Path, *more_terms: Section) -> Draft:
    """Its stock velocity tasks for the Go2."""
    names = list(JOINT_ORDERS["isaac"])
    columns: Section = {
        "default_rad": [0.1, -0.1, 0.1, -0.1, 0.8, 0.8, 1.0, 1.0, -1.5, -1.5, -1.5, -1.5],
        "kp": [25.0] * 12,
        "kd": [0.5] * 12,
        "action_scale": [0.25] * 12,
        "torque_limit_nm": [23.5] * 12,
    }
    inputs = [{"terms": [*({"term": term} for term in _USUAL_TERMS), *more_terms]}]
    commands = {axis: [-1.0, 1.0] for axis in ("vx", "vy", "wz")}
    draft = Draft(path, "Isaac Lab preset", names, columns, inputs, 0.02, commands, left_open=_OPEN)
    draft.notes = ["These are Isaac Lab's stock Go2 settings. Give a flag for each one that you changed."]
    draft.values_go_with_names = True
    draft.stock_activation = "elu"
    return draft


def _isaaclab_rough(path: Path) -> Draft:
    return _isaaclab(path, height_scan({"cells_x": 17, "cells_y": 11, "cell_m": 0.1}, 0.5, [-1, 1], 1.0))


def _playground_g1(path: Path) -> Draft:
    def each_joint(by_part: dict[str, float], otherwise: float) -> list[float]:
        return [next((value for part, value in by_part.items() if part in name), otherwise) for name in G1.joints]

    legs_rad = {"hip_pitch": -0.312, "knee": 0.669, "ankle_pitch": -0.363, "waist_pitch": 0.073}
    arms_rad = {"shoulder_pitch": 0.2, "left_shoulder_roll": 0.2, "right_shoulder_roll": -0.2, "elbow": 0.6}
    columns = {
        "default_rad": each_joint(legs_rad | arms_rad, 0.0),
        "kp": each_joint({"ankle_pitch": 20.0, "ankle_roll": 2.0, "wrist": 2.0}, 75.0),
        "kd": each_joint({"ankle_pitch": 1.0, "ankle_roll": 0.2, "wrist": 0.2}, 2.0),
        "action_scale": each_joint({}, 0.5),
    }
    clock = {"term": "leg_phase", "period_s": 1 / 1.5}
    terms = [
        {"term": "base_lin_vel", "point_m": G1.imu_m},
        *({"term": term} for term in _USUAL_TERMS[1:]),
        clock | {"phases": [0.25, 0.75]},  # the cosines
        clock | {"phases": [0.0, 0.5]},
    ]
    commands = {"vx": [-1.0, 1.0], "vy": [-0.5, 0.5], "wz": [-1.0, 1.0]}
    draft = Draft(path, "MuJoCo Playground preset", list(G1.joints), columns, [{"terms": terms}], 0.02, commands)
    draft.notes = ["These are the stock settings of Playground's G1 joystick task. Give a flag for each that differs."]
    draft.values_go_with_names = True
    draft.robot = G1
    return draft


def _playground(path: Path) -> Draft:
    """Its task is for the Go1, and each port to the Go2 has its own joint order."""
    names = ("base_ang_vel", "projected_gravity", "joint_pos", "joint_vel", "last_action", "velocity_command")
    terms = [{"term": "base_lin_vel", "point_m": IMU_POSITION_M}, *({"term": name} for name in names)]
    columns = {
        "default_rad": [0.1, 0.9, -1.8, -0.1, 0.9, -1.8] * 2,
        "kp": [35.0] * 12,
        "kd": [0.5] * 12,
        "action_scale": [0.5] * 12,
    }
    commands = {"vx": [-1.5, 1.5], "vy": [-0.8, 0.8], "wz": [-1.2, 1.2]}
    notes = [
        "These are the stock settings of Playground's Go1 joystick task. "
        "Give a flag for each one that your port changed."
    ]
    return Draft(
        path, "MuJoCo Playground preset", None, columns, [{"terms": terms}], 0.02, commands, notes, left_open=_OPEN
    )


def bare(path: Path, robot: Robot, count: int) -> Draft:
    """Flags must give everything."""
    columns: Section = {key: [None] * count for key in ("default_rad", "kp", "kd", "action_scale")}
    return Draft(path, "flags alone", None, columns, [{"terms": []}], left_open=_OPEN, robot=robot)


PRESETS: dict[str, Callable[[Path], Draft]] = {
    "legged_gym": _legged_gym,
    "legged_gym_rough": _legged_gym_rough,
    "unitree_rl_gym": _legged_gym,
    "isaaclab": _isaaclab,
    "isaaclab_rough": _isaaclab_rough,
    "playground": _playground,
}


def named(preset: str, path: Path, robot: str | None) -> Draft:
    return _playground_g1(path) if (preset, robot) == ("playground", G1.name) else PRESETS[preset](path)
