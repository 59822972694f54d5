"""A training recipe: the world that the robots learn in, and the stages that learn."""

from itertools import pairwise, starmap
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, model_validator

from go2_deploy.base import formats, reading, resources, schemas
from go2_deploy.base.schemas import NonNegative, Positive, Range, Schema, Share
from go2_deploy.base.settings import JointChanges, Joints, Motors, joint_changes, load_settings
from go2_deploy.errors import InputError, choices_hint, warn
from go2_deploy.train.contract import Contract
from go2_deploy.train.env import rewards

Count = Annotated[int, Field(gt=0)]
TerrainKind = Literal["flat", "stairs", "descents", "ramps", "rough", "obstacles", "gaps"]
Drive = Literal["forward", "backward", "sideways", "free"]
ActorKind = Literal["teacher", "student", "blind"]
_OF_PPO = ("target_kl", "discount", "trace_decay", "balance_tasks", "entropy", "recovery_noise", "imitation", "ease_in")


def is_scene_file(terrain: str) -> bool:
    return Path(terrain).suffix.lower() in (".xml", ".yaml", ".yml")


def _terrain(given: str) -> str:
    if not (is_scene_file(given) or given.lower() in get_args(TerrainKind)):
        raise ValueError(f"'{given}' is no terrain. {choices_hint(given, get_args(TerrainKind))}, or a scene file")
    return given if is_scene_file(given) else given.lower()


class Task(Schema):
    """What a share of the robots practise. Each robot has a curriculum level of its own."""

    terrain: Annotated[str, AfterValidator(_terrain)]
    drive: Drive
    """How the robot faces along the course; `free` gives random commands instead."""
    share: Positive
    min_level: Share = 0.0
    max_level: Share = 1.0
    min_push_m_s: NonNegative = 0.0
    max_push_m_s: NonNegative = 0.5
    """The range of the pushes at level 1. At level 0 they are a fifth of it."""
    push_every_s: Positive = 5.0
    stop_share: Share = 0.25
    """Of the new commands, those that are a stop."""
    stop_s: Range = (1.0, 2.5)
    max_speed: Positive | None = None
    """The fastest command at level 1, in m/s, in place of the drive's usual one."""
    damage: Literal["no_calf", "no_leg", "dead", "locked", "weak"] | None = None
    """It strikes one leg or motor at random. A motor usually fails in mid-episode."""

    @model_validator(mode="after")
    def _ranges_rise(self) -> "Task":
        for name in ("level", "push_m_s"):
            if getattr(self, f"min_{name}") > getattr(self, f"max_{name}"):
                raise ValueError(f"min_{name} is above max_{name}")
        if self.stop_s[0] < 0:
            raise ValueError("stop_s is negative")
        return self


class Randomisation(Schema):
    friction: Range = (0.35, 1.25)
    spin_friction_share: Share = 0.7
    """Robots whose feet also have torsional and rolling friction."""
    spin_friction_scale: Range = (0.3, 1.3)
    elliptic_cone_share: Share = 0.0
    """Robots on `go2 sim`'s contact model, which is slower."""
    payload_kg: Range = (-1.0, 5.5)
    centre_of_mass_shift_m: NonNegative = 0.025
    motor_strength: Range = (0.78, 1.12)
    joint_friction_nm: Range = (0.0, 0.35)
    """Of ideal motors. Measured ones have the next."""
    joint_scale: Range = (0.5, 1.6)
    """The factor on each robot's armature, and likewise on its viscous and its dry friction."""
    stiff_share: Share = 0.0
    """Robots whose hips and thighs have as much dry friction as their knees."""
    joints: Joints | Path = {}
    """What that factor is centred on: as `sim.joints`, or a settings file such as `go2 identify` writes."""
    extra_delay_shares: tuple[Share, Share, Share] = (0.65, 0.23, 0.12)
    """Episodes with 0, 10 and 20 ms of delay on top of the bundle's."""
    sensor_noise: NonNegative = 1.0
    no_map_share: Share = 0.08
    map_drift_per_m: Share = 0.03
    """Stands for the estimator's drift as well as the emulator's."""
    map_offset_m: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Half of the episodes have a map that is too high or too low, by up to this much."""


def _with_defaults(weights: dict[str, float]) -> dict[str, float]:
    for name in weights:
        if name not in rewards.TERMS and name not in rewards.OWN.own():
            raise ValueError(f"the reward '{name}' is not known. {rewards.OWN.hint(name)}")
    return {name: term.weight for name, term in rewards.TERMS.items()} | weights


class World(Schema):
    tasks: Annotated[list[Task], Field(min_length=1)]
    motors: Motors = "ideal"
    """As `sim.motors`. A recipe that does not say has ideal ones, as its checkpoints did."""
    episode_s: Positive = 9.0
    recovery_s: NonNegative = 0.0
    """For this long after a push of over 1 m/s, staying level and slowing down count instead of the gait's style."""
    wake_speed: Positive | None = None
    """The gait clock's, in training and in the bundle. Without it, a standing robot cannot step out of a push."""
    randomise: Randomisation = Randomisation()
    rewards: Annotated[dict[str, float], AfterValidator(_with_defaults)] = Field({}, validate_default=True)
    """The weight of each term of `env/rewards.py`."""

    @property
    def joint_changes(self) -> JointChanges:
        """`load_recipe` has put a twin's values in place of its file's name."""
        return joint_changes(self.randomise.joints) if isinstance(self.randomise.joints, dict) else {}


