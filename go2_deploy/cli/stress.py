"""`go2 policy stress`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from go2_deploy.cli import ending, options
from go2_deploy.cli.console import messages, print_json, print_table, results
from go2_deploy.errors import InputError

if TYPE_CHECKING:
    from go2_deploy.evaluation.stress.plan import StressPlan

_ONLY_FOR_A_TEST = ("only", "runs", "robots", "out", "force", "apply", "workers", "cluster")


def _replay(plan: "StressPlan", record: Path | None, as_json: bool) -> None:
    from go2_deploy.evaluation.stress.replay import replay
    from go2_deploy.recording.files import require_new

    if len(plan.candidates) > 1:
        raise InputError(f"--replay takes one policy, and not {len(plan.candidates)}")
    if record:
        require_new(record)
    outcome = replay(plan, record)
    failure = outcome.failure
    if as_json:
        found = {"how": failure and failure.how, "detail": failure and failure.detail}
        print_json({"format": 1, **found, "figures": outcome.figures})
    else:
        results.print(f"It {failure.how}: {failure.detail}." if failure else "It survives this walk.")
    if failure:
        raise typer.Exit(1)


def _print_results(policies: list[dict[str, Any]]) -> None:
    from go2_deploy.evaluation.stress import words

    best = policies[0]
    if len(policies) > 1:
        print_table(words.RANKING_HEADER, words.ranking_rows(policies))
        results.print(f"\n{words.winner(policies)}\n")
    if best["factors"]:
        print_table([best["name"], *words.FACTOR_HEADER[1:]], words.factor_rows(best))
        results.print()
    results.print(*best["answer"], *best["suggestions"], sep="\n")
    if best["mildest"]:
        results.print(f"To replay the mildest combination: {best['mildest']['command']}")
    for policy in policies:
        if policy.get("old_description"):
            results.print(f"Wrote the abilities of {policy['name']}. The old file is {policy['old_description']}.")
        elif "old_description" in policy:
            results.print(f"The abilities of {policy['name']} are unchanged.")


def stress(
    context: typer.Context,
    names: Annotated[
        list[str],
        typer.Argument(metavar="POLICY...", help="Bundles, exports that import without flags, or folders of them."),
    ],
    only: Annotated[
        list[str] | None, typer.Option(metavar="KEY", help="A factor such as delay_s, fleet or engine; repeatable.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 10**5, help="The first seed.")] = 0,
    runs: Annotated[int, typer.Option(min=1, max=99, help="Searches for each edge, which is their median.")] = 3,
    robots: Annotated[int, typer.Option(min=1, max=10_000, help="Robots to draw from the fleet.")] = 40,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The results' folder.", show_default="results/stress")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the results in --out.")] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Write the step, drop and gap into each bundle.")] = False,
    workers: Annotated[int | None, typer.Option(min=1, max=1024, show_default="all cores")] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="Only walk once, with --config and --seed. Exits 1 if it fails.")
    ] = False,
    record: options.Record = None,
    like_hardware: options.LikeHardware = False,
    robot: options.Robot = None,
    config: options.Config = None,
    as_json: options.Json = False,
) -> None:
    """Find where each policy fails as one thing gets worse, and rank them. The same command resumes it."""
    from go2_deploy.api.candidates import candidates
    from go2_deploy.evaluation.stress.plan import FLEET, Request, load_plan
    from go2_deploy.evaluation.stress.rounds import expected_jobs
    from go2_deploy.evaluation.stress.runner import run_stress
    from go2_deploy.evaluation.suites.output_folder import REPORT

    if replay:
        options.refuse_unused(context, "with --replay", *_ONLY_FOR_A_TEST)
    else:
        options.refuse_unused(context, "without --replay", "record")
    if cluster:
        options.warn_unused(context, "with --cluster", "workers")
    if not out:
        options.warn_unused(context, "without --out, since the next free folder is taken", "force")
    if only and FLEET not in only:
        options.warn_unused(context, "when --only leaves out the fleet", "robots")
    plan = load_plan(candidates(names), Request(tuple(only or ()), seed, runs, robots, config, robot, like_hardware))
    if replay:
        _replay(plan, record, as_json)
        return

    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal)
    with bar, ending.resumable():
        task = bar.add_task("", total=expected_jobs(plan))
        report, folder = run_stress(plan, out, workers, cluster, force, apply, lambda n: bar.update(task, completed=n))
    if as_json:
        print_json(report)
    else:
        _print_results(report["policies"])
    messages.print(f"The report is {folder / REPORT}")
