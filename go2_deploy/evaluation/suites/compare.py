"""Holds new results against stored ones. Only a change that chance does not explain is a regression."""

import math
from pathlib import Path

from go2_deploy.base import effects
from go2_deploy.base.places import Route
from go2_deploy.base.settings import load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.errors import InputError, warn
from go2_deploy.evaluation.suites.naming import by_value
from go2_deploy.evaluation.suites.results_file import opened
from go2_deploy.evaluation.suites.statistics import chance_of_so_few
from go2_deploy.evaluation.suites.summary import Row, pooled
from go2_deploy.robots.go2.joints import LEGS

SIGNIFICANCE = 0.05
_STANDARD_ERRORS = 4.0
MATTERS = {
    "speed_share": 0.05,
    "yaw_rate_share": 0.05,
    "kicks_per_m": 0.5,
    "body_contact_share": 0.01,
    "drift_m": 0.02,
    "stopping_distance_m": 0.1,
}
"""The least worsening of each metric that counts."""


_BEFORE_ITS_KEY = {"sim.motors": "ideal"}
"""What held in results that lack the key, where that is not today's default."""

_NO_FLAW = {"sim.payload_kg": 0, "sim.command_delay_s": 0, "sim.motor_strength": dict.fromkeys(LEGS, 1)}
"""Released results spell these out where they were left unstated."""

Baseline = dict[tuple[str, str], Row]
"""The stored summary of each policy and condition."""


def _matched(conditions: list[Row], stored: list[Row]) -> dict[str, Row]:
    """The stored condition for each of ours that has one."""
    exact = {each["name"]: each for each in stored}
    ours = {each["name"] for each in conditions}
    respelled = {by_value(name): each for name, each in exact.items() if name not in ours}
    found = {each["name"]: exact.get(each["name"]) or respelled.get(by_value(each["name"])) for each in conditions}
    return {name: each for name, each in found.items() if each}


def _pairs(policies: list[str], matched: dict[str, Row], before: list[Row]) -> Baseline:
    """A stored result with one policy stands for any policy; otherwise names must match."""
    lone = len({row["policy"] for row in before}) == 1
    ours = {each["name"]: name for name, each in matched.items()}
    return {
        (policy, ours[row["condition"]]): row
        for policy in policies
        for row in before
        if row["condition"] in ours and (lone or row["policy"] == policy)
    }


def _differences(header: Row, stored: Row, matched: dict[str, Row], place: Place) -> list[str]:
    """The differences, other than the policy and the program, that could explain a change in the results."""
    defaults = effects.by_key(load_settings().model_dump(mode="json"))
    found = []
    same_mujoco = header["versions"]["mujoco"] == stored["versions"]["mujoco"]
    for now in header["conditions"]:
        before = matched.get(now["name"])
        if before:
            new = effects.by_key(now["settings"])
            old = defaults | _BEFORE_ITS_KEY | effects.by_key(before["settings"])
            old |= {key: None for key, none in _NO_FLAW.items() if old[key] == none and new[key] is None}
            changed = (key for key in new if new[key] != old[key] and effects.takes_effect(key, place))
            found += [f"{key} ({old[key]}, now {new[key]})" for key in changed]
            if any(now["command"].get(key) != value for key, value in before["command"].items()):
                found.append(f"the command of '{now['name']}'")
            if now["route"] != before.get("route", Route().model_dump(mode="json")):
                found.append(f"the route of '{now['name']}'")
            if same_mujoco and now["scene_sha256"] != before["scene_sha256"]:
                found.append(f"the scene or robot of '{now['scene']['name']}'")
    found += [f"the mode ({stored['mode']}, now {header['mode']})"] * (stored["mode"] != header["mode"])
    found += ["--like-hardware"] * (stored.get("like_hardware", False) != header["like_hardware"])
    return list(dict.fromkeys(found))


def load_baseline(path: Path, header: Row, place: Place) -> Baseline:
    policies = [each["name"] for each in header["policies"]]
    with opened(path) as stored:
        matched = _matched(header["conditions"], stored["conditions"])
        pairs = _pairs(policies, matched, stored["summary"]["by_condition"])
        pooled(list(pairs.values()))  # raises here if a stored row lacks a key
        differences = _differences(header, stored, matched, place)
    if not pairs:
        raise InputError(f"{path}: it has no policy and condition in common with this suite")
    if differences:
        warn(f"{path}: the baseline differs from this run in {'; '.join(differences)}.")
    wanted = len(policies) * len(header["conditions"])
    if wanted > len(pairs):
        warn(f"{path}: the baseline lacks {wanted - len(pairs)} of this run's {wanted} rows, which go unchecked.")
    return pairs


def _fewer_passes(now: Row, before: Row) -> list[str]:
    if chance_of_so_few(now["passed"], now["runs"], before["passed"], before["runs"]) >= SIGNIFICANCE:
        return []
    return [f"{now['passed']} of {now['runs']} passed, against {before['passed']} of {before['runs']}"]


def clearly_worse(row: Row, other: Row, name: str, least: float) -> bool:
    ideal = 1.0 if name in ("speed_share", "yaw_rate_share") else 0.0
    error = math.sqrt(sum(each["deviation"][name] ** 2 / max(each["runs"] - 1, 1) for each in (row, other)))
    return bool(
        abs(row["mean"][name] - ideal) - abs(other["mean"][name] - ideal) > max(least, _STANDARD_ERRORS * error)
    )


def _worse_metrics(now: Row, before: Row) -> list[str]:
    return [
        f"{name} went from {before['mean'][name]:.3g} to {now['mean'][name]:.3g}"
        for name in sorted(MATTERS.keys() & now["mean"].keys() & before["mean"].keys())
        if clearly_worse(now, before, name, MATTERS[name])
    ]


def regressions(rows: list[Row], baseline: Baseline) -> list[str]:
    found = []
    for policy in dict.fromkeys(policy for policy, _ in baseline):
        pairs = [
            (row, baseline[policy, row["condition"]])
            for row in rows
            if row["policy"] == policy and (policy, row["condition"]) in baseline
        ]
        for now, before in pairs:
            found += [
                f"{policy}, {now['condition']}: {change}"
                for change in _fewer_passes(now, before) + _worse_metrics(now, before)
            ]
        overall = _fewer_passes(pooled([now for now, _ in pairs]), pooled([before for _, before in pairs]))
        found += [f"{policy}, overall: {change}" for change in overall]
    return found
