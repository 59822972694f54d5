"""Where the shipped files are, in a checkout or an installed wheel."""

import os
from pathlib import Path

from go2_deploy.errors import InputError, choices_hint

PACKAGE_DIR = Path(__file__).parent
# The wheel carries the checkout's `config/` inside the package.
CONFIG_DIR = PACKAGE_DIR / "config" if (PACKAGE_DIR / "config").is_dir() else PACKAGE_DIR.parent / "config"


def shipped(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONFIG_DIR / folder).glob("[!._]*"))}


def find(kind: str, name_or_path: str, folder: str) -> Path:
    """A shipped file by name, in any letter case, or else the user's own by path."""
    known = shipped(folder)
    if name_or_path.lower() in known:
        return known[name_or_path.lower()]
    path = Path(name_or_path).expanduser()
    if name_or_path and path.exists():
        return path
    raise InputError(f"{name_or_path}: no such {kind}, by name or path. {choices_hint(name_or_path, known)}")


def state_folder() -> Path:
    """For what outlasts a run. It may not exist yet."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "go2")
