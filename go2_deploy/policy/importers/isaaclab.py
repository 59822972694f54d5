"""Isaac Lab's `params/env.yaml`, of a manager-based environment."""

import re
from pathlib import Path
from typing import Any

from go2_deploy.errors import InputError
from go2_deploy.policy.importers import managers
from go2_deploy.policy.importers.draft import (
    FILTER_KEY,
    Draft,
    Flags,
    Section,
    command_ranges,
    joint_order,
    smoothing,
    unread,
)
from go2_deploy.policy.importers.managers import for_joint, last_name, selected
from go2_deploy.robots.catalogue import G1, GO2, Robot

_TERMS = {
    "base_lin_vel": "base_lin_vel",
    "base_ang_vel": "base_ang_vel",
    "projected_gravity": "projected_gravity",
    "generated_commands": "velocity_command",
    "joint_pos_rel": "joint_pos",
    "joint_vel_rel": "joint_vel",
    "joint_vel": "joint_vel",
    "last_action": "last_action",
    "gait_phase": "gait_phase",
    "height_scan": "map",
}
_PARAMS = {
    "velocity_command": "command_name",
    "last_action": "action_name",
    "gait_phase": "period",
    "map": "sensor_cfg offset",
}
_ACTION_KEYS = (
    f"class_type asset_name debug_vis joint_names preserve_order scale offset use_default_offset clip {FILTER_KEY}"
)
_PD_ACTUATORS = ("ImplicitActuator", "IdealPDActuator", "DCMotor", "DelayedPDActuator", "UnitreeActuator")
"""Beyond their gains and their limit, their keys describe the simulated motor, which the real one replaces."""
_LIMIT_KEYS = ("actuator_effort_limit", "effort_limit", "joint_effort_limit", "effort_limit_sim")
_ORDER_OF = {"physx": "isaac", "mjwarp": "urdf", "newton": "urdf"}


def _robot(asset: Section, flags: Flags, path: Path) -> Robot:
    file = str(asset["spawn"].get("usd_path") or asset["spawn"].get("asset_path") or "")
    if "go2" in file.lower() or flags.assume_go2:
        return GO2
    if re.search(r"(?<![a-z0-9])g1(?![a-z0-9])", file.lower()) or flags.robot == G1.name:
        return G1
    raise InputError(
        f"{path}: its robot is '{Path(file).name}', which looks like another robot. If it is a Go2, add --assume-go2."
    )


def _g1_joints(asset: Section, path: Path) -> list[str]:
    """Those that this G1 has, in the SDK's order."""
    patterns = [pattern for actuator in asset["actuators"].values() for pattern in actuator["joint_names_expr"]]
    foreign = [pattern for pattern in patterns if not selected({"joint_names": pattern}, list(G1.joints))]
    if foreign:
        raise InputError(
            f"{path}: its G1 has the joints {', '.join(foreign)}, which the G1 of {len(G1.joints)} joints lacks. "
            "It is an earlier model, or has hands that the policy drives."
        )
    return selected({"joint_names": list(filter(None, asset.get("joint_sdk_names") or patterns))}, list(G1.joints))


def _in_order(order: str, robot: Robot, asset: Section, path: Path) -> list[str]:
    if robot is GO2 or "," in order:
        return joint_order(order, robot)
    joints = _g1_joints(asset, path)
    if order.lower() != "isaac":
        return [name for name in joint_order(order, robot) if name in joints]
    # PhysX goes by the depth in the tree, so the arms come sooner where the waist has fewer joints.
    depths: dict[str, int] = {}
    for name in joints:
        parent = robot.spec.skeleton.bones[robot.joints.index(name)].parent
        while parent >= 0 and robot.joints[parent] not in depths:
            parent = robot.spec.skeleton.bones[parent].parent
        depths[name] = depths[robot.joints[parent]] + 1 if parent >= 0 else 0
    return sorted(joints, key=depths.__getitem__)


def _articulation(document: Section, robot: Robot, flags: Flags, path: Path) -> tuple[list[str], list[str]]:
    """The joints in the simulator's order, and a note if that is inferred."""
    asset = document["scene"]["robot"]
    stated = asset.get("joint_ordering")
    physics = document["sim"].get("physics")
    if flags.joint_order:
        return _in_order(flags.joint_order, robot, asset, path), []
    if isinstance(stated, list) and len(stated) > 1:
        return stated, []
    if isinstance(physics, dict):
        physics = physics.get("class_type")
    key, engine = ("joint_ordering", stated) if stated else ("sim.physics", physics or "physx")
    found = re.search("|".join(_ORDER_OF), str(engine).lower())
    if not found:
        raise InputError(
            f"{path}: its {key} is '{engine}', whose order of the joints is not known. Give --joint-order."
        )
    how = "PhysX's order, by type" if found[0] == "physx" else "Newton's order, leg by leg"
    note = f"The joints are taken to be in {how}; --joint-order gives another."
    return _in_order(_ORDER_OF[found[0]], robot, asset, path), [note]


def _scan(entry: Section, scene: Section, path: Path) -> Section:
    scanner = scene[entry["params"]["sensor_cfg"]["name"]]
    pattern = scanner["pattern_cfg"]
    offset = scanner["offset"]
    unturned = list(offset.get("rot") or (1, 0, 0, 0)) in ([1, 0, 0, 0], [0, 0, 0, 1])
    by_yaw = scanner.get("attach_yaw_only") or scanner.get("ray_alignment") == "yaw"
    if last_name(pattern["func"]) != "grid_pattern" or not (by_yaw and unturned):
        raise InputError(f"{path}: only a grid height scanner that turns with the yaw alone is supported")
    return managers.grid_scan(entry, pattern, offset["pos"], entry["params"].get("offset", 0.5), path)


