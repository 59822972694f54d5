"""`go2 policy check`, and the same check as the gate before a real robot is taken over."""

import shlex
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import track

from go2_deploy.base import effects, resources
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.cli import options
from go2_deploy.cli.console import messages, print_json, print_table, results
from go2_deploy.errors import Go2Error
from go2_deploy.policy.bundle import Bundle, load_bundle

if TYPE_CHECKING:
    from go2_deploy.evaluation.policy_check.check import Verdict


def progress(what: str, walks: Iterable[Any], total: int) -> Iterable[Any]:
    return track(walks, what, total, console=messages, transient=True, disable=not messages.is_terminal)


def _checked(bundle: Bundle, settings: Settings) -> "Verdict":
    from go2_deploy.evaluation.policy_check import check as checks
    from go2_deploy.evaluation.policy_check import passes

    verdict = checks.check(bundle, settings, partial(progress, "Walking"))
    if bundle.robot.runs_on_hardware:
        passes.note(passes.path_of(bundle, settings), verdict.findings)
    return verdict


def require_pass(bundle: Bundle, config: Path | None, unchecked: bool) -> None:
    """Returns only if the policy may have a real robot."""
    if unchecked:
        messages.print(f"Warning: '{bundle.name}' runs unchecked. It may fall, shake or run away.")
        return
    from go2_deploy.evaluation.policy_check import passes

    settings = load_settings(config)
    findings = passes.recall(passes.path_of(bundle, settings))
    if findings:
        messages.print(f"'{bundle.name}' has passed its check with these settings before.")
    else:
        messages.print(f"Checking '{bundle.name}' in simulation, with these settings. A pass is remembered.")
        findings = _checked(bundle, settings).findings
    for each in findings:
        if each.warning or each.harmless:
            messages.print(f"Warning: {each.check}: {each.detail}.")
    failures = [f"  {each.check}: {each.detail}." for each in findings if each.bars_the_robot]
    if failures:
        named = [resources.spelled(bundle.folder, "policies"), *([f"--config={config}"] if config else [])]
        advice = f"`go2 policy check {shlex.join(named)}` says more. To run it all the same, give --unchecked."
        refusal = f"'{bundle.name}' failed its check, so the robot was left as it is."
        raise Go2Error("\n".join([refusal, *failures, advice]))


def _print_verdict(verdict: "Verdict", remedies: list[dict[str, str]], kept: Path | None) -> None:
    marks = ("warning" if f.warning else "ok" if f.passed else "FAILED" for f in verdict.findings)
    print_table(["", "", ""], ([f.check, mark, f.detail] for f, mark in zip(verdict.findings, marks, strict=True)))
    for rank, remedy in enumerate(remedies):
        results.print(
            ("\nThe likely mistake is the" if rank == 0 else "Less likely, the")
            + " {mistake}: {change}. Then {result}.".format(**remedy)
        )
    if kept:
        results.print(f"Applied the first. The old description is {kept}.")
    elif remedies:
        results.print("Nothing was changed. Confirm it against your training code; --apply makes the first change.")
    elif verdict.tried and not verdict.passed:
        results.print(
            f"\nNone of {verdict.tried} corrections of the usual mistakes makes it walk. "
            "There may be two mistakes, or the policy itself may not work. A reference trace tells which."
        )
    elif any(each.check in ("fleet", "delay") and not each.passed for each in verdict.findings):
        results.print("\n`go2 policy stress` finds what it does not bear, and `go2 policy tune` trains it on that.")


def check(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="NAME|DIR", help="The policy; --policy does the same.")] = None,
    policy: options.Policy = "student",
    apply: Annotated[
        bool, typer.Option("--apply", help="Make the best correction, keeping the old deploy.yaml.")
    ] = False,
    robot: options.Robot = None,
    config: options.Config = None,
    as_json: options.Json = False,
) -> None:
    """Check that a bundle is fit for a first walk on a robot, and look for any mistake in it. Exits 1 if it is not."""
    from go2_deploy.evaluation.policy_check import check as checks
    from go2_deploy.evaluation.policy_check.probe import describe

    if name and name != policy:
        options.refuse_unused(context, f"beside another policy, '{name}'", "policy")
    policy = name or options.policy_for(context, policy, config, robot)
    bundle = load_bundle(policy)
    settings = load_settings(config, robot)
    effects.review(settings, Place.hardware_trial if bundle.robot.runs_on_hardware else Place.check, config)
    verdict = _checked(bundle, settings)
    remedies = [{"mistake": c.mistake, "change": c.change, "result": describe(walk)} for c, walk in verdict.remedies]
    kept = checks.apply(bundle, verdict.remedies[0][0].description) if apply and remedies else None
    last = _checked(load_bundle(policy), settings) if kept else verdict
    if as_json:
        print_json(
            {
                "format": 1,
                "passed": last.passed,
                "findings": [asdict(finding) for finding in verdict.findings],
                "tried": verdict.tried,
                "remedies": remedies,
                "by_motors": verdict.by_motors,
                "applied": bool(kept),
            }
        )
    else:
        _print_verdict(verdict, remedies, kept)
        for each in last.findings if kept else []:
            if not each.passed:
                results.print(f"It still fails the check {each.check}: {each.detail}.")
    if not last.passed:
        raise typer.Exit(1)
