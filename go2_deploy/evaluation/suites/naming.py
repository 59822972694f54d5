"""The names of a suite's conditions, and which of them `--only` chooses."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from go2_deploy.errors import InputError, choices_hint
from go2_deploy.evaluation.suites.definition import Case, Fault, SceneEntry
from go2_deploy.evaluation.trials.navigation import Navigate
from go2_deploy.evaluation.trials.tasks import Task

_LONGEST_VALUE = 40


class Parts(NamedTuple):
    case: Case
    entry: SceneEntry
    task: Task
    fault: Fault | None

    def name(self, detail: str = "", of_scene: str = "") -> str:
        fault = [self.fault.name] if self.fault else []
        return ", ".join([self.entry.name + of_scene, f"{self.task}{detail}", *fault])


def by_value(name: str) -> str:
    """With `0.10` as `0.1`, which is how earlier releases wrote the numbers in a name."""
    return re.sub(r"\d+(\.\d+)?", lambda number: repr(float(number[0])), name)


def _keys(task: Task) -> dict[str, Any]:
    keys = task.model_dump()
    return keys.pop("planner") | keys if isinstance(task, Navigate) else keys


def _detail(task: Task, namesakes: list[Task]) -> str:
    """The keys that tell commands apart, where their short names do not."""
    own = _keys(task)
    others = [_keys(each) for each in namesakes]
    keys = [key for key in own if any(other.get(key) != own[key] for other in others)]
    texts = (f"{key} {own[key]:.12g}" if type(own[key]) is float else f"{key} {json.dumps(own[key])}" for key in keys)
    return f" ({', '.join(texts)})" if keys else ""


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        return ",".join(_brief(each) for each in value.values() if each is not None)
    if isinstance(value, list) and value:
        return ("," if isinstance(value[0], float) else " ").join(map(_brief, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value or "none")


def _scene_details(namesakes: list[SceneEntry]) -> list[str]:
    """The keys that tell scenes of one name apart. A long value, such as a crowd, is given its number instead."""
    dumps = [each.model_dump(mode="json") for each in namesakes]
    texts: list[list[str]] = [[] for _ in dumps]
    for key in dumps[0]:
        values = [json.dumps(each[key]) for each in dumps]
        briefs = {value: _brief(each[key]) for value, each in zip(values, dumps, strict=True)}
        if len(briefs) == 1:
            continue
        if len(set(briefs.values())) < len(briefs) or max(map(len, briefs.values())) > _LONGEST_VALUE:
            briefs = {value: f"#{number}" for number, value in enumerate(briefs, start=1)}
        for text, value in zip(texts, values, strict=True):
            text.append(f"{key} {briefs[value]}")
    return [f" ({', '.join(text)})" if text else "" for text in texts]


def named(cases: list[Case], path: Path) -> dict[str, Parts]:
    every = [
        Parts(case, entry, task, fault)
        for case in cases
        for entry in case.scenes
        for task in case.commands
        for fault in list[Fault | None](case.faults) or [None]
    ]
    namesakes = defaultdict(list)
    for parts in every:
        namesakes[parts.name()].append(parts.task)
    details = [_detail(parts.task, namesakes[parts.name()]) for parts in every]
    alike = defaultdict(list)
    for parts, detail in zip(every, details, strict=True):
        alike[parts.name(detail)].append(parts.entry)
    of_scenes = {name: iter(_scene_details(entries) if entries[1:] else [""]) for name, entries in alike.items()}
    conditions = {}
    for parts, detail in zip(every, details, strict=True):
        name = parts.name(detail, next(of_scenes[parts.name(detail)]))
        if name in conditions:
            raise InputError(
                f"{path}: two conditions are both called '{name}'. Give their scenes or faults different names."
            )
        conditions[name] = parts
    return conditions


def chosen(conditions: dict[str, Parts], only: tuple[str, ...], path: Path) -> dict[str, Parts]:
    names = set()
    for wanted in only:
        matches = [wanted] if wanted in conditions else [name for name in conditions if wanted.lower() in name.lower()]
        matches = matches or [name for name in conditions if by_value(name) == by_value(wanted)]
        if not matches:
            raise InputError(f"{path}: no condition matches '{wanted}'. {choices_hint(wanted, conditions)}")
        names.update(matches)
    return {name: parts for name, parts in conditions.items() if name in names or not only}
