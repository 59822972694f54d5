"""The `--config` file. `config/defaults.yaml` explains each key."""

import functools
import math
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from go2_deploy import _core
from go2_deploy.base import formats, reading, resources, schemas
from go2_deploy.base.damage import Damage, Declared, joint_set, lost_joints
from go2_deploy.base.schemas import NonNegative, Positive, Range, Schema, Share
from go2_deploy.errors import InputError, choices_hint
from go2_deploy.robots.catalogue import G1, GO2, ROBOTS, Robot
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS, LEGS


def _within(low: float, high: float) -> AfterValidator:
    def check(bounds: tuple[float, float]) -> tuple[float, float]:
        if bounds[0] < low or bounds[1] > high:
            raise ValueError(f"must lie within {low} and {high}")
        return bounds

    return AfterValidator(check)


def _for_each_leg(given: object) -> object:
    if isinstance(given, dict):
        return dict.fromkeys(LEGS, 1.0) | {str(leg).upper(): value for leg, value in given.items()}
    return dict.fromkeys(LEGS, given)


Speed = Annotated[float, Field(ge=0.05, le=10)]
StateTimeout = Annotated[float, Field(ge=0.01, le=5)]
Percent = Annotated[float, Field(ge=0, le=100)]
OdometryScale = Annotated[float, Field(ge=0.7, le=1.4)]
Mounting = Literal["a", "b"]


class Controller(Schema):
    command_timeout_s: Annotated[float, Field(gt=0, le=2)]
    heartbeat_timeout_s: Annotated[float, Field(ge=0.05, le=60)] | None
    max_acceleration: Positive
    max_yaw_acceleration: Positive
    max_speed: Speed
    torque_share: Annotated[float, Field(ge=0.2, le=1)]
    odometry_scale: OdometryScale
    state_timeout_s: StateTimeout
    guardian_timeout_s: Annotated[float, Field(ge=0.03, le=5)]
    inference_timeout_s: Annotated[float, Field(gt=0, le=5)]
    max_tilt_deg: Annotated[float, Field(gt=0, le=90)]
    max_stand_up_tilt_deg: Annotated[float, Field(gt=0, le=45)]
    joint_limit_margin_rad: NonNegative
    joint_limit_time_s: Positive
    torque_time_s: Positive
    warm_c: Positive
    hot_c: Positive
    low_battery_percent: Percent
    empty_battery_percent: Percent
    remote_timeout_s: Annotated[float, Field(gt=0, le=5)]
    require_remote: bool
    map_timeout_s: Positive
    min_map_coverage: Annotated[float, Field(ge=0, le=0.5)]
    degraded_speed: Positive
    ledge_stop: bool
    always_map: bool
    seen_ground_only: bool
    max_drop_height_m: Annotated[float, Field(ge=0.02, le=1)] | None
    blocked_time_s: Annotated[float, Field(ge=0.5, le=60)] | None
    rescue_policy: str
    pose_kp: Annotated[float, Field(ge=10, le=150)]
    pose_kd: Annotated[float, Field(gt=0, le=8)]
    damping_kd: Annotated[float, Field(gt=0, le=8)]
    fallback: str
    auto_get_up: bool
    on_motor_fault: Literal["damp", "limp"]
    damage: Declared | None
    limp_policy: str
    connect_timeout_s: Positive
    shutdown_timeout_s: Annotated[float, Field(ge=0, le=60)]


class Hardware(Schema):
    max_speed: Speed
    state_timeout_s: StateTimeout
    require_remote: bool
    ledge_stop: bool
    seen_ground_only: bool
    odometry_scale: OdometryScale | None
    max_lateness_s: Positive
    mounting: Mounting
    cloud_latency_s: Annotated[float, Field(ge=0, le=1)]
    payload_top_m: Annotated[float, Field(ge=0, le=1)]
    pose_topic: str | None
    pose_of: Literal["base", "lidar"]
    gridmap_topic: str | None
    flight_folder: Path | None
    flight_limit_mb: Annotated[float, Field(ge=50)]


