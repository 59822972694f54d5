"""What comes before and after a run's training: the checks of all its stages, and their exports."""

from collections.abc import Iterator
from pathlib import Path

from go2_deploy.base import schemas
from go2_deploy.errors import InputError
from go2_deploy.train import resuming, run_folder
from go2_deploy.train.algorithms.networks import Borrowed
from go2_deploy.train.backends.machine import Machine
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.export import export
from go2_deploy.train.recipe import Recipe
from go2_deploy.train.stage import Stage, is_checkpoint_file


def _bundle_path(folder: Path, name: str) -> Path:
    return folder / "bundles" / name


def require_ready(recipe: Recipe, stages: list[Stage], folder: Path, machine: Machine) -> None:
    """So that no mistake in a late stage waits for hours to be found."""
    for stage in stages:
        machine.scaled(stage)
        resuming.scenes_of(stage.world)
        resuming.saved_state(recipe, stage, folder)
        run_folder.require_own_files(folder, stage.name)
        if stage.export:
            run_folder.require_own_bundle(_bundle_path(folder, stage.export), folder)
        if is_checkpoint_file(stage.start_from):
            resuming.earlier_state(recipe, stage, folder, str(stage.start_from))
        if stage.from_bundle:
            Borrowed(recipe.policy_of(stage))


def export_to(name: str, stage: Stage, state: Checkpoint, folder: Path) -> str:
    """Returns a line for the user."""
    bundle = _bundle_path(folder, name)
    run_folder.require_own_bundle(bundle, folder)
    difference = export(state, bundle, run_folder.lineage(folder, state), stage.about)
    return (
        f"Wrote {bundle}, after {state.transitions:,} transitions. "
        f"ONNX differs from PyTorch by at most {difference:.1e}."
    )


def stages_in(folder: Path) -> list[Stage]:
    """As its checkpoints state them, for a run whose recipe is gone."""
    stages = []
    for path in sorted(folder.glob("*.pt")):
        if "." not in path.stem:
            settings = Checkpoint.load(path).settings
            stated = settings["stage"] | {"name": path.stem, "world": settings["world"]}
            stages.append(schemas.validate(Stage, stated, path))
    return stages


def export_as_it_is(stages: list[Stage], folder: Path, named: bool) -> Iterator[str]:
    """Every stage that has begun, finished or not. `named` stages must all have. No export's own name has a dot."""
    begun = []
    for stage in stages:
        path = run_folder.checkpoint_path(folder, stage.name)
        if named and stage.actor == "teacher":
            raise InputError(f"The stage '{stage.name}' is a teacher, which sees ground truth and cannot be exported")
        if named and not path.exists():
            raise InputError(f"{path}: no such checkpoint, so the stage '{stage.name}' has nothing to export")
        if stage.actor != "teacher" and path.exists():
            begun.append(stage)
    if not begun:
        raise InputError(f"{folder}: it has no checkpoint that can be exported yet")
    for stage in begun:
        name = stage.export or f"stage.{stage.name}"
        yield export_to(name, stage, Checkpoint.load(run_folder.checkpoint_path(folder, stage.name)), folder)
        best = run_folder.best_of(folder, stage.name)
        if best:
            yield export_to(f"{name}.best", stage, best, folder)
