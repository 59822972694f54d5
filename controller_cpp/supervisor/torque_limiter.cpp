#include "supervisor/torque_limiter.hpp"

namespace go2 {
namespace {

/// With less stiffness than this, the target would have to move absurdly far.
constexpr double kLeastKp = 0.01;

}  // namespace

bool is_sound(const MotorCommand& command, int joints) {
  for (int j = 0; j < joints; ++j) {
    const double size =
        std::abs(command.q[j]) + std::abs(command.dq[j]) + std::abs(command.torque[j]) + command.kp[j] + command.kd[j];
    if (!std::isfinite(size) || command.kp[j] < 0 || command.kd[j] < 0) return false;
  }
  return true;
}

void limit_torque(MotorCommand& command, const RobotState& state, const Joints& limit_nm, int joints) {
  for (int j = 0; j < joints; ++j) {
    const double kp = command.kp[j];
    const double braking_nm = command.kd[j] * (state.dq[j] - command.dq[j]);
    double& torque_nm = command.torque[j] = std::clamp(command.torque[j], -limit_nm[j], limit_nm[j]);
    if (kp < kLeastKp) {
      const double feedback_nm = kp * (command.q[j] - state.q[j]) - braking_nm;
      torque_nm = std::clamp(torque_nm, -limit_nm[j] - feedback_nm, limit_nm[j] - feedback_nm);
    } else {
      const double neutral_rad = state.q[j] + (braking_nm - torque_nm) / kp;
      const double reach_rad = limit_nm[j] / kp;
      command.q[j] = std::clamp(command.q[j], neutral_rad - reach_rad, neutral_rad + reach_rad);
    }
  }
}

}  // namespace go2
