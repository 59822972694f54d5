"""The charts and the pages of the HTML reports."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jinja2

WIDTH = 260
HEIGHT = 110
_MOST_STEPS = 7.5
"""A round step is at most 2.5 times too long, so an axis has at least three numbers."""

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
    low = min(values)
    high = max(values)
    low, high = min(low, (low + high - least_span) / 2) if low else low, max(high, low + least_span)
    power = 10 ** math.floor(math.log10((high - low) / _MOST_STEPS))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= (high - low) / _MOST_STEPS)
    ticks = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    scale = pixels / (high - low)
    return low, scale, {f"{tick:.10g}": round((tick - low) * scale, 1) for tick in ticks}


def chart(title: str, x_label: str, least_span: float, series: dict[str, Series]) -> Chart:
    points = {name: [(x, y) for x, y in zip(*each, strict=True) if y is not None] for name, each in series.items()}
    x0, x_scale, x_ticks = _axis([x for each in points.values() for x, _ in each], 0.5, WIDTH)
    y0, y_scale, y_ticks = _axis([y for each in points.values() for _, y in each], least_span, HEIGHT)
    pixels = {
        name: [(round((x - x0) * x_scale), round(HEIGHT - (y - y0) * y_scale)) for x, y in each]
        for name, each in points.items()
    }
    lines = {name: " ".join(f"{x},{y}" for x, y in each) for name, each in pixels.items() if each}
    return Chart(title, x_label, lines, x_ticks, y_ticks, list(pixels.values())[-1][-1])


def page(package: str, summary: Mapping[str, Any], **more: Any) -> str:
    """Fills the package's `report.html`, which may use the macros of `parts.html`."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(each, ".") for each in (package, __package__)])
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    pages.globals |= {"width": WIDTH, "height": HEIGHT}
    return pages.get_template("report.html").render(summary, **more).strip() + "\n"
