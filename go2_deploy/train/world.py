"""A recipe's world: what the robots practise, how they differ, and what they are rewarded for."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from go2_deploy.base.schemas import NonNegative, Positive, Range, Schema, Share
from go2_deploy.base.settings.sim import Joints, joint_changes
from go2_deploy.errors import choices_hint
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS, LEGS, JointChanges, Motors
from go2_deploy.train.env import rewards

TerrainKind = Literal["flat", "stairs", "descents", "ramps", "rough", "obstacles", "gaps", "slots"]
Drive = Literal["forward", "backward", "sideways", "free"]
Level = Annotated[float, Field(ge=0, le=2)]


def is_scene_file(terrain: str) -> bool:
    return Path(terrain).suffix.lower() in (".xml", ".yaml", ".yml")


def _terrain(given: str) -> str:
    if not (is_scene_file(given) or given.lower() in get_args(TerrainKind)):
        raise ValueError(f"'{given}' is no terrain. {choices_hint(given, get_args(TerrainKind))}, or a scene file")
    return given if is_scene_file(given) else given.lower()


class Task(Schema):
    """What a share of the robots practise. Each robot has a curriculum level of its own."""

    name: str = ""
    """Its key under `tasks`."""
    terrain: Annotated[str, AfterValidator(_terrain)]
    """`flat`, `stairs`, `descents` (stairs that only go down), `ramps`, `rough`, `obstacles`, `gaps` or `slots`
    (gaps that just take a foot). It may also be your own scene file of fixed boxes along +x, relative to the recipe."""
    drive: Drive
    """`forward`, `backward` or `sideways` along the course, or `free` for random commands."""
    share: Positive = 1.0
    """Its share of the robots, relative to the other tasks'."""
    min_level: Level = 0.0
    """The lowest level. On stairs, 0 to 1 is a rise of 4 to 26 cm. On `gaps` it is a width of up to 6 to 25 cm."""
    max_level: Level = 1.0
    """The highest level, which may be up to 2. Beyond 1, only the terrain gets harder."""
    min_push_m_s: NonNegative = 0.0
    """The softest push at level 1. At level 0 the pushes are a fifth as hard."""
    max_push_m_s: NonNegative = 0.5
    """The hardest push at level 1."""
    push_every_s: Positive = 5.0
    """The mean time between pushes."""
    stop_share: Share = 0.25
    """The share of new commands that are a stop."""
    stop_s: Range = (1.0, 2.5)
    """The range of the stops' lengths."""
    max_speed: Positive | None = None
    """The fastest command, in m/s. It is usually 1.2, or 0.8 backward and 0.5 sideways. A higher one is reached as the
    level rises."""
    damage: Literal["no_calf", "no_leg", "dead", "locked", "weak"] | None = None
    """`no_calf`, `no_leg`, `dead`, `locked` or `weak`, which strikes a leg or a motor at random. A motor usually fails
    in mid-episode. A damaged leg is not held to the gait."""

    @model_validator(mode="after")
    def _ranges_rise(self) -> "Task":
        for name in ("level", "push_m_s"):
            if getattr(self, f"min_{name}") > getattr(self, f"max_{name}"):
                raise ValueError(f"min_{name} is above max_{name}")
        if self.stop_s[0] < 0:
            raise ValueError("stop_s is negative")
        return self


def _within(least: float, most: float) -> AfterValidator:
    def check(given: Any) -> Any:
        for low, high in given if isinstance(given, list) else [given]:
            if low < least or high > most:
                raise ValueError(f"must lie within {least:g} and {most:g}")
        return given

    return AfterValidator(check)


def _for_each(count: int, what: str) -> BeforeValidator:
    """One range serves for all."""

    def listed(given: Any) -> Any:
        nested = isinstance(given, (list, tuple)) and all(isinstance(each, (list, tuple)) for each in given)
        if nested and len(given) not in (1, count):
            raise ValueError(f"give one range, or one for each of the {count} {what}")
        return given if nested else [given]

    return BeforeValidator(listed)


class JointRanges(Schema):
    armature: Annotated[Range, _within(0, 1)] | None = None
    viscous_friction: Annotated[Range, _within(0, 10)] | None = None
    dry_friction: Annotated[Range, _within(0, 20)] | None = None


def _of_known_joints(ranges: dict[str, JointRanges]) -> dict[str, JointRanges]:
    known = (*LEG_PARTS, *JOINTS)
    for name in ranges:
        if name not in known:
            raise ValueError(f"'{name}' is no joint. {choices_hint(name, known)}")
    return ranges


_NONE = [(0.0, 0.0)]


