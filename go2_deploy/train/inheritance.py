"""From a recipe as it is written, where each stage states only what it changes, to whole stages."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from go2_deploy.base import formats, reading, resources, schemas
from go2_deploy.base.formats import Document
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError, choices_hint
from go2_deploy.robots.go2.joints import Motors
from go2_deploy.train import real_robots
from go2_deploy.train.contract import Contract
from go2_deploy.train.env import rewards
from go2_deploy.train.stage import Stage, is_checkpoint_file
from go2_deploy.train.world import Randomisation, Task, World, is_scene_file

NOT_INHERITED = (
    *("name", "transitions", "cpu_minutes", "start_from", "from_bundle", "like"),
    *("action_std", "ease_in", "later", "export", "about"),
)
_TEACHERS = ("teacher", "teacher_bundle")
_MOST_EXTENDED = 20


@dataclass
class Resolved:
    document: Document
    stated: dict[str, Document]
    """What each stage says itself, by its name."""


def patched(base: Document, changes: Document) -> Document:
    """JSON's merge patch: sections merge by key, and `null` takes a key away."""
    whole = dict(base)
    for key, value in changes.items():
        if value is None:
            whole.pop(key, None)
        elif isinstance(value, dict):
            whole[key] = patched(base[key] if isinstance(base.get(key), dict) else {}, value)
        else:
            whole[key] = value
    return whole


def _section(document: Document, key: str, source: str) -> Document:
    section = document.get(key)
    if section is not None and not isinstance(section, dict):
        by_name = ", each under its name" if key in ("tasks", "shares") else ""
        raise InputError(f"{source}: '{key}' must hold keys and values{by_name}")
    return {str(name): value for name, value in (section or {}).items()}


def _located_world(world: Document, folder: Path, source: str) -> Document:
    """With its files found from the recipe's folder."""

    def beside(given: object) -> Path:
        return folder / reading.at_home(str(given))

    tasks = _section(world, "tasks", source)
    for name, task in tasks.items():
        if isinstance(task, dict) and is_scene_file(str(task.get("terrain"))):
            tasks[name] = task | {"terrain": str(beside(task["terrain"]).resolve())}
    ranges = _section(world, "randomise", source)
    if isinstance(ranges.get("joints"), str):
        path = beside(ranges["joints"])
        ranges["joints"] = load_settings(path).sim.model_dump()["joints"]
        if not ranges["joints"]:
            raise InputError(f"{path}: it has no 'sim.joints' to centre the ranges on")
    twin = {"twin": str(beside(world["twin"]))} if world.get("twin") else {}
    return world | twin | {"tasks": tasks, "randomise": ranges, "rewards": _section(world, "rewards", source)}


def _located_stage(stage: object, folder: Path, source: str) -> Document:
    if not isinstance(stage, dict) or "name" not in stage:
        raise InputError(f"{source}: each of the 'stages' needs a 'name'")
    where = f"{source}, stage '{stage['name']}'"
    located = stage | {"name": str(stage["name"])}
    located["world"] = _located_world(_section(stage, "world", where), folder, where)
    for key in ("from_bundle", "teacher_bundle"):
        if stage.get(key) is not None:
            located[key] = str(resources.find("policy", str(stage[key]), "policies", folder).absolute())
    if is_checkpoint_file(stage.get("start_from")):
        located["start_from"] = str((folder / reading.at_home(stage["start_from"])).resolve())
    return located


def read(path: Path, depth: int = 0) -> Document:
    """In today's format, with the stages of any recipe that it extends before its own."""
    document = reading.read_yaml(path)
    world = document.get("world")
    if "format" not in document and not (isinstance(world, dict) and isinstance(world.get("tasks"), list)):
        document = document | {"format": formats.RECIPE.version}  # only the first format listed its tasks
    document = formats.RECIPE.upgraded(document, path)
    if not isinstance(document.get("stages", []), list):
        raise InputError(f"{path}: 'stages' must be a list")
    stages = [_located_stage(stage, path.parent, str(path)) for stage in document.get("stages", [])]
    if document.get("extends") is None:
        world = _located_world(_section(document, "world", str(path)), path.parent, str(path))
        return document | {"world": world, "stages": stages}
    for key in ("seed", "policy", "world"):
        if key in document:
            raise InputError(f"{path}: '{key}' comes from the recipe that it extends. A stage can change its 'world'.")
    if depth > _MOST_EXTENDED:
        raise InputError(f"{path}: it extends itself")
    extended = read(resources.find("recipe", str(document["extends"]), "recipes", path.parent), depth + 1)
    return extended | document | {"stages": extended["stages"] + stages}


def _require_known_nulls(changes: object, known: tuple[str, ...], source: str) -> None:
    """A misspelt key that is taken away would never reach its schema."""
    for key, value in changes.items() if isinstance(changes, dict) else ():
        if value is None and key not in known:
            raise InputError(f"{source}: unknown key '{key}'. {choices_hint(str(key), known)}")


