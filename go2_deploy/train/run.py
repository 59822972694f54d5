"""Runs a recipe's stages in a folder, resuming whatever is already there."""

import functools
import hashlib
import inspect
import json
import logging
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_map_only
from torch.utils.tensorboard import SummaryWriter

from go2_deploy.base import formats, writing
from go2_deploy.base.provenance import provenance
from go2_deploy.errors import Go2Error, InputError
from go2_deploy.train.algorithms.distil import Distil
from go2_deploy.train.algorithms.learner import Learner
from go2_deploy.train.algorithms.networks import ACTORS, Actor, Blind, Critic, Relay, Teacher
from go2_deploy.train.algorithms.ppo import Ppo
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.backends.machine import ON_THE_CPU, Machine
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.contract import OBSERVATIONS
from go2_deploy.train.env import rewards
from go2_deploy.train.env.environment import Env
from go2_deploy.train.env.own_scene import scene_hash
from go2_deploy.train.recipe import Recipe, Stage, World, is_scene_file
from go2_deploy.train.scoring import score

CHECKPOINT_EVERY_S = 60.0
_LEARNERS = {"ppo": Ppo, "distil": Distil}
_FIRST_STRICTNESS = 0.15

Report = Callable[[Stage, int, dict[str, float]], None]
"""Told the stage, its transitions so far, and the latest figures."""


def checkpoint_path(folder: Path, stage_name: str) -> Path:
    return folder / f"{stage_name}.pt"


def _settings(recipe: Recipe, stage: Stage) -> dict[str, Any]:
    return {
        "seed": recipe.seed,
        "policy": recipe.policy.model_dump(mode="json"),
        "stage": stage.model_dump(mode="json", exclude={"world", "export", "about", "score_every"}),
        "world": recipe.world_of(stage).model_dump(mode="json"),
        "plugins": _own_code(recipe, stage),
    }


def _own_code(recipe: Recipe, stage: Stage) -> dict[str, str]:
    """A hash of each of the user's functions that the stage calls."""
    weights = [recipe.world_of(stage).rewards, stage.later.rewards if stage.later else {}]
    used = [plugin for name, plugin in rewards.OWN.own().items() if any(each.get(name) for each in weights)]
    used += [OBSERVATIONS[name] for name in recipe.policy.observations]
    sources = {each.name: "".join(inspect.getsourcelines(each.function)[0]) for each in used}
    return {name: hashlib.sha256(source.encode()).hexdigest() for name, source in sources.items()}


def _scenes(world: World) -> dict[str, str]:
    return {task.terrain: scene_hash(task.terrain) for task in world.tasks if is_scene_file(task.terrain)}


def _follow_scenes(state: Checkpoint, scenes: dict[str, str]) -> None:
    """Points a checkpoint at where its scenes are now. An older one has no hashes, so it goes by the files' names."""
    moves = {}
    for task in state.settings["world"]["tasks"]:
        if is_scene_file(old := task["terrain"]) and old not in scenes:
            known = state.scenes.get(old) or (scene_hash(old) if Path(old).exists() else None)
            same = [new for new, now in scenes.items() if (now == known if known else Path(new).name == Path(old).name)]
            if same:
                moves[old] = task["terrain"] = max(same, key=lambda new: Path(new).name == Path(old).name)
    state.scenes = {moves.get(path, path): known for path, known in state.scenes.items()}
    # Levels are kept by terrain and drive.
    parted = {key.rpartition("-"): levels for key, levels in state.levels.items()}
    state.levels = {f"{moves.get(terrain, terrain)}-{drive}": each for (terrain, _, drive), each in parted.items()}


