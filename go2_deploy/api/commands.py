"""`go2 trial`, `go2 suite`, `go2 policy import` and `go2 policy stress`, as functions."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, cast

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from go2_deploy.api.candidates import candidates
from go2_deploy.api.names import Config, Name, PolicyName, PolicyNames, listed
from go2_deploy.base.arguments import UNCHECKED, File, Seed, checked
from go2_deploy.errors import InputError, warn
from go2_deploy.evaluation.policy_check.search import import_by_search
from go2_deploy.evaluation.stress import plan as stress_plan
from go2_deploy.evaluation.stress.runner import run_stress
from go2_deploy.evaluation.suites import output_folder, plan, runner
from go2_deploy.evaluation.trials import trial
from go2_deploy.policy.bundle import Bundle, load_bundle
from go2_deploy.policy.importers import draft, importing
from go2_deploy.robots.catalogue import RobotName


def _as_flag(value: Any) -> Any:
    """Numbers or names, as they are typed after a flag."""
    return ",".join(map(str, np.ravel(value)))


_Values = Annotated[float | Sequence[float] | str, BeforeValidator(_as_flag)]


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file)


def _warn_of_unused(workers: int | None, cluster: str | None, force: bool, out: File | None) -> None:
    if workers and cluster:
        warn("workers has no effect with cluster.")
    if force and not out:
        warn("force has no effect without out, since the next free folder is taken.")


@checked
def run_trial(
    scene: Name = "stairs_up",
    policy: PolicyName = "student",
    vx: float = 0.5,
    seeds: Annotated[Iterable[int], UNCHECKED] = range(5),
    config: Config | None = None,
    robot: File | None = None,
    record: Annotated[File | Callable[[int], Path | None] | None, UNCHECKED] = None,
    *,
    route: dict[str, Any] | None = None,
    like_hardware: bool = False,
) -> dict[str, Any]:
    """Crosses the scene once for each seed, and returns what `go2 trial --json` prints.

    `record` is a path, or a function from each seed to a path. `route` is as for `Simulation`.
    """
    if isinstance(record, (str, os.PathLike)):
        seeds = list(trial.checked_seeds(seeds))
        record = trial.recording_paths(Path(record).expanduser(), seeds).get
    elif not (record is None or callable(record)):
        raise InputError(f"run_trial: record: expected a path (got {record!r})")
    return trial.run_trial(
        str(scene),
        str(policy),
        vx,
        seeds,
        cast(Any, config),
        _path(robot),
        record or (lambda _: None),
        route=route,
        like_hardware=like_hardware,
    )


@checked
def run_suite(
    suite: Name = "main",
    *,
    policy: PolicyNames = (),
    only: Annotated[Sequence[str], BeforeValidator(listed)] = (),
    seed: Seed | None = None,
    runs: Annotated[int, Field(ge=1)] | None = None,
    out: File | None = None,
    force: bool = False,
    baseline: File | None = None,
    workers: Annotated[int, Field(ge=1, le=1024)] | None = None,
    cluster: str | None = None,
    live: bool = False,
    like_hardware: bool = False,
    record: bool = False,
    robot: File | None = None,
    config: File | None = None,
    domain: Annotated[int, Field(ge=0, le=runner.MAX_DOMAIN)] | None = None,
) -> dict[str, Any]:
    """Runs a suite as `go2 suite` does. Returns its `results.json`, with the results' folder under `folder`."""
    if domain is not None and not live:
        warn("domain has no effect without live.")
    _warn_of_unused(workers, cluster, force, out)
    policies = cast(tuple[str, ...], policy)
    request = plan.Request(
        str(suite), policies, tuple(only), seed, runs, _path(config), _path(robot), live, like_hardware
    )
    _, folder = runner.run_suite(
        plan.load_plan(request),
        _path(out),
        workers,
        cluster,
        _path(baseline),
        force,
        record,
        1 if domain is None else domain,
    )
    return json.loads((folder / output_folder.RESULTS).read_text("utf-8")) | {"folder": str(folder)}


@checked
def stress_policy(
    policy: PolicyNames,
    *,
    only: Annotated[Sequence[str], BeforeValidator(listed)] = (),
    seed: Seed = 0,
    runs: Annotated[int, Field(ge=1, le=99)] = 3,
    robots: Annotated[int, Field(ge=1, le=10_000)] = 40,
    out: File | None = None,
    force: bool = False,
    apply: bool = False,
    workers: Annotated[int, Field(ge=1, le=1024)] | None = None,
    cluster: str | None = None,
    like_hardware: bool = False,
    robot: File | None = None,
    config: File | None = None,
) -> dict[str, Any]:
    """Returns what `go2 policy stress --json` prints, with the results' folder under `folder`."""
    _warn_of_unused(workers, cluster, force, out)
    request = stress_plan.Request(tuple(only), seed, runs, robots, _path(config), _path(robot), like_hardware)
    planned = stress_plan.load_plan(candidates(list(cast(tuple[str, ...], policy))), request)
    results, folder = run_stress(planned, _path(out), workers, cluster, force, apply)
    return results | {"folder": str(folder)}


@checked
def load_policy(policy: PolicyName) -> Bundle:
    """A shipped policy by its name, or a bundle by its folder, checked as each command checks it."""
    return load_bundle(str(policy))


@checked
def import_policy(
    source: File,
    out: File,
    *,
    force: bool = False,
    model: File | None = None,
    preset: str | None = None,
    joint_order: Annotated[Sequence[str] | str, BeforeValidator(_as_flag)] | None = None,
    default_pose: _Values | None = None,
    kp: _Values | None = None,
    kd: _Values | None = None,
    action_scale: _Values | None = None,
    period: Annotated[float, Field(ge=0.004)] | None = None,
    gait_period: Annotated[float, Field(ge=0.01)] | None = None,
    max_command: _Values | None = None,
    action_output: str | None = None,
    memory: dict[str, str] | None = None,
    assume_go2: bool = False,
    trace: File | None = None,
    terms: Annotated[Sequence[str] | str, BeforeValidator(_as_flag)] | None = None,
    history: Annotated[str | int, AfterValidator(str)] | None = None,
    encoder: File | None = None,
    ignore: Annotated[Sequence[str], BeforeValidator(listed)] = (),
    search: bool = False,
    robot: RobotName | None = None,
    activation: str | None = None,
) -> Bundle:
    """Writes a bundle as `go2 policy import` does. What had to be assumed or converted comes as a `Go2Warning`.

    The keywords are the command's flags. `memory` is a dict from the model's inputs to its outputs.
    """
    given: dict[str, Any] = locals() | {"memory": tuple(f"{to}={of}" for to, of in (memory or {}).items())}
    flags = draft.Flags(**{name: given[name] for name in draft.Flags.__match_args__})
    files = importing.Source(Path(source), Path(out), flags, force)
    bundle, (_, *notes) = import_by_search(files, flags) if search else files.write(flags)
    for note in notes:
        warn(note)
    return bundle
