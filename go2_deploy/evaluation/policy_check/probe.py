"""A short walk on level ground, in lockstep, and whether it looks like a working policy's."""

import math
import os
import statistics
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.evaluation.policy_check.failure import STALLED_SHARE
from go2_deploy.evaluation.trials import metrics
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.evaluation.trials.run import Fell, Run, apart_m
from go2_deploy.evaluation.trials.run_plan import with_trial_friction
from go2_deploy.evaluation.trials.tasks import mean_twist
from go2_deploy.policy.bundle import Bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.sim import _sim, fleet
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import Scene, load_scene

T = TypeVar("T")
R = TypeVar("R")

SLOW_SHARE = 0.55
"""Of the commanded speed."""

_SPEED = 0.5
_YAW_RATE = 0.8
_RAMP_S = 0.6
_MEASURE_S = 1.6
_BIPED_RAMP_S = 2.0
_STOP_S = 1.5
HOLD_S = 10.0

_SIGNS = {
    # name: (ideal, how far from it a working policy may be, what to say beyond that)
    "speed_share": (0.95, 0.95 - SLOW_SHARE, "walks at {:.0%} of the commanded speed"),
    "veer": (0.0, 0.25, "veers by {:.2f} m/s or rad/s when told to go straight"),
    "yaw_rate_share": (0.85, 0.5, "turns at {:.0%} of the commanded rate"),
    "max_tilt_deg": (0.0, 25.0, "tilts by {:.0f} degrees"),
    "body_contact_share": (0.0, 0.02, "is on its knees or belly {:.0%} of the time"),
    "max_saturated_share": (0.0, 0.05, "holds a motor at its limit {:.0%} of the time"),
    "cost_of_transport": (0.0, 3.0, "thrashes, at a cost of transport of {:.1f}"),
}


@dataclass(frozen=True)
class Probe:
    figures: dict[str, float]
    fall: str | None

    def _badness(self) -> dict[str, float]:
        """Each sign's distance from the ideal; beyond 1 is a fault."""
        return {
            name: abs(self.figures[name] - ideal) / room
            for name, (ideal, room, _) in _SIGNS.items()
            if name in self.figures
        }

    @property
    def faults(self) -> list[str]:
        if self.fall:
            return [self.fall]
        return [_SIGNS[name][2].format(self.figures[name]) for name, badness in self._badness().items() if badness > 1]

    @property
    def is_only_slow(self) -> bool:
        """A robot that hardly moves has a great cost of transport, and that is no thrashing."""
        faults = {name for name, badness in self._badness().items() if badness > 1}
        slow = {name for name in faults & {"speed_share", "yaw_rate_share"} if self.figures[name] < 1}
        excused = {"cost_of_transport"} if self.figures.get("speed_share", 1) < STALLED_SHARE else set()
        return bool(slow) and not self.fall and faults <= slow | excused

    @property
    def cost(self) -> float:
        return math.inf if self.fall else sum(badness**2 for badness in self._badness().values())

    @property
    def rank(self) -> tuple[int, float]:
        """For sorting: those that walk, then those that move as they are told, then the rest."""
        return (
            0 if not self.faults else 1 if self.figures.get("speed_share", 0) > 0.2 and not self.fall else 2
        ), self.cost


@dataclass(frozen=True)
class Stand:
    """What became of a zero command after a walk."""

    drift_m: float = 0
    turn_rad: float = 0
    footsteps: int = 0
    fall: str | None = None


Track = Callable[[Iterable[Any], int], Iterable[Any]]
"""Shows the progress of so many walks."""


def describe(walk: Probe) -> str:
    shares = [
        f"{walk.figures[name]:.0%} of the commanded {what}"
        for name, what in (("speed_share", "speed"), ("yaw_rate_share", "turn"))
        if name in walk.figures
    ]
    return f"it {'; '.join(walk.faults)}" if walk.faults else f"it walks at {' and '.join(shares) or 'zero'}"


