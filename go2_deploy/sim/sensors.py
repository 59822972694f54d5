"""The errors of a simulated robot's sensors. Each seed has biases and scales of its own."""

import math

import numpy as np

from go2_deploy import _core
from go2_deploy.base.settings import Settings
from go2_deploy.base.settings.sim import Sim
from go2_deploy.robots.catalogue import Robot
from go2_deploy.robots.go2.motors import GEARING
from go2_deploy.sim import _sim

_GRAVITY = 9.81
_ASSUMED_DRIFT_DEG_PER_MIN = {"measured": 0.5, "ideal": 0.0}
_ASSUMED_MOUNTING_RAD = 0.003

# As the logs of real Go2s show them.
_FELT_AT_REST = (9.37, 9.56)
_DISAGREEMENT_DEG = (1.4, 2.4)
"""Between the accelerometer and the attitude."""
_MOST_GYRO_BIAS = 0.009
_SPEED_SCALE = (1.0, 1.1)


def _measured(amount: float, rng: np.random.Generator) -> _sim.SensorSpec:
    # Noise and bias grow with any amount. A scale, a step or a period is never worse than the real one.
    share = min(amount, 1)
    aside = amount * _GRAVITY * math.radians(rng.uniform(*_DISAGREEMENT_DEG))
    bearing_rad = rng.uniform(0, math.tau)
    return _sim.SensorSpec(
        angle_noise_rad=amount * 2e-5,
        speed_noise=[amount * 0.037 / gearing for gearing in GEARING],
        torque_noise_nm=[amount * 0.03 * gearing for gearing in GEARING],
        speed_scale=1 + share * (rng.uniform(*_SPEED_SCALE) - 1),
        speed_ripple=amount * 0.2,
        gyro_noise=amount * rng.uniform(0.006, 0.013),
        gyro_step=share * 0.001065,
        gyro_vibration=amount * 0.012,
        gyro_bias=_core.Vec3(*amount * rng.uniform(-_MOST_GYRO_BIAS, _MOST_GYRO_BIAS, 3)),
        accelerometer_noise=amount * rng.uniform(0.02, 0.04),
        accelerometer_scale=1 + share * (rng.uniform(*_FELT_AT_REST) / _GRAVITY - 1),
        accelerometer_period_s=share / 200,
        accelerometer_bias=_core.Vec3(aside * math.cos(bearing_rad), aside * math.sin(bearing_rad), 0),
    )


def _assumed(amount: float, rng: np.random.Generator, joints: int) -> _sim.SensorSpec:
    """For a robot of which there is no log."""
    return _sim.SensorSpec(
        angle_noise_rad=amount * 3e-4,
        speed_noise=[amount * 0.03] * joints,
        torque_noise_nm=[amount * 0.15] * joints,
        gyro_noise=amount * 0.005,
        gyro_bias=_core.Vec3(*rng.normal(0, amount * 0.002, 3)),
        accelerometer_noise=amount * 0.1,
        accelerometer_bias=_core.Vec3(*rng.normal(0, amount * 0.15, 3)),
    )


def sensor_spec(robot: Robot, sim: Sim, seed: int) -> _sim.SensorSpec:
    rng = np.random.default_rng([seed, *b"sensors"])
    amount = sim.sensor_noise
    spec = _measured(amount, rng) if robot.is_measured else _assumed(amount, rng, len(robot.joints))
    tilt_rad = rng.normal(0, amount * _ASSUMED_MOUNTING_RAD, 3)
    if sim.imu_tilt_deg:
        tilt_rad += sim.imu_tilt_deg.radians()
    spec.imu_mounting = _core.Quat.from_angles(*tilt_rad)
    drift = sim.heading_drift_deg_per_min
    spec.heading_drift_rad_per_s = math.radians(_ASSUMED_DRIFT_DEG_PER_MIN[sim.motors] if drift is None else drift) / 60
    return spec


def lidar_settings(settings: Settings, like_hardware: bool = False) -> _sim.L1Settings:
    """The mapper is told how tall the payload is, as a real robot's owner tells it."""
    box = settings.sim.payload
    top_m = box.position_m[2] + box.size_m[2] / 2 if box else 0.0
    if like_hardware:
        return _sim.L1Settings(**settings.lidar.raw_fields(), payload_top_m=max(top_m, settings.hardware.payload_top_m))
    return _sim.L1Settings(**settings.lidar.fields(), payload_top_m=top_m)
