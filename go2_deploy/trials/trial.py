"""A trial: the same crossing on several seeds, with all that it takes to repeat it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from go2_deploy.policy.bundle import load_bundle, with_fallback
from go2_deploy.provenance import provenance
from go2_deploy.settings import load_settings
from go2_deploy.sim.scene import load_scene
from go2_deploy.trials.crossing import cross


def run_trial(
    scene: str = "stairs_up",
    policy: str = "student",
    vx: float = 0.5,
    seeds: Iterable[int] = range(5),
    config: Path | None = None,
    robot: Path | None = None,
) -> dict[str, Any]:
    """What `go2 trial --json` prints."""
    settings = load_settings(config, robot)
    world = load_scene(scene, settings.sim.robot)
    policies = with_fallback(load_bundle(policy), settings.controller.fallback)
    runs = [cross(world, policies, vx, seed, settings) for seed in seeds]
    return {
        "format": 1,
        "runs": runs,
        "crossed": sum(run["outcome"] == "crossed" for run in runs),
        "scene": scene,
        "vx": vx,
        "policies": [{"name": each.name, "sha256": each.sha256} for each in policies],
        "settings": settings.model_dump(mode="json"),
    } | provenance()
