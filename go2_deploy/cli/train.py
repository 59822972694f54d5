"""`go2 train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from go2_deploy.base import resources
from go2_deploy.cli import options, training_progress
from go2_deploy.cli.console import messages
from go2_deploy.errors import InputError, choices_hint

if TYPE_CHECKING:
    from go2_deploy.train.stage import Stage

_OF_TRAINING = ("threads", "backend", "device", "worlds")


def _chosen(stages: list["Stage"], wanted: list[str] | None, source: str) -> list["Stage"]:
    names = [each.name for each in stages]
    for name in wanted or []:
        if name not in names:
            raise InputError(f"{source}: no stage '{name}'. {choices_hint(name, names)}")
    return [each for each in stages if not wanted or each.name in wanted]


def _export(stages: list["Stage"], folder: Path, named: bool) -> None:
    from go2_deploy.train import whole_run

    for line in whole_run.export_as_it_is(stages, folder, named):
        messages.print(line)


def train(
    context: typer.Context,
    recipe: Annotated[
        str, typer.Argument(help="A shipped recipe's name or a YAML file. With --export, also a run's folder.")
    ] = "stairs",
    out: Annotated[Path | None, typer.Option(help="The run's folder.", show_default="runs/RECIPE")] = None,
    stage: Annotated[list[str] | None, typer.Option(help="Only this stage; repeatable.")] = None,
    show: Annotated[bool, typer.Option("--show", help="Print the stages' resolved settings, and stop.")] = False,
    export: Annotated[
        bool, typer.Option("--export", help="Export the run's last and best checkpoints as they are, and stop.")
    ] = False,
    threads: training_progress.Threads = None,
    plugin: options.Plugin = None,
    backend: options.Backend = "mujoco",
    device: options.Device = None,
    worlds: options.Worlds = None,
) -> None:
    """Train policies and export their bundles. The same command resumes an interrupted run."""
    from go2_deploy.train.recipe import load_recipe

    if show:
        options.refuse_unused(context, "with --show", "export", *_OF_TRAINING)
    if export:
        options.refuse_unused(context, "with --export", *_OF_TRAINING)
    if export and not resources.shipped_path(recipe, "recipes") and Path(recipe).is_dir():
        options.refuse_unused(context, "with a run's folder", "out")
        training_progress.require_trainer()
        from go2_deploy.train.whole_run import stages_in

        _export(_chosen(stages_in(Path(recipe)), stage, recipe), Path(recipe), named=bool(stage))
        return
    plan = load_recipe(recipe)
    folder = out or Path("runs") / Path(recipe.removeprefix(resources.SHIPPED)).stem
    stages = _chosen(plan.stages, stage, recipe)
    if not show or any(folder.glob("*.pt")):
        training_progress.require_trainer()
        from go2_deploy.train.resuming import with_the_runs_motors

        plan = with_the_runs_motors(plan, recipe, folder)
        stages = _chosen(plan.stages, stage, recipe)
    if show:
        print(plan.shown(stages), end="")
        return
    from go2_deploy.train import run, whole_run
    from go2_deploy.train.backends.machine import machine_for

    if export:
        _export(stages, folder, named=bool(stage))
        return
    machine = machine_for(backend, device, worlds)
    whole_run.require_ready(plan, stages, folder, machine)
    folder.mkdir(parents=True, exist_ok=True)
    with training_progress.reporting(folder) as report:
        for each in stages:
            state = run.train_stage(plan, each, folder, training_progress.threads_for(threads), report, machine)
            if each.export:
                messages.print(whole_run.export_to(each.export, each, state, folder))
