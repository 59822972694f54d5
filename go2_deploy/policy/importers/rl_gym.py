"""The deploy YAML of unitree_rl_gym and its forks. The order of the terms is in their scripts, and not in it."""

from pathlib import Path
from typing import Any

from go2_deploy.policy.importers.draft import (
    Draft,
    Section,
    commands_within,
    names_by_motor,
    per_joint,
    symmetric,
    unread,
)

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


def read(path: Path, document: Section) -> Draft:
    flat: Section = {}
    for key, value in document.items():
        flat |= {f"{key}_{inner}": each for inner, each in value.items()} if isinstance(value, dict) else {key: value}
    chosen = {what: next((key for key in keys.split() if key in flat), None) for what, keys in _SPELLINGS.items()}
    given: dict[str, Any] = {what: flat[key] for what, key in chosen.items() if key}
    columns = {
        key: per_joint(given.get(key), str(chosen[key]), path) for key in ("default_rad", "kp", "kd", "action_scale")
    }
    columns["action_clip"] = [symmetric(given.get("action_clip"))] * 12
    names = names_by_motor(given["motors"], str(chosen["motors"]), path) if "motors" in given else given.get("names")

    kinds = {47: [*_STOCK, "gait_phase"], 48: ["base_lin_vel", *_STOCK]}.get(given.get("size", 0), _STOCK)
    terms = [
        {"term": kind, "scale": given.get(kind, 1.0), "clip": symmetric(given.get("observation_clip"))}
        | ({"period_s": _STOCK_CLOCK_S} if kind == "gait_phase" else {})
        for kind in kinds
    ]
    draft = Draft(path, "unitree_rl_gym deploy YAML", names, columns, [{"terms": terms}])
    draft.period_s = given.get("period") or (given["step"] * given["decimation"] if "step" in given else None)
    draft.commands = commands_within(given["max_command"], f"{path}: max_cmd") if "max_command" in given else None
    draft.unread = unread(flat, [*filter(None, chosen.values()), *_HARMLESS.split()])
    draft.left_open = frozenset({"terms"} if names else {"terms", "joint_order"})
    return draft
