"""A suite's output folder. Each run is saved as it ends, so that an interrupted suite resumes."""

import fcntl
import itertools
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from go2_deploy import files
from go2_deploy.errors import InputError
from go2_deploy.suites.job import RunKey, key_of

RESULTS, REPORT, JUNIT, RECORDINGS = "results.json", "report.html", "junit.xml", "recordings"
_JOURNAL = "unfinished.jsonl"
"""The plan's fingerprint, then one line for each run."""


def _resumable(folder: Path, fingerprint: str) -> bool:
    journal = folder / _JOURNAL
    if not journal.is_file():
        return False
    with journal.open("rb") as file:
        return file.readline().strip() == json.dumps(fingerprint).encode()


def _used(folder: Path) -> bool:
    return any((folder / name).exists() for name in (RESULTS, REPORT, JUNIT, RECORDINGS, _JOURNAL))


def default_folder(suite: str, fingerprint: str) -> Path:
    """The first of `results/SUITE`, `results/SUITE-2` and so on that is unused, or can be resumed."""
    folders = (Path("results", suite if n == 1 else f"{suite}-{n}") for n in itertools.count(1))
    return next(folder for folder in folders if _resumable(folder, fingerprint) or not _used(folder))


class Store:
    def __init__(self, folder: Path, fingerprint: str, force: bool) -> None:
        self.folder, self._path = folder, folder / _JOURNAL
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(folder, os.O_RDONLY)
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if force or not _resumable(folder, fingerprint):
                self._start_afresh(fingerprint, force)
            self._journal = self._path.open("r+b", buffering=0)
        except BlockingIOError:
            raise InputError(f"{folder}: another suite is running there") from None
        except OSError as error:
            raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
        self._offsets: dict[RunKey, int] = {}
        self.done: set[RunKey] = set()
        """Runs that ended in an error are not among these, so a resumed suite tries them again."""
        with self._path.open("rb") as lines:
            end = len(lines.readline())
            for line in itertools.takewhile(lambda line: line.endswith(b"\n"), lines):  # a kill can cut the last one
                self._index(json.loads(line), end)
                end += len(line)
        self._journal.truncate(end)

    def _start_afresh(self, fingerprint: str, force: bool) -> None:
        if _used(self.folder) and not force:
            raise InputError(
                f"{self.folder}: it holds other results. Choose another --out, or replace them with --force."
            )
        shutil.rmtree(self.folder / RECORDINGS, ignore_errors=True)
        for name in (RESULTS, REPORT, JUNIT):
            (self.folder / name).unlink(missing_ok=True)
        self._path.write_text(json.dumps(fingerprint) + "\n")

    def _index(self, run: dict[str, Any], offset: int) -> None:
        self._offsets[key_of(run)] = offset
        if run["outcome"] != "error":
            self.done.add(key_of(run))

    def add(self, run: dict[str, Any]) -> None:
        self._index(run, self._journal.seek(0, os.SEEK_END))
        self._journal.write(json.dumps(run, allow_nan=False).encode() + b"\n")

    def runs(self, keys: list[RunKey]) -> Iterator[dict[str, Any]]:
        with self._path.open("rb") as lines:
            for key in keys:
                lines.seek(self._offsets[key])
                yield json.loads(lines.readline())

    def write(self, name: str, pieces: Iterator[str]) -> None:
        with (
            files.replacing(self.folder / name) as partial,
            partial.open("w", encoding="utf-8", errors="replace") as file,
        ):
            file.writelines(pieces)

    def finish(self) -> None:
        """Call once the results are written. With errors among the runs, it can still be resumed."""
        self._journal.close()
        if len(self.done) == len(self._offsets):
            self._path.unlink()
        os.close(self._lock)