class Randomisation(Schema):
    """Domain randomisation. Each episode draws its robot from these ranges."""

    friction: Annotated[Range, _within(0, 10)] = (0.35, 1.25)
    """The feet's sliding friction."""
    spin_friction_share: Share = 0.7
    """The share of robots whose feet also have torsional and rolling friction."""
    spin_friction_scale: Annotated[Range, _within(0, 100)] = (0.3, 1.3)
    """The factor on those two frictions."""
    elliptic_cone_share: Share = 0.0
    """The share of robots on the trials' contact model, which is slower."""
    payload_kg: Annotated[Range, _within(-6, 50)] = (-1.0, 5.5)
    """The mass that is added to the trunk. Without `payload_at_m`, light ones are the more common."""
    payload_at_m: Annotated[list[Range], _for_each(3, "axes"), _within(-1, 1)] | None = None
    """Where the payload's centre is, as ranges of x, y and z in the base's frame. Nothing collides with it."""
    centre_of_mass_shift_m: NonNegative = 0.025
    """The most by which the trunk's centre of mass is off, along each axis."""
    motor_strength: Annotated[Range, _within(0, 10)] = (0.78, 1.12)
    """The factor on all of a robot's torques. Each motor differs by 5 % more."""
    leg_strength: Annotated[list[Range], _for_each(len(LEGS), "legs"), _within(0, 3)] = [(1.0, 1.0)]
    """A further factor for each leg: one range, or one each for FR, FL, RR and RL."""
    joint_friction_nm: Annotated[Range, _within(0, 20)] = (0.0, 0.35)
    """The dry friction of ideal motors."""
    joint_scale: Range = (0.5, 1.6)
    """With measured motors, the factor on each robot's armature, and likewise on its viscous and its dry friction."""
    stiff_share: Share = 0.0
    """The share of robots whose hips and thighs have as much dry friction as their knees."""
    joints: Joints | Path = {}
    """What `joint_scale` is centred on: as `sim.joints`, or a settings file such as `go2 identify` writes."""
    joint_ranges: Annotated[dict[str, JointRanges], AfterValidator(_of_known_joints)] = {}
    """Ranges of `armature`, `viscous_friction` and `dry_friction` in place of `joint_scale`, under `hip`, `thigh`,
    `calf` or a joint's name."""
    extra_delay_shares: tuple[Share, Share, Share] = (0.65, 0.23, 0.12)
    """The shares of episodes with 0, 10 and 20 ms of latency on top of the bundle's."""
    delay_s: Annotated[Range, _within(0, 0.2)] | None = None
    """That latency as a range, in place of those shares."""
    delay_jitter_s: Annotated[Range, _within(0, 0.05)] = (0.0, 0.0)
    """The most by which each action is later still."""
    encoder_zero_rad: Annotated[list[Range], _for_each(len(JOINTS), "joints"), _within(-1, 1)] = _NONE
    """What an encoder adds to its joint's angle: one range, or twelve in SDK2's order."""
    backlash_rad: Annotated[Range, _within(0, 0.2)] = (0.0, 0.0)
    """The play between a motor and its joint."""
    flex_rad_per_nm: Annotated[Range, _within(0, 0.01)] = (0.0, 0.0)
    """How far a joint gives under the ground's force, unseen by its encoder."""
    imu_tilt_deg: Annotated[list[Range], _for_each(2, "axes"), _within(-30, 30)] = _NONE
    """How the IMU is tilted in the trunk: one range, or one each for roll and pitch."""
    lidar_tilt_deg: Annotated[list[Range], _for_each(3, "axes"), _within(-30, 30)] = _NONE
    """How the lidar is turned from its place: one range, or one each for roll, pitch and yaw."""
    lidar_shift_m: Annotated[list[Range], _for_each(3, "axes"), _within(-0.3, 0.3)] = _NONE
    """How the lidar is moved from its place: one range, or one each for x, y and z."""
    sensor_noise: NonNegative = 1.0
    """The factor on the sensors' noise."""
    no_map_share: Share = 0.08
    """The share of episodes with no map."""
    map_drift_per_m: Share = 0.03
    """The map's drift for each metre walked. It stands for the estimator's drift as well as the emulator's."""
    map_offset_m: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Half of the episodes have a map that is too high or too low, by up to this much."""


def _with_defaults(weights: dict[str, float]) -> dict[str, float]:
    for name in weights:
        if name not in rewards.TERMS and name not in rewards.OWN.own():
            raise ValueError(f"the reward '{name}' is not known. {rewards.OWN.hint(name)}")
    return {name: term.weight for name, term in rewards.TERMS.items()} | weights


class World(Schema):
    tasks: Annotated[list[Task], Field(min_length=1)]
    """What the robots practise, by name."""
    follow_failures: Share = 0.5
    """The share of the robots that go to the tasks that fail most. The rest keep to the tasks' own shares."""
    motors: Motors = "measured"
    """`measured` or `ideal`, as the setting `sim.motors`. Training leaves out the sensors' steps and the heat."""
    fleet: bool = False
    """Sets the ranges of `randomise` to those of real Go2s. Ranges that you state beside it, or later, still hold."""
    twin: Path | None = None
    """A settings file that describes your robot. The ranges then lie around what it states, and are the fleet's for the
    rest."""
    episode_s: Positive = 9.0
    """The length of an episode."""
    recovery_s: NonNegative = 0.0
    """For this long after a push of over 1 m/s, staying level and slowing down count instead of the gait's style."""
    wake_speed: Positive | None = None
    """A push beyond this speed starts the gait clock, so that a standing robot can step."""
    randomise: Randomisation = Randomisation()
    """How the robots differ."""
    rewards: Annotated[dict[str, float], AfterValidator(_with_defaults)] = Field({}, validate_default=True)
    """The weight of each reward, or of your own. The sum is clipped at zero."""

    @property
    def joint_changes(self) -> JointChanges:
        """`load_recipe` has put a file's values in place of its name."""
        return joint_changes(self.randomise.joints) if isinstance(self.randomise.joints, dict) else {}
