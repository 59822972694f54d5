"""Each function makes one thing worse by an amount, beyond what the robot has already."""

from dataclasses import replace
from typing import Any

from go2_deploy.base.settings.sim import Payload, Tilt
from go2_deploy.evaluation.policy_check.ordeal import Ordeal, flight
from go2_deploy.evaluation.trials.run_plan import FOOT_FRICTION
from go2_deploy.policy.lineup import Lineup
from go2_deploy.robots.go2.fleet import FLEET
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.robots.go2.motors import MODEL_FIELDS
from go2_deploy.sim.plant import encoder_zeros_rad, tuned

_LEAST_FRICTION = 0.02
_TRENCHES_APART_M = (0.83, 0.96, 1.09)


def _sim(ordeal: Ordeal, **changes: Any) -> Ordeal:
    return ordeal.changed({"sim": changes})


def joint_values(ordeal: Ordeal, key: str) -> dict[str, float]:
    """Each joint's armature, viscous_friction or dry_friction, wherever the robot has it from."""
    model = tuned(ordeal.floor, ordeal.settings.sim).model
    values = getattr(model, MODEL_FIELDS[key])[model.jnt_dofadr[ordeal.floor.parts.joints]]
    return dict(zip(JOINTS, values.tolist(), strict=True))


def _each_joint(ordeal: Ordeal, key: str, times: float = 1, plus: float = 0) -> Ordeal:
    values = joint_values(ordeal, key)
    return _sim(ordeal, joints={joint: {key: round(value * times + plus, 6)} for joint, value in values.items()})


def delay(ordeal: Ordeal, more_s: float) -> Ordeal:
    return _sim(ordeal, command_delay_s=min((ordeal.settings.sim.command_delay_s or 0) + more_s, 0.2))


def encoder_zeros(part: str, sign: int, ordeal: Ordeal, more_rad: float) -> Ordeal:
    zeros_rad = zip(JOINTS, encoder_zeros_rad(ordeal.floor.robot, ordeal.settings.sim), strict=True)
    changed = {joint: min(max(zero + sign * more_rad, -0.5), 0.5) for joint, zero in zeros_rad if part in joint}
    return _sim(ordeal, encoder_zeros_rad=changed)


def imu_tilt(axis: str, sign: int, ordeal: Ordeal, more_deg: float) -> Ordeal:
    tilt_deg = getattr(ordeal.settings.sim.imu_tilt_deg or Tilt(), axis) + sign * more_deg
    return _sim(ordeal, imu_tilt_deg={axis: min(max(tilt_deg, -30), 30)})


def payload(ordeal: Ordeal, more_kg: float) -> Ordeal:
    carried = ordeal.settings.sim.payload or Payload(mass_kg=0)
    return _sim(ordeal, payload={"mass_kg": min(carried.mass_kg + more_kg, 50)})


def payload_place(sign: int, ordeal: Ordeal, farther_m: float) -> Ordeal:
    """A robot with no box gets the fleet's heaviest."""
    carried = ordeal.settings.sim.payload or Payload(mass_kg=FLEET["payload_kg"].high)
    x_m, y_m, z_m = carried.position_m
    ahead_m = min(max(x_m + sign * farther_m, -1), 1)
    return _sim(ordeal, payload={"mass_kg": carried.mass_kg, "position_m": [ahead_m, y_m, z_m]})


def foot_friction(ordeal: Ordeal, less: float) -> Ordeal:
    return _sim(ordeal, foot_friction=max((ordeal.settings.sim.foot_friction or FOOT_FRICTION) - less, _LEAST_FRICTION))


def joint_friction(ordeal: Ordeal, more_nm: float) -> Ordeal:
    return _each_joint(ordeal, "dry_friction", plus=more_nm)


def weakness(ordeal: Ordeal, lost_share: float) -> Ordeal:
    strengths = ordeal.settings.sim.motor_strength or {}
    weaker = {leg: each * (1 - lost_share) for leg, each in strengths.items()}
    return _sim(ordeal, motor_strength=weaker or 1 - lost_share)


def heavier_rotors(ordeal: Ordeal, more_kg_m2: float) -> Ordeal:
    return _each_joint(ordeal, "armature", plus=more_kg_m2)


def lighter_rotors(ordeal: Ordeal, lost_share: float) -> Ordeal:
    return _each_joint(ordeal, "armature", times=1 - lost_share)


def gains(gain: str, sign: int, ordeal: Ordeal, share: float) -> Ordeal:
    """It is the motors that are off, so every policy of the lineup has the same error."""
    lineup = ordeal.lineup
    changed = {id(each): each.with_gain(gain, (1 + share) ** sign) for each in lineup.members()}
    helpers = {seat: changed[id(each)] for seat, each in lineup.helpers().items()}
    seated = Lineup(changed[id(lineup.walk)], helpers.get("fallback"), helpers.get("limp"), helpers.get("rescue"))
    return replace(ordeal, lineup=seated)


def noise(ordeal: Ordeal, more: float) -> Ordeal:
    return _sim(ordeal, sensor_noise=min(ordeal.settings.sim.sensor_noise + more, 20))


def pushes(ordeal: Ordeal, push_m_s: float) -> Ordeal:
    """With no rescue, which comes by chance after a hard shove, long before the policy itself would fall."""
    return replace(ordeal, lineup=replace(ordeal.lineup, rescue=None), push_m_s=push_m_s)


def stairs(sign: int, ordeal: Ordeal, rise_m: float) -> Ordeal:
    return replace(ordeal, obstacle=flight(sign * rise_m, steps=6))


def gap(ordeal: Ordeal, width_m: float) -> Ordeal:
    """Several, unevenly spaced, since any policy steps over one by luck."""
    trench = {"type": "trench", "length_m": width_m}
    others = [each for apart_m in _TRENCHES_APART_M for each in ({"type": "flat", "length_m": apart_m}, trench)]
    return replace(ordeal, obstacle=[trench, *others])
