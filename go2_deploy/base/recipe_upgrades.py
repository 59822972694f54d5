"""How a recipe of an older format becomes a current one, with the same meaning."""

from itertools import count
from pathlib import Path
from typing import Any

from go2_deploy.errors import InputError

Document = dict[str, Any]


def _by_name(tasks: list[Any]) -> Document:
    named: Document = {}
    for task in tasks:
        keys = task if isinstance(task, dict) else {}
        parts = [Path(str(keys.get("terrain", "task"))).stem, keys.get("drive"), keys.get("damage")]
        stem = "-".join(str(part).lower() for part in parts if part)
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        named[next(name for name in names if name not in named)] = task
    return named


def _replacing(old: Document, new: Document) -> Document:
    """Changes that leave nothing of the `old` tasks."""
    changes: Document = dict.fromkeys(old)
    for name, task in new.items():
        both_sound = isinstance(old.get(name), dict) and isinstance(task, dict)
        changes[name] = dict.fromkeys(old[name]) | task if both_sound else task
    return changes


def _stage_by_itself(stage: Any, usual_tasks: Document) -> Any:
    if not isinstance(stage, dict):
        return stage
    upgraded = {"like": None} | stage
    tasks = usual_tasks
    world = stage.get("world")
    if isinstance(world, dict) and isinstance(world.get("tasks"), list):
        tasks = _by_name(world["tasks"])
        upgraded["world"] = world | {"tasks": _replacing(usual_tasks, tasks)}
    later = stage.get("later")
    if isinstance(later, dict) and isinstance(shares := later.get("shares"), list):
        if shares and len(shares) != len(tasks):
            raise InputError(f"stage '{stage.get('name')}': {len(shares)} shares are given for {len(tasks)} tasks")
        upgraded["later"] = later | {"shares": dict(zip(tasks, shares, strict=False))}
    return upgraded


def _needs_ideal_motors(world: Any) -> bool:
    ranges = world.get("randomise") if isinstance(world, dict) else None
    return isinstance(ranges, dict) and "joint_friction_nm" in ranges and "motors" not in world


def name_the_tasks(recipe: Document) -> Document:
    """In format 1 a stage took nothing from another, a list of tasks replaced the last, and shares were fixed.

    Its default motors were ideal. A recipe that does not state its format has today's default, unless it cannot.
    """
    world = recipe.get("world")
    stages = recipe.get("stages")
    if not (isinstance(world, dict) and isinstance(stages, list)):
        return recipe
    if not isinstance(world.get("tasks"), list):
        raise InputError("format 1 has a list of tasks. For tasks by name, write 'format: 2'")
    tasks = _by_name(world["tasks"])
    worlds = [world, *(stage.get("world") for stage in stages if isinstance(stage, dict))]
    motors = {"motors": "ideal"} if "format" in recipe or any(map(_needs_ideal_motors, worlds)) else {}
    return recipe | {
        "world": motors | {"follow_failures": 0} | world | {"tasks": tasks},
        "stages": [_stage_by_itself(stage, tasks) for stage in stages],
    }