Fault = Literal[
    "stale_state", "frozen_state", "frozen_sensors", "bad_crc", "invalid_state", "tilt", "joint_limit", "torque",
    "motor_error", "motor_lost", "warm", "hot", "low_battery", "empty_battery", "second_writer", "remote_stop",
    "remote_lost", "remote_forward", "lidar_lost", "switcher_silent", "switcher_stuck", "command_timeout",
    "stray_command", "lifted", "remote_stop_l1_x", "remote_select", "remote_start", "remote_backward",
    "remote_left", "remote_right", "remote_turn_left", "remote_turn_right", "remote_stand",
]  # fmt: skip
FAULTS: tuple[str, ...] = get_args(Fault)
"""A fault's place is its number on the wire: only append."""


class ScheduledFault(Schema):
    fault: Fault
    at_s: NonNegative = 0
    duration_s: Positive | None = None


class Start(Schema):
    x_m: float
    y_m: float
    yaw_deg: float


Strength = Annotated[float, Field(ge=0, le=2)]
Delay = Annotated[float, Field(ge=0, le=0.2)]


Motors = Literal["measured", "ideal"]
JointChanges = dict[str, dict[str, float]]
"""By a joint's name or its part's, the values of `JointValues` that are given."""


class JointValues(Schema):
    armature: Annotated[float, Field(ge=0, le=1)] | None = None
    viscous_friction: Annotated[float, Field(ge=0, le=10)] | None = None
    dry_friction: Annotated[float, Field(ge=0, le=20)] | None = None


def _joint_names(given: object) -> object:
    if not isinstance(given, dict):
        return {} if given is None else given
    known = {name.lower(): name for name in (*LEG_PARTS, *JOINTS, *G1.joints)}
    for name in given:
        if str(name).lower() not in known:
            raise ValueError(f"'{name}' is no joint. {choices_hint(str(name), known.values())}")
    named = {known[str(name).lower()]: values for name, values in given.items()}
    if len(named) < len(given):
        raise ValueError("a joint is named twice")
    return named


Joints = Annotated[dict[str, JointValues], BeforeValidator(_joint_names)]


def joint_changes(joints: Joints) -> JointChanges:
    return {name: values.model_dump(exclude_none=True) for name, values in joints.items()}


def _for_each_part(given: object) -> object:
    return _joint_names(given if isinstance(given, dict) else dict.fromkeys(LEG_PARTS, given))


EncoderZeros = Annotated[dict[str, Annotated[float, Field(ge=-0.5, le=0.5)]], BeforeValidator(_for_each_part)]
Degrees = Annotated[float, Field(ge=-30, le=30)]
Offset = Annotated[float, Field(ge=-1, le=1)]
Length = Annotated[float, Field(ge=0.01, le=2)]


class Tilt(Schema):
    roll: Degrees = 0
    pitch: Degrees = 0
    yaw: Degrees = 0

    def radians(self) -> list[float]:
        return [math.radians(each) for each in (self.roll, self.pitch, self.yaw)]


class Payload(Schema):
    mass_kg: Annotated[float, Field(ge=0, le=50)]
    position_m: tuple[Offset, Offset, Offset] = (0.0, 0.0, 0.1)
    """Of its centre, in the base's frame."""
    size_m: tuple[Length, Length, Length] = (0.2, 0.15, 0.08)


def _not_a_mass(given: object) -> object:
    if isinstance(given, int | float):
        raise ValueError(f"expected a box, as {{mass_kg: {given}}}. A bare mass is payload_kg")
    return given


def _named_robot(given: Path) -> Robot | None:
    return None if given.is_file() else ROBOTS.get(str(given).lower())


def robot_beside(document: Path, given: Path) -> Path:
    """A robot that a file names: a built-in one's name, or a path from that file's folder."""
    path = document.parent / reading.at_home(given)
    return given if _named_robot(given) and not path.is_file() else path


