"""`deploy.yaml`: everything about a policy that its model does not say. See docs/policies.md."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from go2_deploy.base import formats
from go2_deploy.base.schemas import NonNegative, Positive, Range, Schema, Share
from go2_deploy.errors import choices_hint
from go2_deploy.robots.catalogue import GO2, ROBOTS, Robot, RobotName
from go2_deploy.robots.go2.joints import LEGS

TermName = Literal[
    "base_lin_vel",
    "base_ang_vel",
    "projected_gravity",
    "velocity_command",
    "joint_pos",
    "joint_vel",
    "last_action",
    "gait_phase",
    "swing_height",
    "map",
    "external",
    "foot_contact",
    "leg_phase",
    "roll_pitch",
    "constant",
    "joint_lost",
    "joint_failed",
]
OF_EACH_JOINT = ("joint_pos", "joint_vel", "joint_lost", "joint_failed", "last_action")
_TERM_SIZES = {"gait_phase": 2, "swing_height": 1, "roll_pitch": 2}
"""Terms that do not go by the joints, the legs or their own keys have 3 values, unless they are listed here."""
MAX_HISTORY = 200
Axis = Literal["vx", "vy", "wz"]
AXES: tuple[Axis, ...] = ("vx", "vy", "wz")
Numbers = Annotated[list[float], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


def usual_size(term: str, robot: Robot) -> int:
    """Of one frame, for a policy of all the robot's joints."""
    own = dict.fromkeys(OF_EACH_JOINT, len(robot.joints)) | dict.fromkeys(
        ("foot_contact", "leg_phase"), len(robot.legs)
    )
    return (_TERM_SIZES | own).get(term, 3)


class Joint(Schema):
    """Its target angle is `action_offset_rad + action_scale * clip(action)`."""

    name: str
    default_rad: Annotated[float, Field(ge=-3, le=4.6)]
    kp: Annotated[float, Field(ge=1, le=500)]
    """The motor's stiffness, in N m/rad."""
    kd: Annotated[float, Field(ge=0, le=20)]
    """Its damping, in N m s/rad."""
    action_scale: float
    torque_limit_nm: Positive | None = None
    """The most that the target may ask for. Without it, the motor's own limit holds."""
    action_offset_rad: float | None = None
    """The target at an action of zero. Without it, that is `default_rad`."""
    action_clip: Range | None = None
    target_clip_rad: Range | None = None
    target_smoothing: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """A low-pass filter: the share of the last target that each new one keeps."""


class HeldJoint(Schema):
    """A joint that the policy does not drive. One that is not listed holds its starting pose."""

    name: str
    default_rad: Annotated[float, Field(ge=-3, le=4.6)]
    kp: Annotated[float, Field(ge=1, le=500)] | None = None
    kd: Annotated[float, Field(ge=0, le=20)] | None = None


class Commands(Schema):
    vx: Range
    vy: Range
    wz: Range
    swing_height_m: Range = (0.0, 0.0)
    default_swing_height_m: NonNegative = 0.0
    uneven_speed: Positive | None = None
    """The robot goes faster only while the map shows level ground ahead, and no faster than lets it slow down before
    that ends. Unseen ground does not count as level."""

    @model_validator(mode="after")
    def _can_stop(self) -> "Commands":
        for axis in ("vx", "vy", "wz"):
            low, high = getattr(self, axis)
            if not low <= 0 <= high:
                raise ValueError(f"the range of {axis} must include 0, or the robot could not halt")
        if not self.swing_height_m[0] <= self.default_swing_height_m <= self.swing_height_m[1]:
            raise ValueError("default_swing_height_m must lie within swing_height_m")
        return self


class Abilities(Schema):
    """The most that a controller can take at one edge. The robot stops short of anything more."""

    step_m: Annotated[float, Field(ge=0.02, le=1)] = 0.25
    drop_m: Annotated[float, Field(ge=0.02, le=1)] = 0.28
    gap_m: Annotated[float, Field(ge=0, le=0.4)] = 0.1


def _around_zero(bounds: tuple[float, float]) -> tuple[float, float]:
    if not -0.8 <= bounds[0] <= 0 <= bounds[1] <= 0.8:
        raise ValueError("must include 0, and lie within -0.8 and 0.8")
    return bounds


