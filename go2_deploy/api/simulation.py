"""`Simulation`: a trial's rig, stepped from the user's own loop."""

import math
import operator
import weakref
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from go2_deploy import _core
from go2_deploy.api.commands import load_policy
from go2_deploy.api.names import Config, Name, PolicyName
from go2_deploy.api.python_policy import PythonPolicy
from go2_deploy.base import schemas
from go2_deploy.base.arguments import UNCHECKED, File, Seed, checked, number, vector
from go2_deploy.base.arrays import Floats
from go2_deploy.base.places import Coordinate, Route
from go2_deploy.errors import Go2Error, InputError, SetupError, choices_hint, explained
from go2_deploy.evaluation.trials.feeds import LockstepFeed
from go2_deploy.evaluation.trials.rig import SETTLE_S, LockstepRig, lockstep_rig
from go2_deploy.evaluation.trials.run_plan import warn_of_friction, with_trial_friction
from go2_deploy.evaluation.trials.state import Sensors, State
from go2_deploy.evaluation.trials.task_robot import checked_push, checked_twist
from go2_deploy.evaluation.trials.trial_settings import trial_settings
from go2_deploy.policy.bundle import Bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.runtime.control.explain import VERDICTS, condition
from go2_deploy.sim import fleet, scenery
from go2_deploy.sim.movers import MOST_SPEED
from go2_deploy.sim.scene import load_scene

if TYPE_CHECKING:
    from go2_deploy.viewer.film import Camera

Policy = PolicyName | PythonPolicy | Callable[[Sensors], ArrayLike]
External = Annotated[Mapping[str, ArrayLike] | None, UNCHECKED]

_REQUESTS = ("stand", "walk", "lie_down", "halt", "resume", "emergency_stop", "reset", "get_up")
_RATE_HZ = round(1 / _core.STEP_S)


def _whole_steps(duration_s: float) -> int:
    """Of the core, which rounds up a period that is no multiple of its step."""
    return math.ceil(duration_s * _RATE_HZ - 1e-3)


def _bundle_and_function(policy: Policy) -> tuple[Bundle, Callable[[Sensors], ArrayLike] | None]:
    policy = PythonPolicy(policy) if callable(policy) else policy
    if isinstance(policy, PythonPolicy):
        return policy.bundle, policy.function
    return policy if isinstance(policy, Bundle) else load_policy(policy), None