class Sim(Schema):
    engine: Literal["mujoco", "physx"]
    physx_solver: Literal["pgs", "tgs"] | None
    robot: Path | None
    training_model: bool
    fleet: bool | None
    motors: Motors
    joints: Joints
    heading_drift_deg_per_min: Annotated[float, Field(ge=-600, le=600)] | None
    start: Start
    sensor_noise: Annotated[float, Field(ge=0, le=20)]
    payload: Annotated[Payload, BeforeValidator(_not_a_mass)] | None
    payload_kg: Annotated[float, Field(ge=0, le=50)] | None
    motor_strength: Annotated[dict[Literal["FR", "FL", "RR", "RL"], Strength], BeforeValidator(_for_each_leg)] | None
    encoder_zeros_rad: EncoderZeros | None
    imu_tilt_deg: Tilt | None
    backlash_rad: Annotated[float, Field(ge=0, le=0.1)] | None
    flex_rad_per_nm: Annotated[float, Field(ge=0, le=0.005)] | None
    lying_calf_rad: Annotated[float, Field(ge=-3, le=-2.65)] | None
    start_temperature_c: Annotated[float, Field(ge=1, le=120)] | None
    command_delay_s: Delay | None
    delay_jitter_s: Delay | None
    state_delay_s: Delay
    packet_loss: Share
    foot_friction: Positive | None
    foot_torsion_m: Share | None
    foot_rolling_m: Share | None
    joint_friction_nm: NonNegative | None
    time_step_s: Annotated[float, Field(ge=0.0001, le=0.005)] | None
    contact_cone: Literal["elliptic", "pyramidal"] | None
    contact_time_s: Annotated[float, Field(ge=0.0002, le=0.1)] | None
    damage: Damage
    hung: bool
    battery_percent: Percent
    swap_battery: bool
    faults: list[ScheduledFault]

    @property
    def named_robot(self) -> Robot | None:
        """The built-in one that `robot` names."""
        return _named_robot(self.robot) if self.robot else None

    @property
    def robot_file(self) -> Path | None:
        return None if self.named_robot else self.robot

    @property
    def carried_kg(self) -> float:
        return (self.payload_kg or 0) + (self.payload.mass_kg if self.payload else 0)


RAW_STEPS_PER_SWEEP = 3


class Lidar(Schema):
    point_share: Annotated[Range, _within(0, 1)]
    frame_rate_hz: Annotated[Range, _within(1, 50)]
    latency_s: Annotated[Range, _within(0, 5)]
    dropped_share: Annotated[Range, _within(0, 1)]
    outage_s: Annotated[Range, _within(0, 3600)]
    outage_every_s: Positive
    range_noise_m: Annotated[Range, _within(0, 0.5)]
    range_m: Annotated[float, Field(ge=4, le=100)]
    mounting: Mounting
    tilt_deg: Tilt | None
    shift_m: tuple[Offset, Offset, Offset] | None
    drift_per_m: Share
    right_half_invalid: bool
    height_offset_m: Annotated[float, Field(ge=-1, le=1)]
    frozen_after_m: NonNegative | None
    lost_after_m: NonNegative | None

    def raw_fields(self) -> dict[str, Any]:
        """For clouds as the sensor sends them, whose points are cast from many poses, so that they need de-skewing."""
        return self.fields() | {"sweep_s": RAW_STEPS_PER_SWEEP * _core.STEP_S}

    def fields(self) -> dict[str, Any]:
        """For `_sim.L1Settings`."""
        given = self.model_dump(exclude_none=True, exclude={"tilt_deg", "shift_m"})
        given["mounting"] = _core.Mounting[self.mounting]
        turn = _core.Quat.from_angles(*(self.tilt_deg or Tilt()).radians())
        given["misplaced"] = _core.Pose(_core.Vec3(*self.shift_m or ()), turn)
        return {name: _core.Interval(*value) if isinstance(value, tuple) else value for name, value in given.items()}


_ONLY_OF_A_GO2 = (
    "damage",
    "training_model",
    "hung",
    "fleet",
    "flex_rad_per_nm",
    "lying_calf_rad",
    "start_temperature_c",
)
_STRICTER = (
    ("max_speed", min),
    ("state_timeout_s", min),
    ("require_remote", max),
    ("ledge_stop", max),
    ("seen_ground_only", max),
)


