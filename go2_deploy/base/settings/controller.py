"""The settings of the controller, and those that are added on a real robot."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from go2_deploy.base.damage import Declared
from go2_deploy.base.schemas import NonNegative, Positive
from go2_deploy.base.settings.section import EVERYWHERE, HARDENED, PROCESSES, REAL, Mounting, Percent, Place, Section

Speed = Annotated[float, Field(ge=0.05, le=10)]
StateTimeout = Annotated[float, Field(ge=0.01, le=5)]
OdometryScale = Annotated[float, Field(ge=0.7, le=1.4)]
Damping = Annotated[float, Field(gt=0, le=8)]
_NOT_IN_A_CHECK = EVERYWHERE & ~Place.check
_WITH_AN_OPERATOR = PROCESSES & ~Place.live_suite


class Controller(Section):
    """How the robot follows commands, and when it stops. See docs/safety.md."""

    command_timeout_s: Annotated[float, Field(gt=0, le=2)] = 0.5
    """The robot halts after this long without a velocity."""
    heartbeat_timeout_s: Annotated[Annotated[float, Field(ge=0.05, le=60)] | None, _WITH_AN_OPERATOR] = None
    """It halts after this long without cmd_heartbeat. With null, none is required."""
    max_acceleration: Positive = 2.0
    """In m/s^2."""
    max_yaw_acceleration: Positive = 4.0
    """In rad/s^2."""
    max_speed: Speed = 10
    """In m/s on each axis, and twice that in rad/s. The policy's own range also holds."""
    torque_share: Annotated[float, Field(ge=0.2, le=1)] = 1
    """Of each joint's torque limit. Lower it for a first walk."""
    odometry_scale: OdometryScale = 1
    """On the distance that the legs measure. Change it to try an odometry that is wrong."""
    state_timeout_s: StateTimeout = 0.1
    """An emergency stop follows this long without a sound LowState. A policy walks safely through a shorter gap."""
    guardian_timeout_s: Annotated[float, Field(ge=0.03, le=5), PROCESSES] = 0.06
    """The guardian damps the motors once the controller has been silent for this long."""
    inference_timeout_s: Annotated[float, Field(gt=0, le=5)] = 0.2
    """An emergency stop follows a policy's result that is this late."""
    max_tilt_deg: Annotated[float, Field(gt=0, le=90)] = 60
    """An emergency stop follows a greater tilt."""
    max_stand_up_tilt_deg: Annotated[float, Field(gt=0, le=45)] = 30
    """Standing up is refused at a greater tilt."""
    joint_limit_margin_rad: NonNegative = 0.1
    """An emergency stop follows if a joint is this far beyond its range."""
    joint_limit_time_s: Positive = 0.2
    """It must stay there for this long."""
    torque_time_s: Positive = 1.0
    """An emergency stop follows this long above 90 % of a joint's torque limit."""
    warm_c: Positive = 80
    """A motor at this temperature is warned of. A healthy robot's have been seen at 78."""
    hot_c: Positive = 85
    """At this one, the robot lies down where the ground allows."""
    low_battery_percent: Percent = 20
    """This charge is warned of."""
    empty_battery_percent: Percent = 10
    """At this one, the robot lies down where the ground allows."""
    remote_timeout_s: Annotated[float, Field(gt=0, le=5)] = 0.3
    """The robot halts when its remote has been gone for this long."""
    require_remote: bool = False
    """Without a remote, the robot does not stand up."""
    map_timeout_s: Positive = 1.5
    """An older map is not trusted. The L1's ordinary outages and latency add up to 1.35 s."""
    min_map_coverage: Annotated[float, Field(ge=0, le=0.5)] = 0.25
    """Nor is one that shows less of the ground from 0.3 to 0.7 m away, in the direction of travel."""
    degraded_speed: Positive = 0.5
    """The limit in m/s while the map is not trusted."""
    ledge_stop: bool = True
    """The robot stops short of a drop, a step or a gap that the driving controller cannot take."""
    always_map: bool = False
    """The map is made even for a policy that does not observe it. With --hardware, it always is."""
    seen_ground_only: bool = False
    """/cmd_vel never takes the robot onto ground that it has not seen."""
    max_drop_height_m: Annotated[float, Field(ge=0.02, le=1)] | None = None
    """A lower limit on drops than the bundle's own."""
    blocked_time_s: Annotated[Annotated[float, Field(ge=0.5, le=60)] | None, _NOT_IN_A_CHECK] = 1.5
    """The robot stops pushing after this long with no headway. With null, it never does."""
    rescue_policy: Annotated[str, _NOT_IN_A_CHECK] = "blind"
    """It takes over from a policy that runs away. Give a name, a folder, or `none`."""
    pose_kp: Annotated[float, Field(ge=10, le=150)] = 60
    """The stiffness for standing up, standing and lying down."""
    pose_kd: Damping = 2
    """The damping for the same."""
    damping_kd: Damping = 3
    """The damping while passive, and in an emergency stop."""
    fallback: Annotated[str, _NOT_IN_A_CHECK] = "bundle"
    """It drives while the map is not trusted. Give a name, a folder, `none`, or `bundle` for the bundle's choice."""
    auto_get_up: Annotated[bool, _NOT_IN_A_CHECK & ~HARDENED] = False
    """After a fall, the robot gets up and walks on, unasked. With --hardware, it never does."""
    on_motor_fault: Literal["damp", "limp"] = "damp"
    """With `limp`, the robot walks on without that motor, at degraded_speed."""
    damage: Declared | None = None
    """What is known, as {FL: no_calf} or {RR_thigh_joint: dead}. With null, it is what sim.damage loses."""
    limp_policy: Annotated[str, _NOT_IN_A_CHECK] = "limp"
    """It takes over a damaged robot."""
    connect_timeout_s: Annotated[Positive, PROCESSES] = 10
    """How long to wait for the first LowState."""
    shutdown_timeout_s: Annotated[float, Field(ge=0, le=60), _WITH_AN_OPERATOR] = 5
    """How long the robot has to come to rest and lie down, before its motors are damped."""


