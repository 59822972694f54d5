"""What a run asks of the robot. A suite's `commands` are these. See docs/suites.md."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from go2_deploy import _core
from go2_deploy.base import plugins, schemas
from go2_deploy.base.schemas import BY_TYPE, NonNegative, Schema
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.lane import Lane
from go2_deploy.evaluation.trials.navigation import Navigate
from go2_deploy.evaluation.trials.run import Fell, Rescued, Run, apart_m
from go2_deploy.evaluation.trials.task_robot import TaskRobot
from go2_deploy.evaluation.trials.wander import Wander
from go2_deploy.sim.scene import Scene

STUCK_FACTOR = 3.0
"""A crossing may take this many times its commanded duration."""
_RAMP_S = 1.5
"""For the robot to reach a new speed, before it is measured."""
_LONGEST_GET_UP_S = 20.0
_GOLDEN_ANGLE_RAD = math.pi * (3 - math.sqrt(5))


def _moving(speed: float) -> float:
    if abs(speed) < 0.01:
        raise ValueError("a crossing needs a speed of at least 0.01 m/s")
    return speed


Speed = Annotated[float, Field(ge=-10, le=10)]
Duration = Annotated[float, Field(ge=0.5, le=600)]


class Stop(Schema):
    at_m: NonNegative
    for_s: Duration = 3.0


def _walk(run: Run, lane: Lane, speed: float, to_m: float, stops: list[Stop], swing_height_m: float = 0.0) -> bool:
    """False if the robot is stuck, or on the wrong floor. Time spent at stops does not count."""
    start_m = lane.progress_m(run.truth.base)
    stopped_s = 0.0
    pending = sorted(stops, key=lambda stop: stop.at_m)
    progress_m = start_m
    speed = min(speed, run.max_speed)
    run.figures |= {"distance_m": 0.0, "mean_speed": 0.0, "speed_share": 0.0, "off_lane_m": 0.0}
    while progress_m < to_m:
        if run.time_s - stopped_s > STUCK_FACTOR * (to_m - start_m) / speed:
            return False
        if pending and progress_m >= pending[0].at_m:
            stopped_s += pending[0].for_s
            began = run.truth
            run.drive(_core.Twist(), pending.pop(0).for_s)
            longest_m = run.figures.get("stopping_distance_m") or 0.0
            run.figures["stopping_distance_m"] = max(longest_m, apart_m(began, run.truth))
        run.drive(lane.steer(run.truth.base, speed), swing_height_m=swing_height_m)
        progress_m = lane.progress_m(run.truth.base)
        run.figures["off_lane_m"] = max(run.figures["off_lane_m"], lane.aside_m(run.truth.base))
        distance_m = min(progress_m, to_m) - start_m
        mean_speed = distance_m / max(run.time_s - stopped_s, 1e-3)
        run.figures |= {"distance_m": distance_m, "mean_speed": mean_speed, "speed_share": mean_speed / speed}
        if lane.missed:
            x, y = lane.missed.xy_m
            run.note(f"passed x = {x:.2f}, y = {y:.2f} on another floor than z = {lane.missed.floor_z:.2f}")
            return False
    return True


def mean_twist(run: Run, twist: _core.Twist, duration_s: float) -> tuple[float, float, float]:
    """Drives with `twist`, and returns what the robot made of it."""
    began_s = run.time_s
    ahead_m = 0.0
    left_m = 0.0
    turned_rad = 0.0
    while run.time_s - began_s < duration_s - 1e-6:
        before = run.truth.base
        run.drive(twist)
        after = run.truth.base
        turn_rad = math.remainder(after.orientation.yaw() - before.orientation.yaw(), math.tau)
        yaw_rad = before.orientation.yaw() + turn_rad / 2
        x_m = after.position.x - before.position.x
        y_m = after.position.y - before.position.y
        ahead_m += x_m * math.cos(yaw_rad) + y_m * math.sin(yaw_rad)
        left_m += y_m * math.cos(yaw_rad) - x_m * math.sin(yaw_rad)
        turned_rad += turn_rad
    elapsed_s = run.time_s - began_s
    return ahead_m / elapsed_s, left_m / elapsed_s, turned_rad / elapsed_s


class Cross(Schema):
    """From the start to the goal. The trial keeps the robot in its lane as a driver would, from the true pose."""

    type: Literal["cross"] = "cross"
    vx: Annotated[Speed, AfterValidator(_moving)] = 0.5
    """Negative to walk backward, facing away from the goal."""
    sideways: bool = False
    swing_height_m: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    """How high to lift the feet. 0 leaves it to the policy."""
    stops: Annotated[list[Stop], Field(max_length=50)] = []
    """Each as `{at_m: 2, for_s: 3}`, which stands for 3 s after 2 m."""

    def __str__(self) -> str:
        notes = {
            "sideways": self.sideways,
            f"swing {self.swing_height_m:g} m": self.swing_height_m,
            f"{len(self.stops)} stops": self.stops,
        }
        return " ".join([f"{self.vx:+g} m/s", *(note for note, applies in notes.items() if applies)])

    def lane(self, scene: Scene) -> Lane:
        facing_rad = math.pi * (self.vx < 0) - math.pi / 2 * self.sideways
        at = scene.origin
        return Lane(scene.goals_in_straight_lines(), facing_rad, (at.x_m, at.y_m), at.yaw_deg is not None)

    def heading_rad(self, scene: Scene) -> float:
        return self.lane(scene).heading_rad

    def perform(self, run: Run, scene: Scene, seed: int) -> str:
        lane = self.lane(scene)
        return "crossed" if _walk(run, lane, abs(self.vx), lane.length_m, self.stops, self.swing_height_m) else "stuck"


class Track(Schema):
    """One steady command with no steering, and then a stop."""

    type: Literal["track"] = "track"
    vx: Speed = 0.0
    vy: Speed = 0.0
    wz: Speed = 0.0
    heading_deg: float = 0.0
    """Which way the robot faces at the start."""
    for_s: Duration = 4.0

    def __str__(self) -> str:
        parts = [f"{axis} {getattr(self, axis):+g}" for axis in ("vx", "vy", "wz") if getattr(self, axis)]
        return " ".join(parts or ["zero"]) + (f" heading {self.heading_deg:g}" if self.heading_deg else "")

    def heading_rad(self, scene: Scene) -> float:
        return math.radians(self.heading_deg)

    def perform(self, run: Run, scene: Scene, seed: int) -> str:
        twist = _core.Twist(self.vx, self.vy, self.wz)
        run.drive(twist, _RAMP_S)
        vx, vy, wz = mean_twist(run, twist, self.for_s)
        run.figures |= {"vx": vx, "vy": vy, "wz": wz, "mean_speed": math.hypot(vx, vy)}
        due = run.allowed(twist)
        if self.vx or self.vy:
            run.figures["speed_share"] = (vx * due.vx + vy * due.vy) / (due.vx**2 + due.vy**2)
        if self.wz:
            run.figures["yaw_rate_share"] = wz / due.wz
        run.come_to_rest(_core.Twist())
        return "done"


class Hold(Schema):
    """Walks `at_m` towards the goal, and stands there under a zero command."""

    type: Literal["hold"] = "hold"
    at_m: NonNegative = 0.0
    for_s: Duration = 10.0
    sideways: bool = False

    def __str__(self) -> str:
        return "hold" + " sideways" * self.sideways + (f" at {self.at_m:g} m" if self.at_m else "")

    def heading_rad(self, scene: Scene) -> float:
        return Cross(sideways=self.sideways).heading_rad(scene) if self.at_m else -math.pi / 2 * self.sideways

    def perform(self, run: Run, scene: Scene, seed: int) -> str:
        if self.at_m and not _walk(run, Cross(sideways=self.sideways).lane(scene), 0.4, self.at_m, []):
            return "stuck"
        run.figures.clear()
        run.drive(_core.Twist(), _RAMP_S)
        began = run.truth
        footsteps = run.rig.tally().footsteps
        run.drive(_core.Twist(), self.for_s)
        run.figures |= {
            "drift_m": apart_m(began, run.truth),
            "holding_footsteps": run.rig.tally().footsteps - footsteps,
        }
        return "done"


class Push(Schema):
    """A sudden change in the base's velocity. Seeds spread its direction and its moment in the stride."""

    type: Literal["push"] = "push"
    speed: Annotated[float, Field(gt=0, le=10)]
    vx: Speed = 0.0

    def __str__(self) -> str:
        return f"push {self.speed:g} m/s " + (f"walking {self.vx:+g}" if self.vx else "standing")

    def heading_rad(self, scene: Scene) -> float:
        return 0.0

    def perform(self, run: Run, scene: Scene, seed: int) -> str:
        twist = _core.Twist(self.vx)
        angle_rad = seed * _GOLDEN_ANGLE_RAD % math.tau
        run.drive(twist, 1.0 + 0.05 * (seed % 8))
        run.figures["push_direction_deg"] = math.degrees(angle_rad)
        run.rig.push(_core.Vec3(self.speed * math.cos(angle_rad), self.speed * math.sin(angle_rad)))
        run.drive(twist, 3.0)
        return "done"


