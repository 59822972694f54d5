"""What Isaac Lab and mjlab share: their observation managers, their joint patterns and their agent's file."""

import re
from pathlib import Path
from typing import Any

from go2_deploy.errors import InputError
from go2_deploy.policy.importers.draft import Draft, Section, height_scan, symmetric, unread
from go2_deploy.policy.importers.tagged_yaml import read_tagged

GROUP_KEYS = "concatenate_terms concatenate_dim enable_corruption history_length flatten_history_dim history_order"
_TERM_KEYS = (
    "func params noise clip scale history_length flatten_history_dim delay_min_lag "
    # A delay beyond the least is drawn at random, and a real robot brings its own.
    "delay_max_lag delay_per_env delay_hold_prob delay_update_period delay_per_env_phase"
)


def last_name(dotted: Any) -> str:
    """Of a function or a class, however it was dumped."""
    return re.split("[:.]", str(dotted))[-1]


def for_joint(value: Any, name: str, default: Any = None) -> Any:
    """These trainers take one value for all joints, or a value for each regular expression."""
    if not isinstance(value, dict):
        return default if value is None else value
    return next((each for pattern, each in value.items() if re.fullmatch(pattern, name)), default)


def selected(selector: Section, articulation: list[str], key: str = "joint_names") -> list[str]:
    if not selector.get(key) and isinstance(ids := selector.get("joint_ids"), list):
        return [articulation[index] for index in ids]
    patterns = selector.get(key) or [".*"]
    patterns = [patterns] if isinstance(patterns, str) else patterns
    if selector.get("preserve_order"):
        return [name for pattern in patterns for name in articulation if re.fullmatch(pattern, name)]
    return [name for name in articulation if any(re.fullmatch(pattern, name) for pattern in patterns)]


def unread_of_term(entry: Section, params: str, under: str) -> list[str]:
    return unread(entry, _TERM_KEYS, f"{under}.") + unread(entry.get("params") or {}, params, f"{under}.params.")


def shaping(entry: Section) -> Section:
    """A term is clipped, and then scaled."""
    clip = {"clip": entry["clip"], "clip_first": True} if entry.get("clip") else {}
    return {"scale": 1.0 if entry.get("scale") is None else entry["scale"]} | clip


def frames(entry: Section, group: Section) -> Section:
    depth = (entry.get("history_length") if group.get("history_length") is None else group["history_length"]) or 1
    lag = entry.get("delay_min_lag") or 0
    return {"ages": list(range(lag + depth - 1, lag - 1, -1))} if lag else {"history": depth}


def grouping(group: Section, entries: list[Section], path: Path) -> str:
    """Histories that are not flattened are joined frame by frame."""
    if not group.get("concatenate_terms", True) or group.get("concatenate_dim", -1) != -1:
        raise InputError(f"{path}: its concatenate_terms or concatenate_dim does not give one vector")
    owners = entries if group.get("history_length") is None else [group]
    flat = {each.get("flatten_history_dim", True) for each in owners if each.get("history_length")}
    if len(flat) > 1:
        raise InputError(f"{path}: its terms differ in flatten_history_dim")
    by_time = group.get("history_order") == "time" and group.get("history_length")
    return "frame" if flat == {False} or by_time else "term"


def grid_scan(entry: Section, pattern: Section, centre_m: list[float], offset_m: float, path: Path) -> Section:
    if list(pattern.get("direction") or (0, 0, -1)) != [0, 0, -1]:
        raise InputError(f"{path}: its height scanner's direction is not straight down")
    cells_x, cells_y = (int(size / pattern["resolution"] + 1e-6) + 1 for size in pattern["size"])
    # A size that is no multiple of the resolution falls short at the far end.
    centre_m = [
        offset + round((cells - 1) * pattern["resolution"] - size, 9) / 2
        for offset, cells, size in zip(centre_m, (cells_x, cells_y), pattern["size"], strict=False)
    ]
    layout = {
        "cells_x": cells_x,
        "cells_y": cells_y,
        "cell_m": pattern["resolution"],
        "centre_m": centre_m,
        "fastest": pattern.get("ordering", "xy")[0],
    }
    return height_scan(layout, offset_m, entry.get("clip"), shaping(entry)["scale"])


def agent_beside(path: Path) -> Section:
    beside = path.with_name("agent.yaml")
    return read_tagged(beside) if beside.is_file() else {}


def actor_groups(agent: Section, default: str) -> list[str]:
    groups = agent.get("obs_groups") or {}
    return list(groups.get("student") or groups.get("actor") or groups.get("policy") or [default])


def observed_names(document: Section, agent: Section) -> list[str]:
    """The functions behind the actor's terms, with the class of each command and the kinds of each picture."""
    groups = document["observations"]
    names = []
    for group in (groups[name] for name in actor_groups(agent, "actor" if "actor" in groups else "policy")):
        for entry in (group.get("terms") or group).values():
            if isinstance(entry, dict) and "func" in entry:
                params = entry.get("params") or {}
                command = (document.get("commands") or {}).get(params.get("command_name")) or {}
                names += [last_name(entry["func"]), last_name(command.get("class_type", ""))]
                names += [params.get("data_type", "")]
    return names


def apply_agent(draft: Draft, agent: Section) -> Draft:
    """The learner's wrapper clips outside the network. All else in its file is inside it, or only for training."""
    wrapper = (agent.get("params") or {}).get("env") or agent  # rl_games nests it
    clip = symmetric(wrapper.get("clip_actions"))
    if clip:
        draft.columns["action_clip"] = [clip] * draft.joint_count
        draft.notes.append(f"agent.yaml clips the actions to {clip[1]:g}.")
    clip = symmetric(wrapper.get("clip_observations"))
    if clip:
        for term in (term for each in draft.inputs for term in each["terms"]):
            if term.get("clip") or term["term"] == "map":
                draft.unread += ["clip_observations"] * (clip[1] < 100)
                draft.files["clip_observations"] = draft.source.with_name("agent.yaml")
            else:
                term["clip"] = clip
    return draft