class Hardware(Section):
    """With --hardware and --like-hardware. Where `controller` has the same key, the stricter value holds."""

    usual_place = REAL | HARDENED

    max_speed: Speed = 0.3
    state_timeout_s: StateTimeout = 0.1
    require_remote: bool = True
    ledge_stop: bool = True
    seen_ground_only: bool = True
    odometry_scale: Annotated[OdometryScale | None, REAL] = None
    """From a walk along a tape. It takes the place of the controller's."""
    max_lateness_s: Annotated[Positive, REAL] = 0.005
    """The doctor's limit for this computer's loop and for LowState, 99 times in 100."""
    mounting: Mounting = "a"
    """Of the lidar: a or b. `go2 doctor` says which."""
    cloud_latency_s: Annotated[float, Field(ge=0, le=1)] = 0.003
    """The least time from a cloud's last point to its arrival."""
    payload_top_m: Annotated[float, Field(ge=0, le=1)] = 0
    """How far above the base's origin your payload reaches. The robot stops at what hangs lower."""
    pose_topic: Annotated[str | None, REAL] = None
    """A lidar odometry's nav_msgs/Odometry, in place of the controller's own estimate."""
    pose_of: Annotated[Literal["base", "lidar"], REAL] = "base"
    """Whose pose that is: base or lidar."""
    gridmap_topic: Annotated[str | None, REAL] = None
    """A grid_map_msgs/GridMap, in place of our own mapper."""
    flight_folder: Annotated[Path | None, REAL] = None
    """For the flight recorder. With null, it is go2/flights in $XDG_STATE_HOME, or in ~/.local/state."""
    flight_limit_mb: Annotated[float, Field(ge=50), REAL] = 500
    """The most that the folder holds."""
