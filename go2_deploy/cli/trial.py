"""`go2 trial`."""

from typing import Annotated

import typer
from rich.progress import track

from go2_deploy.cli import options
from go2_deploy.cli.console import messages, print_json, print_table, results


def trial(
    scene: options.Scene = "stairs_up",
    policy: options.Policy = "student",
    vx: options.Vx = 0.5,
    runs: Annotated[int, typer.Option(min=1, max=100_000, help="Each takes the next seed.")] = 5,
    seed: options.Seed = 0,
    robot: options.Robot = None,
    config: options.Config = None,
    as_json: options.Json = False,
) -> None:
    """Cross from the origin to the scene's goal, in lockstep. Exits 1 unless every run crosses."""
    from go2_deploy.trials.trial import run_trial

    report = run_trial(
        scene,
        policy,
        vx,
        track(range(seed, seed + runs), "Crossing", console=messages, transient=True, disable=not messages.is_terminal),
        config,
        robot,
    )
    if as_json:
        print_json(report)
    else:
        print_table(
            ["seed", "outcome", "m/s", "max tilt", "kicks", "body contact", "guard"],
            (
                [r["seed"], r["outcome"], f"{r['mean_speed']:.2f}", f"{r['max_tilt_deg']:.0f}°", r["kicks"], f"{r['body_contact_share']:.1%}", r["guard"] or ""]
                for r in report["runs"]
            ),
        )
        results.print(f"{policy} crossed {scene} {report['crossed']} times of {runs} at {vx:g} m/s.")
    if report["crossed"] < runs:
        raise typer.Exit(1)
