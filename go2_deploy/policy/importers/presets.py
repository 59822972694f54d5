"""Trainers whose exports carry no description: their stock settings."""

from collections.abc import Callable
from pathlib import Path

from go2_deploy._core import IMU_POSITION_M
from go2_deploy.policy.importers.draft import Draft, Section, height_scan
from go2_deploy.robots.catalogue import Robot
from go2_deploy.robots.go2.joints import JOINT_ORDERS

_OPEN = frozenset({"terms", "scales", "joint_order", "gains"})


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
    )


def _legged_gym_rough(path: Path) -> Draft:
    return _legged_gym(
        path, height_scan({"cells_x": 17, "cells_y": 11, "cell_m": 0.1, "fastest": "y"}, 0.5, [-1, 1], 5.0)
    )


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
    "playground": _playground,
}
