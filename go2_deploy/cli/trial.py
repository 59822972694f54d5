"""`go2 trial` and `go2 replay`."""

import math
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from go2_deploy.base import effects, resources
from go2_deploy.base.places import parse_route
from go2_deploy.base.settings import load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.cli import options
from go2_deploy.cli.console import messages, print_json, print_table, results
from go2_deploy.policy.bundle import load_bundle, require_pair
from go2_deploy.policy.lineup import Lineup
from go2_deploy.robots.catalogue import GO2


def trial(
    context: typer.Context,
    scene: options.Scene = "stairs_up",
    policy: options.Policy = "student",
    vx: options.Vx = 0.5,
    runs: Annotated[int, typer.Option(min=1, max=100_000, help="Each takes the next seed.")] = 5,
    seed: options.Seed = 0,
    robot: options.Robot = None,
    config: options.Config = None,
    plugin: options.Plugin = None,
    record: options.Record = None,
    start: options.Start = None,
    goal: options.Goal = None,
    like_hardware: options.LikeHardware = False,
    as_json: options.Json = False,
) -> None:
    """Cross from the scene's start to its goal, in lockstep. Exits 1 unless every run passes."""
    from go2_deploy.evaluation.trials.trial import recording_paths, run_trial

    policy = options.policy_for(context, policy, config, robot)
    scene = options.scene_for(context, scene, policy)
    seeds = range(seed, seed + runs)
    recordings = recording_paths(record, seeds) if record else {}
    report = run_trial(
        scene,
        policy,
        vx,
        track(seeds, "Crossing", console=messages, transient=True, disable=not messages.is_terminal),
        config,
        robot,
        recordings.get,
        route=parse_route(start, goal).model_dump(),
        like_hardware=like_hardware,
    )
    if as_json:
        print_json(report)
    else:
        print_table(
            ["seed", "outcome", "m/s", "max tilt", "kicks", "body contact", "guard"],
            (
                [
                    r["seed"],
                    r["outcome"],
                    f"{r['mean_speed']:.2f}",
                    f"{r['max_tilt_deg']:.0f}°",
                    r["kicks"],
                    f"{r['body_contact_share']:.1%}",
                    r["guard"] or "",
                ]
                for r in report["runs"]
            ),
        )
        for run in report["runs"]:
            for failure in run["failures"]:
                results.print(f"Seed {run['seed']} failed: {failure}")
        speed = math.copysign(min(abs(vx), report["settings"]["controller"]["max_speed"]), vx)
        results.print(f"{policy} crossed {scene} {report['crossed']} times of {runs} at {speed:g} m/s.")
    if report["passed"] < runs:
        raise typer.Exit(1)


def _review_bag(bag: Path, policy: str | None, config: Path | None, as_json: bool) -> None:
    from go2_deploy.runtime.hardware import log_review

    settings = load_settings(config)
    effects.review(settings, Place.hardware, config)
    bundle = load_bundle(policy or resources.SHIPPED + "blind")
    require_pair(bundle.name, bundle.robot, GO2)
    report = log_review.review(bag, Lineup(bundle), settings)
    if as_json:
        print_json(report)
    else:
        results.print(*log_review.in_words(report), sep="\n")
    if log_review.would_have_failed(report):
        raise typer.Exit(1)


def replay(
    context: typer.Context,
    recording: Annotated[Path, typer.Argument(help="An MCAP file from --record, or a rosbag of /lowstate.")],
    policy: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="Another policy to try.", show_default="the recorded one")
    ] = None,
    tolerance: Annotated[float, typer.Option(min=0, help="The difference in a motor command that is let pass.")] = 0.0,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="For a rosbag: the settings to judge by.")] = None,
    as_json: options.Json = False,
) -> None:
    """Feed a recording through the core. Exits 1 at the first step that differs.

    The robot's states are the recorded ones, so --policy shows where another policy differs, and not how it would walk.

    Of a real Go2's rosbag it says what the guards, the estimator and the doctor would have made. Exits 1 on a trip.
    """
    from go2_deploy.recording import replay as player
    from go2_deploy.recording.bag import is_bag

    if is_bag(recording):
        options.refuse_unused(context, "with a rosbag", "tolerance")
        _review_bag(recording, policy, config, as_json)
        return
    options.refuse_unused(context, "with a recording, which holds its own settings", "config")
    report = player.replay(recording, policy, tolerance)
    difference = report["first_difference"]
    if as_json:
        print_json(report)
    elif difference:
        results.print(
            "Step {step}, at {time_s:.3f} s, differs: {what} was {recorded} and is now {replayed}.".format(**difference)
        )
        if not report["same_controller"]:
            results.print(
                f"This build's controller differs from the one that made the recording ({report['recorded_by']}). "
                "`go2 view` shows what that one did."
            )
    else:
        cut_short = " The recording was cut short after them." if report["cut_short"] else ""
        results.print(f"All {report['matching_steps']} steps match, with {report['policy']}.{cut_short}")
    if difference:
        raise typer.Exit(1)
