"""Lays the flags over a draft, and says what is still missing."""

import math

from go2_deploy.errors import InputError, warn
from go2_deploy.policy.description import OF_EACH_JOINT, usual_size
from go2_deploy.policy.importers import layout
from go2_deploy.policy.importers.draft import (
    Draft,
    Flags,
    Section,
    commands_within,
    joint_order,
    legs_of,
    numbers,
    per_joint,
)

ACTION_DELAY_S = 0.004
"""Time for inference. Published policies trained with none tolerate this, but some not 10 ms."""
_CAUTIOUS_COMMANDS = "1,0.4,1"
_CLOCKS = ("gait_phase", "leg_phase")


def _joints(draft: Draft, flags: Flags, missing: list[str]) -> list[Section]:
    reorder = flags.joint_order and not draft.kind.startswith("Isaac")  # Isaac Lab's importer applies the flag itself
    names, count = draft.names, draft.joint_count
    if reorder:
        names = joint_order(flags.joint_order or "", draft.robot)
        if draft.held_joints and len(names) > count:
            names = [name for name in names if name in draft.robot.leg_joints]
        names = per_joint(names, "--joint-order", "flags", count)
    if names is None:
        missing.append("the joint order (--joint-order urdf for legged_gym and Menagerie, or sdk, isaac, or the names)")
    columns = dict(draft.columns)
    if draft.values_go_with_names and draft.names and names and sorted(names) == sorted(draft.names):
        columns = {key: [values[draft.names.index(name)] for name in names] for key, values in columns.items()}
    for key, flag in (("default_rad", "default_pose"), ("kp", "kp"), ("kd", "kd"), ("action_scale", "action_scale")):
        option = f"--{flag.replace('_', '-')}"
        if text := getattr(flags, flag):
            columns[key] = per_joint(numbers(text, option), "it", option, count)
        elif None in columns[key]:
            missing.append(f"each joint's {key} ({option})")
    if columns.get("action_offset_rad") == draft.columns["default_rad"]:
        del columns["action_offset_rad"]
    return [{"name": name} | {key: values[j] for key, values in columns.items()} for j, name in enumerate(names or [])]


def _tidy(term: Section, legs: list[str], draft: Draft, flags: Flags, missing: list[str]) -> Section:
    scale = term.get("scale")
    size = draft.joint_count if term["term"] in OF_EACH_JOINT else usual_size(term["term"], draft.robot)
    if isinstance(scale, list) and len(scale) == size and scale == scale[:1] * len(scale):
        term = term | {"scale": scale[0]}
    if term["term"] == "foot_contact" and len(legs) == len(draft.robot.legs):
        term = term | {"legs": legs}
    if term["term"] in _CLOCKS:
        term = term | {"period_s": flags.gait_period or term["period_s"]}
        missing += ["the gait clock's period (--gait-period)"] * (term["period_s"] is None)
    return term


def _inputs(draft: Draft, flags: Flags) -> list[Section]:
    if len(draft.inputs) > 1 and (flags.terms or flags.history):
        raise InputError(f"{draft.source}: it describes several inputs, and --terms and --history are for one")
    first, *rest = draft.inputs
    first = layout.with_terms(first, flags.terms) if flags.terms else first
    return [layout.with_history(first, flags.history) if flags.history else first, *rest]


def _require_all_read(draft: Draft, flags: Flags) -> None:
    def named(key: str, by: str) -> bool:
        return f".{key}".endswith(f".{by}") or key.endswith(f" {by}")

    keys = list(dict.fromkeys(draft.unread))
    if left := [key for key in keys if not any(named(key, by) for by in flags.ignore)]:
        raise InputError(
            f"{draft.source}: it has {', '.join(left)}, which could change how the policy behaves, "
            "and cannot be applied. "
            f"If you know that a key does not matter, give --ignore {left[0].split()[-1]}."
        )
    draft.notes += [f"Ignored {key}, as you asked." for key in keys]
    for by in flags.ignore:
        if not any(named(key, by) for key in keys):
            warn(f"--ignore {by} has no effect, since {draft.source} has no such key that is not applied.")


def complete(draft: Draft, flags: Flags) -> Section:
    """All of a `deploy.yaml` but the tensors' names."""
    if flags.robot and flags.robot != draft.robot.name:
        raise InputError(f"{draft.source}: it is for the {draft.robot.title}, and not for --robot {flags.robot}")
    _require_all_read(draft, flags)
    period_s = flags.period or draft.period_s
    missing = ["the control period (--period)"] * (period_s is None)
    joints = _joints(draft, flags, missing)
    legs = legs_of(joint["name"] for joint in joints)
    inputs = [
        each | {"terms": [_tidy(term, legs, draft, flags, missing) for term in each["terms"]]}
        for each in _inputs(draft, flags)
    ]
    if missing:
        remedy = ". --preset legged_gym gives usual values, and --search tries others." * (
            "gains" in draft.left_open and not flags.preset
        )
        remedy = remedy or ". --search can find the joint order." * (not joints and "joint_order" in draft.left_open)
        raise InputError(f"{draft.source} does not give {'; '.join(dict.fromkeys(missing))}{remedy}")
    if "terms" in draft.left_open and not (flags.terms or flags.preset):
        draft.notes.append(
            "The file does not give the terms' order, so it is the stock script's; --terms gives another."
        )
    if flags.gait_period and not any(term["term"] in _CLOCKS for each in inputs for term in each["terms"]):
        warn(f"--gait-period has no effect, since {draft.source} observes no gait clock.")
    commands = draft.commands
    if flags.max_command or commands is None:
        limits = numbers(flags.max_command or _CAUTIOUS_COMMANDS, "--max-command")
        commands = commands_within(limits, f"--max-command {flags.max_command}")
        if not flags.max_command:
            draft.notes.append(
                f"The source gives no command range, so it is {_CAUTIOUS_COMMANDS}; --max-command gives another."
            )
    return {
        "format": 1,
        "about": f"Imported from {draft.kind}.",
        "period_s": round(period_s, 9) if isinstance(period_s, float) and math.isfinite(period_s) else period_s,
        "action_delay_s": ACTION_DELAY_S,
        "robot": draft.robot.name,
        "joints": joints,
        "held_joints": draft.held_joints,
        "commands": commands,
        "inputs": inputs,
    }
