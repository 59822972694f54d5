"""The names of a suite's conditions, and which of them `--only` chooses."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from go2_deploy.errors import InputError, choices_hint
from go2_deploy.evaluation.suites.definition import Case, Fault, SceneEntry
from go2_deploy.evaluation.trials.tasks import Task


class Parts(NamedTuple):
    case: Case
    entry: SceneEntry
    task: Task
    fault: Fault | None

    def name(self, detail: str = "") -> str:
        return ", ".join([self.entry.name, f"{self.task}{detail}", *([self.fault.name] if self.fault else [])])


def by_value(name: str) -> str:
    """With `0.10` as `0.1`, which is how earlier releases wrote the numbers in a name."""
    return re.sub(r"\d+(\.\d+)?", lambda number: repr(float(number[0])), name)


def _detail(task: Task, namesakes: list[Task]) -> str:
    """The keys that tell commands apart, where their short names do not."""
    own, others = task.model_dump(), [each.model_dump() for each in namesakes]
    keys = [key for key in own if any(other.get(key) != own[key] for other in others)]
    texts = (f"{key} {own[key]:.12g}" if type(own[key]) is float else f"{key} {json.dumps(own[key])}" for key in keys)
    return f" ({', '.join(texts)})" if keys else ""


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
    conditions = {}
    for parts in every:
        if (name := parts.name(_detail(parts.task, namesakes[parts.name()]))) in conditions:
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