def _differences(saved: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    """The keys whose values differ, but for the stage's length."""
    changed = []
    # A user's reward has no weight in a checkpoint from before it was written.
    for key, value in (dict.fromkeys(wanted, 0) | saved).items():
        if isinstance(value, dict):
            changed += [f"{key}.{inner}" for inner in _differences(value, wanted.get(key) or {})]
        elif isinstance(value, list) and key == "tasks":
            if len(value) != len(wanted[key]) or any(map(_differences, value, wanted[key])):
                changed.append(key)
        elif wanted.get(key, 0) != value and key != "transitions":
            changed.append(key)
    return changed


def saved_state(recipe: Recipe, stage: Stage, folder: Path) -> Checkpoint | None:
    """The stage's checkpoint, if it has one. One made with other settings is never continued."""
    path = checkpoint_path(folder, stage.name)
    if not path.exists():
        return None
    saved, scenes = Checkpoint.load(path), _scenes(recipe.world_of(stage))
    _follow_scenes(saved, scenes)
    # Only the exported bundle uses it, so it may change at any time.
    saved.settings["policy"]["uneven_speed"] = recipe.policy.uneven_speed
    # A turn that is still ahead may change. A part ends with a whole rollout, so it overshoots by up to one.
    its, ours = saved.settings["stage"], _settings(recipe, stage)["stage"]["later"]
    overshoot = 0 if its["later"] else stage.robots * stage.steps
    if all(saved.transitions < each["after"] + overshoot for each in (its["later"], ours) if each):
        its["later"] = ours
    idle = [f"stage.{key}" for key in stage.idle_keys(recipe.world_of(stage))]
    changed = [key for key in _differences(saved.settings, _settings(recipe, stage)) if key not in idle]
    changed += [f"version of {scene}" for scene, now in scenes.items() if saved.scenes.get(scene, now) != now]
    saved.scenes = scenes
    if changed:
        raise InputError(
            f"{path} was trained with another {', '.join(changed)}. "
            f"Choose another --out, or add a stage with 'start_from: {stage.name}'."
        )
    return saved


def _earlier(folder: Path, recipe: Recipe, stage: Stage, scenes: dict[str, str], name: str) -> Checkpoint:
    path = checkpoint_path(folder, name)
    if not path.exists():
        raise InputError(f"stage '{stage.name}' needs {path}. Train the stage '{name}' first.")
    _follow_scenes(state := Checkpoint.load(path), scenes)
    # Other ranges of commands leave the weights' meaning as it was.
    changed = _differences(state.settings["policy"], recipe.policy.model_dump(mode="json"))
    changed = [f"policy.{key}" for key in changed if key not in ("vx", "vy", "wz", "uneven_speed")]
    code, its_code = _own_code(recipe, stage), state.settings["plugins"]
    changed += [f"plugins.{name}" for name in recipe.policy.observations if its_code.get(name) != code[name]]
    if changed:
        raise InputError(f"stage '{stage.name}' cannot learn from {path}, which has another {', '.join(changed)}")
    return state


def _prepare(
    recipe: Recipe, stage: Stage, folder: Path, state: Checkpoint | None, machine: Machine = ON_THE_CPU
) -> tuple[Learner, Actor | None, Checkpoint]:
    scenes = _scenes(recipe.world_of(stage))
    earlier = functools.partial(_earlier, folder, recipe, stage, scenes)
    actor, critic = ACTORS[stage.actor](recipe.policy), Critic(recipe.policy)
    teacher: Actor | None = None
    levels: dict[str, list[float]] = {}
    if stage.teacher:
        source, teacher = earlier(stage.teacher), Teacher(recipe.policy)
        teacher.load_state_dict(source.actor)
        critic.load_state_dict(source.critic)
        levels = source.levels
        for flag, name in stage.relief_teachers.items():
            relief = Blind(recipe.policy)
            relief.load_state_dict(earlier(name).actor)
            teacher = Relay(recipe.policy, teacher, relief, flag)
    if stage.start_from:
        source = earlier(stage.start_from)
        actor.load_state_dict(source.actor)
        # Distillation trains no critic, so the teacher's is the newer one.
        if teacher is None or source.settings["stage"]["method"] == "ppo":
            critic.load_state_dict(source.critic)
        levels = source.levels
    if stage.action_std:
        actor.log_std.data.fill_(stage.action_std).log_()
    learner = _LEARNERS[stage.method](machine.scaled(stage), actor, critic)
    if state is None:
        return learner, teacher, Checkpoint(_settings(recipe, stage), [], 0, 0.0, levels, {}, {}, [], scenes)
    actor.load_state_dict(state.actor)
    critic.load_state_dict(state.critic)
    for optimiser, saved in zip((learner.actor_optimiser, learner.critic_optimiser), state.optimisers, strict=False):
        optimiser.load_state_dict(saved)
    return learner, teacher, state


def _on_the_host(states: Any) -> Any:
    """So that a checkpoint opens on any machine."""
    return tree_map_only(torch.Tensor, torch.Tensor.cpu, states)


def _save(state: Checkpoint, learner: Learner, env: Env, folder: Path, complete: bool) -> None:
    state.actor, state.critic = _on_the_host([learner.actor.state_dict(), learner.critic.state_dict()])
    state.levels = env.curriculum.saved()
    optimisers = learner.actor_optimiser, learner.critic_optimiser
    state.optimisers = [] if complete else _on_the_host([each.state_dict() for each in optimisers])
    path = checkpoint_path(folder, learner.stage.name)
    state.save(path)
    with writing.replacing(path.with_suffix(".json")) as partial:
        partial.write_text(json.dumps({"format": formats.CHECKPOINT.version} | state.record(), indent=1) + "\n")


def _scored(state: Checkpoint) -> dict[str, float]:
    """It leaves the training as it would have been, even if it fails."""
    precision = torch.get_float32_matmul_precision()
    try:
        with torch.random.fork_rng(), torch.device("cpu"):
            return score(state)
    except Go2Error as error:
        logging.getLogger("train").warning("No score this time: %s", error)
        return {}
    finally:
        torch.set_float32_matmul_precision(precision)


def train_stage(
    recipe: Recipe, stage: Stage, folder: Path, threads: int, report: Report, machine: Machine = ON_THE_CPU
) -> Checkpoint:
    with machine.placing():
        for part in stage.parts:
            state = _train(recipe, stage, part, folder, threads, report, machine)
    return state


def _train(
    recipe: Recipe, stage: Stage, part: range, folder: Path, threads: int, report: Report, machine: Machine
) -> Checkpoint:
    saved = saved_state(recipe, stage, folder)
    if saved and saved.transitions >= part.stop:
        if part.stop == stage.transitions:
            report(stage, saved.transitions, {})
        return saved
    # A resumed stage must not replay the episodes that it began with.
    seed = zlib.crc32(f"{recipe.seed} {stage.name} {saved.transitions if saved else 0}".encode())
    torch.manual_seed(seed)
    torch.set_num_threads(threads)
    torch.set_float32_matmul_precision("medium")  # bfloat16 products, where the CPU has them
    learner, teacher, state = _prepare(recipe, stage, folder, saved, machine)
    robots = learner.stage.robots
    state.launches.append(
        provenance("torch") | {"from_transitions": state.transitions, "threads": threads} | vars(machine)
    )
    world = stage.later.changed(recipe.world_of(stage)) if stage.later and part.start else recipe.world_of(stage)
    env = Env(world, recipe.policy, robots, stage.actor, seed, threads, bool(stage.relief_teachers), machine)
    collector = Collector(env, learner.actor, teacher, state.levels)
    saved_at = time.monotonic()
    with SummaryWriter(str(folder / "curves" / stage.name), purge_step=state.transitions + 1) as curves:
        while state.transitions < part.stop:
            started_cpu_s = time.process_time()
            env.strictness = _FIRST_STRICTNESS ** max(1 - state.transitions / stage.ease_in, 0) if stage.ease_in else 1
            of_stage, of_part = state.transitions / stage.transitions, (state.transitions - part.start) / len(part)
            figures = learner.iterate(collector, of_stage, of_part) | env.take_log()
            figures["train/divergences"] = env.divergences
            state.transitions += robots * stage.steps
            state.cpu_s += time.process_time() - started_cpu_s
            scoring = stage.actor != "teacher" and state.transitions % stage.score_every < robots * stage.steps
            complete = state.transitions >= part.stop
            if scoring or complete or time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
                _save(state, learner, env, folder, complete)
                saved_at = time.monotonic()
            if scoring:
                figures |= _scored(state)
            for name, value in figures.items():
                curves.add_scalar(name, value, state.transitions)
            report(stage, state.transitions, figures)
    return state


def lineage(folder: Path, stage_name: str) -> list[Checkpoint]:
    """A stage's checkpoint, after those of all the stages that it learned from."""
    found: dict[str, Checkpoint] = {}

    def visit(name: str | None) -> None:
        if name and name not in found and checkpoint_path(folder, name).exists():
            state = Checkpoint.load(checkpoint_path(folder, name))
            for source in ("teacher", "standing_teacher", "push_teacher", "start_from"):
                visit(state.settings["stage"].get(source))
            found[name] = state

    visit(stage_name)
    return list(found.values())
