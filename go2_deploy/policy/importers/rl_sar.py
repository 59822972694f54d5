"""rl_sar's `policy/go2/NAME/config.yaml`, with the `base.yaml` above it.

Version 2 spells some keys otherwise. quadruped_ros2_control has the same keys in a flat file.
"""

import os
from pathlib import Path
from typing import Any

from go2_deploy.errors import InputError
from go2_deploy.policy.importers.draft import (
    Draft,
    Flags,
    Section,
    names_by_motor,
    per_joint,
    symmetric,
    unread,
)
from go2_deploy.policy.importers.tagged_yaml import read_tagged
from go2_deploy.robots.catalogue import GO2, ROBOTS, Robot

_TERMS = {
    "lin_vel": "base_lin_vel",
    "ang_vel": "base_ang_vel",
    "ang_vel_body": "base_ang_vel",
    "ang_vel_world": "base_ang_vel",  # which rl_sar turns into the body's frame
    "gravity_vec": "projected_gravity",
    "commands": "velocity_command",
    "dof_pos": "joint_pos",
    "dof_vel": "joint_vel",
    "actions": "last_action",
}
_COLUMNS = {
    "default_rad": "default_dof_pos",
    "kp": "rl_kp",
    "kd": "rl_kd",
    "action_scale": "action_scale",
    "torque_limit_nm": "torque_limits",
}
_APPLIED = (
    "model_name observations observations_history observations_history_priority clip_obs clip_actions_lower "
    "clip_actions_upper lin_vel_scale ang_vel_scale dof_pos_scale dof_vel_scale commands_scale dt decimation "
    "joint_mapping command_mapping state_mapping hip_scale_reduction hip_scale_reduction_indices framework rows cols"
)
_HARMLESS = "num_observations num_of_dofs fixed_kp fixed_kd joint_names joint_controller_names action_scale_wheel"


def section_of(document: Section) -> Section | None:
    first = document if "model_name" in document else next(iter(document.values()), None)
    return first if isinstance(first, dict) and "model_name" in first else None


def _robots_file(path: Path, name: str) -> Path:
    """It is in the nearest folder above that has one, since policies may be grouped in folders."""
    above = [folder / name for folder in path.resolve().parents][1:3] or [path.with_name(name)]
    nearest = next((each for each in above if each.is_file()), above[0])
    return nearest if path.is_absolute() else Path(os.path.relpath(nearest))


def _read_if_there(path: Path) -> Section:
    return read_tagged(path) if path.is_file() else {}


def _flat(path: Path, config: Section) -> tuple[Section, list[str] | None, dict[str, Path]]:
    """The controller's file gives the joints' order, their default pose and the rate."""
    controls = _robots_file(path, "robot_control.yaml")
    sections = (
        each.get("ros__parameters") or {} for each in _read_if_there(controls).values() if isinstance(each, dict)
    )
    controller = next((each for each in sections if "model_folder" in each), {})
    rate = {"dt": 1 / controller["update_rate"]} if "update_rate" in controller else {}
    files = {"default_dof_pos": controls} if controller and "default_dof_pos" not in config else {}
    return rate | {"default_dof_pos": controller.get("stand_pos")} | config, controller.get("joints"), files


def _robot_key(document: Section) -> str:
    return str(next(iter(document))).partition("/")[0]


def _robot(path: Path, document: Section, flags: Flags) -> Robot:
    name = _robot_key(document).partition("_isaac")[0]
    if flags.assume_go2 or "model_name" in document:
        return GO2
    if name not in ROBOTS:
        raise InputError(f"{path}: it is for another robot, '{name}'. If that is a Go2, add --assume-go2.")
    return ROBOTS[name]


def _keyed(path: Path, document: Section, robot: Robot) -> tuple[Section, list[str], dict[str, Path]]:
    """Also the file of each key that comes from the robot's file."""
    own = section_of(document) or {}
    base_path = _robots_file(path, "base.yaml")
    base = _read_if_there(base_path).get(_robot_key(document), {})
    config = base | own
    files = {key: base_path for key in base if key not in own}
    if config.get("command_mapping") != config.get("state_mapping"):
        raise InputError(f"{path}: command_mapping and state_mapping differ, and a bundle has one order for both")
    key = next((key for each in (own, config) for key in ("joint_mapping", "command_mapping") if key in each), None)
    if key or "rows" not in config:
        key = key or "joint_mapping"
        return config, names_by_motor(config[key], key, files.get(key, path), robot.joints), files
    # Up to version 2.2, Isaac Sim's lists are written leg by leg, and are transposed as they are read.
    if config["framework"] == "isaacsim":
        per_leg = [key for key, value in config.items() if isinstance(value, list) and len(value) == 12]
        config |= {key: [each for part in range(3) for each in config[key][part::3]] for key in per_leg}
    return config, [name.replace("_controller", "_joint") for name in config["joint_controller_names"]], files


def _input(config: Section, hip_shares: list[float], backwards: bool, draft: Draft) -> Section:
    ages = config.get("observations_history") or None
    shared = {"clip": symmetric(config["clip_obs"]), "ages": ages[::-1] if ages and backwards else ages}
    scales = {"gravity_vec": 1.0, "actions": hip_shares}
    terms = [
        {
            "term": _TERMS[name],
            "scale": scales.get(name) or config[f"{'ang_vel' if name.startswith('ang_vel') else name}_scale"],
        }
        | shared
        for name in config["observations"]
        if draft.knows(name, _TERMS)
    ]
    grouping = {"time": "frame", "term": "term"}[config.get("observations_history_priority", "time")]
    return {"terms": terms, "history_grouping": grouping, "history_start": "zeros"}


def read(path: Path, document: Section, flags: Flags) -> Draft:
    flat = "model_name" in document
    robot = _robot(path, document, flags)
    config, names, files = _flat(path, document) if flat else _keyed(path, document, robot)
    count = len(names or robot.joints)

    def each_joint(key: str) -> list[Any]:
        return per_joint(config[key], key, files.get(key, path), count)

    columns = {column: each_joint(key) for column, key in _COLUMNS.items()}
    if config.get("clip_actions_lower") and config.get("clip_actions_upper"):
        bounds = (each_joint(key) for key in ("clip_actions_lower", "clip_actions_upper"))
        columns["action_clip"] = list(zip(*bounds, strict=True))
    # The hips' actions are reduced in place, so the policy is also fed the reduced ones.
    hips = config.get("hip_scale_reduction_indices") or ()
    shares = [config["hip_scale_reduction"] if joint in hips else 1.0 for joint in range(count)]
    columns["action_scale"] = [scale * share for scale, share in zip(columns["action_scale"], shares, strict=True)]
    period_s = config["dt"] * config["decimation"] if "dt" in config else None
    draft = Draft(path, "rl_sar config.yaml", names, columns, [], period_s, robot=robot)
    draft.inputs = [_input(config, shares, flat or "rows" in config, draft)]
    draft.files = files | {column: files[key] for column, key in _COLUMNS.items() if key in files}
    draft.unread = unread(config, [*_APPLIED.split(), *_HARMLESS.split(), *_COLUMNS.values()])
    if flat:
        draft.left_open = frozenset({"joint_order"})
        draft.values_go_with_names = bool(names)
        draft.notes.append(
            "The joints' order and default pose are robot_control.yaml's, which all its policies share. "
            "If this one was trained with others, give --joint-order and --default-pose, or --search."
        )
        if config.get("commands_scale") != [config.get(f"{key}_vel_scale") for key in ("lin", "lin", "ang")]:
            draft.notes.append("commands_scale is applied, although quadruped_ros2_control ignores it.")
    return draft
