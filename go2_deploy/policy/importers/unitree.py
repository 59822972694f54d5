"""The `deploy.yaml` of unitree_rl_lab and unitree_rl_mjlab."""

from pathlib import Path

from go2_deploy.errors import InputError
from go2_deploy.policy.importers import mjlab
from go2_deploy.policy.importers.draft import Draft, Section, command_ranges, known_term, names_by_motor, per_joint
from go2_deploy.policy.model_file import ModelFile
from go2_deploy.robots.go2.joints import JOINTS

_TERMS = {
    "base_lin_vel": "base_lin_vel",
    "base_ang_vel": "base_ang_vel",
    "projected_gravity": "projected_gravity",
    "velocity_commands": "velocity_command",
    "keyboard_velocity_commands": "velocity_command",
    "gait_phase": "gait_phase",
    "joint_pos_rel": "joint_pos",
    "joint_vel_rel": "joint_vel",
    "last_action": "last_action",
}


def _require_all_joints(ids: object, what: str, path: Path) -> None:
    if ids not in (None, list(range(len(JOINTS)))):
        raise InputError(f"{path}: {what} uses the joints {ids}. Only all 12, in the policy's order, are supported.")


def _input(group: Section, by_frame: bool, still_below: float, path: Path) -> Section:
    terms, scale_first = [], False
    for name, entry in group.items():
        if name == "scale_first":  # it holds for the terms after it
            scale_first = entry
        elif name != "use_gym_history":
            params, scale = entry.get("params") or {}, entry.get("scale") or [1.0]
            _require_all_joints((params.get("asset_cfg") or {}).get("joint_ids"), name, path)
            term = {"term": known_term(name, _TERMS, path), "scale": scale, "history": entry.get("history_length") or 1}
            term |= {"clip": entry["clip"], "clip_first": not scale_first} if entry.get("clip") else {}
            terms.append(
                term | ({"period_s": params.get("period"), "still_below": still_below} if name == "gait_phase" else {})
            )
    return {"terms": terms, "history_grouping": "frame" if by_frame else "term"}


def read(path: Path, document: Section, model: ModelFile) -> Draft:
    names = names_by_motor(document["joint_ids_map"], "joint_ids_map", path)
    from_mjlab = mjlab.describes_itself(model)
    if from_mjlab and mjlab.joint_names(model) != names:
        raise InputError(
            f"{path}: joint_ids_map gives the order {names}, "
            f"but {model.path.name} was trained with {mjlab.joint_names(model)}"
        )
    if list(document["actions"]) != ["JointPositionAction"]:
        raise InputError(
            f"{path}: the actions are {list(document['actions'])}, and only one JointPositionAction is supported"
        )
    action = document["actions"]["JointPositionAction"]
    _require_all_joints(action.get("joint_ids"), "the action", path)
    columns = {
        "default_rad": per_joint(document["default_joint_pos"], "default_joint_pos", path),
        "action_scale": per_joint(action["scale"], "the action's scale", path),
        "action_offset_rad": per_joint(action.get("offset") or 0.0, "the action's offset", path),
        "target_clip_rad": per_joint(action.get("clip"), "the action's clip", path),
    }
    for gain, key in (("kp", "stiffness"), ("kd", "damping")):  # these alone are in the SDK's order
        columns[gain] = [per_joint(document[key], key, path)[JOINTS.index(name)] for name in names]

    observations = document["observations"]
    grouped = not any("params" in entry for entry in observations.values() if isinstance(entry, dict))
    groups = observations if grouped else {None: observations}
    by_frame = any(group.get("use_gym_history") for group in groups.values())
    still_below = mjlab.STILL_BELOW if from_mjlab else 0.0
    inputs = [
        _input(group, by_frame, still_below, path) | ({"name": name} if name else {}) for name, group in groups.items()
    ]
    ranges = next((each.get("ranges") for each in (document.get("commands") or {}).values()), None)
    kind = f"{'unitree_rl_mjlab' if from_mjlab else 'unitree_rl_lab'} deploy.yaml"
    return Draft(path, kind, names, columns, inputs, document["step_dt"], ranges and command_ranges(ranges))
