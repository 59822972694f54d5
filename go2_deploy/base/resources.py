"""Where the shipped files are, in a checkout or an installed wheel, and whether a name means one of them."""

import os
import re
from pathlib import Path

from go2_deploy.base import reading
from go2_deploy.errors import InputError, choices_hint, warn

PACKAGE_DIR = Path(__file__).parent.parent
# The wheel carries the checkout's `config/` inside the package.
CONFIG_DIR = PACKAGE_DIR / "config" if (PACKAGE_DIR / "config").is_dir() else PACKAGE_DIR.parent / "config"
SHIPPED = "shipped:"
"""Before a name, it means the shipped one, whatever else has that name."""

_BUNDLE_MEMBERS = ("deploy.yaml", "policy.onnx")
_TELLING_KEYS = {"scenes": "(segments|rooms|walls|rows|site|occupied_thresh)", "suites": "cases", "recipes": "stages"}


def shipped(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONFIG_DIR / folder).glob("[!._]*"))}


def _is_one_of(folder: str, path: Path) -> bool:
    """Whether `path` is meant as a bundle, a scene and so on, even a damaged one, and does not just share its name."""
    if folder == "policies":
        return any(os.path.lexists(path / name) for name in _BUNDLE_MEMBERS)
    try:
        text = reading.read_text(path, reading.MAX_YAML_BYTES) if path.is_file() else ""
    except (InputError, OSError):
        return False
    mjcf = "|<mujoco" * (folder == "scenes")
    return bool(re.search(rf"""(?m)(^|[{{,] *| +")"?{_TELLING_KEYS[folder]}"? *:{mjcf}""", text))


def _require_unambiguous(kind: str, name: str, ours: Path, base: Path) -> None:
    def rival(path: Path) -> bool:
        return _is_one_of(ours.parent.name, path) and not path.samefile(ours)

    for own in filter(rival, (base / name, base / name.lower())):
        raise InputError(
            f"'{name}' is both the shipped {kind} {ours} and your own {own.absolute()}. "
            f"Write ./{own.name} for yours, or {SHIPPED}{ours.stem} for the shipped one."
        )
    for own in filter(rival, (base / (name + suffix) for suffix in (".yaml", ".yml", ".xml"))):
        warn(f"'{name}' is the shipped {kind} {ours}. For your own {own.absolute()}, write {own.name}.")


def shipped_path(name: str, folder: str) -> Path | None:
    return shipped(folder).get(name.removeprefix(SHIPPED).lower())


def find(kind: str, name_or_path: str, folder: str, base: Path = Path()) -> Path:
    """A shipped file by its bare name, in any letter case, or else the user's own by its path from `base`."""
    ours = shipped_path(name_or_path, folder)
    if ours:
        if not name_or_path.startswith(SHIPPED):
            _require_unambiguous(kind, name_or_path, ours, base)
        return ours
    path = base / reading.at_home(name_or_path)
    if name_or_path and path.exists():
        return path
    where = name_or_path if base == Path() else path
    raise InputError(f"{where}: no such {kind}, by name or path. {choices_hint(name_or_path, shipped(folder))}")


def spelled(path: Path, folder: str) -> str:
    """The path as text that `find` does not take for a shipped name."""
    return f"./{path}" if shipped_path(str(path), folder) else str(path)


def state_folder() -> Path:
    """The folder for files that outlast a run. It may not exist yet."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "go2")


def cache_folder() -> Path:
    """The folder for results that can be made again. It may not exist yet."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "go2")
