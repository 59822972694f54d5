"""Tells a whole MCAP file from one that was cut short, and both from a damaged one."""

import os
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import zstandard
from mcap import records
from mcap.exceptions import EndOfFile, McapError
from mcap.stream_reader import StreamReader

from go2_deploy.errors import InputError
from go2_deploy.policy.model_file import MAX_MODEL_BYTES
from go2_deploy.recording.files import MAGIC, was_closed

_RECORD_HEAD_BYTES = 9
_CRC_BYTES = 4
_RAN_OUT = (EndOfFile, struct.error, UnicodeDecodeError)


def _size(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size


def _span(file: BinaryIO, start: int, end: int) -> bytes:
    return os.pread(file.fileno(), max(end - start, 0), max(start, 0))


def read_records(file: BinaryIO) -> Iterator[records.McapRecord]:
    """Forward only, so that a file cut short is read up to its last whole chunk."""
    file.seek(0)
    try:
        yield from StreamReader(file, validate_crcs=True, record_size_limit=MAX_MODEL_BYTES + 2**20).records
    except _RAN_OUT:
        if was_closed(file) or file.tell() < _size(file):
            raise


def _require_crc(what: str, covered_and_crc: bytes) -> None:
    """In MCAP, a checksum of 0 means that the writer computed none."""
    stated = int.from_bytes(covered_and_crc[-_CRC_BYTES:], "little")
    if stated not in (0, zlib.crc32(covered_and_crc[:-_CRC_BYTES])):
        raise ValueError(f"{what} fails its checksum")


def _check(file: BinaryIO) -> None:
    """The library checks the chunks, and here is the rest."""
    start = 0
    messages = 0
    for record in read_records(file):
        if isinstance(record, records.Message):
            # Format 1 left each number at zero.
            if record.sequence not in (0, messages):
                raise ValueError("a part is missing")
            messages += 1
        elif isinstance(record, records.Attachment):
            _require_crc("an attachment", _span(file, start + _RECORD_HEAD_BYTES, file.tell()))
        elif isinstance(record, records.Statistics) and record.message_count != messages:
            raise ValueError("a part is missing")
        elif isinstance(record, records.Footer):
            _require_crc("its index", _span(file, min(record.summary_start, file.tell()), file.tell()))
        start = file.tell()


def require_sound(path: Path, file: BinaryIO) -> None:
    if _span(file, 0, len(MAGIC)) != MAGIC:
        raise InputError(f"{path}: not a recording. `--record` makes one, as an MCAP file.")
    try:
        _check(file)
    except (McapError, struct.error, ValueError, MemoryError, OverflowError, zstandard.ZstdError) as error:
        cause = str(error) or "a length is wrong"
        raise InputError(f"{path}: the recording is damaged, before byte {file.tell():,}: {cause}") from None
