"""Deployment stack for learned Unitree Go2 locomotion. docs/python.md describes the names that are public."""

import importlib
from typing import TYPE_CHECKING

from go2_deploy.api import gym_ids

__version__ = "0.1.0"

gym_ids.register()

# Each name is loaded when it is first used, so that `import go2_deploy` costs nothing.
_HOMES = {
    "Bundle": "policy.bundle",
    "Go2Error": "errors",
    "Go2Warning": "errors",
    "Ground": "sim.terrain",
    "InputError": "errors",
    "JOINTS": "robots.go2.joints",
    "Motion": "train.env.motion",
    "PlannerRobot": "evaluation.trials.navigation",
    "PythonPolicy": "api.python_policy",
    "Sensors": "evaluation.trials.state",
    "SetupError": "errors",
    "Signals": "recording.signals",
    "Simulation": "api.simulation",
    "State": "evaluation.trials.state",
    "TaskRobot": "evaluation.trials.task_robot",
    "import_policy": "api.commands",
    "stress_policy": "api.commands",
    "load_policy": "api.commands",
    "read_recording": "recording.signals",
    "observation": "train.contract",
    "planner": "evaluation.trials.navigation",
    "reward": "train.env.rewards",
    "run_suite": "api.commands",
    "run_trial": "api.commands",
    "segment": "sim.terrain",
    "task": "evaluation.trials.tasks",
}

if TYPE_CHECKING:
    from go2_deploy.api.commands import import_policy as import_policy
    from go2_deploy.api.commands import load_policy as load_policy
    from go2_deploy.api.commands import run_suite as run_suite
    from go2_deploy.api.commands import run_trial as run_trial
    from go2_deploy.api.commands import stress_policy as stress_policy
    from go2_deploy.api.python_policy import PythonPolicy as PythonPolicy
    from go2_deploy.api.simulation import Simulation as Simulation
    from go2_deploy.errors import Go2Error as Go2Error
    from go2_deploy.errors import Go2Warning as Go2Warning
    from go2_deploy.errors import InputError as InputError
    from go2_deploy.errors import SetupError as SetupError
    from go2_deploy.evaluation.trials.navigation import PlannerRobot as PlannerRobot
    from go2_deploy.evaluation.trials.navigation import planner as planner
    from go2_deploy.evaluation.trials.state import Sensors as Sensors
    from go2_deploy.evaluation.trials.state import State as State
    from go2_deploy.evaluation.trials.task_robot import TaskRobot as TaskRobot
    from go2_deploy.evaluation.trials.tasks import task as task
    from go2_deploy.policy.bundle import Bundle as Bundle
    from go2_deploy.recording.signals import Signals as Signals
    from go2_deploy.recording.signals import read_recording as read_recording
    from go2_deploy.robots.go2.joints import JOINTS as JOINTS
    from go2_deploy.sim.terrain import Ground as Ground
    from go2_deploy.sim.terrain import segment as segment
    from go2_deploy.train.contract import observation as observation
    from go2_deploy.train.env.motion import Motion as Motion
    from go2_deploy.train.env.rewards import reward as reward
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'go2_deploy' has no attribute '{name}'")
        return getattr(importlib.import_module(f"go2_deploy.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
