"""A recording as arrays, with a row for each step that received a LowState."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from go2_deploy.errors import InputError
from go2_deploy.recording.reader import opened

_OF_STATE = {"tick_ms": "tick_ms", "joint_pos": "q", "joint_vel": "dq", "joint_torque": "torque"}
_OF_MOTORS = {"joint_target": "q", "joint_target_vel": "dq", "joint_feedforward": "torque", "kp": "kp", "kd": "kd"}


def read_columns(path: Path) -> dict[str, NDArray[Any]]:
    """A row's command was sent just after its state was read. The orientation is wxyz."""
    with opened(path) as recording:
        decoded = (step for batch in recording.batches() for step in recording.decoder.decode(batch.steps))
        steps = [step for step in decoded if step.state is not None]
    if not steps:
        raise InputError(f"{path}: the recording ends before the robot is heard")
    states, motors = (
        np.frombuffer(b"".join(getattr(step, part).tobytes() for step in steps), getattr(steps[0], part).dtype)
        for part in ("state", "motors")
    )
    return (
        {name: np.array([getattr(step, name) for step in steps]) for name in ("time_s", "mode", "ownership")}
        | {name: states[field].copy() for name, field in _OF_STATE.items()}
        | {name: motors[field].copy() for name, field in _OF_MOTORS.items()}
        | {
            name: structured_to_unstructured(states[name], copy=True)
            for name in ("orientation", "gyro", "accelerometer")
        }
    )
