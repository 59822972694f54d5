// The scorer's totals.
#pragma once

#include "robots/state.hpp"

namespace go2 {

/// Running totals of what a trial is judged on, taken from the forces at every 2 ms step.
struct Tally {
  double time_s = 0, path_m = 0;
  double max_tilt_rad = 0;
  uint32_t kicks = 0;  ///< Times that a foot struck a steep face.
  uint32_t footsteps = 0;
  double lift_m = 0;          ///< The sum of each footstep's greatest height over where it began.
  double body_contact_s = 0;  ///< With more than 1 N on anything but a foot.
  double slip_m = 0;
  double work_j = 0;  ///< Positive mechanical work of the motors.
  Joints saturated_s{};
  // Integrals over time of squares.
  double tracking_error2 = 0, yaw_rate_error2 = 0, estimator_error2 = 0, torque2 = 0;
  double target_change2 = 0;  ///< The sum of the squared changes of the joint targets, per joint.
  double max_joint_speed = 0;
  double map_age_s2 = 0, map_coverage_s = 0;  ///< Integrals over the time in which there was a map.
  double mapped_s = 0, degraded_s = 0;
  Joints on_curve_s{};    ///< Asked for more torque than its curve has at that speed.
  Joints over_speed_s{};  ///< Faster than it could drive itself.
  double max_temperature_c = 0;
  double sliding_s = 0, lifted_s = 0;  ///< As the estimator reports them.
  double least_lift_m = 0;             ///< The mean lift of the sound leg that lifts least.
  double unnoticed_s = 0;              ///< With a dead motor that the controller does not know of.
  JointSet wrongly_named = 0;          ///< Motors that the controller took for dead, and that were not.
  double limping_s = 0;
  uint32_t wall_touches = 0, people_touches = 0;
  double wall_clearance_m = HUGE_VAL, people_clearance_m = HUGE_VAL;  ///< The least. Endless if none came near.
};
GO2_FIELDS(Tally, time_s, path_m, max_tilt_rad, kicks, footsteps, lift_m, body_contact_s, slip_m, work_j, saturated_s,
           tracking_error2, yaw_rate_error2, estimator_error2, torque2, target_change2, max_joint_speed, map_age_s2,
           map_coverage_s, mapped_s, degraded_s, on_curve_s, over_speed_s, max_temperature_c, sliding_s, lifted_s,
           least_lift_m, unnoticed_s, wrongly_named, limping_s, wall_touches, people_touches, wall_clearance_m,
           people_clearance_m);

}  // namespace go2
