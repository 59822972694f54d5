"""The robot as a user's own task has it, in lockstep and live alike."""

from typing import Any

import numpy as np

from go2_deploy import _core
from go2_deploy.base.arguments import number
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.rig import COMMAND_PERIOD_S
from go2_deploy.evaluation.trials.run import Run
from go2_deploy.evaluation.trials.state import State
from go2_deploy.sim.scene import Scene

MAX_TASK_S = 3600.0


def checked_twist(vx: Any, vy: Any, wz: Any) -> _core.Twist:
    return _core.Twist(number("vx", vx, -10, 10), number("vy", vy, -10, 10), number("wz", wz, -10, 10))


def checked_push(vx: Any, vy: Any, vz: Any) -> _core.Vec3:
    return _core.Vec3(number("vx", vx, -10, 10), number("vy", vy, -10, 10), number("vz", vz, -10, 10))


def state_of(run: Run) -> State:
    return State(run.time_s, run.status(), run.truth, run.sight(), run.battery())


def keep_notes(run: Run, figures: dict[str, float]) -> None:
    notes = {name: number(name, value, -1e300, 1e300) for name, value in figures.items()}
    run.figures["notes"] = run.figures.get("notes", {}) | notes


class TaskRobot:
    """What a `@go2_deploy.task` drives. It stands near the origin, facing along x. A fall ends the task."""

    def __init__(self, run: Run, scene: Scene, seed: int) -> None:
        self._run = run
        self._scene = scene
        self.seed = seed

    @property
    def state(self) -> State:
        return state_of(self._run)

    @property
    def goal(self) -> Floats:
        """The scene's, as x and y in m."""
        return np.array(self._scene.route_m()[-1])

    def drive(self, vx: float = 0.0, vy: float = 0.0, wz: float = 0.0, for_s: float = COMMAND_PERIOD_S) -> State:
        """Commands this velocity, in m/s and rad/s. The time is rounded to the commands' period of 0.05 s."""
        if self._run.time_s > MAX_TASK_S:
            raise InputError(f"the task has not ended after {MAX_TASK_S:g} s")
        self._run.drive(checked_twist(vx, vy, wz), number("for_s", for_s, COMMAND_PERIOD_S, MAX_TASK_S))
        return self.state

    def push(self, vx: float = 0.0, vy: float = 0.0, vz: float = 0.0) -> None:
        """Adds this to the base's velocity, in m/s along the scene's axes."""
        self._run.rig.push(checked_push(vx, vy, vz))

    def note(self, **figures: float) -> None:
        """Keeps figures of your own, under `notes` in the run's result."""
        keep_notes(self._run, figures)
