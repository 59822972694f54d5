"""The fleet, and one owner's twin, as the ranges of a recipe's `randomise`."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from go2_deploy.base import effects
from go2_deploy.base.formats import Document
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.base.settings.sim import Sim
from go2_deploy.errors import InputError, warn
from go2_deploy.robots.catalogue import GO2
from go2_deploy.robots.go2.fleet import FLEET
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS, LEGS
from go2_deploy.robots.go2.motors import MODEL_FIELDS

_DOUBT = 0.15
"""A twin is known only roughly, so its ranges reach this share of the fleet's width to either side."""
_DOUBT_OF_FRICTION = 0.25
_SUPERSEDED = ("joints", "joint_scale", "stiff_share", "extra_delay_shares", "joint_friction_nm")
_NAMESAKES = (
    *("payload_kg", "delay_jitter_s", "encoder_zero_rad", "backlash_rad", "flex_rad_per_nm"),
    *("imu_tilt_deg", "lidar_tilt_deg", "lidar_shift_m"),
)
_MODELLED = (
    *("sim.fleet", "sim.motors", "sim.joints", "sim.joint_friction_nm", "sim.motor_strength", "sim.sensor_noise"),
    *("sim.payload", "sim.payload_kg", "sim.foot_friction", "sim.backlash_rad", "sim.flex_rad_per_nm"),
    *("sim.command_delay_s", "sim.state_delay_s", "sim.delay_jitter_s", "sim.encoder_zeros_rad", "sim.imu_tilt_deg"),
    *("lidar.tilt_deg", "lidar.shift_m"),
)
_LOOSE_PAYLOAD_AT_M = (0.0, 0.0, 0.1)
"""Where the setting `sim.payload_kg` puts its mass."""


def _whole(row: str) -> list[float]:
    return [FLEET[row].low, FLEET[row].high]


def _around(value: float, row: str) -> list[float]:
    reach = _DOUBT * (FLEET[row].high - FLEET[row].low)
    low = value - reach if FLEET[row].low < 0 or row.endswith("_m") else max(value - reach, 0)
    return [round(low, 6), round(value + reach, 6)]


def _row_of(joint: str, key: str) -> str:
    return f"{'calf' if 'calf' in joint else 'thigh'}_{key}"


def of_the_fleet(motors: str) -> Document:
    joints = {part: {key: _whole(_row_of(part, key)) for key in MODEL_FIELDS} for part in LEG_PARTS}
    return {row: _whole(row) for row in _NAMESAKES} | {
        "joint_ranges": joints if motors == "measured" else {},
        "motor_strength": [1, 1],
        "leg_strength": _whole("motor_strength"),
        "delay_s": _whole("command_delay_s"),
        "payload_at_m": [_whole(f"payload_{axis}_m") for axis in "xyz"],
    }


def _twins_joints(sim: Sim, usual: Document) -> Document:
    joints = {name: dict(ranges) for name, ranges in usual.items()}
    stated = {name: values.model_dump(exclude_none=True) for name, values in sim.joints.items()}
    for part in LEG_PARTS if sim.joint_friction_nm is not None else ():
        stated[part] = {"dry_friction": sim.joint_friction_nm} | stated.get(part, {})
    for name, values in stated.items():
        joints.setdefault(name, {}).update({key: _around(value, _row_of(name, key)) for key, value in values.items()})
    return joints


def _twins_payload(sim: Sim) -> Document:
    if sim.payload is None and sim.payload_kg is None:
        return {}
    boxed_share = sim.payload.mass_kg / sim.carried_kg if sim.payload and sim.carried_kg else 0
    box_m = sim.payload.position_m if sim.payload else _LOOSE_PAYLOAD_AT_M
    at_m = [loose + boxed_share * (box - loose) for loose, box in zip(_LOOSE_PAYLOAD_AT_M, box_m, strict=True)]
    return {
        "payload_kg": _around(sim.carried_kg, "payload_kg"),
        "payload_at_m": [_around(value, f"payload_{axis}_m") for axis, value in zip("xyz", at_m, strict=True)],
    }


