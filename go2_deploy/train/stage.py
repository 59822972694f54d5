"""A stage of a recipe: who learns, from whom, how, and for how long."""

from itertools import pairwise, starmap
from typing import Annotated, Literal

from pydantic import Field

from go2_deploy.base import schemas
from go2_deploy.base.schemas import NonNegative, Positive, Schema, Share
from go2_deploy.train.world import World

Count = Annotated[int, Field(gt=0)]
Name = Annotated[str, Field(pattern=r"^[\w-]+$")]
ActorKind = Literal["teacher", "student", "blind", "bundle"]
_OF_PPO = ("target_kl", "discount", "trace_decay", "balance_tasks", "entropy", "recovery_noise", "imitation", "ease_in")


def is_checkpoint_file(name: object) -> bool:
    """No stage's name has a dot."""
    return str(name).endswith(".pt")


class Later(Schema):
    """A turn in a stage's curriculum, to what the policy still does badly."""

    after: Count
    """Transitions."""
    rewards: dict[str, float] = {}
    shares: list[Positive] = []
    """One for each of the world's tasks. A recipe gives them by name."""

    def changed(self, world: World, source: str = "later") -> World:
        given = world.model_dump()
        for task, share in zip(given["tasks"], self.shares, strict=False):
            task["share"] = share
        return schemas.validate(World, schemas.merged(given, {"rewards": self.rewards}), source)


class Stage(Schema):
    name: Name
    """It names the stage's checkpoint too."""
    method: Literal["ppo", "distil"]
    """`ppo` learns from the rewards, and `distil` imitates a teacher."""
    actor: ActorKind
    """`teacher`, `student` or `blind`. A stage that descends from a bundle has the actor `bundle`."""
    transitions: Count
    """The stage's length."""
    cpu_minutes: Positive | None = None
    """Ends the stage after this much CPU time, if that comes first."""
    start_from: str | None = None
    """The stage whose network it goes on training. It may also be the `.pt` file of another run, relative to the
    recipe, which gives no settings."""
    from_bundle: str | None = None
    """A bundle whose network it goes on training: a shipped name, or a folder relative to the recipe."""
    like: str | None = None
    """The stage whose settings it takes, wherever it states none. It is `start_from` unless you name another, or write
    `null` for none."""
    teacher: str | None = None
    """The `teacher` stage to imitate. It also lends its critic and its levels."""
    teacher_bundle: str | None = None
    """A bundle to imitate instead."""
    keep_pace: bool = False
    """Commands that bundle whatever makes it really go at the commanded velocity, which a short walk finds out."""
    standing_teacher: str | None = None
    """A `blind` stage to imitate instead while the gait clock stands still."""
    push_teacher: str | None = None
    """A `blind` stage to imitate instead during `recovery_s`."""
    imitation: NonNegative = 0.0
    """In PPO, the weight of staying near the teacher's actions."""
    mirror: bool = False
    """In distillation, it also learns each step's mirror image, which needs no simulation."""
    robots: Count = 512
    """How many run at once."""
    steps: Count = 24
    """Each robot's steps between updates, and the length of backpropagation through time."""
    epochs: Count = 4
    """The passes over what was collected."""
    minibatches: Count = 6
    """The gradient steps in each pass."""
    optimiser: Literal["adam", "soap"] = "adam"
    """`adam` or `soap`. SOAP's steps cost a little more, and it can go on learning where Adam stalls."""
    learning_rate: Positive = 1e-3
    """Where the rate starts. PPO adapts it to `target_kl`, and distillation lets it fall."""
    target_kl: Positive = 0.02
    """How far each update should change the policy, as a KL divergence."""
    discount: Annotated[float, Field(gt=0, lt=1)] = 0.985
    """PPO's gamma. A lower one sees less far, and learns from less noise."""
    trace_decay: Share = 0.95
    """PPO's lambda, for estimating advantages."""
    balance_tasks: bool = False
    """Scales each task's advantages by their own spread, so that one task's falls do not drown the others."""
    entropy: NonNegative = 0.004
    """The prize for exploring."""
    action_std: Positive | None = None
    """Sets the exploration noise at the start of the stage."""
    recovery_noise: Positive = 1.0
    """The factor on that noise during `recovery_s`, since a recovery takes larger movements than walking."""
    ease_in: Annotated[int, Field(ge=0)] = 0
    """Over this many transitions the penalties and `alive` rise from 15 % of their weights, so that the robots first
    dare to move."""
    score_every: Count = 500_000
    """The transitions between four crossings through the real controller. A teacher has none."""
    export: Name | None = None
    """The name of the bundle to write at the end."""
    about: str = ""
    """What that bundle says of itself."""
    world: World
    """Changes to the world, for this stage and those that are like it."""
    later: Later | None = None
    """A turn partway through the stage. From `after` transitions on, it uses these `rewards`, and these `shares` by
    the tasks' names. You may add or change it until then."""

    @property
    def parts(self) -> list[range]:
        """The transitions before and after the turn. The learning rate's schedule runs over each."""
        turns = [self.later.after] if self.later else []
        return list(starmap(range, pairwise([0, *turns, self.transitions])))

    def share_done(self, transitions: int, cpu_s: float, part: range | None = None) -> float:
        """Of the stage, or of one of its parts. It is complete from 1 on."""
        part = part or range(self.transitions)
        by_time = cpu_s / (60 * self.cpu_minutes) if self.cpu_minutes else 0.0
        return max((transitions - part.start) / len(part), by_time)

    @property
    def relief_teachers(self) -> dict[str, str]:
        """By the flag of the observation that calls on each. The later one wins."""
        named = {"standing": self.standing_teacher, "recovering": self.push_teacher}
        return {flag: name for flag, name in named.items() if name is not None}

    def idle_keys(self) -> dict[str, str]:
        """The keys that can have no effect on this stage, each with the reason."""
        only_imitated = ("standing_teacher", "push_teacher", "teacher_bundle", "keep_pace")
        rules = {
            "with the method 'distil'": _OF_PPO * (self.method == "distil"),
            "in PPO without 'imitation'": only_imitated * (self.method == "ppo" and not self.imitation),
            "without the world's 'recovery_s'": ("push_teacher", "recovery_noise") * (not self.world.recovery_s),
            "without a 'teacher_bundle'": ("keep_pace",) * (not self.teacher_bundle),
            "without 'export'": ("about",) * (not self.export),
            "on a teacher": ("score_every",) * (self.actor == "teacher"),
        }
        return {key: reason for reason, keys in rules.items() for key in keys}
