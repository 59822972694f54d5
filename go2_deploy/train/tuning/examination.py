"""The trials that tuning is judged by: through the real controller, with no trim, on real robots."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from go2_deploy.base import resources
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.evaluation.suites.plan import Request, load_plan
from go2_deploy.evaluation.trials.limits import Limit, failures_of, with_usual_limits
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.evaluation.trials.tasks import Push, Task, Track
from go2_deploy.policy.bundle import Learned
from go2_deploy.policy.description import Commands
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.sim.scene import Scene, load_scene
from go2_deploy.train.borrowed import without_trim

_MORE_DELAY_S = (0.01, 0.02, 0.03)
_PUSH_M_S = 1.5


@dataclass(frozen=True)
class Trial:
    scene: Scene
    task: Task
    settings: Settings
    limits: dict[str, Limit]


@dataclass(frozen=True)
class Topic:
    """A row of the table."""

    name: str
    trials: list[Trial]
    runs: int
    """Of each trial."""
    share: str | None = None
    """The figure that should be 1. Without one, the runs that pass are counted."""


@dataclass(frozen=True)
class Finding:
    runs: int
    passed: int
    shares: list[float]
    """Of the runs that measured it."""
    passed_in: list[str]
    """The scene of each run that passed."""


def _tracking(commands: Commands) -> Iterator[tuple[str, Track]]:
    """Within the policy's own range."""
    wanted = {
        "Forward speed": ("vx", min(0.5, commands.vx[1])),
        "Backward speed": ("vx", max(-0.5, commands.vx[0])),
        "Sideways speed": ("vy", min(0.3, commands.vy[1])),
        "Rate of turning": ("wz", min(0.8, commands.wz[1])),
    }
    for name, (axis, value) in wanted.items():
        if value:
            yield f"{name} at {abs(value):g} {'rad/s' if axis == 'wz' else 'm/s'}", Track.model_validate({axis: value})


def topics_for(bundle: Learned, config: Path | None) -> list[Topic]:
    main = load_plan(Request(resources.SHIPPED + "main", (str(bundle.folder.absolute()),), config=config))
    settings = load_settings(config).of_a_real_robot()
    flat = load_scene(resources.SHIPPED + "flat", settings.sim)

    def on_the_level(task: Task, more_delay_s: float = 0.0) -> Trial:
        delayed = {"sim": {"command_delay_s": (settings.sim.command_delay_s or 0) + more_delay_s}}
        return Trial(flat, task, settings.changed(delayed) if more_delay_s else settings, with_usual_limits(task, {}))

    tracks = dict(_tracking(bundle.description.commands))
    topics = [
        Topic(name, [on_the_level(track)], 16, "yaw_rate_share" if track.wz else "speed_share")
        for name, track in tracks.items()
    ]
    for delay_s in _MORE_DELAY_S:
        trials = [on_the_level(track, delay_s) for track in (Track(), *tracks.values())]
        topics.append(Topic(f"Calm with {1000 * delay_s:g} ms more delay", trials, 4))
    pushes = [on_the_level(Push(speed=_PUSH_M_S, vx=vx)) for vx in (0, min(0.5, bundle.description.commands.vx[1]))]
    crossings = [
        Trial(each.scene, each.task, each.settings.of_a_real_robot(), each.require.limits) for each in main.conditions
    ]
    return [*topics, Topic(f"Pushes of {_PUSH_M_S:g} m/s", pushes, 8), Topic("The suite main", crossings, 4)]


def in_brief(topics: list[Topic]) -> list[Topic]:
    return [replace(topic, runs=topic.runs // 4) for topic in topics]


def examine(bundle: Learned, topic: Topic, first_seed: int) -> Finding:
    """Each run has a seed, and so a robot, of its own."""
    untrimmed = without_trim(bundle)
    results: list[dict[str, Any]] = []
    passed_in = []
    for trial in topic.trials:
        lineup = lineup_for(untrimmed, trial.settings)
        for _ in range(topic.runs):
            plan = RunPlan(trial.scene, lineup, trial.task, trial.settings, first_seed + len(results))
            results.append(plan.in_lockstep()[0])
            if not failures_of(results[-1], trial.limits):
                passed_in.append(Path(trial.scene.source).stem)
    shares = [float(result[topic.share]) for result in results if topic.share and topic.share in result]
    return Finding(len(results), len(passed_in), shares, passed_in)
