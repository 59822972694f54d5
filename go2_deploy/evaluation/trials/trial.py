"""A trial: the same crossing on several seeds, with all that it takes to repeat it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from go2_deploy.base import effects, schemas
from go2_deploy.base.provenance import provenance
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.trials.run_plan import RunPlan, review_run_plan
from go2_deploy.evaluation.trials.tasks import Cross
from go2_deploy.policy.bundle import load_bundle, with_fallback
from go2_deploy.sim.scene import load_scene


def run_trial(
    scene: str = "stairs_up",
    policy: str = "student",
    vx: float = 0.5,
    seeds: Iterable[int] = range(5),
    config: Path | None = None,
    robot: Path | None = None,
    record: Callable[[int], Path | None] = lambda _: None,
) -> dict[str, Any]:
    """What `go2 trial --json` prints. `record` names the file, if any, to record a seed's run in."""
    settings = load_settings(config, robot)
    effects.review(settings, effects.Place.lockstep, config)
    world = load_scene(scene, settings.sim)
    policies = with_fallback(load_bundle(policy), settings.controller.fallback)
    task = schemas.validate(Cross, {"vx": vx}, "trial")
    review_run_plan(world, task, settings)
    runs = [RunPlan(world, policies, task, settings, seed).in_lockstep(record(seed))[0] for seed in seeds]
    return {
        "format": 1,
        "runs": runs,
        "crossed": sum(run["outcome"] == "crossed" for run in runs),
        "scene": scene,
        "vx": vx,
        "policies": [{"name": each.name, "sha256": each.sha256} for each in policies],
        "settings": settings.model_dump(mode="json"),
    } | provenance()
