"""Measures the tables of results.md again, with its plot and the shipped policies' cards. It takes about an hour.

The same command resumes. Leave the computer idle for the last tables, which are timings.
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import plot_results
import result_tables
from result_runs import Runs

from go2_deploy.base.provenance import commit

PAGE = Path(__file__).with_name("results.md")
TABLES: dict[str, Callable[[Runs], result_tables.Table]] = {
    "main": result_tables.main,
    "suites": result_tables.suites,
    "fleet": result_tables.fleet,
    "tracking": result_tables.tracking,
    "heat": result_tables.heat,
    "others": result_tables.others,
    "bundles": result_tables.bundles,
    "faults": result_tables.faults,
    "speed": result_tables.speed,
}


def put(name: str, table: result_tables.Table) -> None:
    """Replaces the table under the comment with this name."""
    header, *rows = table
    lines = [f"| {' | '.join(header)} |", f"|{'---|' * len(header)}", *(f"| {' | '.join(row)} |" for row in rows)]
    marker = f"<!-- {name} -->\n\n"
    text, found = re.subn(rf"{marker}(\|.*\n)+", lambda _: marker + "\n".join(lines) + "\n", PAGE.read_text())
    if found != 1:
        raise SystemExit(f"{PAGE} has no table under {marker.strip()}")
    PAGE.write_text(text)


def measure() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="the published policy to compare with, as a bundle")
    parser.add_argument("--only", action="append", choices=["cards", *TABLES], help="repeatable")
    parser.add_argument(
        "--out", type=Path, default=Path("results", f"measure-{commit()}"), help="for the suites' results"
    )
    given = parser.parse_args()
    runs = Runs(given.peer, given.out)
    if "cards" in (given.only or ["cards"]):
        runs.write_cards()
    for name, table in TABLES.items():
        if name in (given.only or TABLES):
            put(name, table(runs))
    plot_results.draw(PAGE.with_suffix(".svg"))


if __name__ == "__main__":
    measure()
