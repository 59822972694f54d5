"""One task in one scene. In lockstep, its seed fixes the result."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from go2_deploy import _core
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError, warn
from go2_deploy.evaluation.trials import metrics
from go2_deploy.evaluation.trials.feeds import LockstepFeed
from go2_deploy.evaluation.trials.navigation import Navigate
from go2_deploy.evaluation.trials.rig import lockstep_rig
from go2_deploy.evaluation.trials.run import Fell, Rescued, Run
from go2_deploy.evaluation.trials.tasks import Cross, GetUp, OwnTask, Task
from go2_deploy.policy.lineup import Lineup
from go2_deploy.sim import contacts, fleet
from go2_deploy.sim.physx.refusals import require_simulable
from go2_deploy.sim.plant import tuned
from go2_deploy.sim.scene import Scene

FOOT_FRICTION = 0.8
START_SCATTER_M = 0.1
START_SCATTER_RAD = 0.1


def _takes_trial_friction(scene: Scene, settings: Settings) -> bool:
    """One friction makes results comparable. But a scene that sets out to vary its ground is left as it is."""
    model = scene.model
    parts = scene.parts
    return settings.sim.foot_friction is None and not (
        contacts.ground_decides(model, parts) or contacts.uneven(model, parts)
    )


def with_trial_friction(scene: Scene, settings: Settings) -> Settings:
    takes = _takes_trial_friction(scene, settings)
    return settings.changed({"sim": {"foot_friction": FOOT_FRICTION}}) if takes else settings


def warn_of_friction(scene: Scene, settings: Settings) -> None:
    own = {each.grip for foot in contacts.foot_contacts(scene.model, scene.parts) for each in foot}
    if own != {FOOT_FRICTION} and _takes_trial_friction(scene, settings):
        warn(
            f"{settings.sim.robot_file or scene.source}: trials give the feet a friction of {FOOT_FRICTION:g}, and not "
            f"the model's {', '.join(f'{grip:g}' for grip in sorted(own))}. "
            "The setting sim.foot_friction gives another."
        )


def _turn_rad(scene: Scene, task: Task) -> float:
    """The task turns the robot its way, unless the scene's start says how it faces."""
    heading_rad = task.heading_rad(scene)
    return heading_rad if scene.origin.yaw_deg is None else 0.0


def review_run_plan(scene: Scene, task: Task, settings: Settings) -> None:
    """Call it once, before any run. It refuses a task that the scene and the start leave no room for."""
    if not len(scene.terrain_geoms()):
        raise InputError(f"{scene.source}: it has no ground, since nothing in it collides")
    if isinstance(task, GetUp) and scene.robot.spec.must_balance:
        raise InputError(f"The {scene.robot.title} cannot get up, so it has no task get_up")
    require_simulable(scene, settings.sim)
    warn_of_friction(scene, settings)
    if isinstance(task, Navigate) and task.places_m:
        task.review_places(scene)
        return
    start = settings.sim.start
    origin = scene.origin
    scene.start(start.x_m, start.y_m, _turn_rad(scene, task))  # raises if there is no goal, or no room at the start
    if not isinstance(task, Cross):
        return
    lane = task.lane(scene)
    begun_m = lane.progress_m(_core.Pose(_core.Vec3(origin.x_m + start.x_m, origin.y_m + start.y_m, 0)))
    if begun_m + START_SCATTER_M >= lane.length_m:
        raise InputError(f"{scene.source}: sim.start is at or beyond the goal, so there is nothing to cross")
    for stop in task.stops:
        if stop.at_m >= lane.length_m:
            raise InputError(f"{scene.source}: stops: at_m {stop.at_m:g} is beyond the goal, at {lane.length_m:g} m")


@dataclass(frozen=True)
class RunPlan:
    scene: Scene
    lineup: Lineup
    task: Task
    settings: Settings
    seed: int
    like_hardware: bool = False
    """The map is made as a real robot's is. The settings must be those of hardware already."""

    def __post_init__(self) -> None:
        if isinstance(self.task, Navigate):
            object.__setattr__(self, "scene", self.task.trip(self.scene, self.seed))

    @property
    def needs_a_feed(self) -> bool:
        """Only users' code reads the lidar."""
        return isinstance(self.task, (Navigate, OwnTask))

    def seeded_settings(self) -> Settings:
        """With the robot and the start that the seed draws, and the trials' friction."""
        rng = np.random.default_rng(self.seed)
        sim = self.settings.sim
        radius_m = START_SCATTER_M * math.sqrt(rng.random())
        angle = rng.uniform(0, math.tau)
        yaw_rad = _turn_rad(self.scene, self.task) + rng.uniform(-START_SCATTER_RAD, START_SCATTER_RAD)
        start = {
            "x_m": sim.start.x_m + radius_m * math.cos(angle),
            "y_m": sim.start.y_m + radius_m * math.sin(angle),
            "yaw_deg": sim.start.yaw_deg + math.degrees(yaw_rad),
        }
        settings = fleet.one_robot(self.scene, self.settings, self.seed)
        return with_trial_friction(self.scene, settings).changed({"sim": {"start": start}})

    def perform(self, run: Run) -> dict[str, Any]:
        run.max_speed = self.settings.controller.max_speed
        try:
            outcome = self.task.perform(run, self.scene, self.seed)
        except Rescued:
            outcome = "rescued"
        except Fell:
            outcome = "fell"
        trip = run.rig.status().trip
        sim = fleet.one_robot(self.scene, self.settings, self.seed).sim
        unladen = sim.model_copy(update={"payload": None, "payload_kg": None})
        own = tuned(self.scene, unladen) if sim.damage else self.scene
        mass_kg = float(own.model.body_subtreemass[own.parts.base_body]) + sim.carried_kg
        return {
            "seed": self.seed,
            "outcome": outcome,
            **run.figures,
            "duration_s": run.time_s,
            "guard": None if trip == _core.Trip.none else trip.name,
            "runaway": run.figures.get("runaway"),
            "stopped_by": run.stopped_by,
            "events": run.events,
            "drawn": fleet.draw(self.scene, self.settings, self.seed),
            **metrics.figures(run.rig.tally(), mass_kg, self.scene.robot),
        }

    def in_lockstep(self, record: Path | None = None) -> tuple[dict[str, Any], Run]:
        settings = self.seeded_settings()
        with lockstep_rig(self.scene, self.lineup, settings, self.seed, record, self.like_hardware) as rig:
            feed = LockstepFeed(rig, settings) if self.needs_a_feed else None
            rig.bring_up()
            run = Run(rig, feed=feed)
            result = self.perform(run)
        rig.require_stable(self.scene, self.seed)
        return result, run
