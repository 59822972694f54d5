"""Reads the text and the YAML that users edit, within limits."""

import os
from pathlib import Path
from typing import Any

import yaml

from go2_deploy.base.yaml_loader import StrictLoader
from go2_deploy.errors import InputError

MAX_YAML_BYTES = 1_000_000
MAX_YAML_DEPTH = 32
MAX_YAML_NODES = 200_000


def at_home(path: Path | str) -> Path:
    """With `~` expanded as a shell does it: `~name` stays as it is where there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (`Path.expanduser` raises for those)


def read_text(path: Path, max_bytes: int) -> str:
    """Text as editors save it: UTF-8 or UTF-16 with or without a mark, or Windows-1252."""
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(raw) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes")
    for encoding in ("utf-16",) if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else ("utf-8-sig", "cp1252"):
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text
    raise InputError(f"{path}: not a text file")


def _check_extent(path: Path, document: object) -> None:
    """Aliases can make a small file endless, so count what it expands to."""
    pending = [(document, 0)]
    nodes = 0
    while pending:
        value, depth = pending.pop()
        nodes += 1
        if depth > MAX_YAML_DEPTH or nodes > MAX_YAML_NODES:
            raise InputError(f"{path}: beyond the limits of {MAX_YAML_DEPTH} levels and {MAX_YAML_NODES:,} values")
        if isinstance(value, (dict, list)):
            pending += [(v, depth + 1) for v in (value.values() if isinstance(value, dict) else value)]


def read_yaml(path: Path, loader: type[StrictLoader] = StrictLoader) -> dict[str, Any]:
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path, loader)


def _cause(error: yaml.MarkedYAMLError, text: str) -> str:
    """Explains a YAML error, and names the tabs and no-break spaces that the parser's own message leaves out."""
    if "'\\t'" in str(error.problem):
        return "indent with spaces, not tabs"
    at = text.find(":\u00a0")
    if at >= 0:
        line = text.count("\n", 0, at) + 1
        return f"{error.problem}. Line {line} has a no-break space after its colon: type a plain one."
    return str(error.problem)


def parse_yaml(text: str, path: Path, loader: type[StrictLoader] = StrictLoader) -> dict[str, Any]:
    try:
        document = yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {_cause(error, text)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: nested deeper than {MAX_YAML_DEPTH} levels") from None
    if document is None:
        return {}
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected lines of the form 'key: value'")
    _check_extent(path, document)
    return document