class Simulation:
    """The real controller on a simulated robot, which has stood up and awaits commands. See docs/python.md.

    `robot` is your own MJCF, and `record` the path of a new recording. `external` has the first value of each of the
    policy's external inputs. `route` has any of a scene's `start`, `waypoints_m` and `goal_m`. The feet have the same
    friction as in trials, but the start is not scattered.
    """

    @checked
    def __init__(
        self,
        scene: Name = "flat",
        policy: Annotated[Policy, UNCHECKED] = "student",
        seed: Seed = 0,
        config: Config | None = None,
        *,
        robot: File | None = None,
        record: File | None = None,
        external: External = None,
        route: dict[str, Any] | None = None,
        like_hardware: bool = False,
    ) -> None:
        changes = cast(Path | dict[str, Any] | None, config)
        self.policy, self._function = _bundle_and_function(policy)
        settings = trial_settings(changes, Path(robot) if robot else None, self.policy.robot, like_hardware)
        self._like_hardware = like_hardware
        self._scene = load_scene(str(scene), settings.sim).routed(schemas.validate(Route, route or {}, "route"))
        warn_of_friction(self._scene, settings)
        self._settings = with_trial_friction(self._scene, settings)
        self._sizes = {} if self._function else self.policy.description.externals()
        self._first_inputs = self._checked_inputs(external)
        fed = self.policy.description.externals() if self._function else self._first_inputs
        self._lineup = lineup_for(self.policy, settings, fed)
        if self._function and settings.controller.rescue_policy == "blind":
            # It may be learning, or may mean to ignore the commands, and it never runs on a robot.
            self._lineup = replace(self._lineup, rescue=None)
            self._settings = self._settings.changed({"controller": {"rescue_policy": "none", "blocked_time_s": None}})
        self.period_s = self.policy.description.period_s
        self.seed = seed
        self._inputs: dict[str, Floats] = {}
        self._given: tuple[object, ...] = (object(),)
        self._open = ExitStack()
        """What the present run holds."""
        self._cameras: dict[int, Camera] = {}
        self._rig: LockstepRig | None = None
        self._record: File | None = None
        weakref.finalize(self, self._open.close)  # a recording is finished even if nobody closes it
        self.reset(record=record)

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Finishes the recording. `reset` starts the simulation again."""
        self._rig = None
        self._cameras = {}
        try:
            self._open.close()
        except OSError as error:
            raise self._unrecorded(error) from error

    @checked
    def reset(
        self, seed: Seed | None = None, *, start: dict[str, float] | None = None, record: File | None = None
    ) -> State:
        """Starts afresh, with the same seed unless another is given. `start` changes the setting `sim.start`."""
        settings = self._settings.changed({"sim": {"start": start}}, "reset") if start else self._settings
        seed = self.seed if seed is None else seed
        held = ExitStack()
        rig = held.enter_context(
            lockstep_rig(
                self._scene, self._lineup, settings, seed, Path(record) if record else None, self._like_hardware
            )
        )
        self.close()
        self._open.push(held)
        self.seed = seed
        self._inputs = {}
        self._record = record
        self._sensor_feed = LockstepFeed(rig, settings)
        self._feed(rig, self._first_inputs)
        try:
            self._get_ready(rig)
        except OSError as error:
            raise self._unrecorded(error) from error
        status = rig.status()
        if status.mode != (_core.Mode.standing if self._function else _core.Mode.walking):
            raise Go2Error(f"{self._scene.source}: the robot did not get ready to walk: {condition(status)}")
        self._rig = rig
        self._periods = 0
        self._steps = 0
        self._origin_s = rig.truth().sim_time_s
        self._unstarted = self._function is not None
        return self._observe(rig)

    @property
    def time_s(self) -> float:
        """Since the robot was ready for commands."""
        return self.state.time_s

    @property
    def goal(self) -> Floats:
        """The scene's, as x and y in m."""
        return np.array(self._scene.route_m()[-1])

    @property
    def on_goal_floor(self) -> bool:
        """Whether the robot is at the height of the goal's floor. It always is if the goal has no height."""
        return self._scene.goals()[-1].is_level_with(self.state.true_position[2])

    def step(
        self,
        vx: float = 0.0,
        vy: float = 0.0,
        wz: float = 0.0,
        *,
        swing_height_m: float = 0.0,
        external: External = None,
    ) -> State:
        """Commands this velocity, in m/s and rad/s, and lets one policy period pass.

        A swing height of 0 leaves it to the policy. An external input holds its value until it is given another.
        """
        rig = self._running()
        given = (vx, vy, wz, swing_height_m)
        # A step takes under a millisecond, so checking the same floats again would show.
        if not all(map(operator.is_, given, self._given)):
            self._command = self._checked_command(*given)
            self._given = given if all(isinstance(each, (float, int)) for each in given) else (object(),)
        if external is not None:
            self._feed(rig, self._checked_inputs(external))
        rig.lockstep.command(self._command)
        return self._pass_period(rig, _core.Request.walk if self._unstarted else None)

    def request(self, name: str) -> State:
        """Asks for a change of mode, as `go2 mode` does, and lets one policy period pass.

        The name is stand, walk, lie_down, halt, resume, emergency_stop, reset or get_up. A refusal raises `Go2Error`.
        """
        wanted = str(name).lower().replace("-", "_")
        if wanted not in _REQUESTS:
            raise InputError(f"There is no request {name!r}. {choices_hint(str(name), _REQUESTS)}")
        rig = self._running()
        if self._unstarted and wanted != "walk":
            self.step()
        return self._pass_period(rig, _core.Request[wanted])

    def set_posture(self, height_m: float = 0.0, roll_rad: float = 0.0, pitch_rad: float = 0.0) -> None:
        """From the next step on, holds the trunk this much higher, rolled and pitched."""
        postures = self.policy.description.postures
        if postures is None:
            raise InputError(f"The policy '{self.policy.name}' takes no posture, since its bundle states no 'postures'")
        given = {"height_m": height_m, "roll_rad": roll_rad, "pitch_rad": pitch_rad}
        values = [number(f"For {self.policy.name}, {name}", given[name], *bounds) for name, bounds in postures]
        self._running().lockstep.hold(_core.Posture(*values))

    def push(self, vx: float = 0.0, vy: float = 0.0, vz: float = 0.0) -> None:
        """Adds this to the base's velocity, in m/s along the scene's axes."""
        self._running().push(checked_push(vx, vy, vz))

    @property
    def people(self) -> dict[str, tuple[float, float, float]]:
        """Where each of the scene's people stands now, by name."""
        return self._running().movers.people()

    @checked
    def move_person(
        self,
        name: str,
        x_m: Coordinate,
        y_m: Coordinate,
        floor_m: Coordinate | None = None,
        *,
        speed: Annotated[float, Field(ge=0.01, le=MOST_SPEED)] | None = 1.0,
    ) -> None:
        """The person leaves their path, walks straight there and stays. With no speed they are there at once."""
        self._running().movers.move_person(name, (x_m, y_m), floor_m, speed)

    @checked
    def set_door(self, name: str, open: bool) -> None:
        """The door opens or shuts, and stays so."""
        self._running().movers.set_door(name, open)

    @checked
    def render(self, width: Annotated[int, Field(ge=160, le=3840)] = 640) -> NDArray[np.uint8]:
        """The picture that `go2 render` would draw now, as rows, columns and RGB."""
        from go2_deploy.viewer import film, frame

        rig = self._running()
        if width not in self._cameras:
            self._cameras[width] = film.Camera(scenery.of(self._scene), width, self._lineup.robot)
            self._open.enter_context(self._cameras[width].renderer)
        load = frame.Load.of(fleet.one_robot(self._scene, self._settings, self.seed).sim)
        now = frame.Frame(self.time_s, rig.status(), rig.truth().base, rig.grid(), bodies=rig.bodies(), load=load)
        return np.array(self._cameras[width].shoot(now, frame.window_of(self.policy.description), True))

    def _get_ready(self, rig: LockstepRig) -> None:
        if self._function:  # it is first asked in the first step
            rig.stand_up()
            rig.wait(SETTLE_S)
            rig.begin()
        else:
            rig.bring_up()
            # A step begins as the policy observes, so that what it is fed counts at once.
            since_s = SETTLE_S + _core.STEP_S
            rig.advance(_whole_steps(math.ceil(since_s / self.period_s) * self.period_s - since_s) / _RATE_HZ)

    def _unrecorded(self, error: OSError) -> SetupError:
        """Ends the run, since a recording with a gap would not replay."""
        self._rig = None
        self._cameras = {}
        with suppress(OSError):
            self._open.close()
        error.filename = error.filename or self._record
        return SetupError(explained(error))

    def _running(self) -> LockstepRig:
        if self._rig is None:
            raise InputError("This Simulation is closed. reset() starts it again.")
        return self._rig

    def _checked_command(self, vx: float, vy: float, wz: float, swing_height_m: float) -> _core.VelocityCommand:
        if swing_height_m != 0:
            low, high = self.policy.description.commands.swing_height_m
            swing_height_m = number(f"For {self.policy.name}, swing_height_m", swing_height_m, low, high)
        return _core.VelocityCommand(checked_twist(vx, vy, wz), swing_height_m=float(swing_height_m))

    def _checked_inputs(self, external: External) -> dict[str, Floats]:
        if not isinstance(external, (Mapping, type(None))):
            raise InputError(f"external must be a dict from each input's name to its values, and not {external!r}")
        for name in external or {}:
            if name not in self._sizes:
                hint = choices_hint(str(name), self._sizes) if self._sizes else "It has none."
                raise InputError(f"The policy '{self.policy.name}' has no external input {name!r}. {hint}")
        given = (external or {}).items()
        return {name: vector(f"The input '{name}'", values, self._sizes[name]).copy() for name, values in given}

    def _feed(self, rig: LockstepRig, inputs: dict[str, Floats]) -> None:
        self._inputs |= inputs
        rig.lockstep.external = [value for name in self._sizes for value in self._inputs[name]]

    def _pass_period(self, rig: LockstepRig, request: _core.Request | None) -> State:
        self._unstarted = False
        verdict = None
        end = _whole_steps((self._periods + 1) * self.period_s)
        if request:
            verdict = rig.lockstep.request(request)
            self._steps = self._steps + 1
        if self._function:
            self._follow(rig, self._function, end)
        try:
            rig.advance((end - self._steps) / _RATE_HZ)
        except OSError as error:
            raise self._unrecorded(error) from error
        self._periods = self._periods + 1
        self._steps = end
        state = self._observe(rig)
        rig.require_stable(self._scene, self.seed)
        if request and verdict and verdict != _core.Verdict.accepted:
            raise Go2Error(f"{request.name} was refused: {VERDICTS[verdict]}")
        return state

    def _follow(self, rig: LockstepRig, function: Callable[[Sensors], ArrayLike], end: int) -> None:
        """Goes on to the core's step `end`, and has the function answer whenever the core asks."""
        while True:
            if rig.lockstep.asked():
                feed = self._sensor_feed
                targets = function(Sensors((self._steps - 1) / _RATE_HZ, rig.status(), feed.sight(), feed.battery))
                # What is not finite is left to the core's guard, as with any policy.
                rig.lockstep.answer(vector("What the policy returns", targets, len(JOINTS), finite=False).tolist())
            if self._steps >= end:
                return
            rig.lockstep.advance((end - self._steps) / _RATE_HZ, until_asked=True)
            self._steps = round((rig.truth().sim_time_s - self._origin_s) * _RATE_HZ)

    def _observe(self, rig: LockstepRig) -> State:
        time_s = self._steps / _RATE_HZ
        status = rig.status()
        feed = self._sensor_feed
        feed.follow(time_s, status)
        self.state = State(time_s, status, rig.truth(), feed.sight(), feed.battery)
        """The latest."""
        return self.state
