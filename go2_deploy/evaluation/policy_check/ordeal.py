"""One short run of a Go2, with the helpers and guards that it has on the robot, judged by how it fails."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from go2_deploy import _core
from go2_deploy.base import resources, schemas
from go2_deploy.base.settings import Settings
from go2_deploy.evaluation.policy_check import failure, heat
from go2_deploy.evaluation.policy_check.failure import Outcome
from go2_deploy.evaluation.trials.rig import SAMPLE_PERIOD_S, LockstepRig, lockstep_rig
from go2_deploy.evaluation.trials.run import Fell, Rescued, Run
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.evaluation.trials.tasks import Cross, Track, mean_twist
from go2_deploy.policy.lineup import Lineup
from go2_deploy.robots.go2.fleet import FLEET
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.sim.plant import motors_of
from go2_deploy.sim.scene import Scene, load_scene, terrain_scene
from go2_deploy.sim.terrain import Terrain

REAL_DELAY_S = round(FLEET["command_delay_s"].high + FLEET["delay_jitter_s"].high, 9)
MOST_DELAY_S = 0.08
"""That is ever tried."""
USUAL_SPEED_M_S = 0.5
_SIDEWAYS_M_S = 0.3
_TURN_RAD_S = 0.8
_RAMP_S = 0.8
_WALK_S = 2.0
_MANOEUVRE_S = 1.0
_STOP_S = 1.5
_STAND_S = 1.0
_PUSHES = 8
_AFTER_PUSH_S = 3.05
"""Long enough for the controller to take the next for a shove too, and no whole number of strides."""
_ABOVE_A_STRIDE_HZ = 12.0


Segments = list[dict[str, Any]]


def flight(rise_m: float, steps: int) -> Segments:
    """The controller lets a robot onto any flight whose single steps it can take, so one step would prove little."""
    return [{"type": "stairs", "steps": steps, "rise_m": rise_m, "tread_m": 0.31}]


def _within(value: float, bounds: tuple[float, float]) -> float:
    return min(max(value, bounds[0]), bounds[1])


def _joint_speeds_rad_s(states: list[_core.RobotState]) -> tuple[float, float]:
    """The RMS of the part that is too quick for a stride, and of the rest. Many sound policies trot on the spot."""
    speeds = np.array([state.dq[: len(JOINTS)] for state in states])
    spectrum = np.fft.rfft(speeds, axis=0)
    spectrum[np.fft.rfftfreq(len(speeds), SAMPLE_PERIOD_S) < _ABOVE_A_STRIDE_HZ] = 0
    quick = np.fft.irfft(spectrum, len(speeds), axis=0)
    return math.sqrt(np.mean(quick**2)), math.sqrt(np.mean((speeds - quick) ** 2))


def _sampled(
    run: Run, rig: LockstepRig, twist: _core.Twist, for_s: float
) -> tuple[float, float, list[_core.RobotState]]:
    """The speeds that it made ahead and to the left, and its states on the way."""
    states: list[_core.RobotState] = []
    rig.samples = states
    vx, vy, _ = mean_twist(run, twist, for_s)
    rig.samples = None
    return vx, vy, states


@dataclass(frozen=True)
class Ordeal:
    """A walk on the level, unless it has a push or an obstacle."""

    lineup: Lineup
    settings: Settings
    floor: Scene
    seed: int = 0
    like_hardware: bool = False
    speed_m_s: float = USUAL_SPEED_M_S
    push_m_s: float = 0.0
    obstacle: Segments | None = None

    @staticmethod
    def on_the_level(lineup: Lineup, settings: Settings, like_hardware: bool) -> "Ordeal":
        """`like_hardware` walks as fast as the robot will be allowed to."""
        floor = load_scene(resources.SHIPPED + "flat", settings.sim)
        wanted_m_s = settings.controller.max_speed if like_hardware else USUAL_SPEED_M_S
        speed_m_s = min(wanted_m_s, lineup.walk.description.commands.vx[1])
        return Ordeal(lineup, settings, floor, like_hardware=like_hardware, speed_m_s=speed_m_s)

    def changed(self, changes: dict[str, Any]) -> "Ordeal":
        return replace(self, settings=self.settings.changed(changes))

    def _allowed(self, run: Run, vx: float = 0, vy: float = 0, wz: float = 0) -> _core.Twist:
        ranges = self.lineup.walk.description.commands
        return run.allowed(_core.Twist(_within(vx, ranges.vx), _within(vy, ranges.vy), _within(wz, ranges.wz)))

    def _ramp_s(self, twist: _core.Twist) -> float:
        return _RAMP_S + twist.vx / self.settings.controller.max_acceleration

    def _walk(self, run: Run, rig: LockstepRig, settings: Settings) -> Outcome:
        """Forward, round a bend, backward, sideways, and to a stand."""
        ahead = self._allowed(run, self.speed_m_s)
        run.drive(ahead, self._ramp_s(ahead))
        vx, vy, walking = _sampled(run, rig, ahead, _WALK_S)
        run.drive(self._allowed(run, USUAL_SPEED_M_S, wz=_TURN_RAD_S), max(_MANOEUVRE_S, self._ramp_s(ahead)))
        run.drive(self._allowed(run, -USUAL_SPEED_M_S), _MANOEUVRE_S)
        run.drive(self._allowed(run, vy=_SIDEWAYS_M_S), _MANOEUVRE_S)
        run.drive(_core.Twist(), _STOP_S)
        creep_x, creep_y, standing = _sampled(run, rig, _core.Twist(), _STAND_S)

        quick_rad_s, striding_rad_s = _joint_speeds_rad_s(standing)
        hottest = heat.hottest(walking, motors_of(self.floor, settings.sim))
        figures = {
            "speed_share": vx / ahead.vx if ahead.vx else 1.0,
            "rocking_rad_s": math.sqrt(np.mean([state.gyro.x**2 + state.gyro.y**2 for state in standing])),
            "trembling_rad_s": quick_rad_s,
            "settles_c": hottest.settles_c,
        }
        signs = [
            failure.rocking(figures["rocking_rad_s"]),
            failure.trembling(quick_rad_s, striding_rad_s),
            failure.speeding(math.hypot(vx, vy), ahead.vx),
            failure.speeding(math.hypot(creep_x, creep_y), 0),
            failure.stalling(figures["speed_share"]),
            failure.overheating(hottest, settings.controller.hot_c),
        ]
        return Outcome(signs, figures, hottest.joint)

    def _bear_pushes(self, run: Run) -> Outcome:
        """From each side in turn, each time at another moment of the stride."""
        ahead = self._allowed(run, self.speed_m_s)
        run.drive(ahead, self._ramp_s(ahead) + 0.05 * (self.seed % 8))
        for quarter in range(_PUSHES):
            angle_rad = run.truth.base.orientation.yaw() + quarter * math.pi / 2
            run.rig.push(_core.Vec3(self.push_m_s * math.cos(angle_rad), self.push_m_s * math.sin(angle_rad)))
            run.drive(ahead, _AFTER_PUSH_S)
        return Outcome([])

    def _plan(self) -> RunPlan:
        if not self.obstacle:
            return RunPlan(self.floor, self.lineup, Track(), self.settings, self.seed, self.like_hardware)
        segments = [{"type": "flat", "length_m": 1.5}, *self.obstacle, {"type": "flat", "length_m": 1.0}]
        terrain = schemas.validate(Terrain, {"segments": segments}, "obstacle")
        scene = terrain_scene(terrain, Path("obstacle"), self.settings.sim)
        unchecked = {"ledge_stop": False, "blocked_time_s": None, "seen_ground_only": False}
        settings = self.settings.changed({"controller": unchecked})
        ahead_m_s = min(self.speed_m_s, USUAL_SPEED_M_S) or USUAL_SPEED_M_S
        return RunPlan(scene, self.lineup, Cross(vx=ahead_m_s), settings, self.seed, self.like_hardware)

    def _perform(self, run: Run, rig: LockstepRig, plan: RunPlan, settings: Settings) -> Outcome:
        if self.obstacle:
            return failure.stuck() if plan.task.perform(run, plan.scene, self.seed) == "stuck" else Outcome([])
        return self._bear_pushes(run) if self.push_m_s else self._walk(run, rig, settings)

    def undergo(self, record: Path | None = None) -> Outcome:
        plan = self._plan()
        settings = plan.seeded_settings()
        with lockstep_rig(plan.scene, self.lineup, settings, self.seed, record, self.like_hardware) as rig:
            rig.bring_up()
            run = Run(rig)
            run.max_speed = settings.controller.max_speed
            try:
                outcome = self._perform(run, rig, plan, settings)
            except Rescued:
                return failure.rescued(run.figures["runaway"])
            except Fell:
                if "runaway" in run.figures:  # the fall came of that, and of the rescue
                    return failure.rescued(run.figures["runaway"], fell=True)
                trip = rig.status().trip
                return failure.fell(None if trip == _core.Trip.none else trip.name)
            tally = rig.tally()
        return replace(outcome, signs=[failure.kneeling(tally.body_contact_s / tally.time_s), *outcome.signs])
