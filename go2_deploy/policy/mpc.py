"""The `deploy.yaml` of a model-based controller, and the core's struct for it. See docs/policies.md."""

import math
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from go2_deploy import _core
from go2_deploy.base import formats
from go2_deploy.base.libraries import daqp_library
from go2_deploy.base.schemas import NonNegative, Positive, Range, Schema, Share
from go2_deploy.errors import choices_hint
from go2_deploy.policy.description import Abilities, Commands, Input, Postures
from go2_deploy.policy.for_core import command_ranges, posture_ranges
from go2_deploy.policy.poses import out_of_range
from go2_deploy.robots.catalogue import ROBOTS, RobotName

_Weights = tuple[NonNegative, NonNegative, NonNegative]
_Phase = Annotated[float, Field(ge=-1, le=1)]
_MOST_PERIODS = 2
"""The core looks no further ahead than this, for each foot."""


class Gait(Schema):
    name: str
    period_s: Annotated[float, Field(ge=0.2, le=3)]
    stance_share: Annotated[float, Field(ge=0.5, le=0.9)]
    """The share of the period for which each foot stands."""
    lifts_at: dict[str, _Phase]
    """The share of the period at which each foot lifts."""
    up_to_speed: Positive | None = None
    """Above this speed, the next gait takes over."""


class Stepping(Schema):
    velocity_gain_s: Annotated[float, Field(ge=0, le=1)]
    """How much farther a foot steps for each m/s that the body is too fast. Too much rocks the robot."""
    reach_m: Annotated[float, Field(gt=0, le=1)]
    """The farthest step from under the hip."""
    narrowest_m: Annotated[float, Field(ge=0, le=0.5)]
    """The least distance between a left and a right foot."""
    shift_m: Annotated[float, Field(ge=0, le=1)]
    """How far the plan may move a foothold. A G1 that may move it far overreaches after a push."""
    wake_m: tuple[Positive, Positive]
    """A standing robot steps once it would come to rest this far from the middle of its feet, forward and sideways."""
    lead_s: Annotated[float, Field(ge=0.03, le=2)]
    """The time to shift its weight before the first step."""
    stretch_s_per_m: Annotated[float, Field(ge=0, le=10)]
    """How much longer a stride takes for each metre of a step's height."""
    slope_share: Share
    """The share of the ground's slope that the body follows."""
    acceleration: Positive
    """How fast it takes up a new command, in m/s²."""
    longest_leg_m: Annotated[float, Field(ge=0.2, le=1)]
    """No leg is stretched beyond this."""
    stair_speed: Positive | None = None
    """The speed to which it slows on a flight of stairs that the map shows."""


class StateWeights(Schema):
    """The cost of an error in each, along x, y and z."""

    position: _Weights
    angle: _Weights
    velocity: _Weights
    spin: _Weights


class Planning(Schema):
    horizon_s: Annotated[float, Field(ge=0.1, le=3)]
    """How far it looks ahead."""
    stages: Annotated[int, Field(ge=3, le=_core.MAX_STAGES)]
    """The pieces of that horizon. The time of a solve grows quickly with them."""
    weights: StateWeights
    force_weight: Positive
    """The cost of uneven forces, in units of the robot's weight. More is softer."""
    moment_weight: Positive | None = None
    """The cost of a flat sole's moments."""
    shift_weight: Positive | None = None
    """The cost of moving a foothold."""
    friction: Annotated[float, Field(gt=0, le=2)]
    """The friction that it counts on. Keep it under the ground's."""
    force_n: Range
    """The least and the most force of a standing foot."""
    sole_share: Share | None = None
    """The share of a flat sole within which its centre of pressure stays."""


