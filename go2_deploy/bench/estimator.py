"""How far the odometry drifts, on simulated time, for robots across the range of the `actuators` suite."""

import math
from typing import Any

import numpy as np

from go2_deploy.base import resources
from go2_deploy.base.arrays import Floats
from go2_deploy.base.settings import load_settings
from go2_deploy.bench.figure import Figure
from go2_deploy.errors import Go2Error
from go2_deploy.evaluation.trials.lane import Lane
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.evaluation.trials.run import Run
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import load_scene

ROBOTS: dict[str, dict[str, Any]] = {
    "ideal": {"motors": "ideal"},
    "measured": {},
    "heavy": {"joints": {"calf": {"armature": 0.07, "dry_friction": 1.1}}, "payload_kg": 5},
}
_SEEDS = range(5)
_STANDING_S = 1800.0
_LONGEST_LAPS_S = 200.0
_BUILDING = f"{resources.SHIPPED}building"


def _ready(policy: str, scene: str, sim: dict[str, Any], seed: int) -> LockstepRig:
    settings = load_settings().changed({"sim": sim})
    plant = make_plant(load_scene(scene), settings.sim, seed)
    rig = LockstepRig(plant, lineup_for(load_bundle(policy), settings), settings, seed)
    rig.bring_up()
    return rig


def _error_m(rig: LockstepRig) -> Floats:
    believed = rig.status().odometry.pose.position
    true = rig.truth().base.position
    return np.array([believed.x - true.x, believed.y - true.y, believed.z - true.z])


def two_laps(policy: str, robot: str, seed: int) -> tuple[Floats, float, LockstepRig]:
    """Of `building`, with a true heading: the drift, the distance, and the rig at the end."""
    rig = _ready(policy, _BUILDING, ROBOTS[robot] | {"heading_drift_deg_per_min": 0}, seed)
    run = Run(rig)
    lane = Lane(2 * load_scene(_BUILDING).goals())
    before_m = _error_m(rig)
    while lane.progress_m(run.truth.base) < lane.length_m:
        if run.time_s > _LONGEST_LAPS_S:
            raise Go2Error(f"The {robot} robot is stuck, on seed {seed}")
        run.drive(lane.steer(run.truth.base, 0.5))
    return _error_m(rig) - before_m, lane.length_m, rig


def standing_drift_m(policy: str, robot: str, duration_s: float) -> float:
    rig = _ready(policy, f"{resources.SHIPPED}flat", ROBOTS[robot], 0)
    before_m = _error_m(rig)
    Run(rig).drive(None, duration_s)
    return float(np.linalg.norm(_error_m(rig) - before_m))


def measure(policy: str) -> list[Figure]:
    figures = []
    for robot in ROBOTS:
        laps = [two_laps(policy, robot, seed)[:2] for seed in _SEEDS]
        level_percent = max(100 * math.hypot(*error_m[:2]) / length_m for error_m, length_m in laps)
        figures += [
            Figure(f"{robot}: drift over two laps, worst of {len(laps)}", level_percent, "%", at_most=1.5),
            Figure(
                f"{robot}: the same, in height", max(100 * abs(error_m[2]) for error_m, _ in laps), "cm", at_most=10
            ),
            Figure(
                f"{robot}: standing for 30 minutes", 100 * standing_drift_m(policy, robot, _STANDING_S), "cm", at_most=2
            ),
        ]
    return figures
