"""Deployment stack for learned Unitree Go2 locomotion. docs/python.md describes the names that are public."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Each name is loaded when it is first used, so that `import go2_deploy` costs nothing.
_HOMES = {
    "Go2Error": "errors",
    "Go2Warning": "errors",
    "Ground": "sim.terrain",
    "InputError": "errors",
    "SetupError": "errors",
    "Signals": "recording.signals",
    "State": "evaluation.trials.state",
    "TaskRobot": "evaluation.trials.task_robot",
    "read_recording": "recording.signals",
    "segment": "sim.terrain",
    "task": "evaluation.trials.tasks",
}

if TYPE_CHECKING:
    from go2_deploy.errors import Go2Error as Go2Error
    from go2_deploy.errors import Go2Warning as Go2Warning
    from go2_deploy.errors import InputError as InputError
    from go2_deploy.errors import SetupError as SetupError
    from go2_deploy.evaluation.trials.state import State as State
    from go2_deploy.evaluation.trials.task_robot import TaskRobot as TaskRobot
    from go2_deploy.evaluation.trials.tasks import task as task
    from go2_deploy.recording.signals import Signals as Signals
    from go2_deploy.recording.signals import read_recording as read_recording
    from go2_deploy.sim.terrain import Ground as Ground
    from go2_deploy.sim.terrain import segment as segment
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'go2_deploy' has no attribute '{name}'")
        return getattr(importlib.import_module(f"go2_deploy.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
