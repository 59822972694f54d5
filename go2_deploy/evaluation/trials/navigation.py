"""A user's planner finds the way to a goal by the robot's own sensors, and the ground truth judges it."""

import itertools
import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from go2_deploy.base import plugins
from go2_deploy.base.arguments import number
from go2_deploy.base.arrays import Floats
from go2_deploy.base.places import Origin, Place, Route
from go2_deploy.base.schemas import Schema
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.run import Fell, Rescued, Run
from go2_deploy.evaluation.trials.state import Sensors, State
from go2_deploy.evaluation.trials.task_robot import MAX_TASK_S, checked_twist, keep_notes, state_of
from go2_deploy.evaluation.trials.timing import COMMAND_PERIOD_S
from go2_deploy.sim.goals import Goal
from go2_deploy.sim.scene import Scene

PLANNERS = plugins.Registry("planner", ())
planner = PLANNERS.decorator

_HEADINGS_DEG = range(-180, 180, 45)
_STRIDE_ROWS = 10
"""The path is measured every half second, so that the trunk's sway adds nothing."""


def left_m(goal: Sequence[float] | Floats, base: Floats) -> float:
    """How far the base is from a goal, as seen from above."""
    return math.hypot(goal[0] - base[0], goal[1] - base[1])


def _place(goal: Goal) -> tuple[float, ...]:
    return goal.xy_m if goal.floor_z is None else (*goal.xy_m, goal.floor_z)


def seen_from(position: Floats, yaw_rad: float, point: Sequence[float] | Floats) -> Floats:
    """The point, with or without a height, in a level frame at this pose."""
    moved = np.subtract(point, position[: len(point)])
    cos = math.cos(yaw_rad)
    sin = math.sin(yaw_rad)
    return np.array([cos * moved[0] + sin * moved[1], cos * moved[1] - sin * moved[0], *moved[2:]])


def odometry_origin(state: State) -> tuple[Floats, float]:
    """The position and the yaw of the odometry's frame in the scene."""
    yaw_rad = math.remainder(state.true_yaw - state.yaw, math.tau)
    return state.true_position - seen_from(np.zeros(3), -yaw_rad, state.position), yaw_rad


class _OutOfTime(BaseException):
    """Not an `Exception`, so that a planner which catches its own errors still ends."""


class PlannerRobot:
    """What a `@go2_deploy.planner` drives. It is told once where it stands, and has only its sensors from then on.

    The simulation waits while a planner thinks, unless the suite is live. Only the goal must be reached.
    """

    def __init__(self, run: Run, scene: Scene, seed: int, limit_s: float) -> None:
        self._run = run
        self._limit_s = limit_s
        self.seed = seed
        self.sensors = self._sensed()
        """The latest."""
        position, yaw_rad = odometry_origin(state_of(run))
        self.origin: Floats = np.append(position, yaw_rad)
        """Where the frame of `sensors.position` lay in the scene at the start: x, y, z and yaw."""
        route = [seen_from(position, yaw_rad, _place(goal)) for goal in scene.goals()]
        self.goal = route[-1]
        self.waypoints = route[:-1]
        """Both are in the frame of `sensors.position`. One on a stated floor has that floor's height as its z."""

    def _sensed(self) -> Sensors:
        return Sensors(self._run.time_s, self._run.status(), self._run.sight(), self._run.battery())

    def drive(self, vx: float = 0.0, vy: float = 0.0, wz: float = 0.0, for_s: float = 0.1) -> Sensors:
        """Commands this velocity, in m/s and rad/s. The time is rounded to the commands' period of 0.05 s."""
        twist = checked_twist(vx, vy, wz)
        for _ in range(round(number("for_s", for_s, COMMAND_PERIOD_S, MAX_TASK_S) / COMMAND_PERIOD_S)):
            if self._run.time_s > self._limit_s - COMMAND_PERIOD_S / 2:
                raise _OutOfTime
            self._run.drive(twist)
        self.sensors = self._sensed()
        return self.sensors

    def note(self, **figures: float) -> None:
        """Keeps figures of your own, under `notes` in the run's result."""
        keep_notes(self._run, figures)


class OwnPlanner(plugins.Call):
    registry = PLANNERS


def _by_name(given: object) -> object:
    section = {"type": given} if isinstance(given, str) else given
    if not (isinstance(section, dict) and "type" in section):
        raise ValueError("give the planner's name, or its keys with the name under 'type'")
    return section | {"type": str(section["type"]).lower()}


