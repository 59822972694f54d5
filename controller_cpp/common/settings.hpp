// The core's settings. config/defaults.yaml explains them, and a test keeps the defaults equal.
#pragma once

#include <cstdint>

#include "common/fields.hpp"

namespace go2 {

struct CoreSettings {
  double command_timeout_s = 0.5;
  double max_acceleration = 2.0;      ///< m/s^2
  double max_yaw_acceleration = 4.0;  ///< rad/s^2
  double max_speed = 10;              ///< m/s
  double torque_share = 1;
  double odometry_scale = 1;

  double state_timeout_s = 0.1;
  double inference_timeout_s = 0.2;
  double max_tilt_deg = 60;
  double max_stand_up_tilt_deg = 30;
  double joint_limit_margin_rad = 0.1;
  double joint_limit_time_s = 0.2;
  double torque_time_s = 1.0;

  double warm_c = 80, hot_c = 85;
  double low_battery_percent = 20, empty_battery_percent = 10;
  double remote_timeout_s = 0.3;
  bool require_remote = false;

  double map_timeout_s = 1.5;  ///< The L1's own outages and latency add up to 1.35 s.
  double min_map_coverage = 0.25;
  double degraded_speed = 0.5;  ///< m/s
  bool ledge_stop = true;
  bool seen_ground_only = false;
  double blocked_time_s = 1.5;   ///< Zero is off.
  bool always_map = false;       ///< Also for a controller that does not observe it.
  double max_drop_height_m = 1;  ///< On top of each controller's own.

  double pose_kp = 60, pose_kd = 2;
  double damping_kd = 3;

  bool auto_get_up = false;
  bool limp_on_motor_fault = false;
  uint32_t lost_joints = 0, dead_joints = 0;  ///< As the operator declares them, with a bit for each.
};
GO2_FIELDS(CoreSettings, command_timeout_s, max_acceleration, max_yaw_acceleration, state_timeout_s,
           inference_timeout_s, max_tilt_deg, max_stand_up_tilt_deg, joint_limit_margin_rad, joint_limit_time_s,
           torque_time_s, map_timeout_s, min_map_coverage, degraded_speed, pose_kp, pose_kd, damping_kd, max_speed,
           warm_c, hot_c, low_battery_percent, empty_battery_percent, remote_timeout_s, require_remote, torque_share,
           ledge_stop, max_drop_height_m, auto_get_up, limp_on_motor_fault, lost_joints, dead_joints, always_map,
           seen_ground_only, blocked_time_s, odometry_scale);

}  // namespace go2
