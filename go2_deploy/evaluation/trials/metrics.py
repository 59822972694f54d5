"""A run's figures, from the totals that the simulation kept at every physics step."""

import math
from typing import Any

from go2_deploy import _core
from go2_deploy.robots.catalogue import GO2, Robot

_JITTER_PERIOD_S = 0.02


def _by_joint(times_s: list[float], whole_s: float, robot: Robot) -> dict[str, float]:
    return {joint: time_s / whole_s for joint, time_s in zip(robot.joints, robot.each(times_s), strict=True)}


def _if_near(clearance_m: float) -> float | None:
    return clearance_m if math.isfinite(clearance_m) else None


def figures(tally: _core.Tally, mass_kg: float, robot: Robot) -> dict[str, Any]:
    time_s = max(tally.time_s, 1e-9)
    path_m = max(tally.path_m, 1e-9)
    return {
        "max_tilt_deg": math.degrees(tally.max_tilt_rad),
        "tracking_error": math.sqrt(tally.tracking_error2 / time_s),
        "yaw_rate_error": math.sqrt(tally.yaw_rate_error2 / time_s),
        "estimator_error": math.sqrt(tally.estimator_error2 / time_s),
        "kicks": tally.kicks,
        "kicks_per_m": tally.kicks / path_m,
        "footsteps": tally.footsteps,
        "foot_lift_m": tally.lift_m / tally.footsteps if tally.footsteps else None,
        "least_foot_lift_m": tally.least_lift_m,
        "body_contact_share": tally.body_contact_s / time_s,
        "wall_touches": tally.wall_touches,
        "people_touches": tally.people_touches,
        "least_clearance_m": _if_near(min(tally.wall_clearance_m, tally.people_clearance_m)),
        "least_people_clearance_m": _if_near(tally.people_clearance_m),
        "slip_per_m": tally.slip_m / path_m,
        "cost_of_transport": tally.work_j / (mass_kg * 9.81 * path_m),
        "torque_rms_nm": math.sqrt(tally.torque2 / time_s),
        "action_jitter_rad": math.sqrt(tally.target_change2 * _JITTER_PERIOD_S / time_s),
        "max_joint_speed": tally.max_joint_speed,
        "saturated_share": _by_joint(tally.saturated_s, time_s, robot),
        "max_saturated_share": max(tally.saturated_s) / time_s,
        "curve_limited_share": _by_joint(tally.on_curve_s, time_s, robot),
        "max_curve_limited_share": max(tally.on_curve_s) / time_s,
        "over_speed_share": _by_joint(tally.over_speed_s, time_s, robot),
        "max_over_speed_share": max(tally.over_speed_s) / time_s,
        "max_temperature_c": tally.max_temperature_c or None,
        "sliding_share": tally.sliding_s / time_s,
        "lifted_share": tally.lifted_s / time_s,
        "map_age_s": tally.map_age_s2 / tally.mapped_s if tally.mapped_s else None,
        "map_coverage": tally.map_coverage_s / tally.mapped_s if tally.mapped_s else None,
        "degraded_share": tally.degraded_s / time_s,
        "limping_share": tally.limping_s / time_s,
        "unnoticed_fault_s": tally.unnoticed_s,
        "false_detections": tally.wrongly_named.bit_count(),
    }


_OF_TASKS = (
    *("mean_speed", "speed_share", "distance_m", "duration_s", "vx", "vy", "wz", "yaw_rate_share"),
    *("time_to_rest_s", "stopping_distance_m", "drift_m", "holding_footsteps", "off_lane_m", "get_up_s"),
    *("explained_falls", "goal_error_m", "walked_m"),
)
METRICS = (
    *_OF_TASKS,
    *(name for name, value in figures(_core.Tally(), 1.0, GO2).items() if not isinstance(value, dict)),
)
"""A run's numeric figures. docs/suites.md defines each."""
