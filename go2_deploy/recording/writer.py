"""Writes what the core logs to an MCAP file, with topics that Foxglove can show."""

import fcntl
import json
import math
import time
import zlib
from pathlib import Path
from typing import Any

from mcap.writer import Writer

from go2_deploy import _core
from go2_deploy.base.provenance import provenance
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import DESCRIPTION_FILE, MODEL_FILE, Bundle, description_text
from go2_deploy.recording.format import HEADER_NAME, POSE_TOPIC, RECORDING, STEPS_PREFIX, STEPS_TOPIC
from go2_deploy.recording.views import views

_LOG_BYTES = 16 * 2**20
"""About 15 s of steps, for when the disk stalls."""
_CHUNK_BYTES = 2**17
"""About 0.1 s of steps, which is what a killed process loses."""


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


def core_layout(policies: list[Bundle], settings: Settings) -> dict[str, Any]:
    """How this build stores its steps and its snapshots."""
    snapshot = _core.snapshot_layout(settings.controller.core(), [each.spec for each in policies])
    return {"layout": json.loads(_core.step_layout_json()), "snapshot_layout": f"{snapshot:016x}"}


class Recorder:
    """It holds a lock on its file, by which others know that the file is still being written."""

    def __init__(self, path: Path, policies: list[Bundle], settings: Settings) -> None:
        require_new(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb")
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None
        fcntl.flock(self._file, fcntl.LOCK_EX)
        self.path, self._started_ns, self._messages = path, time.time_ns(), 0
        self._mcap = mcap = Writer(self._file, chunk_size=_CHUNK_BYTES, enable_data_crcs=True)
        mcap.start(library="go2_deploy")
        header = {
            "format": RECORDING.version,
            "policies": [each.name for each in policies],
            "settings": settings.model_dump(mode="json"),
        }
        text = json.dumps(header | core_layout(policies, settings) | provenance())
        mcap.add_metadata(HEADER_NAME, {"json": text, "crc32": str(zlib.crc32(text.encode()))})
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
        for topic, example in views(_core.Status(), 0).items():
            name = "foxglove.FrameTransform" if topic == POSE_TOPIC else topic.strip("/").replace("/", ".")
            schema = mcap.register_schema(name, "jsonschema", json.dumps(_json_schema(example)).encode())
            self._channels[topic] = mcap.register_channel(topic, "json", schema)

    def write(self, steps: bytes, status: _core.Status, elapsed_s: float) -> None:
        time_ns = self._started_ns + round(elapsed_s * 1e9)
        messages = {topic: json.dumps(view).encode() for topic, view in views(status, time_ns).items()}
        if steps:
            messages[STEPS_TOPIC] = STEPS_PREFIX.pack(b"\0\1\0\0", len(steps)) + steps
        for topic, data in messages.items():
            self._mcap.add_message(self._channels[topic], time_ns, data, time_ns, self._messages)
            self._messages += 1
        self._file.flush()

    def close(self) -> None:
        with self._file:
            self._mcap.finish()
