"""The settings that could make one robot walk unlike another, each as an amount on top of the twin's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from go2_deploy.base.settings.sim import Payload, Sim, Tilt
from go2_deploy.robots.catalogue import GO2
from go2_deploy.robots.go2 import motors
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS, LEGS
from go2_deploy.sim.plant import encoder_zeros_rad, flex_rad_per_nm

Amounts = dict[str, float]


@dataclass(frozen=True)
class Cause:
    setting: str
    words: str
    """With a place for the amount."""
    probe: float
    """An amount that shows clearly, and that no policy falls under."""
    least: float
    """A smaller amount is not worth naming."""
    needs: str | None = None


CAUSES = {
    "delay": Cause("sim.command_delay_s", "the delay differs by {:+.3f} s", 0.008, 0.003),
    "payload": Cause("sim.payload", "the load differs by {:+.1f} kg", 3, 0.6),
    "payload_x": Cause("sim.payload", "the load's moment forward differs by {:+.2f} kg m", 0.45, 0.12, "payload"),
    "payload_y": Cause("sim.payload", "the load's moment to the left differs by {:+.2f} kg m", 0.2, 0.08, "payload"),
    "roll": Cause("sim.imu_tilt_deg", "the IMU's roll differs by {:+.1f} degrees", 3, 0.9),
    "pitch": Cause("sim.imu_tilt_deg", "the IMU's pitch differs by {:+.1f} degrees", 3, 0.9),
    "strength": Cause("sim.motor_strength", "the motors' strength differs by {:+.0%}", -0.15, 0.08),
    "armature": Cause("sim.joints", "the joints' armature differs by {:+.0%}", -0.5, 0.25),
    "viscous_friction": Cause("sim.joints", "the joints' viscous friction differs by {:+.0%}", -0.6, 0.3),
    "flex": Cause("sim.flex_rad_per_nm", "the legs' flex differs by {:+.4f} rad for each N m", 0.002, 0.0008),
    # Grip hardly shows until the feet slip, so its slope says little of a loss that is smaller than the probe's.
    "friction": Cause("sim.foot_friction", "the feet's grip differs by {:+.2f}", -0.35, 0.3),
} | {
    name: Cause("sim.encoder_zeros_rad", f"the zero of {which} differs by {{:+.3f}} rad", 0.06, 0.018)
    for name, which in ({joint: joint for joint in JOINTS} | {part: f"every {part}" for part in LEG_PARTS}).items()
}
_FARTHEST_M = 0.4
_LIGHTEST_KG = 0.1


def _payload(sim: Sim, amounts: Amounts) -> dict[str, Any]:
    box = sim.payload or Payload(mass_kg=0)
    mass_kg = sim.carried_kg + amounts.get("payload", 0)
    if mass_kg < _LIGHTEST_KG:
        return {"payload": None, "payload_kg": 0}
    moments = box.mass_kg * np.array(box.position_m[:2]) + [amounts.get("payload_x", 0), amounts.get("payload_y", 0)]
    place_m = np.clip(moments / mass_kg, -_FARTHEST_M, _FARTHEST_M).round(3).tolist()
    payload = {"mass_kg": round(mass_kg, 2), "position_m": [*place_m, box.position_m[2]]}
    return {"payload": payload} | ({"payload_kg": 0} if sim.payload_kg else {})


def _zeros(sim: Sim, amounts: Amounts) -> dict[str, float]:
    more_rad = {joint: amounts.get(joint, 0) + amounts.get(joint.split("_")[1], 0) for joint in JOINTS}
    own_rad = dict(zip(JOINTS, encoder_zeros_rad(GO2, sim), strict=True))
    return {joint: _within(own_rad[joint] + more, -0.5, 0.5) for joint, more in more_rad.items() if more}


def _joints(sim: Sim, amounts: Amounts) -> dict[str, dict[str, float]]:
    """For each joint that the twin names, and each part."""
    own = motors.built_in_joints(sim.motors)
    for name in sorted(sim.joints, key=lambda name: name not in LEG_PARTS):
        own[name] = own[name if name in LEG_PARTS else name.split("_")[1]] | sim.joints[name].model_dump(
            exclude_none=True
        )
    keys = [key for key in motors.MODEL_FIELDS if key in amounts]
    return {name: {key: _within(each[key] * (1 + amounts[key]), 0, 1) for key in keys} for name, each in own.items()}


def _within(value: float, low: float, high: float) -> float:
    return round(min(max(float(value), low), high), 4)


def changes_for(sim: Sim, amounts: Amounts) -> dict[str, Any]:
    """To the `sim` section."""
    tilt = sim.imu_tilt_deg or Tilt()
    strengths = {str(leg): each for leg, each in (sim.motor_strength or {}).items()}

    def more(cause: str, own: float | None, low: float, high: float) -> float:
        return _within((own or 0) + amounts.get(cause, 0), low, high)

    by_setting: dict[str, dict[str, Any]] = {
        "sim.command_delay_s": {"command_delay_s": more("delay", sim.command_delay_s, 0, 0.2)},
        "sim.payload": _payload(sim, amounts),
        "sim.imu_tilt_deg": {
            "imu_tilt_deg": {axis: more(axis, getattr(tilt, axis), -30, 30) for axis in ("roll", "pitch")}
        },
        "sim.motor_strength": {
            "motor_strength": {leg: more("strength", strengths.get(leg, 1), 0.3, 2) for leg in LEGS}
        },
        "sim.joints": {"joints": _joints(sim, amounts)},
        "sim.flex_rad_per_nm": {"flex_rad_per_nm": more("flex", flex_rad_per_nm(GO2, sim), 0, 0.005)},
        "sim.foot_friction": {"foot_friction": more("friction", sim.foot_friction or 0.8, 0.1, 2)},
        "sim.encoder_zeros_rad": {"encoder_zeros_rad": _zeros(sim, amounts)},
    }
    return {key: value for name in amounts for key, value in by_setting[CAUSES[name].setting].items()}
