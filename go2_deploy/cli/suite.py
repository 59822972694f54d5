"""`go2 suite`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from go2_deploy.base import resources
from go2_deploy.cli import ending, options
from go2_deploy.cli.console import messages, print_table, results


def _print_summary(report: dict[str, Any]) -> None:
    from go2_deploy.evaluation.suites import columns, engine_gap, verdict

    summary = report["summary"]
    shown = columns.columns(summary["by_condition"])
    for policy, total in summary["by_policy"].items():
        rows = [row for row in summary["by_condition"] if row["policy"] == policy] + [total | {"condition": "all"}]
        print_table(
            [policy, "passed", "95 %", *shown.values(), ""],
            (
                [
                    row["condition"],
                    columns.passes(row),
                    columns.interval(row),
                    *(columns.cell(row, name) for name in shown),
                    "" if row["met"] else "FAILED",
                ]
                for row in rows
            ),
        )
        for ladder, top in total["ladders"].items():
            results.print(f"Highest on the ladder {ladder}: {top or 'none'}")
        if total["ranking"]:
            changes = (
                [row["fault"], *(f"{100 * row[key]:+.1f}" for key in ("pass_rate", "speed_share", "yaw_rate_share"))]
                for row in total["ranking"]
            )
            print_table(["Effect, in points", "pass rate", "speed", "turning"], changes)
        if total["engines"]:
            print_table(["Between the engines", "MuJoCo", "PhysX", ""], map(engine_gap.cells, total["engines"]))
        results.print()
    for line in verdict.lifted_rules(report):
        results.print(line)
    for line in report["regressions"] or []:
        results.print(f"Regression: {line}")


def suite(
    context: typer.Context,
    name: Annotated[
        str,
        typer.Argument(metavar="NAME|FILE", help=f"A YAML file, or one of: {', '.join(resources.shipped('suites'))}."),
    ] = "main",
    policy: Annotated[
        list[str] | None, typer.Option(metavar="NAME|DIR", help="In place of the suite's own; repeatable.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Only conditions with this in their name; repeatable.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**32 - 10**5, help="The first seed.", show_default="the suite's")
    ] = None,
    runs: Annotated[int | None, typer.Option(min=1, help="Runs of each condition.", show_default="the suite's")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The results' folder.", show_default="results/NAME")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the results in --out.")] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail on a regression against this results.json.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, max=1024, show_default="all cores; 1 when live")] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Run through the real processes, DDS, UDP and /cmd_vel.")
    ] = False,
    like_hardware: options.LikeHardware = False,
    record: Annotated[bool, typer.Option("--record", help="Record each run as MCAP, in the results' folder.")] = False,
    robot: options.Robot = None,
    config: options.Config = None,
    plugin: options.Plugin = None,
    domain: options.Domain = 1,
    as_json: options.Json = False,
) -> None:
    """Run a suite of trials, and write its results and report. The same command resumes it."""
    from go2_deploy.evaluation.suites import output_folder
    from go2_deploy.evaluation.suites.plan import Request, load_plan
    from go2_deploy.evaluation.suites.runner import run_suite
    from go2_deploy.evaluation.suites.verdict import part, tolerated

    if not live:
        options.warn_unused(context, "without --live", "domain")
    if cluster:
        options.warn_unused(context, "with --cluster", "workers")
    if not out:
        options.warn_unused(context, "without --out, since the next free folder is taken", "force")
    plan = load_plan(
        Request(name, tuple(policy or ()), tuple(only or ()), seed, runs, config, robot, live, like_hardware)
    )
    with Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=messages,
        transient=True,
        disable=not messages.is_terminal,
    ) as bar:
        task = bar.add_task("", total=plan.size)

        def progress(done: int, run: dict[str, Any] | None) -> None:
            bar.update(task, completed=done)
            if run is None:
                messages.print(f"{plan.name}: {plan.size} runs" + (f", resuming after {done}" if done else ""))
                return
            notes = [f"repeated, since {stall}" for stall in run.get("spoiled_tries", [])]
            for note in notes + run["failures"] * (run["outcome"] == "error"):
                messages.print(f"{run['policy']}, {run['condition']}, seed {run['seed']}: {note}")

        with ending.resumable():
            report, folder = run_suite(plan, out, workers, cluster, baseline, force, record, domain, progress)
    if as_json:
        with (folder / output_folder.RESULTS).open(encoding="utf-8") as file:
            shutil.copyfileobj(file, sys.stdout)
    else:
        _print_summary(report)
    scope = f", in {part(report)}" if part(report) else ""
    scope += f", though {tolerated(report)}" if tolerated(report) else ""
    messages.print(
        f"{'Passed' if report['passed'] else 'Failed'}{scope}. The report is {folder / output_folder.REPORT}"
    )
    if not report["passed"]:
        raise typer.Exit(1)