def _changed_world(world: Document, changes: Document, source: str) -> Document:
    known = _section(world, "tasks", source)
    for name, task in _section(changes, "tasks", source).items():
        is_whole = isinstance(task, dict) and "terrain" in task
        if name not in known and not is_whole:
            hint = choices_hint(name, known) if known else ""
            raise InputError(f"{source}: there is no task '{name}' to change, and a new one needs a 'terrain'. {hint}")
        _require_known_nulls(task, (*Task.model_fields,), f"{source}, task '{name}'")
    _require_known_nulls(changes, (*World.model_fields,), source)
    _require_known_nulls(changes.get("randomise", {}), (*Randomisation.model_fields,), source)
    _require_known_nulls(changes.get("rewards", {}), (*rewards.TERMS, *rewards.OWN.own()), source)
    return patched(real_robots.changed_by_real_robots(world, changes, source), changes)


def _whole_world(world: Document, source: str) -> World:
    if not world.get("tasks"):
        raise InputError(f"{source}: its 'world' needs at least 1 task under 'tasks'")
    tasks = []
    for name, task in world.get("tasks", {}).items():
        if isinstance(task, dict) and "name" in task:
            raise InputError(f"{source}, task '{name}': its key is its name, so it takes no 'name'")
        tasks.append(schemas.validate(Task, task, f"{source}, task '{name}'").model_copy(update={"name": name}))
    return schemas.validate(World, world | {"tasks": tasks}, source)


def _inherited(stage: Document, earlier: dict[str, Document], source: str) -> Document:
    """The settings that hold wherever the stage states none."""
    if is_checkpoint_file(stage.get("start_from")):
        stage = stage | {"start_from": None}
    for key in ("start_from", "like"):
        if stage.get(key) is not None and str(stage[key]) not in earlier:
            raise InputError(f"{source}: '{stage[key]}' is no earlier stage. {choices_hint(str(stage[key]), earlier)}")
    like = stage.get("like", stage.get("start_from"))
    model = {} if like is None else earlier[str(like)]
    taken = {key: value for key, value in model.items() if key not in NOT_INHERITED}
    if model and stage.get("method") and str(stage["method"]).lower() != str(model["method"]).lower():
        taken = {"actor": model["actor"], "world": model["world"]}  # the rest was chosen for the other method
    if any(stage.get(key) for key in _TEACHERS):
        taken = {key: value for key, value in taken.items() if key not in _TEACHERS}
    if stage.get("start_from") is not None:
        taken["actor"] = earlier[str(stage["start_from"])]["actor"]
    return taken | ({"actor": "bundle"} if stage.get("from_bundle") else {})


def _turn(stage: Document, world: Document, source: str) -> tuple[Document, Document]:
    """`later` with a share for every task, and the world that it leaves."""
    later = _section(stage, "later", source)
    shares = _section(later, "shares", f"{source}, later")
    tasks = world["tasks"]
    for name in shares:
        if name not in tasks:
            raise InputError(f"{source}, later: there is no task '{name}'. {choices_hint(name, tasks)}")
    changes = {
        "tasks": {name: {"share": share} for name, share in shares.items()},
        "rewards": _section(later, "rewards", f"{source}, later"),
    }
    left = patched(world, changes)
    listed = [task.get("share", Task.model_fields["share"].default) for task in left["tasks"].values()]
    return later | {"shares": listed if shares else []}, left


def resolved(document: Document, source: str, motors: Motors | None = None) -> Resolved:
    policy = schemas.validate(Contract, _section(document, "policy", source), f"{source}, policy")
    base = _changed_world({"motors": motors} if motors else {}, document["world"], source)
    whole_base = _whole_world(base, source)
    earlier: dict[str, Document] = {}
    stages = []
    for stated in document["stages"]:
        where = f"{source}, stage '{stated['name']}'"
        if stated["name"] in earlier:
            raise InputError(f"{where} is repeated")
        _require_known_nulls(stated, (*Stage.model_fields,), where)
        taken = _inherited(stated, earlier, where)
        stage: dict[str, Any] = patched(taken, {key: value for key, value in stated.items() if key != "world"})
        world = _changed_world(taken.get("world", base), stated["world"], where)
        # A bundle has a gait and a posture of its own, so it is held to ours only where the recipe says so.
        waived = dict.fromkeys(rewards.OF_OUR_GAIT, 0.0) if stage.get("actor") == "bundle" else {}
        whole = _whole_world(patched({"rewards": waived}, world), where)
        if "later" in stage:
            stage["later"], world = _turn(stage, world, where)
        stages.append(schemas.validate(Stage, stage | {"world": whole}, where))
        earlier[stated["name"]] = stage | {"world": world, "actor": stages[-1].actor}
    stated_by_name = {each["name"]: each for each in document["stages"]}
    return Resolved(document | {"policy": policy, "world": whole_base, "stages": stages}, stated_by_name)
