"""`go2 policy tune`."""

import math
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from go2_deploy.base import resources
from go2_deploy.cli import options, training_progress
from go2_deploy.cli.console import messages, print_json, print_table, results
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import load_learned


def tune(
    name: Annotated[str, typer.Argument(metavar="NAME|DIR", help="The policy. It is left as it is.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The bundle to write.")],
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your robot's twin.", show_default="the fleet of real Go2s")
    ] = None,
    minutes: Annotated[float, typer.Option(help="The CPU time to train for. The trials come on top.")] = 30,
    threads: training_progress.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Train a bundle further on real Go2s, and try it before and after. The same command resumes it."""
    if not 0 < minutes < math.inf:
        raise InputError(f"--minutes must be a positive number, and not {minutes:g}")
    bundle = load_learned(name)
    training_progress.require_trainer()
    from go2_deploy.train.tuning import tune as tuning
    from go2_deploy.train.tuning.verdict import in_words

    with training_progress.reporting(out / tuning.RUN_FOLDER) as report:
        rows = tuning.tune(bundle, out, config, minutes, training_progress.threads_for(threads), report, messages.print)
    better = [row.topic for row in rows if row.change == "better"]
    worse = [row.topic for row in rows if row.change == "worse"]
    if as_json:
        table = [asdict(row) | {"change": row.change} for row in rows]
        print_json({"format": 1, "bundle": str(out), "better": better, "worse": worse, "rows": table})
        return
    print_table(
        ["With no trim", "Before", "After", ""],
        ([row.topic, in_words(row.before), in_words(row.after), row.change.replace("same", "")] for row in rows),
    )
    if not better:
        results.print(f"Tuning made nothing better. Keep using {name}, or give it more --minutes.")
    if worse:
        results.print(f"Tuning made these worse: {'; '.join(worse)}.")
    check = f" Next: go2 policy check {shlex.quote(resources.spelled(out, 'policies'))}" if better else ""
    results.print(f"Wrote {out}.{check}")
