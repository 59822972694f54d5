"""Opens a recording of any format."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from mcap import records

from go2_deploy.base import formats, reading
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import DESCRIPTION_FILE, MODEL_FILE, Bundle, bundle_of, described
from go2_deploy.policy.description import Description
from go2_deploy.policy.lineup import Lineup
from go2_deploy.policy.model_file import read_model
from go2_deploy.recording import cdr, integrity
from go2_deploy.recording.files import was_closed
from go2_deploy.recording.format import HEADER_NAME, RECORDING, SCENERY_NAME, STEPS_TOPIC, implied_seats
from go2_deploy.recording.steps import StepDecoder
from go2_deploy.recording.topics import Message


@dataclass(frozen=True)
class Batch:
    steps: bytes
    time_ns: int
    others: list[Message]
    """The messages that were written since the steps before."""


class Recording:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        integrity.require_sound(path, file)
        self.path = path
        self.complete = was_closed(file)
        self.scenery: bytes | None = None
        """Set as the batches are read."""
        self._records = integrity.read_records(file)
        first = next((record for record in self._records if not isinstance(record, records.Header)), None)
        if not (isinstance(first, records.Metadata) and first.name == HEADER_NAME):
            raise InputError(f"{path}: not a recording. `--record` makes one, as an MCAP file.")
        try:
            text = first.metadata["json"]
            if first.metadata.get("crc32") not in (None, str(zlib.crc32(text.encode()))):
                raise ValueError
            stored = json.loads(text)
            self.header: dict[str, Any] = RECORDING.upgraded(stored, path)
            self.format = int(stored.get("format", 1))
            """As it was stored."""
            self.decoder = StepDecoder(self.header["layout"])
            self.settings = load_settings().changed(formats.SETTINGS.upgraded(self.header["settings"], path), path)
            first_policy = self._read_lineup(self.header)
            alternatives = tuple(self._read_lineup(each) for each in self.header["alternatives"])
            self.lineup = replace(first_policy, alternatives=alternatives)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{path}: the recording's header is damaged") from None

    def _read_lineup(self, seating: dict[str, Any]) -> Lineup:
        members = [self._next_policy(name) for name in seating["policies"]]
        seats = seating["seats"]
        if seats is None:
            seats = implied_seats(members, self.settings)
        return Lineup(members[0], **{seat: members[place] for seat, place in seats.items()})

    def _next_attachment(self) -> bytes:
        record = next(self._records, None)
        if not isinstance(record, records.Attachment):
            raise InputError(f"{self.path}: the recording ends before its first step")
        return record.data

    def _next_policy(self, name: str) -> Bundle:
        folder = self.path / Path(name).name
        text = self._next_attachment().decode()
        description = described(reading.parse_yaml(text, folder / DESCRIPTION_FILE), folder)
        learned = isinstance(description, Description)
        return bundle_of(
            folder, description, read_model(folder / MODEL_FILE, self._next_attachment()) if learned else None
        )

    def batches(self) -> Iterator[Batch]:
        topics: dict[int, str] = {}
        others: list[Message] = []
        for record in self._records:
            if isinstance(record, records.Channel):
                topics[record.id] = record.topic
            elif isinstance(record, records.Attachment) and record.name == SCENERY_NAME:
                self.scenery = record.data
            elif isinstance(record, records.Message):
                topic = topics.get(record.channel_id, "")
                if topic == STEPS_TOPIC:
                    yield Batch(cdr.Reader(record.data).sequence("B").tobytes(), record.log_time, others)
                    others = []
                else:
                    others.append(Message(topic, record.log_time, record.data))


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
