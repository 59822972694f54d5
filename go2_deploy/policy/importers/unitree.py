"""The `deploy.yaml` of unitree_rl_lab and unitree_rl_mjlab."""

from functools import partial
from pathlib import Path

import numpy as np

from go2_deploy.errors import InputError
from go2_deploy.policy.importers import managers, mjlab
from go2_deploy.policy.importers.draft import (
    FILTER_KEY,
    Draft,
    Section,
    command_ranges,
    names_by_motor,
    per_joint,
    robot_with,
    smoothing,
    unread,
)
from go2_deploy.policy.model_file import ModelFile
from go2_deploy.robots.catalogue import Robot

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
_KEYS = (
    "joint_ids_map step_dt stiffness damping default_joint_pos commands actions observations history_length use_encoder"
)
_ACTION_KEYS = f"scale offset clip joint_ids joint_names {FILTER_KEY}"
_TERM_KEYS = "params scale clip history_length"
_PARAMS = "asset_cfg command_name action_name"


def _require_all_joints(ids: object, what: str, path: Path, count: int) -> None:
    if ids not in (None, list(range(count))):
        raise InputError(
            f"{path}: {what} uses the joints {ids}. Only all {count}, in the policy's order, are supported."
        )


def _input(group: Section, under: str, from_mjlab: bool, draft: Draft) -> Section:
    terms = []
    scale_first = False
    path = draft.source
    for name, entry in group.items():
        if name == "scale_first":  # it holds for the terms after it
            scale_first = entry
        elif name != "use_gym_history" and draft.knows(name, _TERMS):
            params = entry.get("params") or {}
            scale = entry.get("scale") or [1.0]
            _require_all_joints((params.get("asset_cfg") or {}).get("joint_ids"), name, path, draft.joint_count)
            term = {"term": _TERMS[name], "scale": scale, "history": entry.get("history_length") or 1}
            term |= {"clip": entry["clip"], "clip_first": not scale_first} if entry.get("clip") else {}
            if name == "gait_phase":
                term |= {"period_s": params.get("period"), "still_below": mjlab.STILL_BELOW * from_mjlab}
            if name == "base_lin_vel" and from_mjlab:
                term |= {"point_m": draft.robot.imu_m}
            draft.unread += unread(entry, _TERM_KEYS, f"{under}{name}.")
            draft.unread += unread(params, _PARAMS + " period" * (name == "gait_phase"), f"{under}{name}.params.")
            terms.append(term)
    return {"terms": terms}


def _stacked(described: Section, depth: int, path: Path) -> Section:
    """A top-level `history_length` stacks whole frames, as HIMLoco does."""
    if any(term["history"] not in (1, depth) for term in described["terms"]):
        raise InputError(f"{path}: history_length is {depth} at the top, and a term has another")
    terms = [term | {"history": depth} for term in described["terms"]]
    return described | {
        "terms": terms,
        "history_grouping": "frame",
        "history_order": "newest_first",
        "history_start": "zeros",
    }


def _require_as_trained(terms: list[Section], model: ModelFile, path: Path) -> None:
    """With mjlab, deploy.yaml is written by hand, and the model says what it was trained with."""
    for term, (name, entry) in zip(terms, mjlab.recorded_terms(model).items(), strict=False):
        given = {"scale": term["scale"], "history_length": term["history"]}
        for key in given.keys() & entry.keys():
            if not np.allclose(given[key], entry[key] or 1, atol=1e-3):
                raise InputError(
                    f"{path}: the {key} of {name} is {given[key]}, but {model.path.name} was trained with {entry[key]}"
                )
        if entry.get("clip") and "clip" not in term:
            term |= {"clip": entry["clip"], "clip_first": True}


def _groups(document: Section) -> dict[str | None, Section]:
    observations = document["observations"]
    grouped = not any("params" in entry for entry in observations.values() if isinstance(entry, dict))
    return dict(observations) if grouped else {None: observations}


def observed_names(document: Section) -> list[str]:
    return [name for group in _groups(document).values() for name in group]


def _by_motor(values: object, key: str, names: list[str], robot: Robot, path: Path) -> list[object]:
    """From a list in the SDK's order, which may end with the last motor that is used."""
    motors = [robot.joints.index(name) for name in names]
    is_short = isinstance(values, list) and len(values) == max(motors) + 1
    listed = per_joint(values, key, path, max(motors) + 1 if is_short else len(robot.joints))
    return [listed[motor] for motor in motors]


def read(path: Path, document: Section, model: ModelFile) -> Draft:
    robot = robot_with(document["joint_ids_map"], "joint_ids_map", path)
    names = names_by_motor(document["joint_ids_map"], "joint_ids_map", path, robot.joints)
    each_joint = partial(per_joint, source=path, count=len(names))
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
    _require_all_joints(action.get("joint_ids"), "the action", path, len(names))
    columns = {
        "default_rad": each_joint(document["default_joint_pos"], "default_joint_pos"),
        "action_scale": each_joint(action["scale"], "the action's scale"),
        "action_offset_rad": each_joint(action.get("offset") or 0.0, "the action's offset"),
        "target_clip_rad": each_joint(action.get("clip"), "the action's clip"),
    }
    for gain, key in (("kp", "stiffness"), ("kd", "damping")):  # these alone are in the SDK's order
        columns[gain] = _by_motor(document[key], key, names, robot, path)

    stated = (each.get("ranges") or {} for each in (document.get("commands") or {}).values())
    ranges = next((each for each in stated if "lin_vel_x" in each), None)
    kind = f"{'unitree_rl_mjlab' if from_mjlab else 'unitree_rl_lab'} deploy.yaml"
    period_s = document["step_dt"]
    draft = Draft(
        path,
        kind,
        names,
        columns | smoothing(action, period_s, len(names)),
        [],
        period_s,
        ranges and command_ranges(ranges),
        robot=robot,
    )
    draft.unread = unread(document, _KEYS) + unread(action, _ACTION_KEYS, "actions.JointPositionAction.")
    draft.has_encoder = bool(document.get("use_encoder"))
    for name, command in (document.get("commands") or {}).items():
        draft.unread += unread(command, "ranges", f"commands.{name}.")

    groups = _groups(document)
    by_frame = any(group.get("use_gym_history") for group in groups.values())
    for name, group in groups.items():
        described = _input(group, f"observations.{name}." if name else "observations.", from_mjlab, draft)
        described |= {"history_grouping": "frame" if by_frame else "term"} | ({"name": name} if name else {})
        depth = document.get("history_length") or 1
        draft.inputs.append(_stacked(described, depth, path) if depth > 1 else described)
    if from_mjlab and not draft.unknown_terms:
        _require_as_trained(draft.inputs[0]["terms"], model, path)
    return managers.apply_agent(draft, managers.agent_beside(path))
