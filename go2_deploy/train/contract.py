"""What our policies observe and how their actions drive the motors.

Training observes by these figures, and the exported bundle states the same ones.
The constants hold for every policy that we train. `Contract` is the part that a recipe may change.
"""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from go2_deploy.base import plugins
from go2_deploy.base.arrays import Floats
from go2_deploy.base.schemas import NonNegative, Positive, Range, Schema
from go2_deploy.policy.description import Commands, Joint, MapLayout, Trim
from go2_deploy.robots.go2.joints import JOINTS

PERIOD_S = 0.02
ACTION_DELAY_S = 0.01
STILL_BELOW = 0.03
"""The norm of the command under which the clock reads zero and the robot stands."""
HISTORY = 5
TRIM = Trim(rate_per_s=2.0, margin=0.1, share=0.4)
"""Training does without it, since to the policy a trimmed command is just another command."""

_HEIGHT = {"scale": 5.0, "offset": 1.5, "clip": (-3.0, 3.0)}
"""Zero for level ground under a standing robot."""
MAP = MapLayout.model_validate(
    {
        "cells_x": 32,
        "cells_y": 20,
        "cell_m": 0.05,
        "centre_m": (0.2, 0.0),
        "channels": [
            {"layer": "mean"} | _HEIGHT,
            {"layer": "top"} | _HEIGHT,
            {"layer": "unknown"},
            {"layer": "upper_bound"} | _HEIGHT,
            {"layer": "age", "scale": 0.4, "clip": (0.0, 1.0)},
        ],
    }
)
MAP_SHAPE = (len(MAP.channels), MAP.cells_y, MAP.cells_x)

ACTION_CLIP = 8.0
TORQUE_LIMIT_NM = np.array([23.7, 23.7, 35.0] * 4)
DEFAULT_POSE_RAD = np.array([-0.05, 0.8, -1.5, 0.05, 0.8, -1.5, -0.05, 0.9, -1.5, 0.05, 0.9, -1.5])

SWING_HEIGHT_M = (0.06, 0.15)
DEFAULT_SWING_HEIGHT_M = 0.08
LIFT_RAD_PER_M = np.array([0.0, 3.5, -7.0])
"""The feed-forward fold of a swinging leg, per metre of commanded swing height."""

PROPRIO_TERMS = {  # name: (size, scale)
    "base_ang_vel": (3, 0.5),
    "projected_gravity": (3, 2.0),
    "velocity_command": (3, 2.0),
    "joint_pos": (12, 2.0),
    "joint_vel": (12, 0.1),
    "last_action": (12, 0.5),
    "gait_phase": (2, 1.0),
    "swing_height": (1, 10.0),
}
PROPRIO_SIZE = sum(size for size, _ in PROPRIO_TERMS.values())
DAMAGE_TERMS = ("joint_lost", "joint_failed")

OBSERVATIONS = plugins.Registry("observation", PROPRIO_TERMS)
observation = OBSERVATIONS.decorator

_SWING_SIGNS = {"trot": (1, -1, -1, 1), "pace": (1, -1, 1, -1), "bound": (1, 1, -1, -1)}
_Widths = Annotated[list[Annotated[int, Field(ge=1, le=2048)]], Field(min_length=1, max_length=6)]


class Gait(Schema):
    pattern: Literal["trot", "pace", "bound"] = "trot"
    """Which legs swing together: `trot`, `pace` or `bound`."""
    period_s: Annotated[float, Field(ge=0.16, le=2)] = 0.4
    """The time of a stride on the spot."""
    quickening_s_per_m: Annotated[float, Field(ge=0, le=1)] = 0.0
    """The share by which the strides come more often, for each m/s."""
    lift: Annotated[float, Field(ge=0, le=2)] = 1.0
    """The factor on how far a swinging leg is folded."""

    @property
    def swing_sign(self) -> Floats:
        """A leg swings while this times the clock's sine is positive."""
        return np.array(_SWING_SIGNS[self.pattern], dtype=float)


class Layers(Schema):
    teacher: _Widths = [256, 128]
    """The widths of the teacher's hidden layers."""
    blind: _Widths = [256, 128, 128]
    """Those of a blind policy."""
    student: _Widths = [256, 128]
    """Those of the student, after its map encoder and its memory."""
    critic: _Widths = [256, 128]
    """Those of the critic."""


class Contract(Schema):
    """A recipe's `policy`. All of its stages share it, since one's actions are another's lessons."""

    kp: Annotated[Positive, Field(le=100)] = 30.0
    """The joints' stiffness, in N m/rad."""
    kd: Annotated[NonNegative, Field(le=5)] = 0.8
    """The joints' damping, in N m s/rad."""
    action_scale: Annotated[Positive, Field(le=2)] = 0.3
    """How far an action of 1 moves a joint's target, in rad."""
    vx: Range = (-0.8, 1.2)
    """The range of forward commands, in m/s."""
    vy: Range = (-0.6, 0.6)
    """The range of sideways commands, in m/s."""
    wz: Range = (-1.2, 1.2)
    """The range of turning commands, in rad/s."""
    uneven_speed: Positive | None = None
    """The student goes faster than this only where its map shows level ground, and `blind` never does."""
    gait: Gait = Gait()
    layers: Layers = Layers()
    knows_damage: bool = False
    """The policy is told which joints are lost or dead, and a fifth of its episodes begin lying down. It is for
    the actor `blind`, with PPO."""
    observations: list[str] = []
    """The names of your own observations."""

    @property
    def own_joints(self) -> list[Joint]:
        """As our own networks drive them."""
        return [
            Joint(
                name=name,
                default_rad=default_rad,
                kp=self.kp,
                kd=self.kd,
                action_scale=self.action_scale,
                torque_limit_nm=limit_nm,
                action_clip=(-ACTION_CLIP, ACTION_CLIP),
            )
            for name, default_rad, limit_nm in zip(JOINTS, DEFAULT_POSE_RAD, TORQUE_LIMIT_NM, strict=True)
        ]

    @property
    def joints(self) -> list[Joint]:
        """As the actor drives them, in the order of its actions."""
        return self.own_joints

    @property
    def motors(self) -> list[Joint]:
        """The same in SDK2's order."""
        return sorted(self.joints, key=lambda joint: JOINTS.index(joint.name))

    @property
    def action_delay_s(self) -> float:
        return ACTION_DELAY_S

    def wake_speed_in(self, of_the_world: float | None) -> float | None:
        return of_the_world

    def commands(self, with_map: bool) -> Commands:
        most = np.inf if with_map else self.uneven_speed or np.inf
        vx, vy = ((max(low, -most), min(high, most)) for low, high in (self.vx, self.vy))
        return Commands(
            vx=vx,
            vy=vy,
            wz=self.wz,
            swing_height_m=SWING_HEIGHT_M,
            default_swing_height_m=DEFAULT_SWING_HEIGHT_M,
            uneven_speed=self.uneven_speed if with_map else None,
        )

    @model_validator(mode="after")
    def _sound(self) -> "Contract":
        for name in self.observations:
            if name in PROPRIO_TERMS:
                raise ValueError(f"'{name}' is always observed, so list only your own observations")
            if name not in OBSERVATIONS.own():
                raise ValueError(f"the observation '{name}' is not known. {OBSERVATIONS.hint(name)}")
        for axis in ("vx", "vy", "wz"):
            if not getattr(self, axis)[0] <= 0 <= getattr(self, axis)[1]:
                raise ValueError(f"the range of {axis} must include 0, or the robot could not halt")
        return self
