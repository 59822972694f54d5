"""Refuses, before any work, a recipe that could not run or that says something to no effect."""

from go2_deploy.base.formats import Document
from go2_deploy.errors import InputError, choices_hint, warn
from go2_deploy.policy.description import AXES
from go2_deploy.train.borrowed import BorrowedContract, load_teacher
from go2_deploy.train.contract import Contract, Layers
from go2_deploy.train.env import rewards
from go2_deploy.train.stage import Stage, is_checkpoint_file
from go2_deploy.train.world import Randomisation, World


def _misfit(stage: Stage) -> str | None:
    imitates = stage.method == "distil" or stage.imitation or stage.relief_teachers
    borrowed = stage.actor == "bundle"
    faults = {
        "it has both 'start_from' and 'from_bundle'": stage.start_from and stage.from_bundle,
        "it has both 'teacher' and 'teacher_bundle'": stage.teacher and stage.teacher_bundle,
        "'from_bundle' keeps that bundle's network, so leave out 'actor'": stage.from_bundle and not borrowed,
        "the actor 'bundle' needs 'from_bundle'": borrowed and not (stage.from_bundle or stage.start_from),
        "a tuned bundle goes on from its export, with 'from_bundle'": borrowed and is_checkpoint_file(stage.start_from),
        "it imitates, so it needs a 'teacher' or a 'teacher_bundle'": imitates
        and not (stage.teacher or stage.teacher_bundle),
        "a bundle's network has actions of its own, so only a 'teacher_bundle' can teach it": borrowed
        and (stage.teacher or stage.relief_teachers),
        "'mirror' is for the method 'distil'": stage.mirror and stage.method != "distil",
        "'mirror' is for our own networks, whose layout is known to be symmetric": stage.mirror and borrowed,
        "a teacher sees ground truth, so it cannot be exported": stage.export and stage.actor == "teacher",
        "it ends before its 'later' begins": stage.later and stage.later.after >= stage.transitions,
        "'later' counts transitions, so it cannot go with 'cpu_minutes'": stage.later and stage.cpu_minutes,
        "it has more minibatches than robots": stage.minibatches > stage.robots,
    }
    return next((fault for fault, found in faults.items() if found), None)


def stages_fit_together(stages: list[Stage], source: str) -> None:
    for place, stage in enumerate(stages):
        where = f"{source}, stage '{stage.name}'"
        reliefs = [(name, "blind") for name in stage.relief_teachers.values()]
        start_from = None if is_checkpoint_file(stage.start_from) else stage.start_from
        for name, actor in [(stage.teacher, "teacher"), (start_from, stage.actor), *reliefs]:
            fitting = [each.name for each in stages[:place] if each.actor == actor]
            if name is not None and name not in fitting:
                raise InputError(f"{where}: '{name}' is no earlier {actor} stage. {choices_hint(name, fitting)}")
        fault = _misfit(stage)
        if fault:
            raise InputError(f"{where}: {fault}")
        for other in stages[:place]:
            if stage.export and stage.export.casefold() == (other.export or "").casefold():
                raise InputError(f"{where}: the stage '{other.name}' exports '{other.export}' too. Give another name.")


def policy_takes_effect(policy: Contract, stages: list[Stage], source: str) -> None:
    if any(stage.actor != "bundle" for stage in stages):
        return
    usual = Contract(layers=Layers(critic=policy.layers.critic))
    for key in Contract.model_fields:
        if getattr(policy, key) != getattr(usual, key):
            raise InputError(f"{source}: 'policy.{key}' has no effect, since every stage keeps its bundle's own")


def _ranges_take_effect(world: World, source: str) -> None:
    ranges = world.randomise
    of_other_motors = ("joint_scale", "stiff_share") if world.motors == "ideal" else ("joint_friction_nm",)
    idle = dict.fromkeys(of_other_motors, f"with {world.motors} motors")
    if ranges.delay_s:
        idle["extra_delay_shares"] = "beside 'delay_s', which the fleet sets too"
    if world.fleet and world.motors == "measured":
        idle |= dict.fromkeys(("joint_scale", "joints"), "on the fleet, whose 'joint_ranges' cover every joint")
    for key, reason in idle.items():
        if getattr(ranges, key) != Randomisation.model_fields[key].default:
            raise InputError(f"{source}: 'randomise.{key}' has no effect {reason}")
    if world.fleet and world.motors == "ideal" and not world.twin:
        warn(f"{source}: its motors are ideal, so it has none of the fleet's joints. Write 'motors: measured'.")
    if ranges.joint_scale[0] <= 0:
        raise InputError(f"{source}: 'randomise.joint_scale' must be positive")


def _tasks_can_run(world: World, policy: Contract, robots: int, source: str) -> None:
    total = sum(task.share for task in world.tasks)
    commands = {"forward": policy.vx[1:], "backward": policy.vx[:1], "sideways": policy.vy}
    for task in world.tasks:
        if (task.max_speed or 0) > max(map(abs, commands.get(task.drive, policy.vx + policy.vy))):
            raise InputError(f"{source}: the max_speed of the task '{task.name}' is beyond the commands of the policy")
        if task.damage and not policy.knows_damage:
            raise InputError(f"{source}: the damage of the task '{task.name}' needs 'policy.knows_damage'")
        if task.share / total * robots < 1:
            warn(f"{source}: the share of '{task.name}' is under one of its {robots} robots, so it may get none.")


def _bundle_fits(world: World, policy: BorrowedContract, source: str) -> None:
    name = policy.bundle.name
    for reward in () if policy.clock else rewards.OF_THE_CLOCK:
        if world.rewards[reward]:
            raise InputError(f"{source}: the reward '{reward}' follows the term gait_phase, and '{name}' has none")
    if world.wake_speed not in (None, policy.wake_speed_in(world.wake_speed)):
        warn(f"{source}: 'wake_speed' has no effect, since '{name}' keeps its own gait clock.")


def _teacher_fits(path: str, policy: Contract, source: str) -> None:
    teacher = load_teacher(path)
    for axis in AXES:
        low, high = getattr(teacher.description.commands, axis)
        if getattr(policy, axis)[0] < low or getattr(policy, axis)[1] > high:
            warn(
                f"{source}: '{teacher.name}' takes {axis} from {low:g} to {high:g} only, so its lessons beyond that "
                f"are guesses. Narrow 'policy.{axis}'."
            )


def stage_can_run(stage: Stage, policy: Contract, stated: Document, source: str) -> None:
    """A key that the stage only inherits may be idle."""
    for key, reason in stage.idle_keys().items():
        if key in stated and getattr(stage, key) != Stage.model_fields[key].default:
            raise InputError(f"{source}: '{key}' has no effect {reason}")
    if policy.knows_damage and (stage.actor not in ("blind", "bundle") or stage.method != "ppo"):
        raise InputError(f"{source}: 'knows_damage' is for the actor 'blind' and the method 'ppo'")
    if stage.teacher_bundle:
        _teacher_fits(stage.teacher_bundle, policy, source)
    worlds = {source: stage.world}
    if stage.later:
        worlds[f"{source}, later"] = stage.later.changed(stage.world, f"{source}, later")
    for where, world in worlds.items():
        _ranges_take_effect(world, where)
        _tasks_can_run(world, policy, stage.robots, where)
        if isinstance(policy, BorrowedContract):
            _bundle_fits(world, policy, where)
