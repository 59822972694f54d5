"""Lays the flags over a draft, and says what is still missing."""

import math
import shlex
from pathlib import Path

from go2_deploy.errors import InputError, warn
from go2_deploy.policy.bundle import IMPORTED
from go2_deploy.policy.description import OF_EACH_JOINT, Description, usual_size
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
from go2_deploy.policy.poses import out_of_range
from go2_deploy.robots.catalogue import ROBOTS

ACTION_DELAY_S = 0.004
"""Time for inference. Published policies trained with none tolerate this, but some not 10 ms."""
_CAUTIOUS_COMMANDS = "1,0.4,1"
_CLOCKS = ("gait_phase", "leg_phase")


def _joints(draft: Draft, flags: Flags, missing: list[str]) -> list[Section]:
    reorder = flags.joint_order and not draft.is_reordered
    names = draft.names
    count = draft.joint_count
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
        text = getattr(flags, flag)
        if text:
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
    return layout.as_stated(draft.inputs, flags.terms, flags.history, draft.robot)


def _require_known_terms(draft: Draft, flags: Flags) -> None:
    names = ", ".join(f"'{name}'" for name in draft.unknown_terms)
    if names and not flags.terms:
        raise InputError(
            f"{draft.source}: the observation term {names} is not one that the controller has. "
            f"If it can be made of these, state the whole observation with --terms: {', '.join(layout.TERMS)}."
        )
    if names:
        draft.notes.append(f"--terms is taken to stand for the source's {names} too.")


def _unapplied(draft: Draft, keys: list[str], flags: Flags) -> InputError:
    by_file: dict[Path, list[str]] = {}
    for key in keys:
        by_file.setdefault(draft.files.get(key, draft.source), []).append(key)
    lines = [
        f"{path}: it has {', '.join(its)}, which could change how the policy behaves, and cannot be applied."
        for path, its in by_file.items()
    ]
    listed = shlex.quote(",".join([*flags.ignored, *keys]))
    return InputError("\n".join([*lines, f"If you know that none of that matters, give --ignore {listed}"]))


def _require_all_read(draft: Draft, flags: Flags) -> None:
    def named(key: str, by: str) -> bool:
        return f".{key}".endswith(f".{by}")

    keys = list(dict.fromkeys(draft.unread))
    left = [key for key in keys if not any(named(key, by) for by in flags.ignored)]
    if left:
        raise _unapplied(draft, left, flags)
    draft.notes += [f"Ignored {key}, as you asked." for key in keys]
    for by in flags.ignored:
        if not any(named(key, by) for key in keys):
            warn(f"--ignore {by} has no effect, since {draft.source} has no such key that is not applied.")


def require_possible_pose(description: Description, stated_by: Path | str) -> None:
    robot = ROBOTS[description.robot]
    pose_rad = {joint.name: joint.default_rad for joint in description.joints}
    held_rad = {joint.name: joint.default_rad for joint in description.held_joints}
    faults = out_of_range(robot, pose_rad | held_rad)
    if not faults:
        return
    remedy = "Give the pose with --default-pose, or the joints' order with --joint-order."
    for order, joints in robot.joint_orders.items():
        reread_rad = dict(zip([name for name in joints if name in pose_rad], pose_rad.values(), strict=True))
        if not out_of_range(robot, reread_rad | held_rad):
            title = "the motors' order" if order == "sdk" else f"the order {order}"
            values = ",".join(f"{reread_rad[name]:g}" for name in pose_rad)
            remedy = (
                f"The values fit when they are read in {title}. If only they are in that order, give "
                f"--default-pose={values}, and check the gains' order. "
                f"If the policy is too, give --joint-order {order}."
            )
            break
    raise InputError(f"{stated_by}: the {robot.title} cannot take this default pose, since {faults[0]}. {remedy}")


def complete(draft: Draft, flags: Flags) -> Section:
    """All of a `deploy.yaml` but the tensors' names."""
    if flags.robot and flags.robot != draft.robot.name:
        what = f"--preset {flags.preset}" if flags.preset else f"{draft.source}: it"
        raise InputError(f"{what} is for the {draft.robot.title}, and not for --robot {flags.robot}")
    _require_known_terms(draft, flags)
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
    held = len(draft.robot.joints) - len(joints)
    if held:
        draft.notes.append(
            f"It drives {len(joints)} of the {draft.robot.title}'s joints, and the other {held} are held."
        )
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
        "about": f"{IMPORTED} {draft.kind}.",
        "period_s": round(period_s, 9) if isinstance(period_s, float) and math.isfinite(period_s) else period_s,
        "action_delay_s": ACTION_DELAY_S,
        "robot": draft.robot.name,
        "joints": joints,
        "held_joints": draft.held_joints,
        "commands": commands,
        "inputs": inputs,
    }
