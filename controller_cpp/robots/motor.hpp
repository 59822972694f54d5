// The one motor model: the plant and the playground call it, and the trainer's array version is held to it by a test.
#pragma once

#include "robots/state.hpp"

namespace go2 {

/// A step of zero is exact.
inline double quantised(double value, double step) { return step > 0 ? std::round(value / step) * step : value; }

/// At the joint, after any gearing. With its defaults it is ideal.
struct MotorSpec {
  double driving_nm = HUGE_VAL, braking_nm = HUGE_VAL;       ///< The most torque with the motion, and against it.
  double corner_speed = HUGE_VAL, no_load_speed = HUGE_VAL;  ///< Between them both fall linearly to zero, rad/s.
  double limit_nm = HUGE_VAL;                                ///< The model's own, at any speed.
  double strength = 1;                                       ///< Scales what is delivered.
  double torque_step_nm = 0, speed_step = 0;                 ///< Of its sensors. Zero is exact.
  /// Under a steady torque it settles this far above the air for each (N m)^2. Zero is no temperature at all.
  double heating_c_per_nm2 = 0;

  /// The curve's torque in the direction of `wanted_nm`.
  double available_nm(double wanted_nm, double speed) const {
    const double peak_nm = wanted_nm * speed > 0 ? driving_nm : braking_nm;
    if (std::abs(speed) <= corner_speed) return peak_nm;
    return peak_nm * std::max(0.0, (no_load_speed - std::abs(speed)) / (no_load_speed - corner_speed));
  }
  double torque_nm(double wanted_nm, double speed) const {
    const double most_nm = std::min(limit_nm, available_nm(wanted_nm, speed));
    return strength * std::clamp(wanted_nm, -most_nm, most_nm);
  }
  double sensed_torque_nm(double torque_nm) const { return quantised(torque_nm, torque_step_nm); }
  double sensed_speed(double speed) const { return quantised(speed, speed_step); }

  /// An assumption, not a measurement: no thermal constants of the Go2 are published.
  static constexpr double kAirC = 32, kCoolingS = 600;
  double warmed_c(double temperature_c, double torque_nm, double dt_s) const {
    return temperature_c + (kAirC + heating_c_per_nm2 * torque_nm * torque_nm - temperature_c) * dt_s / kCoolingS;
  }
};
GO2_FIELDS(MotorSpec, driving_nm, braking_nm, corner_speed, no_load_speed, limit_nm, strength, torque_step_nm,
           speed_step, heating_c_per_nm2);

/// What a motor's own PD loop asks of it.
inline double wanted_torque_nm(const MotorCommand& command, int joint, double q, double dq) {
  return command.torque[joint] + command.kp[joint] * (command.q[joint] - q) +
         command.kd[joint] * (command.dq[joint] - dq);
}

}  // namespace go2
