#include "supervisor/guards.hpp"

namespace go2 {
namespace {

constexpr double kStrainingShare = 0.9;
/// No sensor on the robot reads this high, and sums of such values stay finite.
constexpr double kLargestReading = 1e4;

bool plausible(const RobotState& state) {
  const auto sane = [](const Joints& values) {
    return std::ranges::all_of(values, [](double v) { return std::abs(v) < kLargestReading; });
  };
  return sane(state.q) && sane(state.dq) && sane(state.torque) && norm(state.gyro) < kLargestReading &&
         norm(state.accelerometer) < kLargestReading && finite(Pose{{}, state.orientation}) &&
         all_finite(state.foot_force);
}

/// Time in violation, which drains again while all is well.
double accumulate(double& total_s, bool violated, double dt_s) {
  return total_s = std::max(0.0, total_s + (violated ? dt_s : -dt_s));
}

}  // namespace

bool StateMonitor::accept(const RobotState& state) {
  has_checksum_ = has_checksum_ || state.checksum != Checksum::absent;
  if (has_checksum_ && state.checksum != Checksum::good) {
    ++rejected_;
    return false;
  }
  if (has_tick_ && state.tick_ms == tick_ms_) return false;
  has_tick_ = has_tick_ || state.tick_ms != 0;
  tick_ms_ = state.tick_ms;
  invalid_ = !plausible(state);
  if (invalid_) {
    ++rejected_;
    return false;
  }
  // A real robot's sensors never read exactly the same for long, whatever its tick does.
  const bool frozen = state.health.reported() && state.q == q_ && norm(state.gyro - gyro_) == 0;
  q_ = state.q;
  gyro_ = state.gyro;
  if (!frozen) silent_s_ = 0;
  return true;
}

Trip StateMonitor::fault() const {
  if (invalid_) return Trip::invalid_state;
  return silent_s_ > timeout_s_ ? Trip::stale_state : Trip::none;
}

Trip BodyGuards::check_tilt(const RobotState& state) const {
  return state.orientation.normalized().tilt() > radians(settings_.max_tilt_deg) ? Trip::tilt : Trip::none;
}

Trip BodyGuards::check(double dt_s, const RobotState& state, const Joints& torque_limit_nm, JointSet excused) {
  for (int j = 0; j < robot_->joints; ++j) {
    if (has(excused, j)) continue;
    const bool beyond = robot_->excess_rad(j, state.q[j]) > settings_.joint_limit_margin_rad;
    if (accumulate(beyond_s_[j], beyond, dt_s) > settings_.joint_limit_time_s) return Trip::joint_limit;
    const bool straining =
        std::abs(state.torque[j]) > kStrainingShare * std::min(torque_limit_nm[j], robot_->driving_torque_nm[j]);
    if (accumulate(straining_s_[j], straining, dt_s) > settings_.torque_time_s) return Trip::torque;
  }
  return Trip::none;
}

}  // namespace go2
