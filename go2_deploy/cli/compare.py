"""`go2 compare`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from go2_deploy.base.signed import Author
from go2_deploy.cli import options
from go2_deploy.cli.console import messages, print_json, print_table, results
from go2_deploy.errors import InputError

_AUTHOR = Author("go2 compare")
_DIFFERENCES_SHOWN = 6


def compare(
    recording: Annotated[Path, typer.Argument(help="A walk from --record or the flight recorder, or a rosbag.")],
    other: Annotated[Path | None, typer.Argument(help="Another, to take the twin's place.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The twin's settings.")] = None,
    scene: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="The ground that it walked on.", show_default="only level stretches"),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The report to write.")] = Path("comparison.html"),
    force: Annotated[bool, typer.Option("--force", help="Replace a report that this command did not write.")] = False,
    as_json: options.Json = False,
) -> None:
    """Run a recording's own policy and commands on the twin, and say which settings explain how the two differ."""
    from go2_deploy.evaluation.comparison import comparison, report

    if out.suffix.lower() != ".html":
        raise InputError(f"--out {out}: expected a file's name that ends in .html")
    _AUTHOR.claim([out], recording, force)
    bar = partial(
        track, description="Trying settings", console=messages, transient=True, disable=not messages.is_terminal
    )
    if other:
        compared = comparison.with_another((recording, other), config, scene, bar)
    else:
        compared = comparison.with_its_twin(recording, config, scene, bar)
    summary = comparison.summarise(compared)
    _AUTHOR.write(out, report.report_html(summary, compared))

    if as_json:
        print_json(summary)
    else:
        results.print(*report.headlines(summary), "", sep="\n")
        rows = [
            [each["what"], f"{each['first']:.3f}", f"{each['second']:.3f}", each["unit"], each["setting"] or ""]
            for each in summary["differences"][:_DIFFERENCES_SHOWN]
        ]
        if rows:
            print_table(["", summary["first"], summary["second"], "", "explained by"], rows)
        suggestion = report.suggestion(summary)
        if suggestion:
            results.print("\nThese settings would bring the twin closer.\n", suggestion, sep="\n")
    messages.print(*summary["notes"], f"The report is {out}", sep="\n")