def as_trained(settings: Settings) -> tuple[Scene, Settings]:
    """Trainers have ideal motors. On others, a sound description could be "corrected" to make up for them."""
    scene = load_scene(resources.SHIPPED + "flat", settings.sim)
    settings = fleet.one_robot(scene, settings, 0)
    # Nor does a trainer hold its policy back.
    limits = load_settings().controller.model_dump(include={"max_speed", "require_remote", "seen_ground_only"})
    settings = settings.changed({"controller": limits})
    return scene, with_trial_friction(scene, settings).changed({"sim": {"motors": "ideal"}})


def probe_each(walk: Callable[[T], R], candidates: Sequence[T], track: Track) -> list[R]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(track(pool.map(walk, candidates), len(candidates)))


def _unaided(bundle: Bundle, plant: _sim.Plant, settings: Settings) -> LockstepRig:
    """Only the policy that is checked ever drives, and nothing holds it back."""
    lineup = Lineup(bundle, limp=bundle if bundle.spec.knows_damage() else None)
    return LockstepRig(plant, lineup, settings.changed({"controller": {"blocked_time_s": None}}), 0)


def _fall(rig: LockstepRig) -> str:
    trip = rig.status().trip
    return "falls" + (f" (guard: {trip.name})" if trip != _core.Trip.none else "")


def _hips_inward_rad(q: list[float]) -> float:
    front_right, front_left, rear_right, rear_left = q[::3]
    return (front_right - front_left + rear_right - rear_left) / 4


def probe(bundle: Bundle, scene: Scene, settings: Settings, thorough: bool = True) -> Probe:
    """Unless `thorough`, it gives up at the first fault."""
    plant = make_plant(scene, settings.sim, 0)
    rig = _unaided(bundle, plant, settings)
    rig.bring_up()
    inward_rad: list[float] = []
    run = Run(
        rig,
        lambda _: inward_rad.append(_hips_inward_rad(rig.status().state.q) if "hip" in bundle.robot.leg_parts else 0),
    )
    commands = bundle.description.commands
    figures = {}
    speed = min(_SPEED, commands.vx[1])
    yaw_rate = min(_YAW_RATE, commands.wz[1])
    try:
        run.drive(_core.Twist(speed), _BIPED_RAMP_S if bundle.robot.spec.must_balance else _RAMP_S)
        vx, vy, wz = mean_twist(run, _core.Twist(speed), _MEASURE_S)
        figures = {"veer": max(abs(vy), abs(wz))} | ({"speed_share": vx / speed} if speed else {})
        figures["hips_inward_rad"] = statistics.fmean(inward_rad)
        if yaw_rate and (thorough or not Probe(figures, None).faults):
            run.drive(_core.Twist(speed, 0, yaw_rate), _RAMP_S / 2)
            figures["yaw_rate_share"] = mean_twist(run, _core.Twist(speed, 0, yaw_rate), _MEASURE_S)[2] / yaw_rate
    except Fell:
        return Probe(figures, _fall(rig))
    measured = metrics.figures(rig.tally(), plant.mass_kg(), bundle.robot)
    return Probe(figures | {name: value for name, value in measured.items() if isinstance(value, float)}, None)


def stand(bundle: Bundle, scene: Scene, settings: Settings) -> Stand:
    rig = _unaided(bundle, make_plant(scene, settings.sim, 0), settings)
    rig.bring_up()
    run = Run(rig)
    try:
        run.drive(_core.Twist(min(_SPEED, bundle.description.commands.vx[1])), _MEASURE_S)
        run.drive(_core.Twist(), _STOP_S)
        began = run.truth
        footsteps = rig.tally().footsteps
        turn_rad = mean_twist(run, _core.Twist(), HOLD_S)[2] * HOLD_S
    except Fell:
        return Stand(fall=_fall(rig))
    return Stand(apart_m(began, run.truth), turn_rad, rig.tally().footsteps - footsteps)
