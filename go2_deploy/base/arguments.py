"""Checks what users' Python gives us, as a file's keys are checked."""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar

import numpy as np
import pydantic

from go2_deploy.base import reading, schemas
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError, SetupError, explained

P = ParamSpec("P")
R = TypeVar("R")


def number(name: str, value: Any, low: float, high: float) -> float:
    try:
        if low <= value <= high and not isinstance(value, bool):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be a number from {low:g} to {high:g}, and not {value!r}")


def vector(name: str, values: Any, size: int, finite: bool = True) -> Floats:
    try:
        array = np.atleast_1d(np.asarray(values, np.float64))
    except (TypeError, ValueError):
        array = None
    if array is None or values is None or array.shape != (size,):
        given = f"{values!r:.60}" if array is None or values is None else f"an array of the shape {array.shape}"
        raise InputError(f"{name} must be {size} numbers, and not {given}")
    if finite and not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, and not {array}")
    return array


def _path(value: object) -> Path:
    if not isinstance(value, (str, os.PathLike)):
        raise ValueError("expected a path")
    return reading.at_home(os.fspath(value))


File = Annotated[str | os.PathLike[str], pydantic.PlainValidator(_path)]
"""A `checked` function gets it as a `Path`."""
UNCHECKED = pydantic.GetPydanticSchema(lambda _, handler: handler(Any))
"""Annotates an argument that the function checks itself."""
Seed = Annotated[int, pydantic.Field(ge=0, le=2**32)]


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Holds the arguments to their annotations. As with a command, all that goes wrong is one of our errors."""
    signature = inspect.signature(function)
    name = function.__qualname__.removesuffix(".__init__")
    fields: dict[str, Any] = {
        key: (Any if each.annotation is each.empty else each.annotation, ... if each.default is each.empty else None)
        for key, each in signature.parameters.items()
    }
    schema = pydantic.create_model(name, __base__=schemas.Schema, **fields)
    positional = [key for key, each in signature.parameters.items() if each.kind != each.KEYWORD_ONLY]

    @functools.wraps(function)
    def call(*in_order: Any, **by_name: Any) -> R:
        given = dict(zip(positional, in_order, strict=False))
        if len(in_order) > len(positional) or given.keys() & by_name.keys():
            raise InputError(f"{name}: too many arguments without a name. Name those after '{positional[-1]}'.")
        valid = schemas.validate(schema, given | by_name, name)
        try:
            return function(**{key: getattr(valid, key) for key in valid.model_fields_set})  # type: ignore[call-arg]
        except OSError as error:
            raise SetupError(explained(error)) from error

    return call