class Tracking(Schema):
    swing_stiffness: Positive
    """With `swing_damping`, the spring on a swinging foot, in N/m and N s/m."""
    swing_damping: NonNegative
    sole_stiffness: NonNegative | None = None
    """With `sole_damping`, the same for a flat sole's angle."""
    sole_damping: NonNegative | None = None
    trunk_stiffness: NonNegative
    """With `trunk_damping`, the feedback on the trunk's angles between two plans."""
    trunk_damping: NonNegative
    stance_kd: Annotated[float, Field(ge=0, le=20)]
    """The damping of a standing leg's motors."""
    adaptation_s: Annotated[float, Field(ge=0.05)]
    """The time in which it learns an unknown load. If it is short, a push is taken for a load."""
    leash_m: Annotated[float, Field(ge=0, le=0.3)]
    """How much lost ground it tries to make up."""


class JointModel(Schema):
    """`stand_rad`, `kp` and `kd` hold a pose. The armature and the frictions are what `go2 identify` measures."""

    stand_rad: Annotated[float, Field(ge=-3, le=4.6)] = 0.0
    kp: Annotated[float, Field(ge=1, le=500)] = 40.0
    kd: Annotated[float, Field(ge=0, le=20)] = 1.0
    armature: Annotated[float, Field(ge=0, le=1)] = 0.0
    viscous_friction: Annotated[float, Field(ge=0, le=10)] = 0.0
    dry_friction: Annotated[float, Field(ge=0, le=20)] = 0.0
    torque_limit_nm: Positive | None = None


_OF_SOLES = ("planning.moment_weight", "planning.sole_share", "tracking.sole_stiffness", "tracking.sole_damping")


class MpcDescription(Schema):
    stored_as = formats.BUNDLE
    inputs: ClassVar[list[Input]] = []
    fallback: ClassVar[None] = None

    format: Literal[1]
    controller: Literal["mpc"]
    about: str = ""
    robot: RobotName = "go2"
    period_s: Annotated[float, Field(ge=0.004, le=0.02)]
    """The time between two plans."""
    plan_delay_s: Annotated[float, Field(ge=0.002)]
    """The time from a problem until its plan is followed, in trials and live alike. Raise it if plans come late."""
    uses_map: bool
    height_m: Annotated[float, Field(ge=0.1, le=1)]
    """The base's height over the feet."""
    commands: Commands
    abilities: Abilities = Abilities()
    postures: Postures
    gaits: Annotated[list[Gait], Field(min_length=1, max_length=8)]
    stepping: Stepping
    planning: Planning
    tracking: Tracking
    joints: dict[str, JointModel]
    """By any part of a joint's name. A later entry outranks an earlier one, key by key."""

    def externals(self) -> dict[str, int]:
        return {}

    def _value(self, key: str) -> object:
        section, name = key.split(".")
        return getattr(getattr(self, section), name)

    @model_validator(mode="after")
    def _fits_the_robot(self) -> "MpcDescription":
        robot = ROBOTS[self.robot]
        for part in self.joints:
            if not any(part.lower() in name.lower() for name in robot.joints):
                raise ValueError(
                    f"joints: no joint of the {robot.title} has '{part}' in its name. "
                    f"{choices_hint(part, robot.joints)}"
                )
        for gait in self.gaits:
            if sorted(leg.lower() for leg in gait.lifts_at) != sorted(leg.lower() for leg in robot.legs):
                raise ValueError(f"gaits: '{gait.name}' must give lifts_at for each of {', '.join(robot.legs)}")
        flat = robot.spec.skeleton.foot.half_length_m > 0
        for key in _OF_SOLES:
            if (self._value(key) is None) == flat:
                raise ValueError(
                    f"{key} is for flat soles, so the {robot.title} {'needs it' if flat else 'takes none'}"
                )
        if self.uses_map and robot.spec.must_balance:
            raise ValueError(f"uses_map: the {robot.title} has no map")
        return self

    @model_validator(mode="after")
    def _hangs_together(self) -> "MpcDescription":
        speeds = [gait.up_to_speed or math.inf for gait in self.gaits]
        if speeds[-1] != math.inf or any(slower >= faster for slower, faster in pairwise(speeds)):
            raise ValueError("gaits: each but the last needs an up_to_speed, and the slowest comes first")
        if self.planning.horizon_s > _MOST_PERIODS * min(gait.period_s for gait in self.gaits):
            raise ValueError(f"planning.horizon_s must not be longer than {_MOST_PERIODS} periods of any gait")
        if (self.planning.shift_weight is None) == (self.stepping.shift_m > 0):
            raise ValueError("planning.shift_weight is needed if stepping.shift_m is above 0, and not otherwise")
        if self.plan_delay_s > self.period_s:
            raise ValueError("plan_delay_s must not be longer than period_s")
        if self.planning.force_n[0] < 0:
            raise ValueError("planning.force_n: a foot cannot pull")
        if self.commands.swing_height_m[0] <= 0:
            raise ValueError("commands.swing_height_m must be above 0, or the feet would drag")
        if not self.uses_map and (
            self.commands.uneven_speed or self.stepping.stretch_s_per_m or self.stepping.stair_speed
        ):
            raise ValueError("commands.uneven_speed, stepping.stretch_s_per_m and stepping.stair_speed need uses_map")
        return self


