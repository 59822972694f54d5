"""Feeds a recording through the core, and finds the first step that comes out differently."""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import zstandard
from mcap import records
from mcap.exceptions import McapError
from mcap.stream_reader import StreamReader

from go2_deploy import _core, files
from go2_deploy.errors import InputError
from go2_deploy.libraries import onnxruntime_library
from go2_deploy.policy.bundle import DESCRIPTION_FILE, MODEL_FILE, Bundle, assemble, load_bundle, with_fallback
from go2_deploy.policy.description import Description
from go2_deploy.policy.model_file import MAX_MODEL_BYTES, read_model
from go2_deploy.recording.writer import FORMAT, HEADER_NAME, STEPS_PREFIX, STEPS_TOPIC
from go2_deploy.robot import JOINTS
from go2_deploy.settings import load_settings


class Recording:
    """Reads forward only, so that a file cut short opens up to its last whole chunk."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self.complete = path, False
        self._records = self._read(file)
        first = next((record for record in self._records if not isinstance(record, records.Header)), None)
        if not (isinstance(first, records.Metadata) and first.name == HEADER_NAME):
            raise InputError(f"{path}: not a recording. `--record` makes one, as an MCAP file.")
        try:
            header = json.loads(first.metadata["json"])
            if header["format"] != FORMAT:
                raise InputError(f"{path}: recording format {header['format']} needs a newer go2_deploy")
            self.settings = load_settings().changed(header["settings"], path)
            self.policies = [self._next_policy(name) for name in header["policies"]]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path}: the recording's header is damaged") from None

    def _read(self, file: BinaryIO) -> Iterator[records.McapRecord]:
        try:
            yield from StreamReader(file, validate_crcs=True, record_size_limit=MAX_MODEL_BYTES + 2**20).records
        except (McapError, struct.error, ValueError, MemoryError, OverflowError, zstandard.ZstdError):
            return
        self.complete = True

    def _next_attachment(self) -> bytes:
        if not isinstance(record := next(self._records, None), records.Attachment):
            raise InputError(f"{self.path}: the recording ends before its first step")
        return record.data

    def _next_policy(self, name: str) -> Bundle:
        folder = self.path / Path(name).name
        text = self._next_attachment().decode()
        description = files.validate(Description, files.parse_yaml(text, folder / DESCRIPTION_FILE), folder)
        return assemble(folder, description, read_model(folder / MODEL_FILE, self._next_attachment()))

    def steps(self) -> Iterator[bytes]:
        channel = None
        for record in self._records:
            if isinstance(record, records.Channel) and record.topic == STEPS_TOPIC:
                channel = record.id
            elif isinstance(record, records.Message) and record.channel_id == channel:
                yield record.data[STEPS_PREFIX.size :]


@contextmanager
def opened(path: Path) -> Iterator[Recording]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    with file:
        try:
            yield Recording(path, file)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None


def _describe(difference: _core.Difference) -> dict[str, Any]:
    where = {"step": difference.step, "time_s": difference.time_s}
    for what in ("trip", "mode"):
        recorded, replayed = getattr(difference, f"stored_{what}"), getattr(difference, what)
        if recorded != replayed:
            return where | {"what": what, "recorded": recorded.name, "replayed": replayed.name}
    values = (
        (f"{field} of {joint}", recorded, replayed)
        for field in _core.MotorCommand.__match_args__
        for joint, recorded, replayed in zip(
            JOINTS, getattr(difference.stored_motors, field), getattr(difference.motors, field), strict=True
        )
    )
    what, recorded, replayed = max(values, key=lambda value: abs(value[1] - value[2]))
    return where | {"what": what, "recorded": recorded, "replayed": replayed}


def replay(path: Path, policy: str | None = None, tolerance: float = 0.0) -> dict[str, Any]:
    """With the recording's own policy and settings, unless `policy` names another."""
    with opened(path) as recording:
        controller = recording.settings.controller
        policies = with_fallback(load_bundle(policy), controller.fallback) if policy else recording.policies
        core = _core.Replay(controller.core(), [each.spec for each in policies], onnxruntime_library(), tolerance)
        try:
            difference = next(filter(None, map(core.feed, recording.steps())), None)
        except ValueError as error:
            raise InputError(f"{path}: after {core.steps()} steps, {error}") from None
    if not difference and not core.steps():
        raise InputError(f"{path}: the recording ends before its first step")
    return {
        "format": 1,
        "policy": policies[0].name,
        "matching_steps": core.steps(),
        "cut_short": not (difference or recording.complete),
        "first_difference": _describe(difference) if difference else None,
    }
