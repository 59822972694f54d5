"""One crossing of a scene in lockstep. Its seed fixes the result."""

import math
from typing import Any

import numpy as np

from go2_deploy.policy.bundle import Bundle
from go2_deploy.settings import Settings
from go2_deploy.sim.scene import Scene
from go2_deploy.trials.lane import Lane, Referee
from go2_deploy.trials.metrics import figures
from go2_deploy.trials.rig import Rig

FOOT_FRICTION = 0.8
START_SCATTER_M, START_SCATTER_RAD = 0.1, 0.1


def cross(scene: Scene, policies: list[Bundle], vx: float, seed: int, settings: Settings) -> dict[str, Any]:
    rng, lane = np.random.default_rng(seed), Lane(scene.goal_m(), vx)
    radius_m, angle = START_SCATTER_M * math.sqrt(rng.random()), rng.uniform(0, math.tau)
    yaw_rad = lane.heading_rad + rng.uniform(-START_SCATTER_RAD, START_SCATTER_RAD)
    scene = scene.with_foot_friction(settings.sim.foot_friction or FOOT_FRICTION)
    data = scene.start(radius_m * math.cos(angle), radius_m * math.sin(angle), yaw_rad)
    rig = Rig(scene, data, policies, settings, int(rng.integers(2**62)))
    outcome = None if rig.bring_up() else "fell"
    truth = rig.plant.truth()
    referee = Referee(lane, truth)
    while outcome is None:
        rig.drive(lane.steer(truth.base))
        truth = rig.plant.truth()
        outcome = referee.outcome(truth, rig.status)
    return referee.result(outcome, rig.status) | {"seed": seed} | figures(rig.lockstep.tally, rig.plant.mass_kg())
