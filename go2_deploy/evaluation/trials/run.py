"""One run on a rig: it watches for a fall, and keeps the figures and a trace."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

from go2_deploy import _core
from go2_deploy.evaluation.trials.feeds import Feed
from go2_deploy.evaluation.trials.rig import COMMAND_PERIOD_S, Rig
from go2_deploy.robots.catalogue import robot_of
from go2_deploy.runtime.control.explain import STOPPED_SHORT
from go2_deploy.runtime.perception.sight import Sight

FALLEN_TILT_RAD = math.radians(70)
REST_SPEED = 0.05
REST_YAW_RATE = 0.1
_WATCH_REST_S = 3.0
_STILL_FOR_S = 0.3
_LAST_STATES = 60
BAD_OUTCOMES = ("fell", "stuck", "rescued", "failed")


class Fell(Exception):
    """The robot tilted too far, a guard tripped, or it never stood up."""


class Rescued(Fell):
    """The policy ran away, and another has taken over. That ends a run as a fall does."""


def has_fallen(status: _core.Status, truth: _core.Truth) -> bool:
    return status.mode != _core.Mode.walking or truth.base.orientation.tilt() > FALLEN_TILT_RAD


def apart_m(a: _core.Truth, b: _core.Truth) -> float:
    return math.hypot(a.base.position.x - b.base.position.x, a.base.position.y - b.base.position.y)


class Run:
    def __init__(self, rig: Rig, watch: Callable[["Run"], None] = lambda _: None, feed: Feed | None = None) -> None:
        self.rig = rig
        self._watch = watch
        self._feed = feed
        self.truth = self.start = rig.truth()
        self.figures: dict[str, Any] = {}
        """The figures that the task has noted so far."""
        self.trace: list[list[float]] = []
        """Each row has the time, x, y and z, the speed, the commanded speed, and the feet's forces."""
        self.last_states = deque[_core.RobotState](maxlen=_LAST_STATES)
        self.events: list[dict[str, Any]] = []
        """Guards that tripped, motors that failed, stops, rescues, and changes in the perception gate."""
        self._map = rig.status().map
        self._fell = False
        self._failed = 0
        self.stopped_by: str | None = None
        """What the controller has stopped short of, at present."""
        self.may_lie = False
        """While this is set, being down is no fall."""
        self.may_be_rescued = False
        self.max_speed = math.inf

    def allowed(self, twist: _core.Twist) -> _core.Twist:
        """What the setting `max_speed` leaves of a command. Speeds are scored against this."""
        return _core.within_speed(twist, self.max_speed)

    @property
    def time_s(self) -> float:
        return self.truth.sim_time_s - self.start.sim_time_s

    @property
    def speed(self) -> float:
        return math.hypot(self.truth.velocity.x, self.truth.velocity.y)

    def status(self) -> _core.Status:
        status = self.rig.status()
        if self._feed:
            self._feed.follow(self.time_s, status)
        return status

    def battery(self) -> _core.Health | None:
        return self._feed.battery if self._feed else None

    def sight(self) -> Sight | None:
        return self._feed.sight() if self._feed else None

    def note(self, event: str) -> None:
        self.events.append({"time_s": round(self.time_s, 3), "event": event})

    def _note_a_stop(self, limit: _core.Limit) -> None:
        stopped_by = limit.name if limit in STOPPED_SHORT else None
        if stopped_by and stopped_by != self.stopped_by:
            self.note(f"stopped: {stopped_by}")
        self.stopped_by = stopped_by

    def drive(
        self, twist: _core.Twist | None, duration_s: float = COMMAND_PERIOD_S, swing_height_m: float = 0.0
    ) -> None:
        """With no twist, nothing is sent."""
        command = _core.VelocityCommand(twist, swing_height_m=swing_height_m) if twist else None
        allowed = self.allowed(twist or _core.Twist())
        commanded = math.hypot(allowed.vx, allowed.vy)
        for _ in range(round(duration_s / COMMAND_PERIOD_S)):
            self.rig.drive(command)
            self.truth, status = self.rig.truth(), self.status()
            position = self.truth.base.position
            self.trace.append(
                [self.time_s, position.x, position.y, position.z, self.speed, commanded, *status.state.foot_force]
            )
            self.last_states.append(status.state)
            if status.map != self._map:
                self._map = status.map
                self.note(f"map {status.map.name}")
            for name in robot_of(status.robot).names_in(status.damage.failed & ~self._failed):
                self.note(f"{name} failed")
            self._failed = status.damage.failed
            self._note_a_stop(status.command.limit)
            if status.trip != _core.Trip.none and not self.may_lie:
                self.note(f"guard {status.trip.name}")
            self._fell |= has_fallen(status, self.truth) and not self.may_lie
            self.require_upright()
            if status.runaway != _core.Runaway.none and not self.may_be_rescued:
                self._see_the_rescue_out(status.runaway)
            self._watch(self)

    def _see_the_rescue_out(self, cause: _core.Runaway) -> None:
        """Raises `Rescued`, or `Fell` if the robot does not stay on its feet."""
        self.note(f"rescued from {cause.name}")
        self.figures["runaway"] = cause.name
        self.may_be_rescued = True
        self.come_to_rest(_core.Twist())
        raise Rescued

    def require_upright(self) -> None:
        if self._fell:
            raise Fell

    def come_to_rest(self, twist: _core.Twist | None) -> None:
        """Measures the stop under a zero twist, or under none, which leaves it to the watchdog."""
        began = moving = self.truth
        while self.truth.sim_time_s - began.sim_time_s < _WATCH_REST_S:
            self.drive(twist)
            if self.speed > REST_SPEED or abs(self.truth.gyro.z) > REST_YAW_RATE:
                moving = self.truth
        stopped = self.truth.sim_time_s - moving.sim_time_s > _STILL_FOR_S
        self.figures["time_to_rest_s"] = moving.sim_time_s - began.sim_time_s + COMMAND_PERIOD_S if stopped else None
        self.figures["stopping_distance_m"] = apart_m(began, self.truth)
