"""mjlab's ONNX metadata, with the run's `params/env.yaml` if there is one."""

import math
from pathlib import Path

from go2_deploy.errors import InputError
from go2_deploy.policy.importers import managers
from go2_deploy.policy.importers.draft import (
    FILTER_KEY,
    Draft,
    Flags,
    Section,
    command_ranges,
    numbers,
    per_joint,
    robot_with,
    smoothing,
    unread,
)
from go2_deploy.policy.importers.managers import for_joint, last_name
from go2_deploy.policy.model_file import ModelFile

STILL_BELOW = 0.1
"""mjlab trains with its clock at zero under this norm of the command."""
_TERMS = {
    "base_lin_vel": "base_lin_vel",
    "base_ang_vel": "base_ang_vel",
    "projected_gravity": "projected_gravity",
    "command": "velocity_command",
    "phase": "gait_phase",
    "joint_pos": "joint_pos",
    "joint_vel": "joint_vel",
    "actions": "last_action",
    "height_scan": "map",
}
_FUNCTIONS = {
    # term: the stock functions that give it, and their parameters
    "base_lin_vel": ("builtin_sensor base_lin_vel", "sensor_name asset_cfg"),
    "base_ang_vel": ("builtin_sensor base_ang_vel", "sensor_name asset_cfg"),
    "projected_gravity": ("projected_gravity", "asset_cfg"),
    "velocity_command": ("generated_commands", "command_name"),
    "gait_phase": ("phase", "period command_name"),
    "joint_pos": ("joint_pos_rel", "asset_cfg biased"),
    "joint_vel": ("joint_vel_rel", "asset_cfg"),
    "last_action": ("last_action", "action_name"),
    "map": ("height_scan", "sensor_name offset miss_value"),
}
_PER_TERM = ("scale", "clip", "history_length", "flatten_history_dim")
_HARMLESS_METADATA = ("run_path", "command_names")
_ACTION_KEYS = (
    "entity_name asset_name class_type transmission_type actuator_names preserve_order scale offset "
    f"use_default_offset clip debug_vis {FILTER_KEY}"
)
_STOCK_SCANNER: Section = {"ray_alignment": "yaw", "pattern": {"size": [1.6, 1.0], "resolution": 0.1}}
_COLUMNS = {
    "default_rad": "default_joint_pos",
    "kp": "joint_stiffness",
    "kd": "joint_damping",
    "action_scale": "action_scale",
}


def describes_itself(model: ModelFile) -> bool:
    return {"joint_names", "observation_names"} <= model.metadata.keys()


def joint_names(model: ModelFile) -> list[str]:
    return [name.rpartition("/")[2] for name in model.metadata["joint_names"].split(",")]


def _value(key: str, text: str, path: Path) -> object:
    if key == "flatten_history_dim":
        return text.lower() == "true" or (text.lower() != "false" and bool(float(text)))
    values = numbers(text.replace(";", ","), f"{path}: observation_terms_{key}")
    if key == "clip":
        return [max(values[0], -1e30), min(values[1], 1e30)] if any(map(math.isfinite, values)) else None
    return int(values[0]) if key == "history_length" else values if len(values) > 1 else values[0]


def recorded_terms(model: ModelFile) -> dict[str, Section]:
    """What the metadata says of each observation, under the keys that the trainer's own configuration has."""
    entries: dict[str, Section] = {name: {} for name in model.metadata["observation_names"].split(",")}
    for key in _PER_TERM:
        text = model.metadata.get(f"observation_terms_{key}")
        if text:
            parts = text.split(",")
            if len(parts) != len(entries):
                raise InputError(
                    f"{model.path}: observation_terms_{key} has {len(parts)} entries, for {len(entries)} terms"
                )
            for entry, part in zip(entries.values(), parts, strict=True):
                entry[key] = _value(key, part, model.path)
    return entries


def _scan(entry: Section, document: Section, draft: Draft) -> Section:
    params = entry.get("params") or {}
    sensors = (document.get("scene") or {}).get("sensors") or ()
    scanner = next((each for each in sensors if each.get("name") == params.get("sensor_name")), None)
    if scanner is None:
        draft.notes.append(
            "The height scan is taken to be the stock one, of 1.6 m by 1 m. A params/env.yaml would say."
        )
    scanner = scanner or _STOCK_SCANNER
    if scanner["ray_alignment"] != "yaw" or "resolution" not in scanner["pattern"]:
        raise InputError(f"{draft.source}: only a grid height scanner that turns with the yaw alone is supported")
    return managers.grid_scan(entry, scanner["pattern"], [0, 0], params.get("offset", 0.0), draft.source)