class Later(Schema):
    """A turn in a stage's curriculum, to what the policy still does badly."""

    after: Count
    """Transitions."""
    rewards: dict[str, float] = {}
    shares: list[Positive] = []
    """One for each of the world's tasks."""

    def changed(self, world: World, source: str = "later") -> World:
        given = world.model_dump()
        if self.shares and len(self.shares) != len(world.tasks):
            raise InputError(f"{source}: {len(self.shares)} shares are given for {len(world.tasks)} tasks")
        for task, share in zip(given["tasks"], self.shares, strict=False):
            task["share"] = share
        return schemas.validate(World, schemas.merged(given, {"rewards": self.rewards}), source)


class Stage(Schema):
    name: Annotated[str, Field(pattern=r"^[\w-]+$")]
    method: Literal["ppo", "distil"]
    actor: ActorKind
    transitions: Count
    robots: Count = 512
    steps: Count = 24
    """Steps per robot between updates, and the length of backpropagation through time."""
    epochs: Count = 4
    minibatches: Count = 6
    optimiser: Literal["adam", "soap"] = "adam"
    """SOAP's steps cost a little more, and go on finding the fine detail where Adam's are lost in noise."""
    learning_rate: Positive = 1e-3
    """Where it starts. PPO adapts it to `target_kl`; distillation lets it fall."""
    target_kl: Positive = 0.02
    discount: Annotated[float, Field(gt=0, lt=1)] = 0.985
    trace_decay: Share = 0.95
    """PPO's gamma and lambda. Lower ones see less far, but learn from less noise."""
    balance_tasks: bool = False
    """Scales each task's advantages by their own spread, so that one task's falls do not drown the others."""
    entropy: NonNegative = 0.004
    action_std: Positive | None = None
    """Sets the exploration noise at the start of the stage."""
    recovery_noise: Positive = 1.0
    """The factor on that noise while a robot recovers from a push, which takes larger movements than walking."""
    ease_in: Annotated[int, Field(ge=0)] = 0
    """Transitions over which the penalties rise to their weights, so that it first dares to climb."""
    imitation: NonNegative = 0.0
    """In PPO, the weight of staying near the teacher's actions."""
    mirror: bool = False
    """In distillation, also learns each step's mirror image, which needs no simulation."""
    teacher: str | None = None
    """The stage to imitate. It also lends its critic and its curriculum levels."""
    standing_teacher: str | None = None
    push_teacher: str | None = None
    """`blind` stages to imitate instead while the gait clock stands still, and while a robot recovers from a push."""
    start_from: str | None = None
    """The stage whose actor this one goes on training."""
    export: Annotated[str, Field(pattern=r"^[\w-]+$")] | None = None
    """The name of the bundle to write at the end."""
    about: str = ""
    """What that bundle says of itself."""
    score_every: Count = 500_000
    """Transitions between trials through the real controller. A teacher has none."""
    world: dict[str, Any] = {}
    """Changes to the recipe's world, for this stage."""
    later: Later | None = None

    @property
    def parts(self) -> list[range]:
        """The transitions before and after the turn. The learning rate's schedule runs over each."""
        turns = [self.later.after] if self.later else []
        return list(starmap(range, pairwise([0, *turns, self.transitions])))

    @property
    def relief_teachers(self) -> dict[str, str]:
        """By the flag of the observation that calls on each. The later one wins."""
        named = {"standing": self.standing_teacher, "recovering": self.push_teacher}
        return {flag: name for flag, name in named.items() if name is not None}

    def idle_keys(self, world: World) -> dict[str, str]:
        """The keys that can have no effect on this stage, each with the reason."""
        reliefs = ("standing_teacher", "push_teacher")
        rules = {
            "with the method 'distil'": _OF_PPO * (self.method == "distil"),
            "in PPO without 'imitation'": reliefs * (self.method == "ppo" and not self.imitation),
            "without the world's 'recovery_s'": ("push_teacher", "recovery_noise") * (not world.recovery_s),
            "without 'export'": ("about",) * (not self.export),
            "on a teacher": ("score_every",) * (self.actor == "teacher"),
        }
        return {key: reason for reason, keys in rules.items() for key in keys}