def _given(section: Schema, **replaced: object) -> dict[str, Any]:
    return {name: value for name, value in section if value is not None} | replaced


def _joint(description: MpcDescription, name: str) -> _core.JointModel:
    values = JointModel().model_dump(exclude_none=True)
    for part, entry in description.joints.items():
        if part.lower() in name.lower():
            values |= entry.model_dump(exclude_unset=True, exclude_none=True)
    return _core.JointModel(**values)


def impossible_pose(description: MpcDescription) -> str | None:
    """Why the robot cannot stand as it says. The schema allows such a pose, so that a recording of one opens."""
    robot = ROBOTS[description.robot]
    faults = out_of_range(robot, {name: _joint(description, name).stand_rad for name in robot.joints})
    if faults:
        return f"joints: by its stand_rad, {faults[0]}"
    reach_m = description.stepping.longest_leg_m
    if description.height_m > reach_m:
        return (
            f"height_m: the legs do not reach {description.height_m:g} m, since stepping.longest_leg_m is {reach_m:g}"
        )
    if description.height_m + description.postures.height_m[0] <= 0:
        return "postures.height_m: its lowest would put the base below the feet"
    return None


def _gaits(description: MpcDescription) -> list[_core.GaitSpec]:
    specs: list[_core.GaitSpec] = []
    for gait in description.gaits:
        lifts_at = {leg.lower(): phase for leg, phase in gait.lifts_at.items()}
        phases = [lifts_at[leg.lower()] for leg in ROBOTS[description.robot].legs]
        if specs:  # a change of gait moves each foot's phase the short way round
            phases = [last + math.remainder(new - last, 1) for new, last in zip(phases, specs[-1].phases, strict=False)]
        specs.append(
            _core.GaitSpec(gait.period_s, gait.stance_share, gait.up_to_speed or math.inf, [*phases, 0, 0][:4])
        )
    return specs


def mpc_spec(description: MpcDescription) -> _core.MpcSpec:
    planning = description.planning
    stepping = description.stepping
    weights = _core.TrunkState(**{name: _core.Vec3(*values) for name, values in planning.weights})
    return _core.MpcSpec(
        **description.model_dump(include={"period_s", "plan_delay_s", "height_m", "uses_map"}),
        commands=command_ranges(description.commands),
        postures=posture_ranges(description.postures),
        gaits=_gaits(description),
        stepping=_core.SteppingSpec(**_given(stepping, wake_m=_core.Vec3(*stepping.wake_m))),
        planning=_core.PlanningSpec(**_given(planning, weights=weights, force_n=_core.Interval(*planning.force_n))),
        tracking=_core.TrackingSpec(**_given(description.tracking)),
        joints=[_joint(description, name) for name in ROBOTS[description.robot].joints],
        abilities=_core.Abilities(**description.abilities.model_dump()),
        solver_library=daqp_library(),
    )