def _term(name: str, entry: Section, group: Section, document: Section, draft: Draft) -> Section:
    kind = _TERMS[name]
    params = entry.get("params") or {}
    under = f"observations.{name}"
    (functions, known) = _FUNCTIONS[kind]
    function = last_name(entry.get("func", ""))
    draft.unread += managers.unread_of_term(entry, known, under)
    draft.unread += [f"{under}.func"] * (function not in ("", *functions.split()))
    if kind.startswith("joint") and managers.selected(params.get("asset_cfg") or {}, draft.names or []) != draft.names:
        draft.unread.append(f"{under}.params.asset_cfg")
    term = _scan(entry, document, draft) if kind == "map" else {"term": kind} | managers.shaping(entry)
    if kind == "gait_phase":
        term |= {"period_s": params.get("period"), "still_below": STILL_BELOW}
    if kind == "base_lin_vel" and function != "base_lin_vel":  # a velocimeter at the IMU's site
        term |= {"point_m": draft.robot.imu_m}
    if kind == "velocity_command" and (command := (document.get("commands") or {}).get(params.get("command_name"))):
        draft.commands = command_ranges(command["ranges"])
    return term | managers.frames(entry, group)


def _columns(model: ModelFile, names: list[str], flags: Flags) -> Section:
    path = model.path
    columns = {
        key: per_joint(numbers(model.metadata[name], f"{path}: {name}"), name, path, len(names))
        for key, name in _COLUMNS.items()
    }
    for gain in ("kp", "kd"):
        kinds = [name.partition("_")[2] for name in names]
        if len(set(zip(kinds, columns[gain], strict=True))) > len(set(kinds)) and not getattr(flags, gain):
            raise InputError(
                f"{path}: its {_COLUMNS[gain]} differs between legs, "
                f"so it may be in an older exporter's actuator order. Give --{gain}."
            )
    if set(columns["kp"]) == {1} and not any(columns["kd"]):  # a motor's own gain, where the PD ran in Python
        columns |= {gain: [None] * len(names) for gain in ("kp", "kd")}
    return columns


def _apply_action(action: Section, draft: Draft, flags: Flags) -> None:
    names = draft.names or []
    draft.unread += unread(action, _ACTION_KEYS, "actions.joint_pos.")
    if managers.selected(action, names, "actuator_names") != names:
        draft.unread.append("actions.joint_pos.actuator_names")
    draft.columns["target_clip_rad"] = [for_joint(action.get("clip"), name) for name in names]
    if not action.get("use_default_offset", True):
        draft.columns["action_offset_rad"] = [for_joint(action.get("offset"), name, 0.0) for name in names]
    draft.columns |= smoothing(action, flags.period or draft.period_s or 0, len(names))


def read(path: Path, document: Section, model: ModelFile, flags: Flags) -> Draft:
    """`document` is the env.yaml at `path`, or is empty."""
    if not describes_itself(model):
        raise InputError(
            f"{path}: it is mjlab's, and {model.path.name} lacks mjlab's metadata. "
            "Put the ONNX file that the run wrote in its folder, or state the layout with --preset and --terms."
        )
    names = joint_names(model)
    robot = robot_with(names, "joint_names", model.path)
    draft = Draft(path, "mjlab ONNX metadata", names, _columns(model, names, flags), [], robot=robot)
    known = (*_COLUMNS.values(), *_HARMLESS_METADATA, *(f"observation_terms_{key}" for key in _PER_TERM))
    draft.unread += unread(model.metadata, ("joint_names", "observation_names", *known))
    draft.files = dict.fromkeys([*draft.unread, "default_rad"], model.path) | {"obs_groups": path.parent / "agent.yaml"}
    step_s = ((document.get("sim") or {}).get("mujoco") or {}).get("timestep")
    if step_s:
        draft.period_s = step_s * document["decimation"]
    actions = document.get("actions") or {}
    groups = document.get("observations") or {}
    draft.unread += unread(actions, "joint_pos", "actions.")
    _apply_action(actions.get("joint_pos") or {}, draft, flags)

    group = groups.get("actor") or groups.get("policy") or {}
    configured = group.get("terms") or group
    recorded = recorded_terms(model)
    entries = {name: entry | (configured.get(name) or {}) for name, entry in recorded.items()}
    draft.unread += unread(
        group, [*managers.GROUP_KEYS.split(), "terms", "nan_policy", "nan_check_per_term", *entries], "observations."
    )
    if not any(entries.values()):
        draft.notes.append("This export records no scales, clips or history, so there are none.")
    terms = [_term(name, entry, group, document, draft) for name, entry in entries.items() if draft.knows(name, _TERMS)]
    draft.inputs = [{"terms": terms, "history_grouping": managers.grouping(group, list(entries.values()), path)}]
    agent = managers.agent_beside(path) if document else {}
    draft.unread += ["obs_groups"] * (managers.actor_groups(agent, "actor") not in (["actor"], ["policy"]))
    return managers.apply_agent(draft, agent)
