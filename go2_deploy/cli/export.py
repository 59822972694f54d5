"""`go2 export`."""

from pathlib import Path
from typing import Annotated

import typer

from go2_deploy.cli import options
from go2_deploy.cli.console import messages, print_json

_ONLY_ON_REQUEST = "observation_map"


def export(
    recording: Annotated[
        Path, typer.Argument(help="A file from --record or the flight recorder, or a rosbag of /lowstate.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Ending in .npz or .csv.")],
    signal: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Only this one; may be repeated.", show_default=f"all but {_ONLY_ON_REQUEST}"
        ),
    ] = None,
    policy: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Of several, whose observations and actions.", show_default="the first"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a recording's signals at 500 Hz, with their units, for NumPy or a spreadsheet.

    An NPZ has an array for each signal, and the entries `units` and `columns`, which are JSON texts.
    """
    from go2_deploy.recording import export as exporter
    from go2_deploy.recording.signals import read_recording

    exporter.check_output(out)
    run = read_recording(recording, policy)
    written = exporter.export(run, out, signal or [name for name in run if name != _ONLY_ON_REQUEST])
    rows = len(run["time_s"])
    if as_json:
        about = {name: {"unit": run.unit(name), "columns": run.columns(name)} for name in written}
        print_json({"format": 1, "rows": rows, "signals": about})
    messages.print(f"Wrote {len(written)} signals, of {rows} rows each, to {out}")
    if not signal and _ONLY_ON_REQUEST in run:
        columns = len(run.columns(_ONLY_ON_REQUEST))
        messages.print(f"{_ONLY_ON_REQUEST} has {columns} columns, so only --signal {_ONLY_ON_REQUEST} writes it.")
