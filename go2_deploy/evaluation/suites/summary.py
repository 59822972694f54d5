"""From runs to verdicts: each condition's, each policy's, and the suite's."""

import statistics
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, takewhile
from typing import Any

from go2_deploy.evaluation.suites.engine_gap import engine_gap
from go2_deploy.evaluation.suites.statistics import wilson_interval
from go2_deploy.evaluation.trials.limits import Limit
from go2_deploy.evaluation.trials.metrics import METRICS

Row = dict[str, Any]


def _counts(runs: int, passed: int, outcomes: Counter[str]) -> Row:
    return {"runs": runs, "passed": passed, "pass_interval": wilson_interval(passed, runs), "outcomes": dict(outcomes)}


def broken_limits(runs: list[Row], limits: dict[str, Row]) -> dict[str, float]:
    """The worst value of each metric that broke its limit, even in a run that also fell."""
    worst = {}
    for name, stated in limits.items():
        limit = Limit(**stated)
        beyond = [run[name] for run in runs if run.get(name) is not None and limit.breach(run[name])]
        if beyond:
            worst[name] = min(beyond) if limit.min is not None and min(beyond) < limit.min else max(beyond)
    return worst


def _condition_row(runs: list[Row], require: Row) -> Row:
    outcomes = Counter(run["outcome"] for run in runs)
    passed = sum(run["passed"] for run in runs)
    values = {name: [run[name] for run in runs if run.get(name) is not None] for name in METRICS}
    fell_where_none_may = require["no_falls"] and outcomes["fell"]
    return {
        "policy": runs[0]["policy"],
        "condition": runs[0]["condition"],
        "met": passed >= require["pass_rate"] * len(runs) - 1e-9 and not fell_where_none_may and not outcomes["error"],
        **_counts(len(runs), passed, outcomes),
        "failures": [f"seed {run['seed']}: {'; '.join(run['failures'])}" for run in runs if not run["passed"]][:20],
        "broken_limits": broken_limits(runs, require["limits"]),
        "mean": {name: statistics.fmean(each) for name, each in values.items() if each},
        "deviation": {name: statistics.pstdev(each) for name, each in values.items() if each},
    }


def pooled(rows: list[Row]) -> Row:
    """Conditions weigh the same in the means."""
    means = {name: [row["mean"][name] for row in rows if name in row["mean"]] for name in METRICS}
    outcomes = sum((Counter(row["outcomes"]) for row in rows), Counter[str]())
    totals = _counts(sum(row["runs"] for row in rows), sum(row["passed"] for row in rows), outcomes)
    return totals | {"mean": {name: statistics.fmean(each) for name, each in means.items() if each}}


def _ladders(rows: list[Row], conditions: dict[str, Row]) -> dict[str, str | None]:
    tops = {}
    for ladder in dict.fromkeys(each["ladder"] for each in conditions.values() if each["ladder"]):
        rungs = [row for row in rows if conditions[row["condition"]]["ladder"] == ladder]
        climbed = list(takewhile(lambda row: row["passed"] == row["runs"], rungs))
        tops[ladder] = climbed[-1]["condition"] if climbed else None
    return tops


def _ranking(rows: list[Row], conditions: dict[str, Row]) -> list[Row]:
    """Each fault's changes against the first fault, largest first."""
    scores = {}
    for fault in dict.fromkeys(each["fault"] for each in conditions.values() if each["fault"]):
        total = pooled([row for row in rows if conditions[row["condition"]]["fault"] == fault])
        shares = {name: total["mean"].get(name, 0.0) for name in ("speed_share", "yaw_rate_share")}
        scores[fault] = {"pass_rate": total["passed"] / total["runs"]} | shares
    nominal = next(iter(scores.values()), {})
    changes = {
        fault: {name: score[name] - nominal[name] for name in score} for fault, score in list(scores.items())[1:]
    }
    ranked = sorted(changes, key=lambda fault: -sum(map(abs, changes[fault].values())))
    return [{"fault": fault} | changes[fault] for fault in ranked]


def summarise(header: Row, runs: Iterable[Row]) -> Row:
    """`runs` come grouped by condition and policy."""
    conditions = {each["name"]: each for each in header["conditions"]}
    groups = groupby(runs, key=lambda run: (run["condition"], run["policy"]))
    rows = [
        _condition_row([run | {"trace": None} for run in group], conditions[name]["require"])
        for (name, _), group in groups
    ]
    policies = {}
    for policy in header["policies"]:
        own = [row for row in rows if row["policy"] == policy["name"]]
        ranking = _ranking(own, conditions) if header["rank_faults"] else []
        policies[policy["name"]] = pooled(own) | {
            "met": all(row["met"] for row in own),
            "ladders": _ladders(own, conditions),
            "ranking": ranking,
            "engines": engine_gap(own, conditions),
        }
    return {"met": all(row["met"] for row in rows), "by_policy": policies, "by_condition": rows}
