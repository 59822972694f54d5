"""One task in one scene. In lockstep, its seed fixes the result."""

import math
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from go2_deploy import _core
from go2_deploy.errors import Go2Error
from go2_deploy.policy.bundle import Bundle
from go2_deploy.recording.writer import Recorder
from go2_deploy.settings import Settings
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import Scene
from go2_deploy.trials import metrics
from go2_deploy.trials.rig import LockstepRig
from go2_deploy.trials.run import Fell, Run
from go2_deploy.trials.tasks import Task

FOOT_FRICTION = 0.8
START_SCATTER_M, START_SCATTER_RAD = 0.1, 0.1


@dataclass(frozen=True)
class Attempt:
    scene: Scene
    policies: list[Bundle]
    task: Task
    settings: Settings
    seed: int

    def seeded_settings(self) -> Settings:
        """With the start that the seed draws, and the trials' friction."""
        rng, sim = np.random.default_rng(self.seed), self.settings.sim
        radius_m, angle = START_SCATTER_M * math.sqrt(rng.random()), rng.uniform(0, math.tau)
        yaw_rad = self.task.heading_rad(self.scene) + rng.uniform(-START_SCATTER_RAD, START_SCATTER_RAD)
        start = {"x_m": radius_m * math.cos(angle), "y_m": radius_m * math.sin(angle), "yaw_deg": math.degrees(yaw_rad)}
        return self.settings.changed({"sim": {"start": start, "foot_friction": sim.foot_friction or FOOT_FRICTION}})

    def perform(self, run: Run) -> dict[str, Any]:
        try:
            outcome = self.task.perform(run, self.scene, self.seed)
        except Fell:
            outcome = "fell"
        trip = run.rig.status().trip
        mass_kg = float(self.scene.model.body_subtreemass[self.scene.parts.base_body]) + self.settings.sim.payload_kg
        return {
            "seed": self.seed,
            "outcome": outcome,
            **run.figures,
            "duration_s": run.time_s,
            "guard": None if trip == _core.Trip.none else trip.name,
            "events": run.events,
            **metrics.figures(run.rig.tally(), mass_kg),
        }

    def in_lockstep(self, record: Path | None = None) -> tuple[dict[str, Any], Run]:
        settings = self.seeded_settings()
        plant = make_plant(self.scene, settings.sim, self.seed)
        with ExitStack() as stack:
            recorder = stack.enter_context(closing(Recorder(record, self.policies, settings))) if record else None
            rig = LockstepRig(plant, self.policies, settings, self.seed, recorder)
            rig.bring_up()
            result = self.perform(run := Run(rig))
        if plant.diverged():
            raise Go2Error(
                f"{self.scene.source}: the simulation blew up on seed {self.seed}. Check the scene and the gains."
            )
        return result, run
