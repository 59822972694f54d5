"""What users add from their own Python: functions that files then call by name. See docs/python.md."""

import contextlib
import hashlib
import inspect
import linecache
import re
import sys
import traceback
import types
import typing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import cloudpickle
import pydantic

from go2_deploy.base import reading, schemas
from go2_deploy.errors import Go2Error, InputError, choices_hint, disk_fault

F = TypeVar("F", bound=Callable[..., Any])

_NAME = re.compile(r"[a-z][a-z0-9_]*")

_registered: dict[tuple[str, str], "Plugin"] = {}
"""By kind and name."""
_hashes: dict[str, str] = {}
"""Of each source file behind a plugin, as it was when it ran."""
_loading: list[Path] = []


@contextlib.contextmanager
def blaming(file: str, *passed_on: type[BaseException]) -> Iterator[None]:
    """Turns an error in a user's code into one that names the last line of `file` that it came through."""
    try:
        yield
    except passed_on:
        raise
    except (Exception, SystemExit) as error:
        if disk_fault(error):
            raise
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        cause = str(error) if isinstance(error, Go2Error) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename == file:
            lines = [error.lineno]
            cause = f"not valid Python: {error.msg}"
        raise InputError(f"{file}, line {lines[-1]}: {cause}" if lines else f"{file}: {cause}") from error


@dataclass(frozen=True)
class Plugin:
    """A user's function. We give its first argument, and a file gives the others as keys."""

    name: str
    function: Callable[..., Any]
    keys: type[schemas.Schema]
    options: dict[str, Any]
    """What its decorator was given besides the name."""
    module_file: Path | None
    """What another process loads to have it. A script or a notebook has none."""

    @property
    def source(self) -> str:
        return str(inspect.unwrap(self.function).__code__.co_filename)

    def __call__(self, *ours: Any, **keys: Any) -> Any:
        with blaming(self.source):
            return self.function(*ours, **keys)

    def __reduce__(self) -> tuple[object, ...]:
        """With its code, so that a worker needs no file, even on another machine."""
        with blaming(self.source):
            return _unpickled, (self.name, cloudpickle.dumps(self.function), self.options, self.module_file)


def _unpickled(name: str, code: bytes, options: dict[str, Any], module_file: Path | None) -> Plugin:
    function = cloudpickle.loads(code)
    return Plugin(name, function, schemas.Schema, options, module_file)  # its keys are checked by now


def _keys_of(name: str, function: Callable[..., Any]) -> type[schemas.Schema]:
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters:
        raise InputError(f"'{name}' needs a first parameter, which go2_deploy gives it")
    fields: dict[str, Any] = {}
    for each in parameters[1:]:
        if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) or each.name == "type":
            raise InputError(f"'{name}' cannot take '{each}': each parameter needs a name of its own, and not 'type'")
        default = ... if each.default is each.empty else each.default
        guess = {int: int | float, float: float, bool: bool, str: str}.get(type(default), Any)
        # Only the keys' annotations are looked up: the others may name what is imported for type checkers alone.
        stated = types.SimpleNamespace(
            __annotations__={"key": guess if each.annotation is each.empty else each.annotation}
        )
        fields[each.name] = (
            typing.get_type_hints(stated, inspect.unwrap(function).__globals__, include_extras=True)["key"],
            default,
        )
    return pydantic.create_model(name, __base__=schemas.Schema, **fields)


def _note_source(file: str) -> None:
    linecache.checkcache(file)
    _hashes[file] = hashlib.sha256("".join(linecache.getlines(file)).encode()).hexdigest()


