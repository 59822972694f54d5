"""The types of the arguments that name a scene, a suite, a policy or settings."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator

from go2_deploy.base import reading
from go2_deploy.policy.bundle import Bundle


def _name(value: object) -> str:
    """Only text can mean something that ships, so a `Path` is always the user's own."""
    if isinstance(value, Bundle):
        return str(value.folder.resolve())
    if isinstance(value, os.PathLike):
        return str(reading.at_home(os.fspath(value)).absolute())
    if not isinstance(value, str):
        raise ValueError("expected a name or a path")
    return value


def listed(value: object) -> list[Any]:
    """One thing stands for a list of it."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _config(value: object) -> Path | dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    if not isinstance(value, (str, os.PathLike)):
        raise ValueError("expected a dict of settings, or the path of a file with them")
    return reading.at_home(os.fspath(value))


# A `checked` function gets each name as text, and settings as a dict or a `Path`.
Name = Annotated[str | os.PathLike[str], PlainValidator(_name)]
PolicyName = Annotated[str | os.PathLike[str] | Bundle, PlainValidator(_name)]
PolicyNames = Annotated[PolicyName | Sequence[PolicyName], PlainValidator(lambda v: tuple(map(_name, listed(v))))]
Config = Annotated[Mapping[str, Any] | str | os.PathLike[str], PlainValidator(_config)]
