"""Writes what the core logs to an MCAP file, with topics that Foxglove can show."""

import json
import math
import struct
import time
from pathlib import Path
from typing import Any

from mcap.writer import Writer

from go2_deploy import _core
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import DESCRIPTION_FILE, MODEL_FILE, Bundle, description_text
from go2_deploy.provenance import provenance
from go2_deploy.robot import JOINTS, LEGS
from go2_deploy.settings import Settings

FORMAT = 1
HEADER_NAME, STEPS_TOPIC = "go2_deploy", "/go2/steps"
STEPS_PREFIX = struct.Struct("<4sI")
"""CDR's encapsulation, and the length of the bytes that follow."""
_LOG_BYTES = 16 * 2**20
"""About 15 s of steps, for when the disk stalls."""


def _fields(record: Any) -> dict[str, float]:
    return {name: getattr(record, name) for name in record.__match_args__}


def _views(status: _core.Status, time_ns: int) -> dict[str, dict[str, Any]]:
    state, odometry = status.state, status.odometry
    return {
        "/go2/status": {
            "mode": status.mode.name,
            "trip": status.trip.name,
            "map": status.map.name,
            "map_age_s": status.map_age_s if math.isfinite(status.map_age_s) else -1.0,
            "degraded": status.degraded,
            "requested": _fields(status.command.requested),
            "applied": _fields(status.command.twist),
            "limit": status.command.limit.name,
            "velocity": _fields(odometry.velocity),
        },
        "/go2/body": {
            "joints": {
                name: {"q": q, "dq": dq, "torque": torque}
                for name, q, dq, torque in zip(JOINTS, state.q, state.dq, state.torque, strict=True)
            },
            "foot_force": dict(zip(LEGS, state.foot_force, strict=True)),
            "gyro": _fields(state.gyro),
        },
        "/tf": {
            "timestamp": dict(zip(("sec", "nsec"), divmod(time_ns, 10**9), strict=True)),
            "parent_frame_id": "odom",
            "child_frame_id": "base_link",
            "translation": _fields(odometry.pose.position),
            "rotation": _fields(odometry.pose.orientation),
        },
    }


def _json_schema(example: object) -> dict[str, Any]:
    if isinstance(example, dict):
        return {"type": "object", "properties": {key: _json_schema(value) for key, value in example.items()}}
    return {"type": {str: "string", bool: "boolean", int: "integer", float: "number"}[type(example)]}


def require_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: it exists, and a recording never replaces a file. Choose another name.")


def new_log(snapshot_period_s: float = math.inf) -> _core.StepLog:
    """For the loop to fill, and one other thread to drain."""
    return _core.StepLog(_LOG_BYTES, snapshot_period_s)


def begins_with_snapshot(steps: bytes) -> bool:
    """A replay can start from such steps."""
    return any(steps[:4])


class Recorder:
    def __init__(self, path: Path, policies: list[Bundle], settings: Settings) -> None:
        require_new(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb")
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None
        self.path, self._started_ns = path, time.time_ns()
        self._mcap = mcap = Writer(self._file, chunk_size=2**19)
        mcap.start(library="go2_deploy")
        header = {
            "format": FORMAT,
            "policies": [each.name for each in policies],
            "settings": settings.model_dump(mode="json"),
        }
        mcap.add_metadata(HEADER_NAME, {"json": json.dumps(header | provenance())})
        for index, each in enumerate(policies):
            for name, content in (
                (DESCRIPTION_FILE, description_text(each.description).encode()),
                (MODEL_FILE, each.model.content),
            ):
                mcap.add_attachment(
                    self._started_ns, self._started_ns, f"{index}/{name}", "application/octet-stream", content
                )
        schema = mcap.register_schema("go2_deploy/msg/Steps", "ros2msg", b"uint8[] data")
        self._channels = {STEPS_TOPIC: mcap.register_channel(STEPS_TOPIC, "cdr", schema)}
        for topic, example in _views(_core.Status(), 0).items():
            name = "foxglove.FrameTransform" if topic == "/tf" else topic.strip("/").replace("/", ".")
            schema = mcap.register_schema(name, "jsonschema", json.dumps(_json_schema(example)).encode())
            self._channels[topic] = mcap.register_channel(topic, "json", schema)

    def write(self, steps: bytes, status: _core.Status, elapsed_s: float) -> None:
        time_ns = self._started_ns + round(elapsed_s * 1e9)
        messages = {topic: json.dumps(view).encode() for topic, view in _views(status, time_ns).items()}
        if steps:
            messages[STEPS_TOPIC] = STEPS_PREFIX.pack(b"\0\1\0\0", len(steps)) + steps
        for topic, data in messages.items():
            self._mcap.add_message(self._channels[topic], time_ns, data, time_ns)
        self._file.flush()

    def close(self) -> None:
        with self._file:
            self._mcap.finish()
