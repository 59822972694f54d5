"""Writes the settings and the report, and keeps from replacing anyone else's files or edits."""

import hashlib
import os
from pathlib import Path

from go2_deploy.base import reading, writing
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError
from go2_deploy.evaluation.identification.scale_setting import scale_in, with_scale

_COMMENTS = {".yaml": "# {}\n", ".yml": "# {}\n", ".html": "<!-- {} -->\n"}
_MAX_BYTES = 10_000_000


def _signature(path: Path, body: bytes) -> bytes:
    """The file's last line."""
    checksum = hashlib.sha256(body).hexdigest()[:16]
    return _COMMENTS[path.suffix.lower()].format(f"Written by go2 identify, checksum {checksum}").encode()


def _is_ours(path: Path) -> bool:
    if path.stat().st_size > _MAX_BYTES:
        return False
    *body, last = path.read_bytes().splitlines(keepends=True) or [b""]
    return last == _signature(path, b"".join(body))


def _require_settings_name(path: Path) -> None:
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--out {path}: expected a file's name that ends in .yaml")


def _write(path: Path, text: str, signed: bool) -> None:
    body = text.encode(errors="backslashreplace")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing.replacing(path) as partial:
            partial.write_bytes(body + _signature(path, body) * signed)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def write_scale(path: Path, scale: float) -> None:
    """Into any settings, or new ones. A file that was edited stays so, and is no more ours to replace than it was."""
    _require_settings_name(path)
    if not path.exists():
        _write(path, with_scale("", scale), signed=True)
        return
    load_settings(path)
    lines = reading.read_text(path, _MAX_BYTES).splitlines(keepends=True)
    ours = _is_ours(path)
    _write(path, with_scale("".join(lines[:-1] if ours else lines), scale), signed=ours)


class Outputs:
    """Made before the fit, so that a bad path costs no wait."""

    def __init__(self, settings: Path, log: Path, force: bool) -> None:
        _require_settings_name(settings)
        self.settings, self.report = settings, settings.with_suffix(".html")
        try:
            for path in filter(Path.exists, (self.settings, self.report)):
                if not path.is_file() or path.samefile(log):
                    raise InputError(f"{path}: {'the log itself' if path.is_file() else 'not a file'}. Change --out.")
                if not (force or _is_ours(path)):
                    raise InputError(
                        f"{path}: `go2 identify` did not write it, or it was edited since. "
                        "Choose another --out, or replace it with --force."
                    )
            folder = next(filter(Path.exists, settings.absolute().parents))
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{settings}: cannot be written, since {folder} is not a folder that you may write to")

    def write(self, settings: str, report: str) -> None:
        """The odometry's scale comes from a walk, so a new fit of the joints keeps it."""
        if (scale := scale_in(self.settings)) is not None:
            settings = with_scale(settings, scale)
        _write(self.report, report, signed=True)
        _write(self.settings, settings, signed=True)
