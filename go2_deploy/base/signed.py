"""Results that a command may write again. Their last line tells them from anyone else's files, and from edited ones."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from go2_deploy.base import writing
from go2_deploy.errors import InputError

MAX_BYTES = 10_000_000
_COMMENTS = {".yaml": "# {}\n", ".yml": "# {}\n", ".py": "# {}\n", ".html": "<!-- {} -->\n"}


@dataclass(frozen=True)
class Author:
    command: str

    def _signature(self, path: Path, body: bytes) -> bytes:
        checksum = hashlib.sha256(body).hexdigest()[:16]
        return _COMMENTS[path.suffix.lower()].format(f"Written by {self.command}, checksum {checksum}").encode()

    def wrote(self, path: Path) -> bool:
        if path.stat().st_size > MAX_BYTES:
            return False
        *body, last = path.read_bytes().splitlines(keepends=True) or [b""]
        return last == self._signature(path, b"".join(body))

    def claim(self, paths: Iterable[Path], log: Path, force: bool) -> None:
        """Call it before the work, so that a bad path costs no wait."""
        for path in paths:
            try:
                if path.exists():
                    self._require_replaceable(path, log, force)
                folder = next(filter(Path.exists, path.absolute().parents))
            except OSError as error:
                raise InputError(f"{error.filename}: {error.strerror}") from None
            if not (folder.is_dir() and os.access(folder, os.W_OK)):
                raise InputError(f"{path}: cannot be written, since {folder} is not a folder that you may write to")

    def _require_replaceable(self, path: Path, log: Path, force: bool) -> None:
        if not path.is_file() or path.samefile(log):
            raise InputError(f"{path}: {'the log itself' if path.is_file() else 'not a file'}. Change --out.")
        if not (force or self.wrote(path)):
            raise InputError(
                f"{path}: `{self.command}` did not write it, or it was edited since. "
                "Choose another --out, or replace it with --force."
            )

    def write(self, path: Path, text: str, signed: bool = True) -> None:
        body = text.encode(errors="backslashreplace")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with writing.replacing(path) as partial:
                partial.write_bytes(body + self._signature(path, body) * signed)
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None
