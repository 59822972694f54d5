"""Makes a stage's networks: new ones, or those of its checkpoint, of earlier stages and of bundles."""

from dataclasses import dataclass
from pathlib import Path

from go2_deploy.train import resuming
from go2_deploy.train.algorithms.distil import Distil
from go2_deploy.train.algorithms.learner import Learner
from go2_deploy.train.algorithms.networks import ACTORS, Actor, Blind, Critic, Relay, Teacher, Tutored
from go2_deploy.train.algorithms.ppo import Ppo
from go2_deploy.train.backends.machine import Machine
from go2_deploy.train.borrowed import load_teacher
from go2_deploy.train.checkpoint import Checkpoint, origin_of
from go2_deploy.train.contract import Contract
from go2_deploy.train.env.tutor import Teaching
from go2_deploy.train.pacing import paced
from go2_deploy.train.recipe import Recipe
from go2_deploy.train.stage import Stage

_LEARNERS = {"ppo": Ppo, "distil": Distil}


@dataclass
class Prepared:
    policy: Contract
    learner: Learner
    state: Checkpoint
    teacher: Actor | None
    tutor: Teaching | None
    """The bundle that the environment must run, for that teacher."""


def prepare(
    recipe: Recipe, stage: Stage, folder: Path, state: Checkpoint | None, threads: int, machine: Machine
) -> Prepared:
    policy = recipe.policy_of(stage)
    actor = ACTORS[stage.actor](policy)
    critic = Critic(policy)
    teacher: Actor | None = None
    tutor = None
    levels: dict[str, list[float]] = {}
    if stage.teacher:
        source = resuming.earlier_state(recipe, stage, folder, stage.teacher)
        teacher = Teacher(policy)
        teacher.load_state_dict(source.actor)
        critic.load_state_dict(source.critic)
        levels = source.levels
    elif stage.teacher_bundle:
        teacher = Tutored(policy)
        bundle = load_teacher(stage.teacher_bundle)
        tutor = Teaching(bundle, paced(bundle, policy, stage.world, stage.robots, threads) if stage.keep_pace else None)
    for flag, name in stage.relief_teachers.items():
        assert teacher, "a recipe has no relief without one"
        relief = Blind(policy)
        relief.load_state_dict(resuming.earlier_state(recipe, stage, folder, name).actor)
        teacher = Relay(policy, teacher, relief, flag)
    critic_is_new = bool(stage.from_bundle)
    if stage.start_from:
        source = resuming.earlier_state(recipe, stage, folder, stage.start_from)
        actor.load_state_dict(source.actor)
        # Distillation trains no critic, so the teacher's is the newer one.
        was_distilled = source.settings["stage"]["method"] == "distil"
        if not (stage.teacher and was_distilled):
            critic.load_state_dict(source.critic)
        critic_is_new = not stage.teacher and bool(source.settings["stage"]["teacher_bundle"]) and was_distilled
        levels = source.levels
    if stage.action_std:
        actor.log_std.data.fill_(stage.action_std).log_()
    learner = _LEARNERS[stage.method](machine.scaled(stage), actor, critic)
    learner.critic_is_new = critic_is_new
    if state is None:
        settings = resuming.settings_of(recipe, stage)
        scenes = resuming.scenes_of(stage.world)
        state = Checkpoint(settings, [], 0, 0.0, levels, {}, {}, [], scenes, origin=origin_of(policy))
    else:
        actor.load_state_dict(state.actor)
        critic.load_state_dict(state.critic)
    for optimiser, saved in zip((learner.actor_optimiser, learner.critic_optimiser), state.optimisers, strict=False):
        optimiser.load_state_dict(saved)
    return Prepared(policy, learner, state, teacher, tutor)
