// The fields of the settings, of a motor and of a policy's description, for the Python and the JavaScript bindings.
#pragma once

#include "sim/motor.hpp"
#include "transport/fields.hpp"

namespace go2 {

// clang-format off
#define F GO2_FIELD
GO2_FIELDS(CoreSettings, F(command_timeout_s) F(max_acceleration) F(max_yaw_acceleration)
                         F(state_timeout_s) F(inference_timeout_s) F(max_tilt_deg)
                         F(max_stand_up_tilt_deg) F(joint_limit_margin_rad) F(joint_limit_time_s)
                         F(torque_time_s) F(map_timeout_s) F(min_map_coverage) F(degraded_speed)
                         F(pose_kp) F(pose_kd) F(damping_kd) F(max_speed) F(warm_c) F(hot_c)
                         F(low_battery_percent) F(empty_battery_percent) F(remote_timeout_s) F(require_remote)
                         F(torque_share))
GO2_FIELDS(MotorSpec, F(driving_nm) F(braking_nm) F(corner_speed) F(no_load_speed) F(limit_nm) F(strength)
                      F(torque_step_nm) F(speed_step) F(heating_c_per_nm2))
GO2_FIELDS(MapChannel, F(layer) F(scale) F(offset) F(clip))
GO2_FIELDS(MapLayout, F(cells_x) F(cells_y) F(cell_m) F(centre_x_m) F(centre_y_m) F(x_fastest)
                      F(channels_last) F(channels))
GO2_FIELDS(TrimSpec, F(rate_per_s) F(margin) F(share))
GO2_FIELDS(TermSpec, F(term) F(scale) F(clip) F(ages) F(point_m) F(period_s) F(still_below) F(map)
                     F(wake_speed) F(trim))
GO2_FIELDS(InputSpec, F(terms) F(by_frame) F(start_zero))
GO2_FIELDS(TensorSpec, F(name) F(shape))
GO2_FIELDS(JointSpec, F(motor) F(default_rad) F(action_offset_rad) F(action_scale) F(kp) F(kd)
                      F(torque_limit_nm) F(action_clip) F(target_clip_rad))
GO2_FIELDS(PolicySpec, F(period_s) F(action_delay_s) F(joints) F(commands) F(inputs) F(model))
GO2_FIELDS(ModelSpec, F(inputs) F(outputs))
#undef F
// clang-format on

}  // namespace go2
