"""Writes the settings and the report, and keeps from replacing anyone else's files or edits."""

from pathlib import Path

from go2_deploy.base import reading
from go2_deploy.base.settings import load_settings
from go2_deploy.base.signed import MAX_BYTES, Author
from go2_deploy.errors import InputError
from go2_deploy.evaluation.identification.scale_setting import scale_in, with_scale

_AUTHOR = Author("go2 identify")


def _require_settings_name(path: Path) -> None:
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--out {path}: expected a file's name that ends in .yaml")


def write_scale(path: Path, scale: float) -> None:
    """Into any settings, or new ones. A file that was edited stays so, and is no more ours to replace than it was."""
    _require_settings_name(path)
    if not path.exists():
        _AUTHOR.write(path, with_scale("", scale))
        return
    load_settings(path)
    lines = reading.read_text(path, MAX_BYTES).splitlines(keepends=True)
    ours = _AUTHOR.wrote(path)
    _AUTHOR.write(path, with_scale("".join(lines[:-1] if ours else lines), scale), signed=ours)


class Outputs:
    """Made before the fit, so that a bad path costs no wait."""

    def __init__(self, settings: Path, log: Path, force: bool) -> None:
        _require_settings_name(settings)
        self.settings = settings
        self.report = settings.with_suffix(".html")
        _AUTHOR.claim((self.settings, self.report), log, force)

    def write(self, settings: str, report: str) -> None:
        """The odometry's scale comes from a walk, so a new fit of the joints keeps it."""
        scale = scale_in(self.settings)
        if scale is not None:
            settings = with_scale(settings, scale)
        _AUTHOR.write(self.report, report)
        _AUTHOR.write(self.settings, settings)
