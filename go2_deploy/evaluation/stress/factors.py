"""The things that get worse, and how bad each is on real Go2s."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from go2_deploy import _core
from go2_deploy.evaluation.policy_check.failure import ONE_WALK_S
from go2_deploy.evaluation.policy_check.ordeal import MOST_DELAY_S, REAL_DELAY_S, Ordeal
from go2_deploy.evaluation.stress import worsening
from go2_deploy.robots.go2.fleet import FLEET
from go2_deploy.robots.go2.motors import MEASURED_JOINTS

Worsen = Callable[[Ordeal, float], Ordeal]

TRAINING_MARGIN = 1.5
"""A policy is weakest at the ends of its training range, so that range should reach beyond the real one."""
_FLEET = "the fleet's range"


@dataclass(frozen=True)
class Factor:
    key: str
    title: str
    unit: str
    real: float
    """The most of it that a real Go2 meets."""
    evidence: str
    most: float
    """That is tried."""
    step: float
    ways: dict[str, Worsen] = field(default_factory=dict)
    """The edge is that of the worst way. The heat has none, since its edge follows from the plain walk."""
    per_unit: float = 1.0
    """From the key's unit to the one that is shown."""
    heats: bool = False
    """It is a load, so overheating counts as a failure."""
    combines: bool = False
    """It is part of the robot that has everything wrong at once."""
    ability: bool = False
    """It is a property of the ground, and its key is one of a bundle's `abilities`."""

    def shown(self, amount: float) -> str:
        return f"{amount * self.per_unit:.3g} {self.unit}".strip()

    @property
    def train_up_to(self) -> float:
        return round(min(self.real * (1 if self.ability else TRAINING_MARGIN), self.most), 9)


_THIGH = MEASURED_JOINTS["thigh"]
_ALL = (
    Factor(
        "delay_s",
        "more delay",
        "ms",
        real=REAL_DELAY_S,
        evidence=f"{_FLEET}, with its jitter",
        most=MOST_DELAY_S,
        step=_core.STEP_S,
        ways={"": worsening.delay},
        per_unit=1000,
        combines=True,
    ),
    Factor(
        "encoder_zeros_rad",
        "encoder zeros off",
        "mrad",
        real=FLEET["encoder_zero_rad"].high,
        evidence=_FLEET,
        most=0.48,
        step=0.005,
        ways={
            "thighs reading high": partial(worsening.encoder_zeros, "thigh", 1),
            "thighs reading low": partial(worsening.encoder_zeros, "thigh", -1),
            "calves reading high": partial(worsening.encoder_zeros, "calf", 1),
            "calves reading low": partial(worsening.encoder_zeros, "calf", -1),
            "hips reading high": partial(worsening.encoder_zeros, "hip", 1),
            "hips reading low": partial(worsening.encoder_zeros, "hip", -1),
        },
        per_unit=1000,
        combines=True,
    ),
    Factor(
        "imu_tilt_deg",
        "IMU tilt",
        "degrees",
        real=FLEET["imu_tilt_deg"].high,
        evidence=_FLEET,
        most=24,
        step=0.25,
        ways={
            "positive pitch": partial(worsening.imu_tilt, "pitch", 1),
            "negative pitch": partial(worsening.imu_tilt, "pitch", -1),
            "positive roll": partial(worsening.imu_tilt, "roll", 1),
            "negative roll": partial(worsening.imu_tilt, "roll", -1),
        },
        combines=True,
    ),
    Factor(
        "payload_kg",
        "more payload",
        "kg",
        real=FLEET["payload_kg"].high,
        evidence=_FLEET,
        most=20,
        step=0.25,
        ways={"": worsening.payload},
        heats=True,
        combines=True,
    ),
    Factor(
        "payload_offset_m",
        "payload off centre",
        "cm",
        real=FLEET["payload_x_m"].high,
        evidence=_FLEET,
        most=0.6,
        step=0.01,
        ways={"forward": partial(worsening.payload_place, 1), "backward": partial(worsening.payload_place, -1)},
        per_unit=100,
    ),
    Factor(
        "foot_friction",
        "less foot friction",
        "",
        real=0.4,
        evidence="assumed, for a smooth floor",
        most=0.76,
        step=0.02,
        ways={"": worsening.foot_friction},
        combines=True,
    ),
    Factor(
        "joint_friction_nm",
        "more joint friction",
        "N m",
        real=round(FLEET["calf_dry_friction"].high - MEASURED_JOINTS["calf"].dry_friction, 9),
        evidence=_FLEET,
        most=6,
        step=0.05,
        ways={"": worsening.joint_friction},
        combines=True,
    ),
    Factor(
        "motor_strength",
        "weaker motors",
        "%",
        real=round(1 - FLEET["motor_strength"].low, 9),
        evidence=_FLEET,
        most=0.8,
        step=0.01,
        ways={"": worsening.weakness},
        per_unit=100,
        combines=True,
    ),
    Factor(
        "armature_kg_m2",
        "more armature",
        "kg m²",
        real=round(FLEET["thigh_armature"].high - MEASURED_JOINTS["hip"].armature, 9),
        evidence=_FLEET,
        most=0.32,
        step=0.002,
        ways={"": worsening.heavier_rotors},
    ),
    Factor(
        "armature_lost_share",
        "less armature",
        "%",
        real=round(1 - FLEET["thigh_armature"].low / _THIGH.armature, 2),
        evidence=_FLEET,
        most=0.96,
        step=0.02,
        ways={"": worsening.lighter_rotors},
        per_unit=100,
        combines=True,
    ),
    Factor(
        "gains_share",
        "gains off",
        "%",
        real=round(FLEET["motor_strength"].high - 1, 9),
        evidence="assumed, as for the motors' strength",
        most=3,
        step=0.02,
        ways={
            "kp too high": partial(worsening.gains, "kp", 1),
            "kp too low": partial(worsening.gains, "kp", -1),
            "kd too high": partial(worsening.gains, "kd", 1),
            "kd too low": partial(worsening.gains, "kd", -1),
        },
        per_unit=100,
    ),
    Factor(
        "sensor_noise",
        "more sensor noise",
        "times",
        real=0.5,
        evidence="assumed, beyond the noise and bias of the logs",
        most=19,
        step=0.25,
        ways={"": worsening.noise},
        combines=True,
    ),
    Factor(
        "push_m_s",
        "pushes",
        "m/s",
        real=0.5,
        evidence="assumed, for a nudge",
        most=4,
        step=0.05,
        ways={"": worsening.pushes},
    ),
    Factor(
        "heat_s",
        "walking time",
        "min",
        real=ONE_WALK_S,
        evidence="assumed, for one walk",
        most=7200,
        step=1,
        per_unit=1 / 60,
    ),
    Factor(
        "step_m",
        "steps up",
        "cm",
        real=0.18,
        evidence="a building's stairs",
        most=0.4,
        step=0.01,
        ways={"": partial(worsening.stairs, 1)},
        per_unit=100,
        ability=True,
    ),
    Factor(
        "drop_m",
        "steps down",
        "cm",
        real=0.18,
        evidence="a building's stairs",
        most=0.4,
        step=0.01,
        ways={"": partial(worsening.stairs, -1)},
        per_unit=100,
        ability=True,
    ),
    Factor(
        "gap_m",
        "gaps",
        "cm",
        real=0.1,
        evidence="assumed, for a drain",
        most=0.4,
        step=0.01,
        ways={"": worsening.gap},
        per_unit=100,
        ability=True,
    ),
)
FACTORS = {factor.key: factor for factor in _ALL}
HEAT = FACTORS["heat_s"]
GAINS = FACTORS["gains_share"]
