"""What the controller believed, as the JSON topics of a recording, and back again."""

import json
import math
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from go2_deploy import _core
from go2_deploy.recording.format import BODY_TOPIC, POSE_TOPIC, STATUS_TOPIC
from go2_deploy.robots.go2.joints import JOINTS, LEGS

_FLAGS = ("halted", "holding_on_uneven_ground", "degraded", "remote_lost", "fallback_failed", "has_state")
_STANDING_HEIGHT_M = 0.3


def _fields(record: Any) -> dict[str, float]:
    return {name: getattr(record, name) for name in record.__match_args__}


def views(status: _core.Status, time_ns: int) -> dict[str, dict[str, Any]]:
    state, odometry = status.state, status.odometry
    return {
        STATUS_TOPIC: {
            **{name: getattr(status, name).name for name in ("mode", "trip", "map", "heat", "battery")},
            **{name: getattr(status, name) for name in _FLAGS},
            "map_age_s": status.map_age_s if math.isfinite(status.map_age_s) else -1.0,
            "requested": _fields(status.command.requested),
            "applied": _fields(status.command.twist),
            "limit": status.command.limit.name,
            "velocity": _fields(odometry.velocity),
            "ground_z": odometry.ground_z,
            "footing": odometry.footing.name,
        },
        BODY_TOPIC: {
            "joints": {
                name: {"q": q, "dq": dq, "torque": torque}
                for name, q, dq, torque in zip(JOINTS, state.q, state.dq, state.torque, strict=True)
            },
            "foot_force": dict(zip(LEGS, state.foot_force, strict=True)),
            "gyro": _fields(state.gyro),
        },
        POSE_TOPIC: {
            "timestamp": dict(zip(("sec", "nsec"), divmod(time_ns, 10**9), strict=True)),
            "parent_frame_id": "odom",
            "child_frame_id": "base_link",
            "translation": _fields(odometry.pose.position),
            "rotation": _fields(odometry.pose.orientation),
        },
    }


def _filled(record: Any, stored: np.void) -> Any:
    """Field by field and by name, so that either side may have fields that the other lacks."""
    for name in set(stored.dtype.names or ()) & set(record.__match_args__):
        value, ours = stored[name], getattr(record, name)
        if value.dtype.names:
            _filled(ours, value)
        else:
            setattr(record, name, type(ours)(value.tolist()))
    return record


def stored_grid(stored: np.void) -> _core.Grid:
    grid, cells = _core.Grid(_filled(_core.Vec3(), stored["origin"]), float(stored["age_s"])), stored["cells"]
    grid.set_cells(structured_to_unstructured(cells[["mean_mm", "top_mm", "bound_mm"]]), cells["age_ms"])
    return grid


def stored_status(stored: dict[str, bytes], state: np.void, ownership: str) -> _core.Status:
    """Raises `ValueError` if the topics are not ours."""
    try:
        said, pose = json.loads(stored[STATUS_TOPIC]), json.loads(stored[POSE_TOPIC])
        base = _core.Pose(_core.Vec3(**pose["translation"]), _core.Quat(**pose["rotation"]))
        # Format 1 has fewer of these.
        said = {
            "has_state": said["trip"] not in ("stale_state", "invalid_state"),
            "halted": said["limit"] == "halted",
            "remote_lost": said["limit"] == "remote_lost",
            "ground_z": base.position.z - _STANDING_HEIGHT_M,
        } | said
        return _core.Status(
            mode=_core.Mode[said["mode"]],
            trip=_core.Trip[said["trip"]],
            map=_core.MapState[said["map"]],
            map_age_s=said["map_age_s"] if said["map_age_s"] != -1 else math.inf,
            command=_core.AppliedCommand(
                _core.Twist(**said["requested"]), _core.Twist(**said["applied"]), limit=_core.Limit[said["limit"]]
            ),
            state=_filled(_core.RobotState(), state),
            odometry=_core.Odometry(
                base,
                _core.Vec3(**said["velocity"]),
                said["ground_z"],
                footing=_core.Footing[said.get("footing", "firm")],
            ),
            ownership=_core.Ownership[ownership],
            **{name: _core.Concern[said.get(name, "none")] for name in ("heat", "battery")},
            **{name: said.get(name, False) for name in _FLAGS},
        )
    except (KeyError, TypeError) as error:
        raise ValueError(f"its status cannot be read ({error})") from None
