"""Trains a bundle further by the shipped recipe `tune`, and keeps the checkpoint that does best in trials."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from go2_deploy.base import resources
from go2_deploy.base.formats import Document
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import Learned, load_learned
from go2_deploy.train import inheritance, run, run_folder, scoring
from go2_deploy.train.algorithms.onnx_network import OnnxNetwork
from go2_deploy.train.borrowed import contract_of
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.contract import Layers
from go2_deploy.train.export import export
from go2_deploy.train.recipe import Recipe, recipe_of
from go2_deploy.train.tuning import examination, verdict
from go2_deploy.train.tuning.examination import Finding, Topic

RUN_FOLDER = "tuning"
"""Inside the new bundle's."""
_TABLE_SEED = 1000
_CHOOSING_SEED = 1_000_000
"""The best checkpoint is chosen on other robots than those of the table, so that the choice cannot flatter it."""
_SCENES_OF = {
    "stairs": "stairs_up",
    "stairs-back": "stairs_up",
    "descents": "stairs_down",
    "obstacles": "kerb",
    "ramps": "ramp",
    "rough": "rough",
}
"""By task. It is practised only if the policy crosses that scene already, since tuning teaches no new skill."""
_FEWEST_CROSSINGS = 2
_SCORE_EVERY_PER_MINUTE = 50_000


@dataclass(frozen=True)
class Row:
    topic: str
    before: Finding
    after: Finding

    @property
    def change(self) -> verdict.Change:
        return verdict.change(self.before, self.after)


def _require_tunable(bundle: Learned, out: Path) -> None:
    OnnxNetwork(contract_of(bundle, Layers()).bundle)
    if bundle.spec.knows_damage():
        raise InputError(
            f"{bundle.folder}: it is for a damaged robot, and tuning would practise on whole ones only. "
            "Write a recipe with 'from_bundle', whose tasks have 'damage'."
        )
    if out.resolve() == bundle.folder.resolve():
        raise InputError(f"{out}: this is the bundle itself, which tuning never changes. Choose another --out.")


def _recipe(bundle: Learned, config: Path | None, minutes: float, crossed: list[str] | None) -> Recipe:
    """`crossed` has the scene of each crossing that the policy passed. Without it, every task is kept."""
    path = resources.find("recipe", resources.SHIPPED + "tune", "recipes")
    document = inheritance.read(path)
    world = document["world"]
    if config:
        world["twin"] = str(config)
    for task, scene in _SCENES_OF.items():
        if crossed is not None and crossed.count(scene) < _FEWEST_CROSSINGS:
            del world["tasks"][task]
    commands = bundle.description.commands
    fastest = max(map(abs, commands.vx + commands.vy))
    if fastest:
        world["tasks"]["level"]["max_speed"] = fastest
    folder = str(bundle.folder.absolute())
    stage: Document = document["stages"][0]
    stage.update(from_bundle=folder, teacher_bundle=folder, cpu_minutes=minutes)
    stage["score_every"] = max(round(_SCORE_EVERY_PER_MINUTE * minutes), 500_000)
    if config:  # the margin of delay lies beyond the twin's own
        margin_s = world["randomise"].pop("delay_s")[1]
        low_s, high_s = inheritance.resolved(document, str(path)).document["world"].randomise.delay_s
        world["randomise"]["delay_s"] = [low_s, max(high_s, round(low_s + margin_s, 6))]
    return recipe_of(inheritance.resolved(document, str(path)), f"The recipe 'tune' for {bundle.folder}")


def _judge(topics: list[Topic]) -> run.Judge:
    def judge(state: Checkpoint) -> run.Figures:
        with tempfile.TemporaryDirectory(prefix="go2-") as folder:
            export(state, Path(folder, "bundle"), [])
            bundle = load_learned(str(Path(folder, "bundle")))
        findings = [examination.examine(bundle, topic, _CHOOSING_SEED) for topic in examination.in_brief(topics)]
        return {scoring.SCORE: fmean(map(verdict.merit, findings))}

    return judge


def tune(
    bundle: Learned,
    out: Path,
    config: Path | None,
    minutes: float,
    threads: int,
    report: run.Report,
    say: Callable[[str], None],
) -> list[Row]:
    """Writes the tuned bundle to `out`. The same call resumes it."""
    _require_tunable(bundle, out)
    folder = out / RUN_FOLDER
    name = _recipe(bundle, config, minutes, None).stages[0].name
    run_folder.require_own_bundle(out, folder)
    run_folder.require_own_files(folder, name)
    topics = examination.topics_for(bundle, config)
    say(f"Trying '{bundle.name}' as it is.")
    before = [examination.examine(bundle, topic, _TABLE_SEED) for topic in topics]
    recipe = _recipe(bundle, config, minutes, [scene for finding in before for scene in finding.passed_in])
    (stage,) = recipe.stages
    folder.mkdir(parents=True, exist_ok=True)
    last = run.train_stage(recipe, stage, folder, threads, report, judge=_judge(topics))
    best = run_folder.best_of(folder, name) or last
    export(best, out, [best])
    say(f"Trying the checkpoint from minute {best.cpu_s / 60:.1f} of {last.cpu_s / 60:.1f}.")
    tuned = load_learned(str(out.absolute()))
    after = [examination.examine(tuned, topic, _TABLE_SEED) for topic in topics]
    return [Row(topic.name, *findings) for topic, *findings in zip(topics, before, after, strict=True)]