_Change = Annotated[Range, AfterValidator(_around_zero)]


class Postures(Schema):
    """How far the robot may be asked to crouch and lean, from its usual posture."""

    height_m: _Change
    roll_rad: _Change
    pitch_rad: _Change


class Channel(Schema):
    """`clip(scale * layer + offset)`. Heights are relative to the base, and an unknown height gives 0."""

    layer: Literal["mean", "top", "unknown", "upper_bound", "age", "filled"]
    """`mean` and `top` are of the lidar's points in the cell, and `unknown` is 1 where none has landed. `upper_bound`
    is the mean, or else the lowest ray that passed over. `age` is the seconds since the cell was seen. `filled` is the
    mean, or else that of the nearest cells within 15 cm, or else the ground underfoot, but never above the upper
    bound."""
    scale: float = 1.0
    offset: float = 0.0
    clip: Range | None = None

    @model_validator(mode="after")
    def _bounded(self) -> "Channel":
        if self.layer == "age" and self.clip is None:
            raise ValueError("an age channel needs a clip, since a cell that was never seen has no age")
        return self


class MapLayout(Schema):
    """A grid that turns with the robot's heading, with x forward and y to the left. It begins at the rear right."""

    cells_x: Annotated[int, Field(ge=1, le=128)]
    cells_y: Annotated[int, Field(ge=1, le=128)]
    cell_m: Positive
    centre_m: tuple[float, float] = (0.0, 0.0)
    """Forward and to the left of the base."""
    fastest: Literal["x", "y"] = "x"
    """The axis that varies fastest in the input."""
    channels_last: bool = False
    """Whether each cell's channels come together."""
    channels: Annotated[list[Channel], Field(min_length=1, max_length=16)]


class Trim(Schema):
    """Adds up the velocity's error at `rate_per_s`, to at most `margin` plus `share` of each axis's command."""

    rate_per_s: Annotated[float, Field(gt=0, le=5)]
    margin: Annotated[float, Field(ge=0, le=0.3)]
    share: Share


_NEEDED_BY = {
    "period_s": ("gait_phase", "leg_phase"),
    "layout": ("map",),
    "phases": ("leg_phase",),
    "values": ("constant",),
}
_ONLY_FOR = {
    "wake_speed": "gait_phase",
    "quickening_s_per_m": "gait_phase",
    "trim": "velocity_command",
    "legs": "foot_contact",
    "wave": "leg_phase",
    "still_value": "leg_phase",
    "restarts": "leg_phase",
    "axes": "velocity_command",
}


