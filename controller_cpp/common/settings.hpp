// The core's settings. go2_deploy/base/settings/controller.py explains them, and a test keeps the defaults equal.
#pragma once

#include <cstdint>

#include "common/fields.hpp"

namespace go2 {

// clang-format off
#define GO2_CORE_SETTINGS(EACH) \
  EACH(double, command_timeout_s, 0.5) \
  EACH(double, max_acceleration, 2.0) \
  EACH(double, max_yaw_acceleration, 4.0) \
  EACH(double, state_timeout_s, 0.1) \
  EACH(double, inference_timeout_s, 0.2) \
  EACH(double, max_tilt_deg, 60) \
  EACH(double, max_stand_up_tilt_deg, 30) \
  EACH(double, joint_limit_margin_rad, 0.1) \
  EACH(double, joint_limit_time_s, 0.2) \
  EACH(double, torque_time_s, 1.0) \
  EACH(double, map_timeout_s, 1.5) \
  EACH(double, min_map_coverage, 0.25) \
  EACH(double, degraded_speed, 0.5) \
  EACH(double, pose_kp, 60) \
  EACH(double, pose_kd, 2) \
  EACH(double, damping_kd, 3) \
  EACH(double, max_speed, 10) \
  EACH(double, warm_c, 80) \
  EACH(double, hot_c, 85) \
  EACH(double, low_battery_percent, 20) \
  EACH(double, empty_battery_percent, 10) \
  EACH(double, remote_timeout_s, 0.3) \
  EACH(bool, require_remote, false) \
  EACH(double, torque_share, 1) \
  EACH(bool, ledge_stop, true) \
  EACH(double, max_drop_height_m, 1) \
  EACH(bool, auto_get_up, false) \
  EACH(bool, limp_on_motor_fault, false) \
  EACH(uint32_t, lost_joints, 0) /* a bit for each */ \
  EACH(uint32_t, dead_joints, 0) /* a bit for each */ \
  EACH(bool, always_map, false) \
  EACH(bool, seen_ground_only, false) \
  EACH(double, blocked_time_s, 1.5) /* zero is off */ \
  EACH(double, odometry_scale, 1)
// clang-format on

GO2_RECORD(CoreSettings, GO2_CORE_SETTINGS);

}  // namespace go2
