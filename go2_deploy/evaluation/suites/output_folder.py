"""A suite's output folder. Each run is saved as it ends, so that an interrupted suite resumes."""

import contextlib
import fcntl
import itertools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from go2_deploy.base import reading, writing
from go2_deploy.errors import InputError
from go2_deploy.evaluation.suites.job import RECORDING_NAME, RunKey, key_of

RESULTS = "results.json"
REPORT = "report.html"
JUNIT = "junit.xml"
RECORDINGS = "recordings"
_JOURNAL = "unfinished.jsonl"
"""The plan's fingerprint, then one line for each run."""
_SIGNS = {RESULTS: b'"fingerprint"', REPORT: b"--faint:", JUNIT: b"<testsuites name=", _JOURNAL: b""}
"""What each file has when a suite wrote it, and not some other tool."""


def _resumable(folder: Path, fingerprint: str) -> bool:
    journal = folder / _JOURNAL
    if not journal.is_file():
        return False
    with journal.open("rb") as file:
        return file.readline().strip() == json.dumps(fingerprint).encode()


def _written_by_a_suite(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(reading.MAX_YAML_BYTES * 8)
    return _SIGNS[path.name] in head and not head.startswith(b"<?xml")


def _recordings(folder: Path) -> list[Path]:
    return [path for path in (folder / RECORDINGS).glob("*") if RECORDING_NAME.fullmatch(path.name)]


def _used(folder: Path) -> bool:
    return any((folder / name).exists() for name in _SIGNS) or bool(_recordings(folder))


def default_folder(suite: str, fingerprint: str) -> Path:
    """The first of `results/SUITE`, `results/SUITE-2` and so on that is unused, or can be resumed."""
    folders = (Path("results", suite if n == 1 else f"{suite}-{n}") for n in itertools.count(1))
    return next(folder for folder in folders if _resumable(folder, fingerprint) or not _used(folder))


class Store:
    """A context manager, which holds the folder against other suites."""

    def __init__(self, folder: Path, fingerprint: str, force: bool, baseline: Path | None = None) -> None:
        """`force` replaces other results, but never this same suite's unfinished ones."""
        self.folder = folder
        self._path = folder / _JOURNAL
        self._offsets: dict[RunKey, int] = {}
        self.done: set[RunKey] = set()
        """Runs that ended in an error are not among these, so a resumed suite tries them again."""
        with contextlib.ExitStack() as held:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                lock = os.open(folder, os.O_RDONLY)
                held.callback(os.close, lock)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not _resumable(folder, fingerprint):
                    self._start_afresh(fingerprint, force, baseline)
                self._read_journal()
            except BlockingIOError:
                raise InputError(f"{folder}: another suite is running there") from None
            except OSError as error:
                raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
            self._held = held.pop_all()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def _start_afresh(self, fingerprint: str, force: bool, baseline: Path | None) -> None:
        earlier = [path for name in (RESULTS, REPORT, JUNIT) if (path := self.folder / name).exists()]
        for path in itertools.filterfalse(_written_by_a_suite, earlier):
            raise InputError(f"{path}: no suite wrote it, so it will not be replaced. Choose another --out.")
        if _used(self.folder) and not force:
            raise InputError(
                f"{self.folder}: it holds other results. Choose another --out, or replace them with --force."
            )
        # On a full disk this fails, and then nothing has been removed.
        with writing.replacing(self._path) as partial:
            partial.write_text(json.dumps(fingerprint) + "\n")
        for path in earlier + _recordings(self.folder):
            if not (baseline and path.samefile(baseline)):  # a resumed suite reads it again
                path.unlink()
        with contextlib.suppress(OSError):
            (self.folder / RECORDINGS).rmdir()

    def _read_journal(self) -> None:
        with self._path.open("r+b") as lines:
            end = len(lines.readline())
            for line in itertools.takewhile(lambda line: line.endswith(b"\n"), lines):  # a kill can cut a line
                with contextlib.suppress(ValueError, KeyError, TypeError):  # a damaged run is done again
                    self._index(json.loads(line), end)
                end += len(line)
            lines.truncate(end)

    def _index(self, run: dict[str, Any], offset: int) -> None:
        self._offsets[key_of(run)] = offset
        (self.done.discard if run["outcome"] == "error" else self.done.add)(key_of(run))

    def add(self, run: dict[str, Any]) -> None:
        with writing.blamed_on(self._path), self._path.open("ab") as journal:
            offset = journal.tell()
            journal.write(json.dumps(run, allow_nan=False).encode() + b"\n")
        self._index(run, offset)

    def runs(self, keys: list[RunKey]) -> Iterator[dict[str, Any]]:
        with self._path.open("rb") as lines:
            for key in keys:
                lines.seek(self._offsets[key])
                yield json.loads(lines.readline())

    def write(self, name: str, pieces: Iterator[str]) -> None:
        with (
            writing.replacing(self.folder / name) as partial,
            partial.open("w", encoding="utf-8", errors="replace") as file,
        ):
            file.writelines(pieces)

    def finish(self) -> None:
        """Call once the results are written. With errors among the runs, it can still be resumed."""
        if len(self.done) == len(self._offsets):
            self._path.unlink()
