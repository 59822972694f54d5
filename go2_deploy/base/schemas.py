"""Checks a document against its schema, and explains what is wrong with it."""

import functools
import operator
import re
import types
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import pydantic
from pydantic_core import CoreSchema, ErrorDetails

from go2_deploy.base.formats import Format
from go2_deploy.base.reading import read_yaml
from go2_deploy.errors import InputError, choices_hint


def _leaves(annotation: Any) -> Iterator[Any]:
    """The plain types inside unions, lists and annotations."""
    if isinstance(annotation, type) and not isinstance(annotation, types.GenericAlias):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _leaves(argument)


def _as_text(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_text(each) for each in value]
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, (int, float)) else value


def _has_bool(value: object) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, bool) or any(map(_has_bool, inner))


def _dotted_thousands(value: object) -> list[str]:
    """Such as `4.000`, which would pass for the whole number 4."""
    values = value if isinstance(value, list) else [value]
    return [str(each) for each in values if re.fullmatch(r"[1-9][0-9]{0,2}\.000", str(each))]


class Schema(pydantic.BaseModel):
    """A section of a file: no unknown keys, no NaN, and no changes after validation."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    stored_as: ClassVar[Format | None] = None
    """The stored format, if this schema is a whole file. `validate` upgrades an older file first."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _as_typed(cls, section: Any) -> Any:
        """A choice may be in any letter case, and a name may look like a number. But `true` is not the number 1."""
        if not isinstance(section, dict):
            return section
        section = dict(section)
        for key, value in section.items():
            annotation = cls.model_fields[key].annotation if key in cls.model_fields else None
            leaves = set(_leaves(annotation)) - {type(None)}
            if {int, float} & leaves and _has_bool(value):
                raise ValueError(f"'{key}' must be a number, not true or false")
            if leaves == {int} and (dotted := _dotted_thousands(value)):
                raise ValueError(f"'{key}' is a whole number, so write {dotted[0]} without its point")
            if leaves in ({str}, {Path}):
                section[key] = _as_text(value)
            kinds = map(typing.get_origin, (annotation, *typing.get_args(annotation)))
            if isinstance(value, str) and typing.Literal in kinds:
                section[key] = int(value) if key == "format" and value.isdecimal() else value.lower()
        return section


def _lower_type(section: object) -> object:
    return (
        section | {"type": str(section["type"]).lower()} if isinstance(section, dict) and "type" in section else section
    )


OTHER_TYPE = "other"
"""The default `type` of the member of a union that takes whichever type no other member has."""


def by_type(union: Any) -> dict[str, Any]:
    return {member.model_fields["type"].default: member for member in typing.get_args(union)}


def _told_apart(union: Any, handler: pydantic.GetCoreSchemaHandler) -> CoreSchema:
    members = by_type(union)

    def tag(section: Any) -> str | None:
        name = section.get("type") if isinstance(section, dict) else getattr(section, "type", None)
        return name if name is None or name in members else OTHER_TYPE

    tagged = functools.reduce(operator.or_, (Annotated[each, pydantic.Tag(name)] for name, each in members.items()))
    return handler.generate_schema(
        Annotated[tagged, pydantic.Discriminator(tag), pydantic.BeforeValidator(_lower_type)]
    )


BY_TYPE = pydantic.GetPydanticSchema(_told_apart)
"""Annotates a union of sections that their key `type` tells apart, in any letter case."""

S = TypeVar("S", bound=pydantic.BaseModel)


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("the lower bound must come first")
    return bounds


Range = Annotated[tuple[float, float], pydantic.AfterValidator(_ordered)]
Positive = Annotated[float, pydantic.Field(gt=0)]
NonNegative = Annotated[float, pydantic.Field(ge=0)]
Share = Annotated[float, pydantic.Field(ge=0, le=1)]


def _locate(schema: type[pydantic.BaseModel], location: tuple[int | str, ...]) -> tuple[str, list[str]]:
    """The key as a user would write it, and the keys that are valid beside it."""
    sections = [schema]
    key = ""
    valid = []
    for part in location:
        tagged = [s for s in sections if "type" in s.model_fields and s.model_fields["type"].default == part]
        if isinstance(part, int):
            key += f"[{part}]"
        elif tagged:
            sections = tagged
        elif sections:
            key = f"{key}.{part}"
            fields = sections[0].model_fields
            valid = [field.alias or name for name, field in fields.items() if name != "self" and not field.exclude]
            inner = _leaves(fields[part].annotation if part in fields else None)
            sections = [each for each in inner if issubclass(each, pydantic.BaseModel)]
    return key.lstrip("."), valid


def _describe(schema: type[pydantic.BaseModel], error: ErrorDetails) -> str:
    key, valid = _locate(schema, error["loc"])
    if error["type"] == "extra_forbidden":
        return f"unknown key '{key}'. {choices_hint(str(error['loc'][-1]), valid)}"
    if error["type"] == "union_tag_not_found":
        return f"'{key}.type' is missing"
    if error["type"] == "missing":
        return f"'{key}' is missing"
    if error["type"] == "literal_error":
        valid = re.findall(r"[\w-]+", error["ctx"]["expected"].replace(" or ", ", "))
        return f"{key}: {error['input']!r} is not known. {choices_hint(str(error['input']), valid)}"
    cause = error["msg"].removeprefix("Value error, ")
    given = "" if isinstance(error["input"], (dict, list)) else f" (got {error['input']!r})"
    return f"{key}: {cause}{given}" if key else cause


def validate(schema: type[S], document: object, source: Path | str) -> S:
    if isinstance(document, dict) and issubclass(schema, Schema) and schema.stored_as:
        document = schema.stored_as.upgraded(document, source)
    try:
        return schema.model_validate(document)
    except pydantic.ValidationError as error:
        # An unknown key explains a missing one, so it goes first.
        errors = sorted(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        raise InputError("\n".join(f"{source}: {_describe(schema, e)}" for e in errors[:5])) from None


def load(schema: type[S], path: Path) -> S:
    return validate(schema, read_yaml(path), path)


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section."""
    both = {k: merged(base[k], v) for k, v in changes.items() if isinstance(v, dict) and isinstance(base.get(k), dict)}
    return base | changes | both
