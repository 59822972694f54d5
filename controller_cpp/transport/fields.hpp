// The fields of each type that crosses a process boundary, by name and in wire order. Serialising
// and the Python bindings both follow these lists.
#pragma once

#include "transport/enum_names.hpp"

namespace go2 {

template <class T>
struct Fields;

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GO2_FIELD(name) visit(#name, &Type::name);
#define GO2_FIELDS(T, list) \
  template <> struct Fields<T> { \
    using Type = T; \
    template <class Visit> static void each([[maybe_unused]] Visit&& visit) { list } \
  };
// NOLINTEND(bugprone-macro-parentheses)
#define F GO2_FIELD

GO2_FIELDS(Vec3, F(x) F(y) F(z))
GO2_FIELDS(Quat, F(w) F(x) F(y) F(z))
GO2_FIELDS(Pose, F(position) F(orientation))
GO2_FIELDS(Interval, F(low) F(high))
GO2_FIELDS(Twist, F(vx) F(vy) F(wz))
GO2_FIELDS(Health, F(temperature_c) F(battery_v) F(battery_a) F(battery_percent) F(motor_errors) F(lost_frames)
                   F(motor_timeout) F(command_timeout))
GO2_FIELDS(Remote, F(connected) F(keys) F(left_x) F(left_y) F(right_x))
GO2_FIELDS(RobotState, F(q) F(dq) F(torque) F(orientation) F(gyro) F(accelerometer) F(foot_force)
                       F(tick_ms) F(checksum) F(health) F(remote))
GO2_FIELDS(MotorCommand, F(q) F(dq) F(torque) F(kp) F(kd))
GO2_FIELDS(Odometry, F(pose) F(velocity) F(ground_z) F(unevenness_m) F(footing) F(position_covariance)
                     F(velocity_covariance) F(heading_variance))
GO2_FIELDS(VelocityCommand, F(twist) F(lifetime_s) F(swing_height_m) F(source))
GO2_FIELDS(CommandRanges, F(vx) F(vy) F(wz) F(swing_height_m) F(default_swing_height_m))
GO2_FIELDS(AppliedCommand, F(requested) F(twist) F(swing_height_m) F(source) F(limit))
GO2_FIELDS(Status, F(mode) F(trip) F(has_state) F(halted) F(holding_on_uneven_ground) F(degraded)
                   F(map) F(map_age_s) F(map_coverage) F(command) F(state) F(state_time_s)
                   F(odometry) F(late_results) F(rejected_states) F(ownership) F(heat) F(battery)
                   F(remote_lost) F(checked_joint) F(fallback_failed))
GO2_FIELDS(GridCell, F(mean_mm) F(top_mm) F(bound_mm) F(age_ms))
GO2_FIELDS(Grid, F(origin) F(age_s) F(cells))
GO2_FIELDS(Subscribe, )
GO2_FIELDS(ModeRequest, F(id) F(request))
GO2_FIELDS(ModeAnswer, F(id) F(verdict))
GO2_FIELDS(DatagramCounts, F(accepted) F(malformed) F(foreign) F(repeated) F(out_of_order))
GO2_FIELDS(LoopStats, F(ticks) F(late_ticks) F(worst_lateness_s) F(allocations) F(worst_gap_s)
                      F(failed_writes))
GO2_FIELDS(Telemetry, F(odometry_frame) F(status) F(ranges) F(loop) F(datagrams) F(torque_limit_nm)
                      F(command_arrived_unix_s) F(guarded) F(targets_rad))
GO2_FIELDS(Heartbeat, F(owning))
GO2_FIELDS(GuardianAnswer, F(taken_over))
GO2_FIELDS(MapUpdate, F(odometry_frame) F(grid))
GO2_FIELDS(Truth, F(time_s) F(sim_time_s) F(base) F(velocity) F(gyro) F(rejected_commands))
GO2_FIELDS(Cloud, F(time_s) F(count) F(xyz))
GO2_FIELDS(SimRequest, F(id) F(action) F(velocity_change) F(fault) F(duration_s))
GO2_FIELDS(Tally, F(time_s) F(path_m) F(max_tilt_rad) F(kicks) F(footsteps) F(lift_m) F(body_contact_s) F(slip_m)
                  F(work_j) F(saturated_s) F(tracking_error2) F(yaw_rate_error2) F(estimator_error2) F(torque2)
                  F(target_change2) F(max_joint_speed) F(map_age_s2) F(map_coverage_s) F(mapped_s) F(degraded_s)
                  F(on_curve_s) F(over_speed_s) F(max_temperature_c) F(sliding_s) F(lifted_s))

#undef F
// clang-format on

}  // namespace go2
