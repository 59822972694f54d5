// Running totals of what a trial is judged on, taken from the forces at every physics step.
#pragma once

#include "sim/plant.hpp"

namespace go2 {

struct Tally {
  double time_s = 0, path_m = 0;
  double max_tilt_rad = 0;
  uint32_t kicks = 0;         ///< Times that a foot struck a steep face.
  double body_contact_s = 0;  ///< With more than 1 N on anything but a foot.
  double slip_m = 0;
  double work_j = 0;  ///< Positive mechanical work of the motors.
  Joints saturated_s{};
  // Integrals over time of squared errors.
  double tracking_error2 = 0, yaw_rate_error2 = 0, estimator_error2 = 0, torque2 = 0;
  double max_joint_speed = 0;
  double map_age_s2 = 0, map_coverage_s = 0;  ///< Integrals over the time in which there was a map.
  double mapped_s = 0, degraded_s = 0;
  std::array<double, kLegs> kicked_at_s{-1, -1, -1, -1};

  void add(const Plant& plant, const Status& status, const Joints& torque_limit_nm);
};

}  // namespace go2
