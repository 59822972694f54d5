"""A suite's file: policies x scenes x commands x faults x seeds, and what they must achieve."""

import itertools
import json
import math
import re
from string import Template
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from go2_deploy.base import formats
from go2_deploy.base.schemas import Schema, Share
from go2_deploy.errors import choices_hint
from go2_deploy.evaluation.trials.limits import Limit
from go2_deploy.evaluation.trials.metrics import METRICS
from go2_deploy.evaluation.trials.tasks import Cross, Task
from go2_deploy.sim.terrain import SHAPES, Terrain

MAX_RUNS = 100_000
MAX_CONDITIONS = 2_000

Name = Annotated[str, Field(min_length=1, max_length=200)]


class Require(Schema):
    pass_rate: Share = 1.0
    """Of each condition's runs."""
    no_falls: bool = False
    """One fall fails the suite, whatever the pass rate."""
    limits: dict[str, Limit] = {}
    """On each run's metrics. A run that breaks one does not pass."""

    @model_validator(mode="after")
    def _known_metrics(self) -> "Require":
        for name in self.limits:
            if name not in METRICS:
                raise ValueError(f"limits: there is no metric '{name}'. {choices_hint(name, METRICS)}")
        return self

    def under(self, other: "Require") -> "Require":
        """These requirements, with `other`'s wherever it states one."""
        stated = {name: getattr(other, name) for name in other.model_fields_set}
        return self.model_copy(update=stated | {"limits": self.limits | other.limits})


class SceneEntry(Terrain):
    """A scene by name or path, or, with `segments` or `rooms`, terrain in place.

    A path is relative to the suite's file. A name may come with changes, as in `{name: kerb, width_m: 0.8}`.
    """

    name: Name

    def _without_shapes(self) -> "SceneEntry":
        return self

    def changes(self) -> dict[str, Any]:
        """The keys with which this entry changes the scene that it names."""
        return self.model_dump(exclude={"name", "format", *SHAPES}, exclude_unset=True)


class Fault(Schema):
    """Named changes to the settings."""

    name: Name
    controller: dict[str, Any] = {}
    hardware: dict[str, Any] = {}
    sim: dict[str, Any] = {}
    lidar: dict[str, Any] = {}


def _by_name(scene: object) -> object:
    return {"name": scene} if isinstance(scene, (str, int, float)) else scene


def _by_speed(command: object) -> object:
    return {"type": "cross", "vx": command} if isinstance(command, (int, float)) else command


class Lifting(Schema):
    """The controller's rules that a suite or a case does without, since it means to try what they would prevent."""

    walks_blind: bool = False
    """The robot may walk onto ground that it has not seen."""
    past_abilities: bool = False
    """It stops neither at edges beyond its abilities, nor when it is blocked."""


class Case(Lifting):
    scenes: Annotated[list[Annotated[SceneEntry, BeforeValidator(_by_name)]], Field(min_length=1)]
    commands: Annotated[list[Annotated[Task, BeforeValidator(_by_speed)]], Field(min_length=1)] = [Cross()]
    for_each: dict[str, list[Any]] = {}
    """Repeats the case, with each value in place of `$name` or `-$name`. `expand_case` takes it out."""
    faults: list[Fault] = []
    require: Require = Require()
    """What it states overrides the suite's."""
    ladder: Name | None = None
    """Reports the last of this case's conditions, in order, up to which all runs passed."""


def _filled_key(key: object, variables: dict[str, Any]) -> object:
    return Template(key).safe_substitute(variables) if isinstance(key, str) else key


def _filled(value: Any, variables: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {_filled_key(key, variables): _filled(inner, variables) for key, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, variables) for inner in value]
    if not isinstance(value, str):
        return value
    whole = variables.get(value.removeprefix("-")[1:]) if value.startswith(("$", "-$")) else None
    if whole is not None and value.startswith("$"):
        return whole
    return -whole if isinstance(whole, (int, float)) else Template(value).safe_substitute(variables)


def expand_case(case: dict[str, Any]) -> list[dict[str, Any]]:
    """One case for each combination of the `for_each` values, which replace `$name`."""
    sweep = case.get("for_each") or {}
    if not isinstance(sweep, dict) or not all(isinstance(values, list) and values for values in sweep.values()):
        raise ValueError("for_each: give each name a list of values")
    if math.prod(map(len, sweep.values())) > MAX_CONDITIONS:
        raise ValueError(f"for_each: beyond the limit of {MAX_CONDITIONS:,} conditions")
    rest = {key: value for key, value in case.items() if key != "for_each"}
    text = json.dumps(rest, default=str, ensure_ascii=False, skipkeys=True)
    for name in map(str, sweep):
        if not re.search(rf"\$\{{?{re.escape(name)}(?![A-Za-z0-9_])", text):
            raise ValueError(f"for_each: '{name}' has no effect, since the case has no ${name}")
    return [
        _filled(rest, dict(zip(map(str, sweep), values, strict=True))) for values in itertools.product(*sweep.values())
    ]


class Suite(Lifting):
    stored_as = formats.SUITE
    format: Literal[1] = 1
    about: str = ""
    """A sentence for the report."""
    policies: Annotated[list[Name], Field(min_length=1)] = ["student"]
    """`--policy` replaces them."""
    seeds: Annotated[int, Field(ge=1, le=MAX_RUNS)] = 5
    """The runs of each condition. `--runs` replaces it."""
    first_seed: Annotated[int, Field(ge=0, le=2**32)] = 0
    """`--seed` replaces it."""
    require: Require = Require()
    like_hardware: bool = False
    """The suite always runs as with `--like-hardware`."""
    rank_faults: bool = False
    """Ranks the faults by how far their results are from the first one's."""
    physx_optional: bool = False
    """Where PhysX cannot run, the faults that ask for it are left out."""
    cases: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=MAX_CONDITIONS)]
    """Each is a `Case` once `expand_case` has filled it in."""
