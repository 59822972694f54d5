"""Draws results.svg from the main table of results.md, so that the figures stand once. measure.py runs it."""

import itertools
import sys
from pathlib import Path

import matplotlib as mpl
from markdown_it import MarkdownIt
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent
PANELS = {"Runs that crossed, of 65": 65, "Share of the commanded speed": 100}
"""The rows to draw, each with the best value that it can have."""
OURS = ("student", "blind")


def main_table(page: Path) -> list[list[str]]:
    rows: list[list[str]] = []
    _, text = page.read_text(encoding="utf-8").split("<!-- main -->")
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    for token in itertools.takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append([])
        elif rows and token.type == "inline":
            rows[-1].append(token.content.strip("`*"))
    return rows


def draw(out: Path) -> None:
    (_, *policies), *rows = main_table(DOCS / "results.md")
    cells = {name: values for name, *values in rows}
    mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "results", "font.size": 11})
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    names = [f"{policy} (ours)" if policy in OURS else policy for policy in policies]
    colours = ["#1f6fb2" if policy in OURS else "#9aa3ab" for policy in policies]
    for axes, (title, best) in zip(figure.subplots(ncols=len(PANELS), sharey=True), PANELS.items(), strict=True):
        bars = axes.barh(names, [float(cell.removesuffix(" %")) for cell in cells[title]], color=colours)
        axes.bar_label(bars, cells[title], padding=4)
        axes.set_title(title, loc="left")
        axes.set(xlim=(0, 1.15 * best), xticks=[], ylim=(len(policies) - 0.5, -0.5))
        axes.tick_params(left=False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(out, metadata={"Date": None} if out.suffix == ".svg" else None)


if __name__ == "__main__":
    draw(Path(sys.argv[1]) if sys.argv[1:] else DOCS / "results.svg")
