"""Isaac Lab's `params/env.yaml`, of a manager-based environment."""

import re
from pathlib import Path
from typing import Any

from go2_deploy.errors import InputError
from go2_deploy.policy.importers.draft import (
    Draft,
    Flags,
    Section,
    command_ranges,
    height_scan,
    joint_order,
    known_term,
)
from go2_deploy.robots.go2.joints import JOINTS

_TERMS = {
    "base_lin_vel": "base_lin_vel",
    "base_ang_vel": "base_ang_vel",
    "projected_gravity": "projected_gravity",
    "generated_commands": "velocity_command",
    "joint_pos_rel": "joint_pos",
    "joint_vel_rel": "joint_vel",
    "last_action": "last_action",
    "gait_phase": "gait_phase",
    "height_scan": "map",
}


def _for_joint(value: Any, name: str, default: Any = None) -> Any:
    """Isaac Lab takes one value for all joints, or a value for each regular expression."""
    if not isinstance(value, dict):
        return default if value is None else value
    return next((each for pattern, each in value.items() if re.fullmatch(pattern, name)), default)


def _selected(selector: Section, articulation: list[str]) -> list[str]:
    patterns = selector.get("joint_names") or [".*"]
    patterns = [patterns] if isinstance(patterns, str) else patterns
    if selector.get("preserve_order"):
        return [name for pattern in patterns for name in articulation if re.fullmatch(pattern, name)]
    return [name for name in articulation if any(re.fullmatch(pattern, name) for pattern in patterns)]


def _scan(entry: Section, scene: Section, path: Path) -> Section:
    scanner = scene[entry["params"]["sensor_cfg"]["name"]]
    pattern = scanner["pattern_cfg"]
    if not pattern["func"].endswith(":grid_pattern") or not (
        scanner.get("attach_yaw_only") or scanner.get("ray_alignment") == "yaw"
    ):
        raise InputError(f"{path}: only a grid height scanner that turns with the yaw alone is supported")
    cells_x, cells_y = (int(size / pattern["resolution"] + 1e-6) + 1 for size in pattern["size"])
    # A size that is no multiple of the resolution falls short at the far end.
    centre_m = [
        offset + round((cells - 1) * pattern["resolution"] - size, 9) / 2
        for offset, cells, size in zip(scanner["offset"]["pos"], (cells_x, cells_y), pattern["size"], strict=False)
    ]
    layout = {
        "cells_x": cells_x,
        "cells_y": cells_y,
        "cell_m": pattern["resolution"],
        "centre_m": centre_m,
        "fastest": pattern.get("ordering", "xy")[0],
    }
    return height_scan(
        layout, entry["params"].get("offset", 0.5), entry.get("clip"), _for_joint(entry.get("scale"), "", 1.0)
    )


def _terms(document: Section, names: list[str], articulation: list[str], path: Path) -> list[Section]:
    group, terms = document["observations"]["policy"], []
    for key, entry in group.items():
        if not (isinstance(entry, dict) and "func" in entry):
            continue
        kind, params = known_term(entry["func"].rpartition(":")[2], _TERMS, path), entry.get("params") or {}
        if entry.get("modifiers"):
            raise InputError(f"{path}: the observation '{key}' has modifiers, which are not supported")
        if kind in ("joint_pos", "joint_vel") and _selected(params.get("asset_cfg") or {}, articulation) != names:
            raise InputError(f"{path}: the observation '{key}' does not have the action's joints in the action's order")
        term: Section = {"term": kind, "scale": _for_joint(entry.get("scale"), "", 1.0)}
        term |= {"clip": entry["clip"], "clip_first": True} if entry.get("clip") else {}
        term |= {"period_s": params.get("period")} if kind == "gait_phase" else {}
        history = _for_joint(group.get("history_length"), "", entry.get("history_length"))
        terms.append((_scan(entry, document["scene"], path) if kind == "map" else term) | {"history": history or 1})
    return terms


def _actuator_value(robot: Section, name: str, *keys: str) -> Any:
    for actuator in robot["actuators"].values():
        if name in _selected({"joint_names": actuator["joint_names_expr"]}, [name]):
            return next((value for key in keys if (value := _for_joint(actuator.get(key), name)) is not None), None)
    return None


def read(path: Path, document: Section, flags: Flags) -> Draft:
    if list(document) == sorted(document):
        raise InputError(
            f"{path}: its keys have been sorted, so the order of the observation is lost. "
            "Use the file as Isaac Lab wrote it."
        )
    robot = document["scene"]["robot"]
    asset = robot["spawn"].get("usd_path") or robot["spawn"].get("asset_path") or ""
    if "go2" not in asset.lower() and not flags.assume_go2:
        raise InputError(
            f"{path}: its robot is '{Path(asset).name}', which looks like another robot. If it is a Go2, "
            "add --assume-go2."
        )
    actions = [each for each in document["actions"].values() if each]
    if len(actions) != 1 or not actions[0]["class_type"].endswith(":JointPositionAction"):
        raise InputError(
            f"{path}: the actions are {list(document['actions'])}, and only one JointPositionAction is supported"
        )
    action, articulation = actions[0], joint_order(flags.joint_order or "isaac")
    names = _selected(action, articulation)
    if len(names) != len(JOINTS):
        raise InputError(f"{path}: the action drives {len(names)} of the Go2's 12 joints. Is it for another robot?")

    columns = {
        "default_rad": [_for_joint(robot["init_state"]["joint_pos"], name, 0.0) for name in names],
        "kp": [_actuator_value(robot, name, "stiffness") for name in names],
        "kd": [_actuator_value(robot, name, "damping") for name in names],
        "torque_limit_nm": [_actuator_value(robot, name, "effort_limit", "effort_limit_sim") for name in names],
        "action_scale": [_for_joint(action["scale"], name, 1.0) for name in names],
        "target_clip_rad": [_for_joint(action.get("clip"), name) for name in names],
    }
    if not action.get("use_default_offset", True):
        columns["action_offset_rad"] = [_for_joint(action["offset"], name, 0.0) for name in names]
    command = next((each for each in document["commands"].values() if each and "ranges" in each), None)
    return Draft(
        path,
        "Isaac Lab env.yaml",
        names,
        columns,
        [{"terms": _terms(document, names, articulation, path)}],
        document["sim"]["dt"] * document["decimation"],
        command and command_ranges(command.get("limit_ranges") or command["ranges"]),
        []
        if flags.joint_order or action.get("preserve_order")
        else ["The joints are taken to be in PhysX's order; --joint-order gives another."],
    )
