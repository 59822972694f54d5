"""Where each key of the settings takes effect, and what becomes of one that is given elsewhere."""

import enum
from collections.abc import Collection
from pathlib import Path
from typing import Any

from go2_deploy.base import reading
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.errors import InputError, warn


class Place(enum.Flag):
    """Where settings are used. A process that serves several places combines their flags."""

    lockstep = enum.auto()
    check = enum.auto()
    live = enum.auto()
    live_suite = enum.auto()
    external_sim = enum.auto()
    like_hardware = enum.auto()
    hardware = enum.auto()
    hardware_trial = enum.auto()


_NAMES = {
    Place.lockstep: "in a lockstep trial",
    Place.check: "in a policy check",
    Place.live: "in live simulation",
    Place.live_suite: "in a live suite",
    Place.external_sim: "with --external-sim",
    Place.like_hardware: "with --like-hardware",
    Place.hardware: "with --hardware",
    Place.hardware_trial: "in a trial with --like-hardware",
}

EVERYWHERE = ~Place(0)
PROCESSES = EVERYWHERE & ~(Place.lockstep | Place.check | Place.hardware_trial)
REAL = Place.hardware | Place.like_hardware
"""A rehearsal's file serves the `--hardware` stack too."""
HARDENED = Place.hardware | Place.hardware_trial
"""Wherever the controller goes by `Settings.on_hardware`."""
SIMULATED = EVERYWHERE & ~(Place.hardware | Place.external_sim)
"""Wherever our own simulated robot runs."""
EMULATED_MAP = EVERYWHERE & ~REAL

_TABLE: list[tuple[Place, str, str]] = [
    # Where, the section, and its keys.
    (EVERYWHERE, "", "format"),
    (PROCESSES, "", "realtime_priority"),
    (EVERYWHERE, "controller", "command_timeout_s max_acceleration max_yaw_acceleration max_speed torque_share"),
    (EVERYWHERE, "controller", "odometry_scale"),
    (EVERYWHERE, "controller", "state_timeout_s inference_timeout_s max_tilt_deg max_stand_up_tilt_deg"),
    (EVERYWHERE, "controller", "joint_limit_margin_rad joint_limit_time_s torque_time_s"),
    (EVERYWHERE, "controller", "warm_c hot_c low_battery_percent empty_battery_percent"),
    (EVERYWHERE, "controller", "remote_timeout_s require_remote pose_kp pose_kd damping_kd"),
    (EVERYWHERE, "controller", "map_timeout_s min_map_coverage degraded_speed ledge_stop max_drop_height_m"),
    (EVERYWHERE & ~Place.check, "controller", "fallback limp_policy rescue_policy blocked_time_s"),
    (EVERYWHERE, "controller", "on_motor_fault damage"),
    (EVERYWHERE & ~(HARDENED | Place.check), "controller", "auto_get_up"),
    (EVERYWHERE, "controller", "always_map seen_ground_only"),
    (PROCESSES, "controller", "guardian_timeout_s connect_timeout_s"),
    (PROCESSES & ~Place.live_suite, "controller", "shutdown_timeout_s heartbeat_timeout_s"),
    (REAL | HARDENED, "hardware", "max_speed state_timeout_s require_remote ledge_stop seen_ground_only"),
    (REAL | HARDENED, "hardware", "mounting cloud_latency_s payload_top_m"),
    (REAL, "hardware", "odometry_scale max_lateness_s flight_folder flight_limit_mb pose_topic pose_of gridmap_topic"),
    (SIMULATED | Place.external_sim, "sim", "robot training_model damage"),
    (SIMULATED, "sim", "start sensor_noise payload_kg motor_strength command_delay_s state_delay_s packet_loss"),
    (SIMULATED, "sim", "foot_friction foot_torsion_m foot_rolling_m joint_friction_nm time_step_s contact_cone"),
    (SIMULATED, "sim", "fleet motors joints heading_drift_deg_per_min payload encoder_zeros_rad imu_tilt_deg"),
    (SIMULATED, "sim", "backlash_rad flex_rad_per_nm lying_calf_rad start_temperature_c delay_jitter_s"),
    (SIMULATED & ~PROCESSES, "sim", "engine physx_solver"),
    (SIMULATED, "sim", "contact_time_s"),
    (SIMULATED & PROCESSES, "sim", "hung battery_percent"),
    (Place.live | Place.live_suite, "sim", "swap_battery"),
    (Place.like_hardware, "sim", "faults"),
    (EMULATED_MAP | Place.like_hardware, "lidar", "point_share dropped_share outage_s outage_every_s"),
    (EMULATED_MAP | Place.like_hardware, "lidar", "range_noise_m range_m mounting tilt_deg shift_m"),
    (EMULATED_MAP, "lidar", "frame_rate_hz latency_s drift_per_m"),
    (EMULATED_MAP, "lidar", "right_half_invalid height_offset_m frozen_after_m lost_after_m"),
]
PLACES = {f"{section}.{key}".lstrip("."): places for places, section, keys in _TABLE for key in keys.split()}
_NEEDS = {
    "sim.hung": "`go2 sim`, `go2 up` or --live",
    "sim.faults": "`go2 sim --like-hardware`",
    "sim.engine": "a lockstep run, such as `go2 trial`",
}


