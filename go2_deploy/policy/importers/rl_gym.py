"""The deploy YAML of unitree_rl_gym and its forks. The order of the terms is in their scripts, and not in it."""

import re
from pathlib import Path
from typing import Any

from go2_deploy.errors import InputError
from go2_deploy.policy.importers.draft import (
    Draft,
    Flags,
    Section,
    commands_within,
    names_by_motor,
    per_joint,
    symmetric,
    unread,
)
from go2_deploy.robots.catalogue import G1, GO2, ROBOTS, Robot

_SPELLINGS = {
    "kp": "kps stiffness",
    "kd": "kds damping",
    "default_rad": "default_angles default_joint_pos",
    "action_scale": "action_scale",
    "base_lin_vel": "lin_vel_scale obs_scales_lin_vel",
    "base_ang_vel": "ang_vel_scale obs_scales_ang_vel",
    "joint_pos": "dof_pos_scale obs_scales_dof_pos",
    "joint_vel": "dof_vel_scale obs_scales_dof_vel",
    "velocity_command": "cmd_scale command_scale commands_scale",
    "size": "num_obs num_observations",
    "period": "control_dt step_dt",
    "step": "simulation_dt sim_dt",
    "decimation": "control_decimation decimation",
    "motors": "leg_joint2motor_idx joint2motor_idx joint_ids_map",
    "names": "model_joint_names joint_names",
    "max_command": "max_cmd commands_max_cmd",
    "action_clip": "clip_actions",
    "held": "arm_waist_joint2motor_idx",
    "held_rad": "arm_waist_target",
    "held_kp": "arm_waist_kps",
    "held_kd": "arm_waist_kds",
    "observation_clip": "clip_observations clip_obs",
}
_HARMLESS = (
    "policy_path xml_path simulation_duration cmd_init joystick num_actions mujoco_joint_names "
    "msg_type imu_type lowcmd_topic lowstate_topic weak_motor"
)
_STOCK = ["base_ang_vel", "projected_gravity", "velocity_command", "joint_pos", "joint_vel", "last_action"]
_STOCK_CLOCK_S = 0.8


def describes(document: Section) -> bool:
    return "action_scale" in document and bool(document.keys() & set(_SPELLINGS["default_rad"].split()))


def model_path(path: Path, document: Section) -> Path | None:
    """`policy_path` begins at the checkout's root, which is one of the folders above."""
    within = str(document.get("policy_path") or "").rpartition("}")[2].lstrip("/")
    return next((each / within for each in path.resolve().parents if (each / within).is_file()), None)


def _robot(flat: Section, path: Path, flags: Flags) -> Robot:
    """The G1's legs have as many joints as a Go2 or an H1-2 has, so only the rest tells them apart."""
    others = len(flat.get("arm_waist_joint2motor_idx") or ())
    files = f"{flat.get('xml_path')} {flat.get('policy_path')}".lower()
    if others == len(G1.joints) - len(G1.leg_joints) or (not others and re.search(r"\bg1(\b|_)", files)):
        return G1
    if others or re.search(r"\bh1(\b|_)", files):
        raise InputError(f"{path}: it is for another robot than the Go2 or the G1")
    return ROBOTS[flags.robot or GO2.name]


def _held(given: Section, draft: Draft) -> list[Section]:
    """It was trained with the waist and the arms fixed at zero."""
    motors = given.get("held", range(len(G1.leg_joints), len(G1.joints)))
    values = {"default_rad": given.get("held_rad", 0.0), "kp": given.get("held_kp"), "kd": given.get("held_kd")}
    columns = {key: per_joint(value, f"the arms' {key}", draft.source, len(motors)) for key, value in values.items()}
    held = [{"name": G1.joints[m]} | {key: each[i] for key, each in columns.items()} for i, m in enumerate(motors)]
    if "held_kp" in given:
        draft.notes.append(
            "The waist is held stiffer than arm_waist_kps says, since it was rigid in training. See held_joints."
        )
    return [each | {"kp": None, "kd": None} if each["name"].startswith("waist") else each for each in held]


def read(path: Path, document: Section, flags: Flags) -> Draft:
    flat: Section = {}
    for key, value in document.items():
        flat |= {f"{key}_{inner}": each for inner, each in value.items()} if isinstance(value, dict) else {key: value}
    chosen = {what: next((key for key in keys.split() if key in flat), None) for what, keys in _SPELLINGS.items()}
    given: dict[str, Any] = {what: flat[key] for what, key in chosen.items() if key}
    columns = {
        key: per_joint(given.get(key), str(chosen[key]), path) for key in ("default_rad", "kp", "kd", "action_scale")
    }
    columns["action_clip"] = [symmetric(given.get("action_clip"))] * 12
    robot = _robot(flat, path, flags)
    names = given.get("names") or (list(robot.leg_joints) if robot is G1 else None)
    if "motors" in given:
        names = names_by_motor(given["motors"], str(chosen["motors"]), path, robot.leg_joints)

    kinds = {47: [*_STOCK, "gait_phase"], 48: ["base_lin_vel", *_STOCK]}.get(given.get("size", 0), _STOCK)
    terms = [
        {"term": kind, "scale": given.get(kind, 1.0), "clip": symmetric(given.get("observation_clip"))}
        | ({"period_s": _STOCK_CLOCK_S} if kind == "gait_phase" else {})
        for kind in kinds
    ]
    draft = Draft(path, "unitree_rl_gym deploy YAML", names, columns, [{"terms": terms}], robot=robot)
    draft.held_joints = _held(given, draft) if robot.hold_gains else []
    draft.period_s = given.get("period") or (given["step"] * given["decimation"] if "step" in given else None)
    draft.commands = commands_within(given["max_command"], f"{path}: max_cmd") if "max_command" in given else None
    draft.unread = unread(flat, [*filter(None, chosen.values()), *_HARMLESS.split()])
    draft.left_open = frozenset({"terms"} if names else {"terms", "joint_order"})
    return draft
