"""A drawn sequence of commands, requests and faults, which asks whether the controller's decisions drop the robot."""

import math
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from go2_deploy import _core
from go2_deploy._core import Mode, Request, Verdict
from go2_deploy.base.schemas import Schema
from go2_deploy.evaluation.trials.rig import COMMAND_PERIOD_S, LockstepRig
from go2_deploy.evaluation.trials.run import FALLEN_TILT_RAD, Fell, Run
from go2_deploy.sim.scene import Scene

EXPLAINED_FOR_S = 3.0
"""After a push or an operator's emergency stop. A dead motor explains whatever follows."""
_REQUESTS = (Request.halt, Request.stand, Request.lie_down, Request.walk, Request.get_up, Request.reset)
_LONGEST_RISE_S = 6.0


class _Sequence:
    def __init__(self, run: Run, rig: LockstepRig, scene: Scene, seed: int) -> None:
        self._run = run
        self._rig = rig
        self._goal_m = scene.route_m()[-1]
        self._joints = len(scene.robot.joints)
        self._random = np.random.default_rng([seed, *scene.source.name.encode(), scene.model.ngeom])
        self._twist = _core.Twist()
        self._explained_until_s = -math.inf
        self._down = False
        self._map_back_s = math.inf
        self.explained_falls = 0

    def play(self, for_s: float) -> None:
        events: dict[Callable[[], None], float] = {
            self._head_for_the_goal: 9,
            self._drive_anywhere: 7,
            self._request: 2,
            self._lose_the_map: 1.5,
            self._lose_the_remote: 0.5,
            self._emergency_stop: 0.5,
            self._push: 0.4,
            self._kill_a_motor: 0.2,
        }
        shares = np.array(list(events.values()))
        while self._run.time_s < for_s:
            list(events)[self._random.choice(len(events), p=shares / shares.sum())]()
            if not self._go_on():
                return

    def _uniform(self, low: float, high: float) -> float:
        return float(self._random.uniform(low, high))

    def _explain(self, event: str, for_s: float = EXPLAINED_FOR_S) -> None:
        self._run.note(event)
        self._explained_until_s = max(self._explained_until_s, self._run.time_s + for_s)

    def _is_down(self) -> bool:
        """A guard that drops the robot counts, however it lands."""
        status = self._rig.status()
        if status.mode == Mode.getting_up:
            return self._down
        dropped = status.trip not in (_core.Trip.none, _core.Trip.operator_stop)
        return dropped or self._run.truth.base.orientation.tilt() > FALLEN_TILT_RAD

    def _pass(self, duration_s: float) -> None:
        for _ in range(round(duration_s / COMMAND_PERIOD_S)):
            self._run.drive(self._twist)
            if self._run.time_s >= self._map_back_s:
                self._map_back_s = math.inf
                self._rig.connect_map(True)
            was_down = self._down
            self._down = self._is_down()
            if was_down or not self._down:
                continue
            if self._run.time_s > self._explained_until_s:
                self._run.note(f"fell, with the guard {self._rig.status().trip.name}")
                raise Fell
            self.explained_falls += 1

    def _ask(self, request: Request) -> bool:
        verdict = self._rig.request(request)
        self._run.note(f"{request.name}: {verdict.name}")
        return verdict == Verdict.accepted

    def _go_on(self) -> bool:
        """Does what an operator would to get the robot walking again. False if the controller will not have it."""
        status = self._rig.status()
        if status.mode == Mode.walking and not status.halted:
            return True
        if status.mode in (Mode.emergency, Mode.lying_down):
            self._pass(1.5)
        if self._rig.status().mode == Mode.emergency:
            self._ask(Request.reset)
        if self._rig.status().mode == Mode.passive and not (self._ask(Request.stand) or self._ask(Request.get_up)):
            return False
        until_s = self._run.time_s + _LONGEST_RISE_S
        while self._rig.status().mode in (Mode.getting_up, Mode.standing_up) and self._run.time_s < until_s:
            self._pass(COMMAND_PERIOD_S)
        return self._ask(Request.resume) and self._ask(Request.walk)

    def _head_for_the_goal(self) -> None:
        speed = self._uniform(0.2, 1)
        self._run.note(f"toward the goal at {speed:.2f}")
        for _ in range(round(self._uniform(1.5, 4) / COMMAND_PERIOD_S)):
            base = self._run.truth.base
            bearing_rad = math.atan2(self._goal_m[1] - base.position.y, self._goal_m[0] - base.position.x)
            askew_rad = math.remainder(bearing_rad - base.orientation.yaw(), math.tau)
            self._twist = _core.Twist(speed * max(math.cos(askew_rad), 0), 0, min(max(askew_rad, -speed), speed))
            self._pass(COMMAND_PERIOD_S)

    def _drive_anywhere(self) -> None:
        vx, vy, wz = self._random.uniform(-1, 1, 3) * (self._random.random(3) < 0.6)
        self._run.note(f"command {vx:+.2f} {vy:+.2f} {wz:+.2f}")
        self._twist = _core.Twist(vx, vy, wz)
        self._pass(self._uniform(0.5, 3))

    def _request(self) -> None:
        self._ask(_REQUESTS[self._random.integers(len(_REQUESTS))])
        self._pass(self._uniform(0.2, 3))

    def _lose_the_map(self) -> None:
        for_s = self._uniform(1, 12)
        self._run.note(f"no map for {for_s:.1f} s")
        self._rig.connect_map(False)
        self._map_back_s = self._run.time_s + for_s

    def _lose_the_remote(self) -> None:
        self._run.note("remote lost")
        self._rig.connect_remote(False)
        self._pass(self._uniform(0.2, 1.5))
        self._rig.connect_remote(True)
        self._pass(0.5)

    def _emergency_stop(self) -> None:
        self._ask(Request.emergency_stop)
        self._explain("stopped by an operator")
        self._pass(EXPLAINED_FOR_S - 1.5)

    def _push(self) -> None:
        speed = self._uniform(0.3, 1.5)
        angle_rad = self._uniform(0, math.tau)
        self._explain(f"pushed at {speed:.1f} m/s")
        self._rig.push(_core.Vec3(speed * math.cos(angle_rad), speed * math.sin(angle_rad)))
        self._pass(1)

    def _kill_a_motor(self) -> None:
        joint = int(self._random.integers(self._joints))
        self._explain(f"motor {joint} dies", math.inf)
        self._rig.kill_motor(joint, flagged=bool(self._random.integers(2)))
        self._pass(1.5)


class Wander(Schema):
    """It fails only on a fall that no push, motor fault or operator's emergency stop explains."""

    type: Literal["wander"] = "wander"
    for_s: Annotated[float, Field(ge=1, le=600)] = 25.0

    def __str__(self) -> str:
        return f"wander {self.for_s:g} s"

    def heading_rad(self, scene: Scene) -> float:
        return 0.0

    def perform(self, run: Run, scene: Scene, seed: int) -> str:
        assert isinstance(run.rig, LockstepRig), "a live suite refuses this task"
        run.may_lie = run.may_be_rescued = True
        sequence = _Sequence(run, run.rig, scene, seed)
        sequence.play(self.for_s)
        run.figures["explained_falls"] = sequence.explained_falls
        return "done"
