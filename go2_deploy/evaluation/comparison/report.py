"""The HTML report of two walks: one file, with no script and nothing to fetch."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import yaml

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.evaluation.charts import Chart, chart, page
from go2_deploy.evaluation.comparison.comparison import Comparison, Side
from go2_deploy.evaluation.comparison.strides import PHASES, by_stride, mean_stride, strides_of
from go2_deploy.evaluation.comparison.traits import LAGS_MS, torque_misses_nm
from go2_deploy.evaluation.comparison.walk import ROWS_PER_S, Walk
from go2_deploy.robots.go2.joints import JOINTS

_SIDES = ("first", "second")
Signal = Callable[[Walk], Floats]


class _Overlays:
    def __init__(self, sides: tuple[Side, Side]) -> None:
        self._sides = sides
        self.strides = [strides_of(side.walk, side.rows) for side in sides]

    def _each(self) -> Iterator[tuple[str, Walk, Indices]]:
        return zip(_SIDES, (side.walk for side in self._sides), self.strides, strict=True)

    def mean(self, title: str, least_span: float, signal: Signal) -> tuple[float, Chart]:
        """With how far the two lie apart."""
        lines = {name: mean_stride(signal(walk), strides) for name, walk, strides in self._each()}
        series = {name: ((100 * PHASES).tolist(), line.tolist()) for name, line in lines.items()}
        return float(np.linalg.norm(lines["first"] - lines["second"])), chart(
            title, "% of the stride", least_span, series
        )

    def course(self, title: str, least_span: float, of_strides: Callable[[Walk, Indices], Floats]) -> Chart:
        series = {
            name: ((strides[:, 0] / ROWS_PER_S).tolist(), of_strides(walk, strides).tolist())
            for name, walk, strides in self._each()
        }
        return chart(title, "s", least_span, series)

    def of_joints(self, field: str, unit: str, least_span: float) -> list[Chart]:
        found = [
            self.mean(f"{joint}, {unit}", least_span, lambda walk, j=j: getattr(walk, field)[:, j])  # type: ignore[misc]
            for j, joint in enumerate(JOINTS)
        ]
        return [plot for _, plot in sorted(found, key=lambda each: -each[0])]


def _means(signal: Signal) -> Callable[[Walk, Indices], Floats]:
    return lambda walk, strides: by_stride(signal(walk), strides)


def _stride_charts(overlays: _Overlays) -> dict[str, list[Chart]]:
    trunk: dict[str, tuple[float, Signal]] = {
        "Roll, degrees": (2, lambda walk: np.degrees(walk.tilt_rad[:, 0])),
        "Pitch, degrees": (2, lambda walk: np.degrees(walk.tilt_rad[:, 1])),
        "Upward speed, m/s": (0.2, lambda walk: walk.velocity[:, 2]),
    }
    speed: dict[str, tuple[float, Signal]] = {
        "Forward, m/s": (0.2, lambda walk: walk.velocity[:, 0]),
        "Sideways, m/s": (0.2, lambda walk: walk.velocity[:, 1]),
        "Turning, rad/s": (0.3, lambda walk: walk.gyro[:, 2]),
    }
    period = overlays.course("Stride's period, s", 0.1, lambda _, strides: np.diff(strides)[:, 0] / ROWS_PER_S)
    return {
        "joints": overlays.of_joints("angle_rad", "rad", 0.1),
        "torques": overlays.of_joints("torque_nm", "N m", 2),
        "trunk": [overlays.mean(title, *each)[1] for title, each in trunk.items()]
        + [overlays.course(title, span, _means(signal)) for title, (span, signal) in trunk.items()],
        "speed": [overlays.course(title, span, _means(signal)) for title, (span, signal) in speed.items()] + [period],
    }


def _delay_charts(sides: tuple[Side, Side]) -> list[Chart]:
    misses = {name: torque_misses_nm(side.walk, side.rows) for name, side in zip(_SIDES, sides, strict=True)}
    series = {name: (LAGS_MS.tolist(), each.tolist()) for name, each in misses.items() if not np.isnan(each).any()}
    return [chart("Torque that the commands leave unexplained, N m", "ms earlier", 1, series)] if series else []


def headlines(summary: dict[str, Any]) -> list[str]:
    compared = f"{summary['compared_s']:.0f} s of walking"
    if not (summary["differences"] or summary["causes"]):
        return [f"Over {compared}, {summary['first']} and {summary['second']} differ by no more than chance."]
    lines = [f"Over {compared}, {summary['first']} differs from {summary['second']}."]
    lines += [f"{cause['setting']}: {cause['words']}." for cause in summary["causes"]]
    if not summary["causes"]:
        lines.append("No setting that was tried explains that.")
    elif summary["explained_share"] is not None:
        lines.append(
            f"With these changes, a run of the twin made up {summary['explained_share']:.0%} of the difference."
        )
    return lines


def suggestion(summary: dict[str, Any]) -> str:
    return (
        yaml.safe_dump(summary["suggested"], default_flow_style=None, sort_keys=False) if summary["suggested"] else ""
    )


def report_html(summary: dict[str, Any], comparison: Comparison) -> str:
    sides = (comparison.first, comparison.second)
    overlays = _Overlays(sides)
    charts = _stride_charts(overlays) if all(map(len, overlays.strides)) else {}
    charts["delay"] = _delay_charts(sides)
    # The groups with the largest differences come first.
    order = dict.fromkeys([*(each["group"] for each in summary["differences"]), *charts])
    return page(
        __package__,
        summary,
        headlines=headlines(summary),
        suggestion=suggestion(summary),
        strides=[len(each) for each in overlays.strides],
        charts={group: charts[group] for group in order if charts.get(group)},
    )
