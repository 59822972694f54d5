"""Sets a suite's results in MuJoCo beside those in PhysX, and finds the changes that bring them together.

A change counts if it was made in both engines, or if it is to something that only one of them has. Any other, such
as more delay in one, could close a gap only by chance.
"""

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from go2_deploy.base.effects import by_key

Row = dict[str, Any]

_LEAST = {
    "pass_rate": 0.05,
    "speed_share": 0.02,
    "yaw_rate_share": 0.02,
    "tracking_error": 0.01,
    "estimator_error": 0.01,
    "max_tilt_deg": 1.0,
    "foot_lift_m": 0.005,
    "kicks": 1.0,
    "body_contact_share": 0.005,
    "slip_per_m": 0.02,
    "cost_of_transport": 0.03,
    "torque_rms_nm": 0.1,
}
"""The metrics that are compared, each with the least difference that matters."""
_OF_ONE_ENGINE = {
    "sim.foot_torsion_m",
    "sim.foot_rolling_m",
    "sim.contact_time_s",
    "sim.contact_cone",
    "sim.physx_solver",
}
_STANDARD_ERRORS = 3.0
_EXPLAINING_SHARE = 0.3
_MOST_NAMED = 2


class _Variant(NamedTuple):
    """One fault's results. Both of these are by scene and command."""

    name: str
    rows: dict[str, Row]
    settings: dict[str, Row]

    @property
    def engine(self) -> str:
        return next(iter(self.settings.values())).get("sim.engine", "mujoco")

    def differs_in(self, other: "_Variant") -> set[str] | None:
        """The keys of the settings. None unless both ran the same scenes and commands."""
        if self.settings.keys() != other.settings.keys():
            return None
        return {key for case, own in self.settings.items() for key in own if own[key] != other.settings[case][key]}


class _Pair(NamedTuple):
    mujoco: _Variant
    physx: _Variant


def _variants(rows: list[Row], conditions: dict[str, Row]) -> list[_Variant]:
    by_fault: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        condition = conditions[row["condition"]]
        if condition["fault"]:
            by_fault[condition["fault"]][
                json.dumps([condition["scene"], condition.get("route"), condition["command"]])
            ] = row
    return [
        _Variant(fault, own, {case: by_key(conditions[row["condition"]]["settings"]) for case, row in own.items()})
        for fault, own in by_fault.items()
    ]


def _twins(variants: list[_Variant]) -> list[_Pair]:
    """Those that differ in nothing but the engine."""
    in_mujoco = [each for each in variants if each.engine == "mujoco"]
    in_physx = [each for each in variants if each.engine == "physx"]
    return [_Pair(one, other) for one in in_mujoco for other in in_physx if one.differs_in(other) == {"sim.engine"}]


def _changed(plain: _Pair, twins: list[_Pair], variants: list[_Variant]) -> Iterator[tuple[str, _Pair]]:
    for pair in twins:
        if pair.mujoco.differs_in(plain.mujoco):
            yield f"{pair.mujoco.name}, in both", pair
    for variant in variants:
        keys = variant.differs_in(getattr(plain, variant.engine))
        if keys and keys <= _OF_ONE_ENGINE:
            yield variant.name, plain._replace(**{variant.engine: variant})


def _mean(row: Row, metric: str) -> float | None:
    return row["passed"] / row["runs"] if metric == "pass_rate" else row["mean"].get(metric)


def _variance_of_mean(row: Row, metric: str) -> float:
    share = row["passed"] / row["runs"]
    variance = share * (1 - share) if metric == "pass_rate" else row["deviation"][metric] ** 2
    return variance / max(row["runs"] - 1, 1)


def _measured(pair: _Pair, metric: str) -> list[str]:
    """The scenes and commands for which both engines have the metric."""
    return [case for case in pair.mujoco.rows if all(_mean(each.rows[case], metric) is not None for each in pair)]


def _means(pair: _Pair, metric: str, cases: list[str]) -> list[float]:
    return [statistics.fmean(_mean(each.rows[case], metric) or 0 for case in cases) for each in pair]


def _compared(plain: _Pair, changes: list[tuple[str, _Pair]], metric: str, cases: list[str]) -> Row:
    mujoco, physx = _means(plain, metric, cases)
    variance = sum(_variance_of_mean(each.rows[case], metric) for each in plain for case in cases)
    noise = _STANDARD_ERRORS * math.sqrt(variance) / len(cases)
    differs = abs(physx - mujoco) > max(_LEAST[metric], noise)
    causes: list[Row] = []
    for name, pair in changes:
        if differs and set(cases) <= set(_measured(pair, metric)):
            changed_mujoco, changed_physx = _means(pair, metric, cases)
            left_share = abs(changed_physx - changed_mujoco) / abs(physx - mujoco)
            causes.append({"change": name, "closes_share": 1 - left_share})
    causes.sort(key=lambda cause: -cause["closes_share"])
    return {"metric": metric, "mujoco": mujoco, "physx": physx, "differs": differs, "changes": causes}


def engine_gap(rows: list[Row], conditions: dict[str, Row]) -> list[Row]:
    """For one policy, by metric. It is empty unless two faults differ only in the engine. The first such are used."""
    variants = _variants(rows, conditions)
    twins = _twins(variants)
    if not twins:
        return []
    plain = twins[0]
    changes = list(_changed(plain, twins, variants))
    return [_compared(plain, changes, metric, cases) for metric in _LEAST if (cases := _measured(plain, metric))]


def cells(gap: Row) -> list[str]:
    """For a table: the metric, its value in each engine, and what explains the difference."""
    causes = [each for each in gap["changes"] if each["closes_share"] >= _EXPLAINING_SHARE][:_MOST_NAMED]
    if not gap["differs"]:
        words = "no clear difference"
    elif causes:
        words = "; ".join(f"'{each['change']}' closes {each['closes_share']:.0%}" for each in causes)
    else:
        words = "no change that was run explains it"
    return [gap["metric"], f"{gap['mujoco']:.3f}", f"{gap['physx']:.3f}", words]
