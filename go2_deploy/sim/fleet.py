"""Draws a seed's robot from the range of real ones."""

from typing import Any

import numpy as np

from go2_deploy.base.settings import Settings
from go2_deploy.robots.go2.fleet import FLEET
from go2_deploy.robots.go2.joints import JOINTS, LEGS
from go2_deploy.robots.go2.motors import MODEL_FIELDS
from go2_deploy.sim.scene import Scene

_SINGLE = (
    "command_delay_s",
    "delay_jitter_s",
    "backlash_rad",
    "flex_rad_per_nm",
    "lying_calf_rad",
    "start_temperature_c",
)
_AXES = ("roll", "pitch", "yaw")


def _whole_robot(seed: int) -> dict[str, dict[str, Any]]:
    rng = np.random.default_rng([seed, *b"fleet"])

    def one(row: str) -> float:
        return round(rng.uniform(FLEET[row].low, FLEET[row].high), 4)

    thigh = {key: one(f"thigh_{key}") for key in MODEL_FIELDS}
    calf = {key: one(f"calf_{key}") for key in MODEL_FIELDS}
    sim = {row: one(row) for row in _SINGLE} | {
        "joints": {"hip": dict(thigh), "thigh": thigh, "calf": calf},
        "motor_strength": {leg: one("motor_strength") for leg in LEGS},
        "encoder_zeros_rad": {joint: one("encoder_zero_rad") for joint in JOINTS},
        "imu_tilt_deg": {axis: one("imu_tilt_deg") for axis in _AXES[:2]},
        "payload": {"mass_kg": one("payload_kg"), "position_m": [one(f"payload_{axis}_m") for axis in "xyz"]},
    }
    lidar = {
        "tilt_deg": {axis: one("lidar_tilt_deg") for axis in _AXES},
        "shift_m": [one("lidar_shift_m") for _ in range(3)],
    }
    return {"sim": sim, "lidar": lidar}


def _unstated_joints(drawn: dict[str, dict[str, float]], scene: Scene, settings: Settings) -> dict[str, Any]:
    sim = settings.sim
    if not scene.built_in_robot or sim.motors == "ideal":
        return {}
    unstated = {}
    for part, values in drawn.items():
        # A value for a single joint outranks its part's, so that one need not be left out.
        stated = sim.joints[part].model_dump(exclude_none=True) if part in sim.joints else {}
        if sim.joint_friction_nm is not None:
            stated["dry_friction"] = sim.joint_friction_nm
        unstated[part] = {key: value for key, value in values.items() if key not in stated}
    return {part: values for part, values in unstated.items() if values}


def draw(scene: Scene, settings: Settings, seed: int) -> dict[str, Any] | None:
    """What the seed draws for all that the settings leave unstated, as changes to them. None without the fleet.

    Stating one thing never changes what a seed draws for another.
    """
    if not settings.sim.fleet:
        return None
    robot = _whole_robot(seed)
    joints = _unstated_joints(robot["sim"].pop("joints"), scene, settings)
    if settings.sim.payload_kg is not None:
        del robot["sim"]["payload"]
    drawn = {
        section: {key: value for key, value in values.items() if getattr(getattr(settings, section), key) is None}
        for section, values in robot.items()
    }
    drawn["sim"] |= {"joints": joints} if joints else {}
    return drawn


def one_robot(scene: Scene, settings: Settings, seed: int) -> Settings:
    """The settings of the seed's own robot, which then leave nothing to be drawn."""
    drawn = draw(scene, settings, seed)
    return settings.changed(drawn).changed({"sim": {"fleet": False}}) if drawn else settings
