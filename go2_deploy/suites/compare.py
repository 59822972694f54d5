"""Holds new results against stored ones. Only a change that chance does not explain is a regression."""

import math
from pathlib import Path

from go2_deploy.errors import InputError
from go2_deploy.suites.statistics import chance_of_so_few
from go2_deploy.suites.stored import opened
from go2_deploy.suites.summary import Row, pooled

_SIGNIFICANCE, _STANDARD_ERRORS = 0.05, 4.0
_MATTERS = {
    "speed_share": 0.05,
    "yaw_rate_share": 0.05,
    "kicks_per_m": 0.5,
    "body_contact_share": 0.01,
    "drift_m": 0.02,
    "stopping_distance_m": 0.1,
}
"""The least worsening of each metric that counts."""


def _pairs(policies: list[str], conditions: list[str], before: list[Row]) -> dict[tuple[str, str], Row]:
    """A stored result with one policy stands for any policy; otherwise names must match."""
    lone = len({row["policy"] for row in before}) == 1
    return {
        (policy, row["condition"]): row
        for policy in policies
        for row in before
        if row["condition"] in conditions and (lone or row["policy"] == policy)
    }


def load_baseline(path: Path, policies: list[str], conditions: list[str]) -> dict[tuple[str, str], Row]:
    with opened(path) as stored:
        pairs = _pairs(policies, conditions, stored["summary"]["by_condition"])
        pooled(list(pairs.values()))  # proves that the rows are whole
    if not pairs:
        raise InputError(f"{path}: it has no policy and condition in common with this suite")
    return pairs


def _fewer_passes(now: Row, before: Row) -> list[str]:
    if chance_of_so_few(now["passed"], now["runs"], before["passed"], before["runs"]) >= _SIGNIFICANCE:
        return []
    return [f"{now['passed']} of {now['runs']} passed, against {before['passed']} of {before['runs']}"]


def _worse_metrics(now: Row, before: Row) -> list[str]:
    found = []
    for name in sorted(_MATTERS.keys() & now["mean"].keys() & before["mean"].keys()):
        new, old = now["mean"][name], before["mean"][name]
        ideal = 1.0 if name in ("speed_share", "yaw_rate_share") else 0.0
        error = math.sqrt(sum(row["deviation"][name] ** 2 / max(row["runs"] - 1, 1) for row in (now, before)))
        if abs(new - ideal) - abs(old - ideal) > max(_MATTERS[name], _STANDARD_ERRORS * error):
            found.append(f"{name} went from {old:.3g} to {new:.3g}")
    return found


def regressions(rows: list[Row], baseline: dict[tuple[str, str], Row]) -> list[str]:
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