class Term(Schema):
    """Its values are `clip(scale * value + offset)`. `scale` and `offset` are one number, or one for each value."""

    model_config = ConfigDict(serialize_by_alias=True)
    term: TermName
    """A policy with `joint_lost` or `joint_failed` also stands the robot up. A lost joint's angle and speed are 0."""
    scale: Numbers = [1.0]
    clip: Range | None = None
    clip_first: bool = False
    """Clips before the scale instead."""
    history: Annotated[int, Field(ge=1, le=MAX_HISTORY)] = 1
    """How many of the latest steps to give."""
    ages: (
        Annotated[list[Annotated[int, Field(ge=0, lt=MAX_HISTORY)]], Field(min_length=1, max_length=MAX_HISTORY)] | None
    ) = None
    """Which steps to give instead, as in [0, 2, 4], where 0 is the newest."""
    point_m: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The point of the base whose velocity `base_lin_vel` gives."""
    period_s: Positive | None = None
    """The time in which a clock goes round once."""
    still_below: NonNegative = 0.0
    """Under a command of this size, `gait_phase` is zero, `leg_phase` is `still_value`, and a trim is cleared."""
    wake_speed: Positive | None = None
    """Lets a standing robot step out of a shove. The clock then stops only between steps, and runs for two more periods
    whenever the body moves faster than this with no command."""
    quickening_s_per_m: Share = 0.0
    """The share by which the clock runs faster for each m/s, commanded or estimated, up to 3 m/s."""
    trim: Trim | None = None
    layout: MapLayout | None = None
    name: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """Under which Python feeds an `external` term its `size` values."""
    external_size: Annotated[int, Field(ge=1, le=100_000, strict=True)] | None = Field(default=None, alias="size")
    offset: Numbers = [0.0]
    values: Annotated[Numbers, Field(min_length=1, max_length=1000)] | None = None
    legs: tuple[str, ...] = LEGS
    """The order of `foot_contact`. The default is FR, FL, RR, RL."""
    phases: Annotated[tuple[Share, ...], Field(min_length=1, max_length=4)] | None = None
    """The share of the period by which each clock of `leg_phase` is ahead, as in [0, 0.5, 0.5, 0] for a trot."""
    wave: Literal["sine", "sawtooth"] = "sine"
    """A sawtooth is the phase itself, from 0 to 1."""
    still_value: float = 0.0
    restarts: bool = False
    """Whether `leg_phase` begins again whenever the robot sets off."""
    axes: Annotated[tuple[Axis, ...], Field(min_length=1, max_length=3)] = AXES
    """Picks and orders the values of `velocity_command`."""
    joint_count: int = Field(default=len(GO2.joints), exclude=True)
    """Its description fills this in."""

    @property
    def size(self) -> int:
        """Of one frame."""
        if self.layout:
            return self.layout.cells_x * self.layout.cells_y * len(self.layout.channels)
        own = dict.fromkeys(OF_EACH_JOINT, self.joint_count) | {
            "foot_contact": len(self.legs),
            "velocity_command": len(self.axes),
        }
        return self.external_size or len(self.values or self.phases or ()) or (_TERM_SIZES | own).get(self.term, 3)

    @property
    def frames(self) -> int:
        return len(self.ages) if self.ages else self.history

    @model_validator(mode="after")
    def _complete(self) -> "Term":
        for key, owners in _NEEDED_BY.items():
            if (getattr(self, key) is None) == (self.term in owners):
                raise ValueError(f"'{key}' is needed for the term {' or '.join(owners)}, and for no other")
        if {self.name is None, self.external_size is None} != {self.term != "external"}:
            raise ValueError("'name' and 'size' are needed for the term external, and for no other")
        for key, owner in _ONLY_FOR.items():
            if getattr(self, key) != Term.model_fields[key].default and self.term != owner:
                raise ValueError(f"'{key}' is only for the term {owner}")
        if self.layout and (self.scale != [1.0] or self.offset != [0.0] or self.clip):
            raise ValueError("a map is scaled and clipped by its channels")
        if self.values and (self.scale != [1.0] or self.offset != [0.0] or self.clip):
            raise ValueError("a constant has only its values")
        if len(self.offset) not in (1, self.size):
            raise ValueError(f"{self.term} has {self.size} values, but {len(self.offset)} offsets")
        if len(self.scale) not in (1, self.size):
            raise ValueError(f"{self.term} has {self.size} values, but {len(self.scale)} scales")
        if self.ages and self.history != 1:
            raise ValueError("give 'history' or 'ages', not both")
        return self


class Input(Schema):
    name: str
    terms: Annotated[list[Term], Field(min_length=1, max_length=64)]
    history_grouping: Literal["term", "frame"] = "term"
    """Whether all the steps of one term come together, or all the terms of one step."""
    history_order: Literal["oldest_first", "newest_first"] = "oldest_first"
    history_start: Literal["first_frame", "zeros"] = "first_frame"
    """What fills the history at the start."""

    @property
    def size(self) -> int:
        return sum(term.size * term.frames for term in self.terms)

    def ages_of(self, term: Term) -> list[int]:
        return term.ages or sorted(range(term.history), reverse=self.history_order == "oldest_first")

    def pieces(self) -> list[tuple[Term, int]]:
        """Each frame of each term, with its age, in the order of the vector."""
        frames = [[(term, age) for age in self.ages_of(term)] for term in self.terms]
        return [
            piece
            for row in (zip(*frames, strict=True) if self.history_grouping == "frame" else frames)
            for piece in row
        ]

    @model_validator(mode="after")
    def _whole_frames(self) -> "Input":
        if self.history_grouping == "frame" and len({term.frames for term in self.terms}) > 1:
            raise ValueError("history by frame needs the same history for every term")
        return self


class Memory(Schema):
    """A recurrent network's state. It is zero whenever the policy starts."""

    input: str
    output: str


