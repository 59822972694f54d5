"""The HTML report: one file, with no script and nothing to fetch."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import jinja2

from go2_deploy.evaluation.suites import columns
from go2_deploy.evaluation.suites.summary import Row
from go2_deploy.robots.go2.joints import LEGS

MAX_PLOTS_PER_CONDITION = 12
WIDTH, HEIGHT = 260, 110

Series = tuple[list[float], list[float | None]]


@dataclass
class Chart:
    title: str
    x_label: str
    lines: dict[str, str]
    """SVG points, by the name of each series."""
    x_ticks: dict[str, float]
    y_ticks: dict[str, float]
    end: tuple[int, int]
    """Where the last series ends."""


def _axis(values: list[float], least_span: float, pixels: int) -> tuple[float, float, dict[str, float]]:
    """Its lowest value, pixels per unit, and round ticks."""
    low, high = min(values), max(values)
    low, high = min(low, (low + high - least_span) / 2) if low else low, max(high, low + least_span)
    power = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= (high - low) / 4)
    ticks = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    scale = pixels / (high - low)
    return low, scale, {f"{tick:g}": round((tick - low) * scale, 1) for tick in ticks}


def chart(title: str, x_label: str, least_span: float, series: dict[str, Series]) -> Chart:
    points = {name: [(x, y) for x, y in zip(*each, strict=True) if y is not None] for name, each in series.items()}
    x0, x_scale, x_ticks = _axis([x for each in points.values() for x, _ in each], 0.5, WIDTH)
    y0, y_scale, y_ticks = _axis([y for each in points.values() for _, y in each], least_span, HEIGHT)
    pixels = {
        name: [(round((x - x0) * x_scale), round(HEIGHT - (y - y0) * y_scale)) for x, y in each]
        for name, each in points.items()
    }
    lines = {name: " ".join(f"{x},{y}" for x, y in each) for name, each in pixels.items()}
    return Chart(title, x_label, lines, x_ticks, y_ticks, list(pixels.values())[-1][-1])


def _charts(trace: list[list[float]]) -> list[Chart]:
    time_s, x, y, z, speed, commanded, *forces, ground = map(list, zip(*trace, strict=True))
    path_m = [0.0, *accumulate(math.dist(a, b) for a, b in pairwise(zip(x, y, strict=True)))]
    last = slice(-60, None)
    return [
        chart("Speed, m/s", "s", 0.5, {"commanded": (time_s, commanded), "achieved": (time_s, speed)}),
        chart("Height along the path, m", "m", 0.6, {"ground": (path_m, ground), "base": (path_m, z)}),
        chart("Path from above, y in m", "x in m", 1.0, {"base": (x, y)}),
        chart(
            "Foot forces at the end, N",
            "s",
            100,
            {leg: (time_s[last], each[last]) for leg, each in zip(LEGS, forces, strict=True)},
        ),
    ]


def _plotted(runs: Iterable[Row]) -> Iterator[tuple[str, list[Row]]]:
    """For each condition, its first runs and its failures."""
    for condition, group in groupby(runs, key=lambda run: run["condition"]):
        shown: list[Row] = []
        for run in group:
            plot = run.get("trace") and sum(bool(each["charts"]) for each in shown) < MAX_PLOTS_PER_CONDITION
            shown.append(run | {"trace": None, "charts": _charts(run["trace"]) if plot else []})
        yield condition, shown


def report_html(results: Row, runs: Iterable[Row]) -> Iterator[str]:
    """`runs` come grouped by condition."""
    loader = jinja2.PackageLoader(__package__, ".")
    template = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True).get_template(
        "report.html"
    )
    rows = results["summary"]["by_condition"]
    by_condition = {name: list(group) for name, group in groupby(rows, key=lambda row: row["condition"])}
    return template.generate(
        results,
        table=columns,
        metrics=columns.columns(rows),
        rows=by_condition,
        plotted=_plotted(runs),
        width=WIDTH,
        height=HEIGHT,
    )
