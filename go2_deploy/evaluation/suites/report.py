"""The HTML report: one file, with no script and nothing to fetch."""

import math
import shlex
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import jinja2

from go2_deploy.evaluation.charts import HEIGHT, WIDTH, Chart, Series, chart
from go2_deploy.evaluation.suites import columns, engine_gap
from go2_deploy.evaluation.suites.summary import Row, broken_limits
from go2_deploy.evaluation.suites.verdict import part, tolerated, verdict
from go2_deploy.evaluation.trials.meanings import MEANINGS
from go2_deploy.robots.catalogue import ROBOTS

MAX_PLOTS_PER_CONDITION = 12
_LIMB_HUES_DEG = (255, 65, 160, 320, 110)
_DARKEST = 0.46
_LIGHTEST = 0.78


def _colours() -> dict[str, str]:
    """For the lines of feet and joints. Each limb has a hue, and its joints grow lighter towards its end."""
    colours = {}
    for robot in ROBOTS.values():
        per_limb = robot.spec.skeleton.joints_per_leg
        for leg, hue_deg in zip(robot.legs, _LIMB_HUES_DEG, strict=False):
            colours[leg] = f"oklch(0.62 0.15 {hue_deg})"
        for index, joint in enumerate(robot.joints):
            limb, place = divmod(index, per_limb)
            lightness = _DARKEST + (_LIGHTEST - _DARKEST) * place / (per_limb - 1)
            colours[joint.removesuffix("_joint")] = f"oklch({lightness:.2f} 0.15 {_LIMB_HUES_DEG[limb]})"
    return colours


def _charts(trace: Row) -> list[Chart]:
    time_s = trace["time_s"]
    end_s = trace["end_s"]
    charts = [
        chart(
            "Speed, m/s", "s", 0.5, {"commanded": (time_s, trace["commanded"]), "achieved": (time_s, trace["speed"])}
        ),
        chart(
            "Height, m", "m along the way", 0.6, {"ground": trace["ground"], "base": (trace["along_m"], trace["z_m"])}
        ),
        chart("Path from above, y in m", "x in m", 1.0, {"base": (trace["x_m"], trace["y_m"])}),
        chart("Foot forces at the end, N", "s", 100, {leg: (end_s, each) for leg, each in trace["forces_n"].items()}),
    ]
    limit: dict[str, Series] = {"limit": ([end_s[0], end_s[-1]], [100, 100])}
    for key, title in (("torque_percent", "Torque, % of the motor's"), ("speed_percent", "Joint speed, % of no-load")):
        if key in trace:
            charts.append(chart(title, "s", 100, limit | {name: (end_s, each) for name, each in trace[key].items()}))
    return charts


def _plotted(runs: Iterable[Row]) -> Iterator[tuple[str, list[Row]]]:
    """For each condition, its first runs and its failures."""
    for condition, group in groupby(runs, key=lambda run: run["condition"]):
        shown: list[Row] = []
        for run in group:
            plot = run.get("trace") and sum(bool(each["charts"]) for each in shown) < MAX_PLOTS_PER_CONDITION
            shown.append(run | {"trace": None, "charts": _charts(run["trace"]) if plot else []})
        yield condition, shown


def _limit_text(limit: Row) -> str:
    return ", ".join(f"{sign} {limit[key]:g}" for key, sign in (("min", "≥"), ("max", "≤")) if limit[key] is not None)


def _number(value: float) -> str:
    decimals = next((count for count, least in enumerate((100, 10, 0.1)) if abs(value) >= least), 3)
    return f"{value:.{decimals}f}" if value else "0"


def _grade(row: Row) -> str:
    """Green is only for a result in which no run failed."""
    if not row["met"]:
        return "bad"
    return "good" if row["passed"] == row["runs"] else "tolerated"


def _outcome(results: Row) -> tuple[str, str]:
    """For the heading: its words, and its grade."""
    if not results["passed"]:
        return "not all passed" if part(results) else "failed", "bad"
    failures = tolerated(results)
    if failures:
        return f"{failures}, which the suite allows", "tolerated"
    return "those passed" if part(results) else "passed", "good"


def _needs(require: Row, runs: int) -> str:
    return f"needs {math.ceil(require['pass_rate'] * runs - 1e-9)}" + ", and no fall" * require["no_falls"]


def _metrics(rows: list[Row], requirements: Iterable[Row]) -> list[str]:
    """Those of every table, the cost of transport of a robot that travels, and all that have a limit."""
    travels = any(row["mean"].get("distance_m") for row in rows)
    limited = (name for require in requirements for name in require["limits"])
    return list(dict.fromkeys([*columns.columns(rows), *["cost_of_transport"] * travels, *limited]))


def report_html(results: Row, runs: Iterable[Row]) -> Iterator[str]:
    """`runs` come grouped by condition."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    rows = results["summary"]["by_condition"]
    requirements = {c["name"]: c["require"] for c in results["conditions"]}
    return pages.get_template("report.html").generate(
        results,
        verdict=verdict(results),
        part=part(results),
        outcome=_outcome(results),
        grade=_grade,
        number=_number,
        colours=_colours(),
        broken_limits=broken_limits,
        first_fault=next((each["fault"] for each in results["conditions"] if each["fault"]), None),
        table=columns,
        gap_cells=engine_gap.cells,
        metrics={name: MEANINGS[name] for name in _metrics(rows, requirements.values())},
        rows={name: list(group) for name, group in groupby(rows, key=lambda row: row["condition"])},
        requirements=requirements,
        limit_text=_limit_text,
        needs=_needs,
        go_there=f"cd {shlex.quote(str(Path.cwd()))} && ",
        plotted=_plotted(runs),
        width=WIDTH,
        height=HEIGHT,
    )