def _keys(term: Any) -> dict[str, Any]:
    return term.model_dump() if isinstance(term, Term) else {**term}


class Description(Schema):
    """The defaults here and above are part of the format: a file and its hash both leave them out."""

    stored_as = formats.BUNDLE
    format: Literal[1]
    about: str = ""
    """Free text, which the bundle's hash leaves out."""
    robot: RobotName = "go2"
    period_s: Annotated[float, Field(ge=0.004, le=0.2)]
    action_delay_s: Annotated[float, Field(ge=0.002)]
    joints: list[Joint]
    """In the policy's order. They include all those of the legs."""
    held_joints: list[HeldJoint] = []
    commands: Commands
    abilities: Abilities = Abilities()
    postures: Postures | None = None
    shares_load: bool = False
    inputs: Annotated[list[Input], Field(min_length=1, max_length=16)]
    action_output: str
    memory: list[Memory] = []
    ignored_outputs: list[str] = []
    """The model's outputs that are neither the action nor a memory."""
    fallback: str | None = None

    @property
    def uses_map(self) -> bool:
        return any(term.layout for each in self.inputs for term in each.terms)

    @model_validator(mode="before")
    @classmethod
    def _tell_the_terms(cls, document: Any) -> Any:
        """Where joints can be held, a policy may drive any number, and some of its terms have a value for each."""
        robot = ROBOTS.get(str(document.get("robot")).lower()) if isinstance(document, dict) else None
        if not (robot and robot.hold_gains):
            return document
        try:
            told = {"joint_count": len(document["joints"])}
            inputs = [dict(each) for each in document["inputs"]]
            return document | {
                "inputs": [each | {"terms": [_keys(term) | told for term in each["terms"]]} for each in inputs]
            }
        except (KeyError, TypeError, ValueError):  # the fields' own checks will say what is wrong
            return document

    def externals(self) -> dict[str, int]:
        """The size of each input that must be fed from outside, in the order in which the core takes them."""
        return {term.name: term.size for each in self.inputs for term in each.terms if term.name}

    @model_validator(mode="after")
    def _externals_agree(self) -> "Description":
        sizes = self.externals()
        for term in (term for each in self.inputs for term in each.terms):
            if term.name and term.size != sizes[term.name]:
                raise ValueError(f"the external input '{term.name}' has both {term.size} and {sizes[term.name]} values")
        return self

    @model_validator(mode="after")
    def _fits_the_robot(self) -> "Description":
        robot = ROBOTS[self.robot]
        driven = [joint.name for joint in self.joints]
        names = driven + [joint.name for joint in self.held_joints]
        for name in names:
            if name not in robot.joints:
                other = next((each for each in ROBOTS.values() if name in each.joints), None)
                hint = (
                    f"For a {other.title}, write 'robot: {other.name}'." if other else choices_hint(name, robot.joints)
                )
                raise ValueError(f"joints: the {robot.title} has no '{name}'. {hint}")
        for name in robot.joints:
            if names.count(name) > 1 or (name in robot.leg_joints and name not in driven):
                raise ValueError(
                    f"joints: '{name}' must be listed once, not {names.count(name) * (name in driven)} times"
                )
        for term in (term for each in self.inputs for term in each.terms):
            if term.term == "foot_contact" and sorted(term.legs) != sorted(robot.legs):
                raise ValueError(f"legs must be {', '.join(robot.legs)}, in any order")
            lacks_the_map = term.layout and not robot.has_lidar
            lacks_damage = term.term in ("joint_lost", "joint_failed") and not robot.walks_damaged
            if lacks_the_map or lacks_damage or (term.wake_speed and robot.spec.must_balance):
                raise ValueError(
                    f"a map, a wake_speed and damage are only for the Go2, and the term {term.term} has one"
                )
        if (self.postures or self.shares_load) and robot.spec.must_balance:
            raise ValueError("postures and shares_load are only for a policy of the Go2")
        if self.commands.uneven_speed and not self.uses_map:
            raise ValueError("commands.uneven_speed needs a policy that observes the map")
        if self.action_delay_s > self.period_s:
            raise ValueError("action_delay_s must not be longer than period_s")
        return self