class Settings(Schema):
    format: Literal[1]
    realtime_priority: Annotated[int, Field(ge=0, le=90)]
    controller: Controller
    hardware: Hardware
    sim: Sim
    lidar: Lidar

    def changed(self, changes: dict[str, Any], source: Path | str = "settings") -> "Settings":
        return schemas.validate(Settings, schemas.merged(self.model_dump(), changes), source)

    def core(self) -> _core.CoreSettings:
        """Unless the operator declares the damage, it is the parts that the simulated robot has lost."""
        controller, declared = self.controller, self.controller.damage
        return _core.CoreSettings(
            **controller.model_dump(include=set(_core.CoreSettings.__match_args__), exclude_none=True)
            | {"blocked_time_s": controller.blocked_time_s or 0},
            limp_on_motor_fault=controller.on_motor_fault == "limp",
            lost_joints=joint_set(lost_joints(self.sim.damage if declared is None else declared)),
            dead_joints=joint_set(JOINTS.index(name) for name in declared or () if name in JOINTS),
        )

    def for_robot(self, robot: Robot) -> "Settings":
        """With that robot's built-in model, unless they name a model already."""
        return self if robot is GO2 or self.sim.robot else self.changed({"sim": {"robot": robot.name}})

    def require_fit(self, robot: Robot) -> None:
        """Refuses what only another robot has."""
        sim, controller = self.sim, self.controller
        own = (*robot.joints, *(LEG_PARTS if robot is GO2 else ()))
        unfit = {f"sim.joints.{name}": True for name in sim.joints if name not in own}
        unfit |= {f"sim.encoder_zeros_rad.{name}": True for name in sim.encoder_zeros_rad or () if name not in own}
        if robot is not GO2:
            unfit |= {f"sim.{key}": bool(getattr(sim, key)) for key in _ONLY_OF_A_GO2}
            unfit |= {
                f"controller.{key}": bool(getattr(controller, key))
                for key in ("damage", "auto_get_up", "always_map", "seen_ground_only")
            }
            unfit |= {
                "sim.motor_strength by leg": len(set((sim.motor_strength or {}).values())) > 1,
                "controller.odometry_scale": controller.odometry_scale != 1,
                "controller.on_motor_fault": controller.on_motor_fault == "limp",
                "controller.rescue_policy": controller.rescue_policy
                not in (_defaults().controller.rescue_policy, "none"),
                "lidar": self.lidar != _defaults().lidar,
            }
        if keys := [key for key, given in unfit.items() if given]:
            raise InputError(f"The {robot.title} has no use for the settings {', '.join(keys)}")

    def on_hardware(self) -> "Settings":
        """Of each limit that both `controller` and `hardware` have, the stricter one holds."""
        both = {
            key: stricter(getattr(self.controller, key), getattr(self.hardware, key)) for key, stricter in _STRICTER
        }
        fixed: dict[str, Any] = {"auto_get_up": False, "always_map": True, "damage": self.controller.damage or {}}
        fixed["odometry_scale"] = self.hardware.odometry_scale or self.controller.odometry_scale
        return self.changed({"controller": both | fixed})

    def of_a_real_robot(self) -> "Settings":
        """For a robot that is simulated with `--like-hardware`."""
        return self.changed({"sim": {"fleet": True}}) if self.sim.fleet is None else self

    def overruled_on_hardware(self) -> list[str]:
        """A sentence for each limit that the user has set, and that the other section's is stricter than."""
        defaults, held = load_settings(), self.on_hardware().controller
        return [
            f"{section}.{key} is {given}, but the stricter {other}.{key} of {getattr(held, key)} holds"
            for section, other in (("controller", "hardware"), ("hardware", "controller"))
            for key, _ in _STRICTER
            if (given := getattr(getattr(self, section), key))
            not in (getattr(held, key), getattr(getattr(defaults, section), key))
        ]


@functools.cache
def _defaults() -> Settings:
    return schemas.load(Settings, resources.CONFIG_DIR / "defaults.yaml")


def load_settings(config: Path | dict[str, Any] | None = None, robot: Path | None = None) -> Settings:
    """The defaults, with a file's or a dict's changes, and then the `--robot` flag's."""
    settings = _defaults().model_copy(deep=True)
    if config:
        path, given = (Path("config"), config) if isinstance(config, dict) else (config, reading.read_yaml(config))
        # A section whose keys are all commented out changes nothing.
        changes = formats.SETTINGS.upgraded(given, path)
        settings = settings.changed(
            {k: v for k, v in changes.items() if v is not None or k not in Settings.model_fields}, path
        )
        if folder := settings.hardware.flight_folder:
            settings = settings.changed({"hardware": {"flight_folder": path.parent / reading.at_home(folder)}})
        if settings.sim.robot and not robot:
            robot = robot_beside(path, settings.sim.robot)
    return settings.changed({"sim": {"robot": robot}}) if robot else settings
