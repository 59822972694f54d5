"""The odometry's scale in a file of settings."""

from pathlib import Path

import yaml

from go2_deploy.base import reading
from go2_deploy.errors import InputError

_SECTION = "hardware"
_KEY = "odometry_scale"


def scale_in(path: Path) -> float | None:
    """None if the file has none, or holds no settings at all."""
    try:
        section = reading.read_yaml(path).get(_SECTION)
    except InputError:
        return None
    scale = section.get(_KEY) if isinstance(section, dict) else None
    return scale if isinstance(scale, int | float) else None


def _value(mapping: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    return next((value for name, value in pairs if name.value == key), None)


def _replaced(text: str, node: yaml.Node, value: str) -> str:
    return text[: node.start_mark.index] + value + text[node.end_mark.index :]


def _added(text: str, mapping: yaml.MappingNode, entry: str) -> str:
    if mapping.flow_style:
        after_brace = text.index("{", mapping.start_mark.index) + 1
        return f"{text[:after_brace]}{entry}, {text[after_brace:]}"
    first = mapping.value[0][0].start_mark
    return f"{text[: first.index]}{entry}\n{' ' * first.column}{text[first.index :]}"


def with_scale(text: str, scale: float) -> str:
    """The text is edited in place, since the libraries that write YAML lose or move comments."""
    document = yaml.compose(text, yaml.SafeLoader)
    section = _value(document, _SECTION)
    entry = f"{_KEY}: {scale}"
    old = _value(section, _KEY)
    if old:
        return _replaced(text, old, str(scale))
    if isinstance(section, yaml.MappingNode):
        return _added(text, section, entry)
    if section:
        return _replaced(text, section, f" {{{entry}}}")
    if isinstance(document, yaml.MappingNode):
        return _added(text, document, f"{_SECTION}: {{{entry}}}")
    return f"{text}\n{_SECTION}: {{{entry}}}\n".lstrip()
