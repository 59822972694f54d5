"""Writes a recording: an MCAP file that is also a ROS 2 bag."""

import fcntl
import json
import time
import zlib
from pathlib import Path
from typing import Any

from mcap.writer import Writer

from go2_deploy import _core
from go2_deploy.base.provenance import provenance
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import DESCRIPTION_FILE, MODEL_FILE, description_text
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording import topics
from go2_deploy.recording.files import require_new
from go2_deploy.recording.format import HEADER_NAME, RECORDING, SCENERY_NAME
from go2_deploy.recording.ros_types import schema

_CHUNK_BYTES = 2**17
"""About 0.1 s of a walk, which is what a killed process loses."""
_KEEP_LAST = _RELIABLE = _TRANSIENT_LOCAL = _AUTOMATIC = 1
_VOLATILE = 2


def core_layout(lineup: Lineup, settings: Settings) -> dict[str, Any]:
    """How this build stores its steps and its snapshots."""
    robot = lineup.robot.kind
    snapshot = _core.snapshot_layout(robot, settings.core(), lineup.core())
    return {"layout": json.loads(_core.step_layout_json(robot)), "snapshot_layout": f"{snapshot:016x}"}


def _offered_qos(latched: bool) -> str:
    """How `ros2 bag play` publishes a topic. Humble reads only rmw's numbers, and later releases read them too."""
    default = {"sec": 0, "nsec": 0}
    profile = {
        "history": _KEEP_LAST,
        "depth": 1 if latched else 10,
        "reliability": _RELIABLE,
        "durability": _TRANSIENT_LOCAL if latched else _VOLATILE,
        "deadline": default,
        "lifespan": default,
        "liveliness": _AUTOMATIC,
        "liveliness_lease_duration": default,
        "avoid_ros_namespace_conventions": False,
    }
    return json.dumps([profile])  # which is also YAML


def _seating(lineup: Lineup) -> dict[str, Any]:
    return {"policies": [each.name for each in lineup.members()], "seats": lineup.seats()}


class Recorder:
    """It holds a lock on its file, by which others know that the file is still being written."""

    def __init__(self, path: Path, lineup: Lineup, settings: Settings) -> None:
        require_new(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb")
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None
        fcntl.flock(self._file, fcntl.LOCK_EX)
        self.path = path
        self._messages = 0
        self._robot = lineup.robot
        self._channels: dict[str, int] = {}
        self._schemas: dict[str, int] = {}
        self._mcap = Writer(self._file, chunk_size=_CHUNK_BYTES, enable_data_crcs=True)
        self._mcap.start(profile="ros2", library="go2_deploy")
        header = {
            "format": RECORDING.version,
            **_seating(lineup),
            "alternatives": [_seating(each) for each in lineup.alternatives],
            "settings": settings.model_dump(mode="json"),
        }
        text = json.dumps(header | core_layout(lineup, settings) | provenance())
        self._mcap.add_metadata(HEADER_NAME, {"json": text, "crc32": str(zlib.crc32(text.encode()))})
        members = [member for policy in lineup.policies() for member in policy.members()]
        for index, each in enumerate(members):
            self._attach(f"{index}/{DESCRIPTION_FILE}", description_text(each.description).encode())
            if each.model:
                self._attach(f"{index}/{MODEL_FILE}", each.model.content)

    def _attach(self, name: str, content: bytes) -> None:
        now_ns = time.time_ns()
        self._mcap.add_attachment(now_ns, now_ns, name, "application/octet-stream", content)

    def _channel(self, topic: str) -> int:
        """Made at its first message, so that a recording lists no empty topic."""
        if topic not in self._channels:
            kind = topics.TYPES[topic]
            if kind not in self._schemas:
                self._schemas[kind] = self._mcap.register_schema(*schema(kind))
            offered = {"offered_qos_profiles": _offered_qos(latched=topic in topics.LATCHED)}
            self._channels[topic] = self._mcap.register_channel(topic, "cdr", self._schemas[kind], offered)
        return self._channels[topic]

    def add_scenery(self, packed: bytes) -> None:
        """What `sim.scenery.pack` gives."""
        self._attach(SCENERY_NAME, packed)

    def write(self, batches: list[topics.Batch]) -> None:
        for batch in batches:
            first = [] if self._messages else topics.constants(batch.messages[-1].time_ns, self._robot)
            for topic, time_ns, data in first + batch.messages:
                self._mcap.add_message(self._channel(topic), time_ns, data, time_ns, self._messages)
                self._messages += 1
        self._file.flush()

    def close(self) -> None:
        with self._file:
            self._mcap.finish()
