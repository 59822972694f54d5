"""Each metric in words, for the report. A test holds them to docs/suites.md."""

_LOW = "Lower is better."
_HIGH = "Higher is better."
_ONE = "Nearer to 1 is better."
_COMMANDED = "Nearer to the command is better."
_NEITHER = "Neither way is better in itself."

MEANINGS = {
    "mean_speed": (
        "The mean speed, in m/s. In a crossing it is along the lane, and commanded stops do not count.",
        _COMMANDED,
    ),
    "speed_share": ("The achieved speed over the commanded one.", _ONE),
    "distance_m": ("The distance covered along the lane.", _HIGH),
    "duration_s": ("The time since the first command.", _NEITHER),
    "vx": ("The achieved forward speed, in m/s, from 1.5 s after the command begins.", _COMMANDED),
    "vy": ("The achieved speed to the left, in m/s.", _COMMANDED),
    "wz": ("The achieved rate of turning, in rad/s.", _COMMANDED),
    "yaw_rate_share": ("The achieved rate of turning over the commanded one.", _ONE),
    "time_to_rest_s": ("The time from the zero command until the robot moves at under 0.05 m/s and 0.1 rad/s.", _LOW),
    "stopping_distance_m": (
        "The distance that it travels after the zero command. In a crossing it is the longest of the stops.",
        _LOW,
    ),
    "drift_m": ("How far the robot moves while it should stand still.", _LOW),
    "holding_footsteps": ("The number of steps that it takes while it should stand still.", _LOW),
    "off_lane_m": ("The farthest that it strayed from the lane's middle.", _LOW),
    "get_up_s": ("The time from the request until the policy runs again.", _LOW),
    "explained_falls": ("The falls that a push, a motor fault or an operator's emergency stop explains.", _LOW),
    "goal_error_m": ("How far from its goal the robot truly ended.", _LOW),
    "walked_m": ("The length of the path that it took.", _LOW),
    "max_tilt_deg": ("The greatest tilt of the trunk.", _LOW),
    "tracking_error": ("The RMS difference between the true and the allowed horizontal velocity, in m/s.", _LOW),
    "yaw_rate_error": ("The RMS difference between the true and the allowed rate of turning, in rad/s.", _LOW),
    "estimator_error": (
        "The RMS difference between the controller's estimate of the velocity and the true one, in m/s.",
        _LOW,
    ),
    "kicks": (
        "How often a foot presses with over 1 N on a face steeper than 60 degrees. Touches within 0.1 s count as one.",
        _LOW,
    ),
    "kicks_per_m": ("The kicks for each metre travelled.", _LOW),
    "footsteps": ("How often a foot lifts by over 1 cm.", _NEITHER),
    "foot_lift_m": ("The mean height to which a foot lifts.", _NEITHER),
    "least_foot_lift_m": ("The mean lift of the sound leg that lifts its foot least.", _NEITHER),
    "body_contact_share": ("The share of the time with over 1 N on anything but a foot or a stump.", _LOW),
    "wall_touches": ("How often the robot touches a wall, or anything else that reaches higher than its base.", _LOW),
    "people_touches": ("How often it touches a person.", _LOW),
    "least_clearance_m": (
        "The least gap between any part of the robot and a person within 5 m, or such a wall within 1 m.",
        _HIGH,
    ),
    "least_people_clearance_m": ("The same, for people alone.", _HIGH),
    "slip_per_m": ("The distance that loaded soles slide, summed over the feet, for each metre travelled.", _LOW),
    "cost_of_transport": ("The motors' positive mechanical work, over the robot's weight times the distance.", _LOW),
    "torque_rms_nm": ("The RMS torque of all the joints.", _LOW),
    "action_jitter_rad": ("The RMS change of a joint's target in 20 ms.", _LOW),
    "max_joint_speed": ("The greatest speed of any joint, in rad/s.", _LOW),
    "max_saturated_share": (
        "The greatest share of the time that a joint is at 98 % of its torque limit or more.",
        _LOW,
    ),
    "max_curve_limited_share": (
        "The greatest share of the time that a motor is asked for more than it has at that speed.",
        _LOW,
    ),
    "max_over_speed_share": ("The greatest share of the time that a joint is above its motor's no-load speed.", _LOW),
    "max_temperature_c": ("The temperature of the hottest motor, by the simulator's assumed heating.", _LOW),
    "sliding_share": ("The share of the time that the controller reports sliding feet.", _LOW),
    "lifted_share": ("The share of the time that the controller reports a robot off its feet.", _LOW),
    "map_age_s": ("The mean age of the map.", _LOW),
    "map_coverage": ("The mean share of the ground ahead that the map knows.", _HIGH),
    "degraded_share": ("The share of the time that the fallback policy drives.", _LOW),
    "limping_share": ("The share of the time that limp drives in your policy's place.", _LOW),
    "unnoticed_fault_s": ("The time for which a motor was dead before the controller knew it.", _LOW),
    "false_detections": ("The number of working motors that the controller took for dead.", _LOW),
}