def by_key(settings: dict[str, Any]) -> dict[str, Any]:
    """Dumped settings, by the keys of `PLACES`."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        flat |= {f"{name}.{key}": inner for key, inner in value.items()} if isinstance(value, dict) else {name: value}
    return flat


def takes_effect(key: str, place: Place) -> bool:
    return bool(PLACES.get(key, EVERYWHERE) & place)


def _written_for_hardware(config: Path | dict[str, Any] | None) -> set[str]:
    document = reading.read_yaml(config) if isinstance(config, Path) else config or {}
    return {f"hardware.{key}" for key in document.get("hardware") or {}}


def _idle(settings: Settings, place: Place, written: Collection[str] = ()) -> list[str]:
    """The keys that have no effect, of those that differ from their defaults and those that are `written`."""
    given, defaults = (by_key(each.model_dump()) for each in (settings, load_settings()))
    meant = [key for key in given if given[key] != defaults[key] or key in written]
    return [key for key in meant if not takes_effect(key, place)]


def _no_effect(keys: list[str], place: Place, source: Path | str | None) -> str:
    needs = "".join(f" {key} needs {_NEEDS[key]}." for key in keys if key in _NEEDS)
    verb, where = "has" if len(keys) == 1 else "have", _NAMES.get(place, "without --hardware")
    if place == Place.lockstep and any(takes_effect(key, Place.hardware_trial) for key in keys):
        needs += " --like-hardware makes a trial use the hardware section."
    return f"{source}: {', '.join(keys)} {verb} no effect {where}.{needs}"


def review(settings: Settings, place: Place, config: Path | dict[str, Any] | None) -> None:
    """For `--config`. One file may serve both a trial and the robot, so a key of another place is only named.

    But a robot that is simulated here must be the one that the file describes.
    """
    # The hardware section's defaults are not in force here either, and whoever wrote them out expects them to be.
    idle = _idle(settings, place, _written_for_hardware(config))
    source = "config" if isinstance(config, dict) else config
    if place in SIMULATED and (refused := [key for key in idle if key.startswith("sim.")]):
        raise InputError(_no_effect(refused, place, source))
    if idle:
        warn(_no_effect(idle, place, source))
    for overruled in settings.overruled_on_hardware() if place in HARDENED else []:
        warn(f"{source}: {overruled}.")


def require_effective(changes: dict[str, Any], place: Place, source: str) -> None:
    """Refuses changes that have no effect in `place`. A suite checks its faults with this."""
    if idle := _idle(load_settings().changed(changes, source), place):
        raise InputError(_no_effect(idle, place, source))