class Registry:
    """The users' functions of one kind, beside the names that are built in."""

    def __init__(self, kind: str, built_in: Iterable[str]) -> None:
        self.kind = kind
        self.built_in = tuple(built_in)

    def own(self) -> dict[str, Plugin]:
        return {name: plugin for (kind, name), plugin in _registered.items() if kind == self.kind}

    def hint(self, name: str) -> str:
        choices = choices_hint(name, [*self.built_in, *self.own()])
        return f"{choices}. For a {self.kind} of your own, name its file with --plugin."

    def __getitem__(self, name: str) -> Plugin:
        if (self.kind, name) not in _registered:
            raise InputError(f"the {self.kind} '{name}' is not known. {self.hint(name)}")
        return _registered[self.kind, name]

    def add(self, function: F, name: str | None = None, **options: Any) -> F:
        """The same function may be defined again, as happens in a notebook."""
        if not inspect.isfunction(inspect.unwrap(function)):
            raise InputError(f"A {self.kind} is a function, and {function!r} is not one")
        name = function.__name__ if name is None else name
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            raise InputError(f"{name!r} cannot name a {self.kind}: use small letters, digits and underscores")
        if name in self.built_in:
            raise InputError(f"'{name}' is a built-in {self.kind}. Give yours another name.")
        file = None if function.__module__ == "__main__" else getattr(inspect.getmodule(function), "__file__", None)
        module_file = _loading[0] if _loading else Path(file) if file else None
        plugin = Plugin(name, function, _keys_of(name, function), options, module_file)
        earlier = _registered.get((self.kind, name))
        if earlier:
            same_place = earlier.source == plugin.source or not (earlier.module_file or plugin.module_file)
            if not (same_place and earlier.function.__qualname__ == function.__qualname__):
                line = inspect.unwrap(earlier.function).__code__.co_firstlineno
                raise InputError(f"There is a {self.kind} '{name}' already, in {earlier.source}, line {line}")
        _registered[self.kind, name] = plugin
        _note_source(plugin.source)
        return function

    @typing.overload
    def decorator(self, name: F) -> F: ...
    @typing.overload
    def decorator(self, name: str | None = None) -> Callable[[F], F]: ...
    def decorator(self, name: Any = None) -> Any:
        """For `@decorator`, which takes the function's own name, and for `@decorator("name")`."""
        return self.add(name) if callable(name) else lambda function: self.add(function, name)


def _neighbours(folder: Path, names: Iterable[str]) -> Iterator[str]:
    """The files of those modules that were imported from `folder` itself."""
    for name in names:
        file = getattr(sys.modules[name], "__file__", None)
        top = name.partition(".")[0]
        if file and top != "go2_deploy" and (folder / top) in (Path(file).with_suffix(""), *Path(file).parents):
            yield file


def load(paths: Iterable[Path]) -> None:
    """Runs each file. As with a script, it can import the files beside it."""
    for path in paths:
        if path.suffix.lower() != ".py":
            raise InputError(f"{path}: a plugin is a Python file, whose name ends in .py")
        text = reading.read_text(path, reading.MAX_YAML_BYTES)
        path = path.resolve()
        # It stays out of `sys.modules` afterwards, so that its functions are pickled whole.
        module = types.ModuleType(f"go2_plugin_{path.stem}")
        module.__file__ = str(path)
        before = dict(_registered)
        modules = set(sys.modules)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        sys.modules[module.__name__] = module
        _loading.append(path)
        try:
            with blaming(str(path)):
                exec(compile(text, str(path), "exec"), vars(module))
        finally:
            del sys.modules[module.__name__], _loading[-1]
        if before == _registered and not any(each.module_file == path for each in before.values()):
            raise InputError(f"{path}: it adds nothing. Mark a function with a decorator such as @go2_deploy.segment.")
        for file in (str(path), *_neighbours(path.parent, set(sys.modules) - modules)):
            _note_source(file)


def hashes() -> list[dict[str, str]]:
    """Of the code behind all plugins, wherever it lies."""
    pairs = sorted((Path(file).name, sha256) for file, sha256 in _hashes.items())
    return [{"file": name, "sha256": sha256} for name, sha256 in pairs]


def files(kind: str | None = None) -> list[Path]:
    """What another process must load to have our plugins, or those of one kind."""
    found = (plugin.module_file for (each, _), plugin in _registered.items() if kind in (None, each))
    return [path for path in dict.fromkeys(found) if path]


class Call(schemas.Schema):
    """A section of a file whose `type` names a plugin, and whose other keys are its arguments."""

    model_config = pydantic.ConfigDict(extra="allow")
    registry: ClassVar[Registry]
    type: str = schemas.OTHER_TYPE
    _plugin: Plugin

    @pydantic.model_validator(mode="before")
    @classmethod
    def _with_checked_keys(cls, section: dict[str, Any]) -> dict[str, Any]:
        keys = dict(section)
        name = keys.pop("type")
        if name not in cls.registry.own():
            raise ValueError(f"the type '{name}' is not known. {cls.registry.hint(name)}")
        try:
            return {"type": name} | dict(schemas.validate(cls.registry[name].keys, keys, name))
        except InputError as error:
            raise ValueError(str(error)) from None

    def model_post_init(self, _: Any, /) -> None:
        self._plugin = self.registry[self.type]

    @property
    def plugin(self) -> Plugin:
        return self._plugin

    @property
    def arguments(self) -> dict[str, Any]:
        return self.model_extra or {}
