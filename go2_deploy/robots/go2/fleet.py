"""The range of real Go2s. Trials and training both draw from this one table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    low: float
    high: float
    unit: str
    evidence: str


FLEET: dict[str, Row] = {
    # The hips have the thighs' motors, and take their rows.
    "thigh_armature": Row(0.001, 0.023, "kg m²", "Fitted to three robots: 0.019 to 0.023 on one, and 0.001 to 0.009."),
    "calf_armature": Row(0.011, 0.043, "kg m²", "Fitted to three robots: 0.043 on one, and 0.011 to 0.023."),
    "thigh_viscous_friction": Row(0.0, 0.26, "N m s/rad", "Fitted to one robot: 0.21 to 0.26. The low end is assumed."),
    "calf_viscous_friction": Row(0.0, 0.38, "N m s/rad", "Fitted to two robots: 0.16 to 0.38, and 0 to 0.03."),
    "thigh_dry_friction": Row(0.16, 0.35, "N m", "Fitted to one robot, and reported by owners."),
    "calf_dry_friction": Row(0.42, 1.0, "N m", "Fitted to one robot, and reported by owners."),
    "motor_strength": Row(0.9, 1.1, "", "Assumed, for each leg. No bench data is published."),
    "command_delay_s": Row(0.0, 0.01, "s", "Fitted to three robots: none on two, and 6 to 9 ms through Python."),
    "delay_jitter_s": Row(0.0, 0.004, "s", "Assumed. One logger missed its 2 ms period in up to 18 % of its rows."),
    "encoder_zero_rad": Row(-0.05, 0.05, "rad", "Assumed, for each joint. Lying robots' calves differ by 0.08 rad."),
    "backlash_rad": Row(0.0, 0.012, "rad", "Assumed, for a geared joint."),
    "flex_rad_per_nm": Row(0.0012, 0.0027, "rad/(N m)", "Fitted to six walks of one robot."),
    "lying_calf_rad": Row(-2.894, -2.81, "rad", "Reported by owners."),
    "imu_tilt_deg": Row(
        -1.7, 1.7, "degrees", "In roll and in pitch. Attitude and accelerometer disagree by up to 2.4 degrees."
    ),
    "lidar_tilt_deg": Row(-1.0, 1.0, "degrees", "Assumed, about each axis."),
    "lidar_shift_m": Row(-0.01, 0.01, "m", "Assumed, along each axis."),
    "start_temperature_c": Row(25.0, 78.0, "°C", "From a room's to that of a healthy standing robot's hottest motor."),
    "payload_kg": Row(0.0, 3.0, "kg", "Assumed, for a computer and sensors on the back."),
    "payload_x_m": Row(-0.1, 0.15, "m", "Assumed: anywhere along the back."),
    "payload_y_m": Row(-0.02, 0.02, "m", "Assumed."),
    "payload_z_m": Row(0.1, 0.14, "m", "Assumed: on the back, or on a bracket."),
}
