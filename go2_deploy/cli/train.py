"""`go2 train`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from go2_deploy.base import resources
from go2_deploy.cli import ending, options
from go2_deploy.cli.console import messages
from go2_deploy.errors import InputError, Interrupted, SetupError, choices_hint


@contextmanager
def _resumable(folder: Path) -> Iterator[None]:
    with ending.resumable():
        try:
            yield
        except KeyboardInterrupt:
            raise Interrupted(f"{folder} keeps each stage up to its last checkpoint") from None


def train(
    recipe: Annotated[str, typer.Argument(help="A shipped recipe's name, or a YAML file.")] = "stairs",
    out: Annotated[Path | None, typer.Option(help="The run's folder.", show_default="runs/RECIPE")] = None,
    stage: Annotated[list[str] | None, typer.Option(help="Run only this stage; repeatable.")] = None,
    threads: Annotated[int | None, typer.Option(min=1, show_default="all cores")] = None,
    plugin: options.Plugin = None,
    backend: options.Backend = "mujoco",
    device: options.Device = None,
    worlds: options.Worlds = None,
) -> None:
    """Train policies and export their bundles. The same command resumes an interrupted run."""
    from go2_deploy.train.recipe import Stage, is_scene_file, load_recipe

    plan, folder = load_recipe(recipe), out or Path("runs") / Path(recipe.removeprefix(resources.SHIPPED)).stem
    names = [s.name for s in plan.stages]
    for name in stage or []:
        if name not in names:
            raise InputError(f"{recipe}: no stage '{name}'. {choices_hint(name, names)}")
    # Spinning threads would take the cores from the physics.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    try:
        from go2_deploy.train import export, run
        from go2_deploy.train.backends.machine import machine_for
        from go2_deploy.train.env import own_scene
    except ModuleNotFoundError as error:
        raise SetupError(
            f"Training needs {error.name}. Run `make install-train`, or install the 'train' extra."
        ) from None
    machine = machine_for(backend, device, worlds)
    stages = [s for s in plan.stages if not stage or s.name in stage]
    for each in stages:
        machine.scaled(each)
        run.saved_state(plan, each, folder)
        for path in filter(is_scene_file, (task.terrain for task in plan.world_of(each).tasks)):
            own_scene.scene_boxes(path)
    folder.mkdir(parents=True, exist_ok=True)
    columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[line]}"), TimeRemainingColumn()
    with _resumable(folder), Progress(*columns, console=messages, speed_estimate_period=120) as progress:
        bars = {s.name: progress.add_task(s.name, total=s.transitions, line="", start=False) for s in stages}

        def report(current: Stage, transitions: int, figures: dict[str, float]) -> None:
            line = f"{transitions:,} of {current.transitions:,}"
            if figures:
                levels = [value for name, value in figures.items() if name.startswith("level/")]
                line += f", reward {figures['train/reward']:.2f}, level {sum(levels) / len(levels):.2f}"
            if "trial/crossed" in figures:
                messages.print(f"{current.name}: {line}; crossed {figures['trial/crossed']:.0%} of its trials")
            progress.start_task(bars[current.name])
            progress.update(bars[current.name], completed=transitions, line=line)
            if not messages.is_terminal and transitions // ((worlds or current.robots) * current.steps) % 20 == 1:
                messages.print(f"{current.name}: {line}")

        for each in stages:
            state = run.train_stage(plan, each, folder, threads or len(os.sched_getaffinity(0)), report, machine)
            if each.export:
                bundle = folder / "bundles" / each.export
                difference = export.export(state, bundle, run.lineage(folder, each.name), each.about)
                messages.print(f"Wrote {bundle}. ONNX differs from PyTorch by at most {difference:.1e}.")
