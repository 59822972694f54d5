"""The odometry's scale in a file of settings."""

import io
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from go2_deploy.base import reading
from go2_deploy.errors import InputError

_SECTION = "controller"
_KEY = "odometry_scale"


def scale_in(path: Path) -> float | None:
    """None if the file has none, or holds no settings at all."""
    try:
        section = reading.read_yaml(path).get(_SECTION)
    except InputError:
        return None
    scale = section.get(_KEY) if isinstance(section, dict) else None
    return scale if isinstance(scale, int | float) else None


def with_scale(text: str, scale: float) -> str:
    """Every other setting and every comment stays."""
    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 1000
    document = editor.load(text) or editor.load(f"{text}\nformat: 1\n".lstrip())
    if document.get(_SECTION) is None:
        document[_SECTION] = CommentedMap()
    document[_SECTION][_KEY] = scale
    edited = io.StringIO()
    editor.dump(document, edited)
    return edited.getvalue()
