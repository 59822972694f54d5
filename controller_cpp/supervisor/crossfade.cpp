#include "supervisor/crossfade.hpp"

namespace go2 {
namespace {

constexpr double kHurriedCrossfadeS = 0.02;
constexpr double kKnockedSpeed = 0.4, kKnockedTiltRate = 0.6;

}  // namespace

void Crossfade::begin(const MotorCommand& last, const RobotState& state, const ControllerTraits& leaving,
                      double duration_s) {
  held_ = {.q = state.q};
  for (int j = 0; j < leaving.joints; ++j) {
    held_.torque[j] = last.torque[j] + last.kp[j] * (last.q[j] - state.q[j]);
    // An MPC gives a standing leg no stiffness, and its torque alone would not hold the robot for long.
    held_.kp[j] = std::max(last.kp[j], leaving.hold_kp[j]);
    held_.kd[j] = std::max(last.kd[j], leaving.hold_kd[j]);
  }
  duration_s_ = duration_s;
  progress_ = 0;
}

void Crossfade::advance(double dt_s, bool knocked) {
  if (knocked) duration_s_ = kHurriedCrossfadeS;
  progress_ += dt_s / duration_s_;
}

MotorCommand Crossfade::mix(const MotorCommand& next) const {
  const double share = progress_ * progress_ * (3 - 2 * progress_);
  MotorCommand mixed = next;
  for (int j = 0; j < kMaxJoints; ++j) {
    mixed.torque[j] = std::lerp(held_.torque[j], next.torque[j], share);
    mixed.kp[j] = std::lerp(held_.kp[j], next.kp[j], share);
    mixed.kd[j] = std::lerp(held_.kd[j], next.kd[j], share);
    if (mixed.kp[j] > 0) mixed.q[j] = std::lerp(held_.q[j], next.q[j], share * next.kp[j] / mixed.kp[j]);
    if (mixed.kd[j] > 0) mixed.dq[j] = next.dq[j] * share * next.kd[j] / mixed.kd[j];
  }
  return mixed;
}

bool is_knocked(const Vec3& velocity, const Vec3& gyro) {
  return std::hypot(velocity.x, velocity.y) > kKnockedSpeed || std::hypot(gyro.x, gyro.y) > kKnockedTiltRate;
}

}  // namespace go2