def _walked_m(run: Run) -> float:
    start = run.start.base.position
    path = [[start.x, start.y], *(row[1:3] for row in run.trace[::-_STRIDE_ROWS][::-1])]
    return sum(itertools.starmap(math.dist, itertools.pairwise(path)))


class Navigate(Schema):
    """The planner drives, and returns when it believes that it has arrived."""

    type: Literal["navigate"] = "navigate"
    planner: Annotated[OwnPlanner, BeforeValidator(_by_name)]
    """Its name, or its name and its keys, as in `{type: shortest_way, speed: 0.6}`."""
    within_m: Annotated[float, Field(ge=0.05, le=10)] = 0.5
    within_s: Annotated[float, Field(ge=1, le=MAX_TASK_S)] = 120.0
    places_m: Annotated[list[Place], Field(max_length=100)] = []
    """Each seed goes from one of these to another, in place of the scene's start and goal."""

    @model_validator(mode="after")
    def _places_apart(self) -> "Navigate":
        if len(self.places_m) == 1:
            raise ValueError("places_m: a trip needs two places at least")
        least_m = self.within_m + 0.3
        for one, other in itertools.combinations(self.places_m, 2):
            on_two_floors = len(one) == len(other) == 3 and abs(one[2] - other[2]) > 1
            if math.dist(one[:2], other[:2]) < least_m and not on_two_floors:
                raise ValueError(f"places_m: {list(one)} and {list(other)} must be at least {least_m:g} m apart")
        return self

    def __str__(self) -> str:
        return self.planner.type

    def heading_rad(self, scene: Scene) -> float:
        scene.route_m()  # raises if there is no goal
        return 0.0

    def _trip(self, scene: Scene, start: Place, goal: Place, yaw_deg: float) -> Scene:
        place = dict(zip(("x_m", "y_m", "z_m"), start, strict=False))
        return scene.routed(Route(start=Origin(**place, yaw_deg=yaw_deg), goal_m=goal))

    def trip(self, scene: Scene, seed: int) -> Scene:
        """The scene with this seed's start and goal. Seeds in a row make every trip before they repeat one."""
        if not self.places_m:
            return scene
        trips = list(itertools.permutations(self.places_m, 2))
        order = np.random.default_rng(0).permutation(len(trips))
        start, goal = trips[order[seed % len(trips)]]
        yaw_deg = np.random.default_rng([seed, 1]).choice(_HEADINGS_DEG)
        return self._trip(scene, start, goal, float(yaw_deg))

    def review_places(self, scene: Scene) -> None:
        """Refuses a place where the robot could not start, whichever way it faces."""
        for index, place in enumerate(self.places_m):
            try:
                there = self._trip(scene, place, self.places_m[index - 1], 0)
                for yaw_deg in _HEADINGS_DEG:
                    there.start(yaw_rad=math.radians(yaw_deg))
            except InputError as error:
                raise InputError(f"places_m: {list(place)}: {error}") from None

    def _let_it_drive(self, robot: PlannerRobot) -> None:
        plugin = self.planner.plugin
        with plugins.blaming(plugin.source, Fell):
            returned = plugin.function(robot, **self.planner.arguments)
            if returned is not None:
                raise InputError(
                    f"the planner '{plugin.name}' returned {returned!r:.60}. "
                    "It must call robot.drive until it has arrived, and then return nothing."
                )

    def perform(self, run: Run, scene: Scene, seed: int) -> str:
        goal = scene.goals()[-1]
        start = run.start.base.position
        run.figures |= {"start_m": [start.x, start.y], "goal_m": list(_place(goal))}
        try:
            self._let_it_drive(PlannerRobot(run, scene, seed, self.within_s))
            in_time = True
        except _OutOfTime:
            in_time = False
        finally:
            walked_m = _walked_m(run)
            run.figures["goal_error_m"] = left_m(goal.xy_m, state_of(run).true_position)
            run.figures["walked_m"] = walked_m
            run.figures["mean_speed"] = walked_m / max(run.time_s, COMMAND_PERIOD_S)
        run.require_upright()  # the planner may have caught the fall
        if "runaway" in run.figures:
            raise Rescued
        on_its_floor = goal.is_level_with(state_of(run).true_position[2])
        if in_time and on_its_floor and run.figures["goal_error_m"] < self.within_m:
            return "crossed"
        ending = "the planner returned" if in_time else "the time ran out"
        where = f"{run.figures['goal_error_m']:.2f} m from the goal" if on_its_floor else "on the wrong floor"
        run.note(f"{ending}, {where}")
        return "failed" if in_time else "stuck"