def _input(document: Section, groups: list[str], draft: Draft, articulation: list[str]) -> Section:
    path = draft.source
    terms = []
    groupings = set()
    for name in groups:
        group = document["observations"][name]
        entries = {key: entry for key, entry in group.items() if isinstance(entry, dict) and "func" in entry}
        draft.unread += unread(group, [*managers.GROUP_KEYS.split(), *entries], f"observations.{name}.")
        groupings.add(managers.grouping(group, list(entries.values()), path))
        for key, entry in entries.items():
            if not draft.knows(last_name(entry["func"]), _TERMS):
                continue
            kind = _TERMS[last_name(entry["func"])]
            params = entry.get("params") or {}
            draft.unread += managers.unread_of_term(entry, _PARAMS.get(kind, "asset_cfg"), f"observations.{name}.{key}")
            if (
                kind in ("joint_pos", "joint_vel")
                and selected(params.get("asset_cfg") or {}, articulation) != draft.names
            ):
                raise InputError(
                    f"{path}: the observation '{key}' does not have the action's joints in the action's order"
                )
            term = _scan(entry, document["scene"], path) if kind == "map" else {"term": kind} | managers.shaping(entry)
            terms.append(
                term
                | managers.frames(entry, group)
                | ({"period_s": params.get("period")} if kind == "gait_phase" else {})
            )
            if kind == "velocity_command":
                command = document["commands"][params["command_name"]]
                ranges = command.get("limit_ranges") or command.get("ranges") or {}
                if "lin_vel_x" not in ranges:
                    raise InputError(f"{path}: its command '{params['command_name']}' is not a velocity")
                draft.commands = command_ranges(ranges)
    if len(groups) > 1 and "frame" in groupings:
        raise InputError(f"{path}: the actor takes the groups {groups}, and one of them has its history by frame")
    return {"terms": terms, "history_grouping": groupings.pop()}


def _actuator_value(robot: Section, name: str, *keys: str) -> Any:
    for actuator in robot["actuators"].values():
        if name in selected({"joint_names": actuator["joint_names_expr"]}, [name]):
            return next((value for key in keys if (value := for_joint(actuator.get(key), name)) is not None), None)
    return None


def _held(robot: Section, name: str) -> Section:
    """Isaac Lab leaves the target of a joint that no action drives at zero."""
    gains = {"kp": _actuator_value(robot, name, "stiffness"), "kd": _actuator_value(robot, name, "damping")}
    return {"name": name, "default_rad": 0.0} | gains


def _action(document: Section, path: Path) -> tuple[str, Section]:
    actions = [(key, each) for key, each in document["actions"].items() if each]
    if len(actions) != 1 or last_name(actions[0][1]["class_type"]) != "JointPositionAction":
        kinds = [f"{key} ({last_name(each['class_type'])})" for key, each in actions]
        raise InputError(f"{path}: the actions are {kinds}, and only one JointPositionAction is supported")
    return actions[0]


def read(path: Path, document: Section, flags: Flags) -> Draft:
    if list(document) == sorted(document):
        raise InputError(
            f"{path}: its keys have been sorted, so the order of the observation is lost. "
            "Use the file as Isaac Lab wrote it."
        )
    robot = document["scene"]["robot"]
    kind = _robot(robot, flags, path)
    key, action = _action(document, path)
    articulation, notes = _articulation(document, kind, flags, path)
    names = selected(action, articulation)
    period_s = document["sim"]["dt"] * document["decimation"]
    driven = len(set(names) & set(kind.leg_joints))
    if driven != len(kind.leg_joints):
        raise InputError(
            f"{path}: the action drives {driven} of the {len(kind.leg_joints)} joints of the {kind.title}'s legs. "
            "Is it for another robot?"
        )

    columns = {
        "default_rad": [for_joint(robot["init_state"]["joint_pos"], name, 0.0) for name in names],
        "kp": [_actuator_value(robot, name, "stiffness") for name in names],
        "kd": [_actuator_value(robot, name, "damping") for name in names],
        "torque_limit_nm": [_actuator_value(robot, name, *_LIMIT_KEYS) for name in names],
        "action_scale": [for_joint(action["scale"], name, 1.0) for name in names],
        "target_clip_rad": [for_joint(action.get("clip"), name) for name in names],
    } | smoothing(action, period_s, len(names))
    if not action.get("use_default_offset", True):
        columns["action_offset_rad"] = [for_joint(action["offset"], name, 0.0) for name in names]
    draft = Draft(
        path, "Isaac Lab env.yaml", names, columns, [], period_s, unread=unread(action, _ACTION_KEYS, f"actions.{key}.")
    )
    draft.robot = kind
    draft.is_reordered = True
    draft.held_joints = [_held(robot, name) for name in articulation if name not in names]
    if notes and not (action.get("preserve_order") and len(action["joint_names"]) == len(names)):
        draft.notes = notes
        draft.left_open = frozenset({"joint_order"})
    for name, actuator in robot["actuators"].items():
        if last_name(actuator.get("class_type", _PD_ACTUATORS[0])) not in _PD_ACTUATORS:
            draft.unread.append(f"scene.robot.actuators.{name}.class_type")
    if any((robot["init_state"].get("joint_vel") or {}).values()):
        draft.unread.append("scene.robot.init_state.joint_vel")
    agent = managers.agent_beside(path)
    draft.inputs = [_input(document, managers.actor_groups(agent, "policy"), draft, articulation)]
    return managers.apply_agent(draft, agent)