def _of_the_twin(twin: Settings) -> Document:
    sim = twin.sim
    ranges = of_the_fleet(sim.motors) | _twins_payload(sim)
    ranges["joint_ranges"] = _twins_joints(sim, ranges["joint_ranges"])
    for key in ("delay_jitter_s", "backlash_rad", "flex_rad_per_nm"):
        if getattr(sim, key) is not None:
            ranges[key] = _around(getattr(sim, key), key)
    if sim.command_delay_s is not None:
        ranges["delay_s"] = _around(sim.command_delay_s, "command_delay_s")
    ranges["delay_s"] = [round(bound + sim.state_delay_s, 6) for bound in ranges["delay_s"]]
    if sim.motor_strength:
        by_leg: dict[Any, float] = sim.motor_strength
        ranges["leg_strength"] = [_around(by_leg[leg], "motor_strength") for leg in LEGS]
    zeros = sim.encoder_zeros_rad
    if zeros is not None:
        each_rad = (zeros.get(joint, zeros.get(joint.split("_")[1], 0)) for joint in JOINTS)
        ranges["encoder_zero_rad"] = [_around(zero_rad, "encoder_zero_rad") for zero_rad in each_rad]
    tilt = sim.imu_tilt_deg
    if tilt:
        ranges["imu_tilt_deg"] = [_around(angle, "imu_tilt_deg") for angle in (tilt.roll, tilt.pitch)]
    tilt = twin.lidar.tilt_deg
    if tilt:
        ranges["lidar_tilt_deg"] = [_around(angle, "lidar_tilt_deg") for angle in (tilt.roll, tilt.pitch, tilt.yaw)]
    if twin.lidar.shift_m:
        ranges["lidar_shift_m"] = [_around(shift_m, "lidar_shift_m") for shift_m in twin.lidar.shift_m]
    if sim.foot_friction:
        ranges["friction"] = [round(sim.foot_friction * (1 + side * _DOUBT_OF_FRICTION), 6) for side in (-1, 1)]
    if sim.sensor_noise != 1:
        ranges["sensor_noise"] = sim.sensor_noise
    return ranges


def _load_twin(path: Path) -> Settings:
    twin = load_settings(path)
    if twin.sim.named_robot not in (None, GO2):
        raise InputError(f"{path}: sim.robot is {twin.sim.robot}, and training has only the Go2")
    twin.require_fit(GO2)
    stated = effects.by_key(twin.model_dump(include={"sim", "lidar"}))
    usual = effects.by_key(load_settings().model_dump())
    left_out = [key for key, value in stated.items() if value != usual[key] and key not in _MODELLED]
    if left_out:
        warn(f"{path}: the training robots are made without {', '.join(left_out)}.")
    return twin


def _says(changes: Document, key: str) -> bool:
    try:
        return TypeAdapter(bool).validate_python(changes.get(key) or False)
    except ValidationError:
        return False  # the world's own check names it


def changed_by_real_robots(world: Document, changes: Document, source: str) -> Document:
    """The `world` with the ranges that the `fleet` or the `twin` of its `changes` stands for."""
    if not {"fleet", "twin"} & set(changes):
        return world
    if changes.get("twin") and "fleet" in changes and not _says(changes, "fleet"):
        raise InputError(f"{source}: a 'twin' takes from the fleet all that it does not state, so leave out 'fleet'")
    was_real = _says(world, "fleet")
    outdated = set(of_the_fleet("measured")) if was_real else set()
    rest = {key: value for key, value in world.items() if key not in ("fleet", "twin")}
    if changes.get("twin"):
        twin = _load_twin(Path(changes["twin"]))
        ranges = _of_the_twin(twin)
        rest |= {"fleet": True, "motors": twin.sim.motors}
    elif _says(changes, "fleet") or (was_real and "fleet" not in changes):
        ranges = of_the_fleet(str(changes.get("motors") or world.get("motors", "measured")).lower())
        rest |= {"fleet": True}
    else:
        ranges = {}
    outdated |= {*ranges, *_SUPERSEDED} if ranges else set()
    kept = {key: value for key, value in world.get("randomise", {}).items() if key not in outdated}
    return rest | {"randomise": kept | ranges}
