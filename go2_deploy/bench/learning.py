"""The CPU time until the recipe `level` follows a command, judged through the real controller."""

import math
import tempfile
from pathlib import Path

from go2_deploy.base import resources
from go2_deploy.bench.figure import Figure
from go2_deploy.evaluation.trials.trial import run_trial
from go2_deploy.train import export, run
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.recipe import load_recipe
from go2_deploy.train.run_folder import checkpoint_path
from go2_deploy.train.stage import Stage

_SPEED = 0.5
_WITHIN = 0.1
_SEEDS = 3


class _Learned(Exception):
    pass


def _minutes(seed: int, folder: Path) -> float:
    """Each checkpoint is tried, and there is one a minute. Infinite if none follows."""
    recipe = load_recipe(resources.SHIPPED + "level").model_copy(update={"seed": seed})
    (stage,) = recipe.stages
    tried = set()

    def judge(stage: Stage, *_: object) -> None:
        path = checkpoint_path(folder, stage.name)
        if not path.exists() or (state := Checkpoint.load(path)).transitions in tried:
            return
        tried.add(state.transitions)
        export.export(state, folder / "bundle", [state], "")
        runs = run_trial(resources.SHIPPED + "flat", str(folder / "bundle"), _SPEED, range(100, 102))["runs"]
        if all(each["outcome"] == "crossed" and abs(each["speed_share"] - 1) < _WITHIN for each in runs):
            raise _Learned(state.cpu_s)

    try:
        run.train_stage(recipe, stage, folder, 1, judge)
    except _Learned as learned:
        return float(learned.args[0]) / 60
    return math.inf


def measure() -> list[Figure]:
    figures = []
    for seed in range(_SEEDS):
        with tempfile.TemporaryDirectory() as folder:
            minutes = _minutes(seed, Path(folder))
        figures.append(Figure(f"learning to follow {_SPEED:g} m/s, seed {seed}", minutes, "CPU min", at_most=5))
    return figures