class GetUp(Schema):
    """Walks `at_m` ahead. There the damped robot is dropped in a random pose, gets up, and walks a little."""

    type: Literal["get_up"] = "get_up"
    at_m: NonNegative = 0.0

    def __str__(self) -> str:
        return "get up" + (f" at {self.at_m:g} m" if self.at_m else "")

    def heading_rad(self, scene: Scene) -> float:
        return Hold(at_m=self.at_m).heading_rad(scene)

    def perform(self, run: Run, scene: Scene, seed: int) -> str:
        if self.at_m and not _walk(run, Cross().lane(scene), 0.5, self.at_m, []):
            return "stuck"
        rig = run.rig
        run.may_lie = True
        run.figures = {"get_up_s": None}
        rig.request(_core.Request.emergency_stop)
        rig.drop(seed)
        run.drive(None, _RAMP_S)
        run.figures["lying_tilt_deg"], asked_s = math.degrees(run.truth.base.orientation.tilt()), run.time_s
        rig.request(_core.Request.reset)
        verdict = rig.request(_core.Request.get_up)
        if verdict != _core.Verdict.accepted:
            run.figures["refused"] = verdict.name
            return "failed"
        while (mode := rig.status().mode) != _core.Mode.walking:
            if mode == _core.Mode.standing:
                rig.request(_core.Request.walk)
            elif run.time_s > asked_s + _LONGEST_GET_UP_S or (
                mode == _core.Mode.emergency and run.time_s > asked_s + 1
            ):
                return "failed"
            run.drive(_core.Twist())
        run.may_lie, run.figures["get_up_s"] = False, run.time_s - asked_s
        twist = run.allowed(_core.Twist(0.4))
        run.drive(twist, 1.0)
        run.figures["speed_share"] = mean_twist(run, twist, 2.0)[0] / twist.vx
        return "done"


_BuiltIn = Cross | Track | Hold | Push | GetUp | Wander | Navigate
TASKS = plugins.Registry("task", schemas.by_type(_BuiltIn))
task = TASKS.decorator


class OwnTask(plugins.Call):
    registry = TASKS

    def __str__(self) -> str:
        return self.type

    def heading_rad(self, scene: Scene) -> float:
        return 0.0

    def perform(self, run: Run, scene: Scene, seed: int) -> str:
        with plugins.blaming(self.plugin.source, Fell):
            passed = self.plugin.function(TaskRobot(run, scene, seed), **self.arguments)
            if not isinstance(passed, (bool, np.bool_, type(None))):
                raise InputError(f"the task '{self.type}' returned {passed!r}, and not True, False or None")
        run.require_upright()  # the task may have caught the fall
        if "runaway" in run.figures:
            raise Rescued
        return "done" if passed or passed is None else "failed"


Task = Annotated[_BuiltIn | OwnTask, BY_TYPE]
