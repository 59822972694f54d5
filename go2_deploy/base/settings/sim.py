"""The settings of the simulated robot."""

import math
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from go2_deploy.base import reading
from go2_deploy.base.damage import Damage
from go2_deploy.base.schemas import NonNegative, Positive, Schema, Share
from go2_deploy.base.settings.section import PROCESSES, SIMULATED, Percent, Place, Section
from go2_deploy.errors import choices_hint
from go2_deploy.robots.catalogue import G1, ROBOTS, Robot
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS, LEGS, JointChanges, Motors


def _for_each_leg(given: object) -> object:
    if isinstance(given, dict):
        return dict.fromkeys(LEGS, 1.0) | {str(leg).upper(): value for leg, value in given.items()}
    return dict.fromkeys(LEGS, given)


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
    x_m: float = 0.0
    y_m: float = 0.0
    yaw_deg: float = 0.0


Strength = Annotated[float, Field(ge=0, le=2)]
Delay = Annotated[float, Field(ge=0, le=0.2)]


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


_ANY_SIMULATOR = SIMULATED | Place.external_sim
_IN_LOCKSTEP = SIMULATED & ~PROCESSES
_LIVE = SIMULATED & PROCESSES


class Sim(Section):
    """The simulated robot. The fleet draws each flaw that is null. Without the fleet, null is no flaw."""

    usual_place = SIMULATED

    engine: Annotated[Literal["mujoco", "physx"], _IN_LOCKSTEP] = "mujoco"
    """Or physx, an extra, for lockstep trials of the Go2."""
    physx_solver: Annotated[Literal["pgs", "tgs"] | None, _IN_LOCKSTEP] = None
    """Either pgs, which null means too, or tgs as in Isaac Lab."""
    robot: Annotated[Path | None, _ANY_SIMULATOR] = None
    """Your own MJCF, relative to this file. With null, it is the built-in one."""
    training_model: Annotated[bool, _ANY_SIMULATOR] = False
    """The built-in Go2, as training simplifies it."""
    fleet: bool | None = None
    """Each seed's robot is drawn from the range of real Go2s. With null, it is under --like-hardware."""
    motors: Motors = "measured"
    """A real Go2's torque-speed curve, joints, sensor steps and assumed heat, or else `ideal`."""
    joints: Joints = {}
    """As {calf: {armature: 0.05}, FL_hip_joint: {viscous_friction: 0.2, dry_friction: 0.3}}."""
    heading_drift_deg_per_min: Annotated[float, Field(ge=-600, le=600)] | None = None
    """Of the IMU, to the left. With null, it is an assumed 0.5, or 0 with ideal motors."""
    start: Start = Start()
    """Trials scatter their start about this."""
    sensor_noise: Annotated[float, Field(ge=0, le=20)] = 1.0
    """1 is about the real robot's noise and bias, and 0 is ideal."""
    payload: Annotated[Payload, BeforeValidator(_not_a_mass)] | None = None
    """A box that collides, as {mass_kg: 3, position_m: [0, 0, 0.1], size_m: [0.2, 0.15, 0.08]}."""
    payload_kg: Annotated[float, Field(ge=0, le=50)] | None = None
    """A mass that touches nothing, 10 cm above the base's origin. The fleet then adds no box."""
    motor_strength: (
        Annotated[dict[Literal["FR", "FL", "RR", "RL"], Strength], BeforeValidator(_for_each_leg)] | None
    ) = None
    """The share of the commanded torque, for all or by leg, as {FL: 0.7}."""
    encoder_zeros_rad: EncoderZeros | None = None
    """What the joints read too much, as {thigh: 0.05, FL_calf_joint: -0.03}."""
    imu_tilt_deg: Tilt | None = None
    """As {roll: 1, pitch: -2}."""
    backlash_rad: Annotated[float, Field(ge=0, le=0.1)] | None = None
    """The play in each gear."""
    flex_rad_per_nm: Annotated[float, Field(ge=0, le=0.005)] | None = None
    """How far a joint gives under the ground's force. With null, it is 0.002, or 0 with ideal motors."""
    lying_calf_rad: Annotated[float, Field(ge=-3, le=-2.65)] | None = None
    """The calves fold to this reading, and start there. With null, the model keeps its stops."""
    start_temperature_c: Annotated[float, Field(ge=1, le=120)] | None = None
    """Of each motor. With null, it is the air's 32."""
    command_delay_s: Delay | None = None
    """The latency of LowCmd."""
    delay_jitter_s: Delay | None = None
    """Each command is up to this much later still."""
    state_delay_s: Delay = 0
    """The latency of LowState."""
    packet_loss: Share = 0
    """The share of LowCmd and of LowState that is lost."""
    foot_friction: Positive | None = None
    """Here and in the next six, null keeps the model's own. Trials usually take this one as 0.8."""
    foot_torsion_m: Share | None = None
    foot_rolling_m: Share | None = None
    joint_friction_nm: NonNegative | None = None
    time_step_s: Annotated[float, Field(ge=0.0001, le=0.005)] | None = None
    contact_cone: Literal["elliptic", "pyramidal"] | None = None
    """Either elliptic or pyramidal."""
    contact_time_s: Annotated[float, Field(ge=0.0002, le=0.1)] | None = None
    """How soft every contact is, as MuJoCo's solref. 0.02 is usual, and 0.004 nearly rigid."""
    damage: Annotated[Damage, _ANY_SIMULATOR] = {}
    """As {RR: no_leg}, {FR_hip_joint: locked} or {FL_calf_joint: {fault: dead, at_s: 8}}."""
    hung: Annotated[bool, _LIVE] = False
    """The live robot hangs in a harness, with its feet off the ground."""
    battery_percent: Annotated[Percent, _LIVE] = 90
    """Its charge at the start, and after a reset."""
    swap_battery: Annotated[bool, Place.live | Place.live_suite] = True
    """A low battery is swapped for a full one, so that a long run goes on."""
    faults: Annotated[list[ScheduledFault], Place.like_hardware] = []
    """With --like-hardware, each as {fault: motor_lost, at_s: 20, duration_s: 5}. One with no duration lasts."""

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