class Recipe(Schema):
    stored_as = formats.RECIPE
    format: Literal[1] = 1
    seed: Annotated[int, Field(ge=0)] = 1
    policy: Contract = Contract()
    world: World
    stages: Annotated[list[Stage], Field(min_length=1)]

    def world_of(self, stage: Stage) -> World:
        return World.model_validate(schemas.merged(self.world.model_dump(), stage.world))

    @model_validator(mode="after")
    def _stages_fit_together(self) -> "Recipe":
        earlier: dict[str, Stage] = {}
        for stage in self.stages:
            where = f"stage '{stage.name}'"
            if stage.name in earlier:
                raise ValueError(f"{where} is repeated")
            reliefs = [(name, "blind") for name in stage.relief_teachers.values()]
            for name, actor in [(stage.teacher, "teacher"), (stage.start_from, stage.actor), *reliefs]:
                fitting = [s.name for s in earlier.values() if s.actor == actor]
                if name is not None and name not in fitting:
                    raise ValueError(f"{where}: '{name}' is no earlier {actor} stage. {choices_hint(name, fitting)}")
            if (stage.method == "distil" or stage.imitation or reliefs) and stage.teacher is None:
                raise ValueError(f"{where} imitates, so it needs a 'teacher'")
            if stage.mirror and stage.method != "distil":
                raise ValueError(f"{where}: 'mirror' is for the method 'distil'")
            if stage.export and stage.actor == "teacher":
                raise ValueError(f"{where}: a teacher sees ground truth, so it cannot be exported")
            if self.policy.knows_damage and (stage.actor != "blind" or stage.method != "ppo"):
                raise ValueError(f"{where}: 'knows_damage' is for the actor 'blind' and the method 'ppo'")
            if stage.later and stage.later.after >= stage.transitions:
                raise ValueError(f"{where} ends before its 'later' begins")
            if stage.minibatches > stage.robots:
                raise ValueError(f"{where} has more minibatches than robots")
            earlier[stage.name] = stage
        return self


def _review(stage: Stage, world: World, policy: Contract, source: str) -> None:
    for key, reason in stage.idle_keys(world).items():
        if getattr(stage, key) != Stage.model_fields[key].default:
            raise InputError(f"{source}: '{key}' has no effect {reason}")
    for idle in ("joint_scale", "stiff_share") if world.motors == "ideal" else ("joint_friction_nm",):
        if getattr(world.randomise, idle) != Randomisation.model_fields[idle].default:
            raise InputError(f"{source}: 'randomise.{idle}' has no effect with {world.motors} motors")
    if world.randomise.joint_scale[0] <= 0:
        raise InputError(f"{source}: 'randomise.joint_scale' must be positive")
    total = sum(task.share for task in world.tasks)
    for index, task in enumerate(world.tasks):
        ranges = {
            "forward": policy.vx[1:],
            "backward": policy.vx[:1],
            "sideways": policy.vy,
            "free": policy.vx + policy.vy,
        }
        if (task.max_speed or 0) > max(map(abs, ranges[task.drive])):
            raise InputError(f"{source}: the max_speed of tasks[{index}] is beyond the commands of 'policy'")
        if task.damage and not policy.knows_damage:
            raise InputError(f"{source}: the damage of tasks[{index}] needs 'policy.knows_damage'")
        if task.share / total * stage.robots < 1:
            warn(
                f"{source}: the share of tasks[{index}] is under one of its {stage.robots} robots, so it may get none."
            )


def _twin(world: World, recipe: Path) -> dict[str, Any]:
    """Puts a twin's values in place of its file's name, so that a checkpoint has them."""
    if not isinstance(world.randomise.joints, Path):
        return {}
    path = recipe.parent / reading.at_home(world.randomise.joints)
    if not (joints := load_settings(path).sim.model_dump()["joints"]):
        raise InputError(f"{path}: it has no 'sim.joints' to centre the ranges on")
    return {"randomise": {"joints": joints}}


def load_recipe(name_or_path: str) -> Recipe:
    path = resources.find("recipe", name_or_path, "recipes")
    recipe = schemas.load(Recipe, path)
    stages = []
    for stage in recipe.stages:
        source = f"{path}, stage '{stage.name}'"
        world = schemas.validate(World, schemas.merged(recipe.world.model_dump(), stage.world), source)
        _review(stage, world, recipe.policy, source)
        if stage.later:
            _review(stage, stage.later.changed(world, f"{source}, later"), recipe.policy, f"{source}, later")
        tasks = world.model_dump()["tasks"]
        for task in tasks:
            if is_scene_file(task["terrain"]):
                task["terrain"] = str((path.parent / reading.at_home(task["terrain"])).resolve())
        stages.append(
            stage.model_copy(update={"world": schemas.merged(stage.world, {"tasks": tasks} | _twin(world, path))})
        )
    return recipe.model_copy(update={"stages": stages})
