"""A trial: the same crossing on several seeds, with all that it takes to repeat it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from go2_deploy.base import schemas
from go2_deploy.base.places import Route
from go2_deploy.base.provenance import provenance
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.limits import failures_of, with_usual_limits
from go2_deploy.evaluation.trials.run_plan import RunPlan, review_run_plan
from go2_deploy.evaluation.trials.tasks import Cross
from go2_deploy.evaluation.trials.trial_settings import trial_settings
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.recording.files import require_new
from go2_deploy.sim.physx import extra
from go2_deploy.sim.scene import load_scene


def checked_seeds(seeds: Any) -> Iterator[int]:
    if not isinstance(seeds, Iterable):
        raise InputError(f"seeds: expected several, such as range(5) or [0], and not {seeds!r}")
    for seed in seeds:
        if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**63:
            raise InputError(f"seeds: each is a whole number from 0 up, and not {seed!r}")
        yield int(seed)


def recording_paths(record: Path, seeds: Sequence[int]) -> dict[int, Path]:
    """With several seeds, each file has its seed in its name."""
    paths = {seed: record.with_stem(f"{record.stem}-{seed}") if len(seeds) > 1 else record for seed in seeds}
    for path in paths.values():
        require_new(path)
    return paths


def run_trial(
    scene: str = "stairs_up",
    policy: str = "student",
    vx: float = 0.5,
    seeds: Iterable[int] = range(5),
    config: Path | dict[str, Any] | None = None,
    robot: Path | None = None,
    record: Callable[[int], Path | None] = lambda _: None,
    *,
    route: dict[str, Any] | None = None,
    like_hardware: bool = False,
) -> dict[str, Any]:
    """What `go2 trial --json` prints. `record` names the file, if any, to record a seed's run in."""
    bundle = load_bundle(policy)
    settings = trial_settings(config, robot, bundle.robot, like_hardware)
    places = schemas.validate(Route, route or {}, "route")
    world = load_scene(scene, settings.sim).routed(places)
    lineup = lineup_for(bundle, settings)
    task = schemas.validate(Cross, {"vx": vx}, "trial")
    review_run_plan(world, task, settings)
    runs = []
    for seed in checked_seeds(seeds):
        result, _ = RunPlan(world, lineup, task, settings, seed, like_hardware).in_lockstep(record(seed))
        failures = failures_of(result, with_usual_limits(task, {}))
        runs.append(result | {"passed": not failures, "failures": failures})
    return {
        "format": 1,
        "runs": runs,
        "crossed": sum(run["outcome"] == "crossed" for run in runs),
        "passed": sum(not run["failures"] for run in runs),
        "like_hardware": like_hardware,
        "scene": scene,
        "route": places.model_dump(mode="json"),
        "vx": vx,
        "policies": [{"name": each.name, "sha256": each.sha256} for each in lineup.members()],
        "settings": settings.model_dump(mode="json"),
    } | provenance(*extra.packages(settings.sim))
