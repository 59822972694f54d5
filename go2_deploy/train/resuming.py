"""Whether a checkpoint was trained as its recipe now says, so that a stage may go on from it."""

import hashlib
import inspect
import json
from pathlib import Path
from typing import Any

from go2_deploy.errors import InputError, warn
from go2_deploy.policy.bundle import load_learned
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.contract import OBSERVATIONS
from go2_deploy.train.env import rewards
from go2_deploy.train.env.own_scene import scene_hash
from go2_deploy.train.recipe import Recipe, load_recipe
from go2_deploy.train.run_folder import checkpoint_path
from go2_deploy.train.stage import Stage, is_checkpoint_file
from go2_deploy.train.world import World, is_scene_file

_FREE_TO_CHANGE = (
    *("stage.transitions", "stage.cpu_minutes"),
    *("stage.from_bundle", "stage.teacher_bundle"),  # known by their hashes, wherever they are
    *("world.fleet", "world.twin"),  # known by the ranges that they gave
    "policy.uneven_speed",  # only the exported bundle uses it
)


def settings_of(recipe: Recipe, stage: Stage) -> dict[str, Any]:
    bundles = {"from_bundle": recipe.origin_of(stage), "teacher_bundle": stage.teacher_bundle}
    return {
        "seed": recipe.seed,
        "policy": recipe.policy_of(stage).model_dump(mode="json"),
        "stage": stage.model_dump(mode="json", exclude={"world", "like", "export", "about", "score_every"}),
        "world": stage.world.model_dump(mode="json"),
        "plugins": _own_code(recipe, stage),
        "bundles": {key: load_learned(path).sha256 for key, path in bundles.items() if path},
    }


def _own_code(recipe: Recipe, stage: Stage) -> dict[str, str]:
    """A hash of each of the user's functions that the stage calls."""
    weights = [stage.world.rewards, stage.later.rewards if stage.later else {}]
    used = [plugin for name, plugin in rewards.OWN.own().items() if any(each.get(name) for each in weights)]
    used += [OBSERVATIONS[name] for name in recipe.policy.observations]
    sources = {each.name: "".join(inspect.getsourcelines(each.function)[0]) for each in used}
    return {name: hashlib.sha256(source.encode()).hexdigest() for name, source in sources.items()}


def scenes_of(world: World) -> dict[str, str]:
    return {task.terrain: scene_hash(task.terrain) for task in world.tasks if is_scene_file(task.terrain)}


def _follow_scenes(state: Checkpoint, scenes: dict[str, str]) -> None:
    """Points a checkpoint at where its scenes are now. An older one has no hashes, so it goes by the files' names."""
    moves = {}
    for task in state.settings["world"]["tasks"]:
        old = task["terrain"]
        if is_scene_file(old) and old not in scenes:
            known = state.scenes.get(old) or (scene_hash(old) if Path(old).exists() else None)
            same = [new for new, now in scenes.items() if (now == known if known else Path(new).name == Path(old).name)]
            if same:
                moves[old] = task["terrain"] = max(same, key=lambda new: Path(new).name == Path(old).name)
    state.scenes = {moves.get(path, path): known for path, known in state.scenes.items()}
    # Levels are kept by terrain and drive.
    parted = {key.rpartition("-"): levels for key, levels in state.levels.items()}
    state.levels = {f"{moves.get(terrain, terrain)}-{drive}": each for (terrain, _, drive), each in parted.items()}


