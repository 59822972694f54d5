"""Recordings as files on disk. Every process of the stack imports this, so it needs neither MCAP nor NumPy."""

import contextlib
import fcntl
import logging
import os
from pathlib import Path
from typing import BinaryIO

from go2_deploy.base import resources
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError

log = logging.getLogger("recorder")

MAGIC = b"\x89MCAP0\r\n"
"""A whole MCAP file begins and ends with it."""


def require_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: it exists, and a recording never replaces a file. Choose another name.")


def was_closed(file: BinaryIO) -> bool:
    last = os.fstat(file.fileno()).st_size - len(MAGIC)
    return last > 0 and os.pread(file.fileno(), len(MAGIC), last) == MAGIC


def flight_folder(settings: Settings) -> Path:
    return settings.hardware.flight_folder or resources.state_folder() / "flights"


def keep_as_trip(path: Path, cause: str) -> None:
    name = f"trip{path.stem.removeprefix('recent')}-{cause}.mcap"
    log.warning("The seconds around the trip are in %s", path.rename(path.with_name(name)))


def keep_abandoned(folder: Path) -> None:
    """Keeps what a killed controller was writing. One that is only frozen still holds its locks."""
    for path in folder.glob("recent-*.mcap"):
        with contextlib.suppress(OSError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # One that failed on a full disk may have nothing in it.
            if not was_closed(file) and path.stat().st_size:
                keep_as_trip(path, "killed")
