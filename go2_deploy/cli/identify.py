"""`go2 identify`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from go2_deploy.cli import options
from go2_deploy.cli.console import messages, print_json, print_table, results


def _scale_odometry(recording: Path, tape_m: float, out: Path, as_json: bool) -> None:
    from go2_deploy.evaluation.identification.outputs import write_scale
    from go2_deploy.evaluation.identification.tape import measure

    taped = measure(recording, tape_m)
    write_scale(out, taped.odometry_scale)
    if as_json:
        print_json({"format": 1} | asdict(taped))
    else:
        results.print(
            f"The tape says {taped.tape_m:.2f} m. The odometry said {taped.odometry_m:.2f} m, "
            f"at a scale of {taped.recorded_scale:g}."
        )
    messages.print(f"{out} now has hardware.odometry_scale: {taped.odometry_scale:g}. Use it with --config.")


def identify(
    context: typer.Context,
    log: Annotated[
        Path,
        typer.Argument(
            metavar="LOG", help="A recording of `go2 excite`, a rosbag or a CSV. With --tape, a recorded walk."
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The settings to write. The report goes beside them, as HTML.")
    ] = Path("mine.yaml"),
    kp: Annotated[float | None, typer.Option(help="For a CSV: the motors' stiffness, in N m/rad.")] = None,
    kd: Annotated[float | None, typer.Option(help="For a CSV: the motors' damping, in N m s/rad.")] = None,
    tape: Annotated[
        float | None,
        typer.Option(metavar="METRES", help="The measured length of a straight walk. Sets only the odometry's scale."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that this command did not write.")] = False,
    as_json: options.Json = False,
) -> None:
    """Fit each joint's armature and friction, and the delay, to a log of a hung robot. Or scale the odometry."""
    if tape is not None:
        options.refuse_unused(context, "with --tape", "kp", "kd", "force")
        _scale_odometry(log, tape, out, as_json)
        return

    from go2_deploy.evaluation.identification.fit import fit
    from go2_deploy.evaluation.identification.log import read_log
    from go2_deploy.evaluation.identification.outputs import Outputs
    from go2_deploy.evaluation.identification.report import report_html
    from go2_deploy.evaluation.identification.settings_file import settings_text
    from go2_deploy.evaluation.identification.summary import headlines, summarise, table

    sweep = read_log(log, kp, kd)
    outputs = Outputs(out, log, force)
    columns = TextColumn("Fitting"), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("", total=1)
        fitted = fit(sweep, lambda share: bar.update(task, completed=share))
    summary = summarise(sweep, fitted)
    outputs.write(settings_text(summary), report_html(summary, sweep, fitted))

    if as_json:
        print_json(summary)
    else:
        print_table(*table(summary))
        results.print("", *headlines(summary), *summary["notes"], sep="\n")
    for warning in summary["warnings"]:
        messages.print(f"Warning: {warning}")
    messages.print(f"The settings are {outputs.settings}, for --config. The report is {outputs.report}")