def _differences(saved: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    changed = []
    # A user's reward has no weight in a checkpoint from before it was written.
    for key, value in (dict.fromkeys(wanted, 0) | saved).items():
        if isinstance(value, dict):
            changed += [f"{key}.{inner}" for inner in _differences(value, wanted.get(key) or {})]
        elif wanted.get(key, 0) != value:
            changed.append(key)
    return changed


def _comparable(settings: dict[str, Any]) -> dict[str, Any]:
    """The names of the tasks and their order mean nothing to what was learned."""
    tasks = [
        json.dumps({key: value for key, value in task.items() if key != "name"}, sort_keys=True)
        for task in settings["world"]["tasks"]
    ]
    world = settings["world"] | {"tasks": sorted(tasks)}
    if len(tasks) == 1:
        world["follow_failures"] = 0
    stage = dict(settings["stage"])
    later = stage["later"]
    if later:
        stage["later"] = later | {"shares": sorted(zip(tasks, later["shares"], strict=False))}
    return settings | {"world": world, "stage": stage}


def saved_state(recipe: Recipe, stage: Stage, folder: Path) -> Checkpoint | None:
    """The stage's checkpoint, if it has one. One made with other settings is never continued."""
    path = checkpoint_path(folder, stage.name)
    if not path.exists():
        return None
    saved = Checkpoint.load(path)
    scenes = scenes_of(stage.world)
    _follow_scenes(saved, scenes)
    wanted = settings_of(recipe, stage)
    free = [*_FREE_TO_CHANGE, *(f"stage.{key}" for key in stage.idle_keys())]
    # A turn that is still ahead may change. A part ends with a whole rollout, so it overshoots by up to one.
    turns = [each["stage"]["later"] for each in (saved.settings, wanted)]
    overshoot = 0 if turns[0] else stage.robots * stage.steps
    if all(saved.transitions < turn["after"] + overshoot for turn in turns if turn):
        free.append("stage.later")
    changed = _differences(_comparable(saved.settings), _comparable(wanted))
    changed = [key for key in changed if ".".join(key.split(".")[:2]) not in free]
    changed += [f"version of {scene}" for scene, now in scenes.items() if saved.scenes.get(scene, now) != now]
    if changed:
        raise InputError(
            f"{path} was trained with another {', '.join(changed)}. "
            f"Choose another --out, or add a stage with 'start_from: {stage.name}'."
        )
    saved.scenes = scenes
    saved.settings = wanted
    return saved


def earlier_state(recipe: Recipe, stage: Stage, folder: Path, name: str) -> Checkpoint:
    """The checkpoint of another stage, which this one learns from."""
    path = checkpoint_path(folder, name)
    if not path.exists():
        cure = "There is no such file." if is_checkpoint_file(name) else f"Train the stage '{name}' first."
        raise InputError(f"stage '{stage.name}' needs {path}. {cure}")
    state = Checkpoint.load(path)
    _follow_scenes(state, scenes_of(stage.world))
    its = state.settings
    ours = settings_of(recipe, stage)
    # Other ranges of commands leave the weights' meaning as it was.
    changed = _differences(its["policy"], ours["policy"])
    changed = [f"policy.{key}" for key in changed if key not in ("vx", "vy", "wz", "uneven_speed")]
    own_terms = ours["policy"]["observations"]
    changed += [f"plugins.{term}" for term in own_terms if its["plugins"].get(term) != ours["plugins"][term]]
    if is_checkpoint_file(name) and its["stage"]["actor"] != stage.actor:
        changed.append("actor")
    if its["bundles"].get("from_bundle") != ours["bundles"].get("from_bundle"):
        changed.append("from_bundle")
    if changed:
        raise InputError(f"stage '{stage.name}' cannot learn from {path}, which has another {', '.join(changed)}")
    return state


def with_the_runs_motors(recipe: Recipe, name_or_path: str, folder: Path) -> Recipe:
    """A recipe that does not name its motors keeps the ideal ones, in a run that was begun on those."""
    for place, stage in enumerate(recipe.stages):
        path = checkpoint_path(folder, stage.name)
        if stage.world.motors != "measured" or not path.exists():
            continue
        if Checkpoint.load(path).settings["world"]["motors"] == "ideal":
            as_before = load_recipe(name_or_path, motors="ideal")
            if as_before.stages[place].world.motors == "ideal":
                warn(f"{path} was trained on ideal motors, so this run keeps them. A new run gets the measured ones.")
                return as_before
    return recipe
