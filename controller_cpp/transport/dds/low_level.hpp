// What the low-level messages of all Unitree's robots have in common.
#pragma once

#include <optional>

#include "robots/state.hpp"

namespace go2::sdk2 {

inline constexpr const char* kLowCmdTopic = "rt/lowcmd";
inline constexpr const char* kLowStateTopic = "rt/lowstate";
inline constexpr uint8_t kMotorActive = 0x01;

void put_imu(const RobotState& state, auto& imu) {
  const auto put = [](float* out, std::initializer_list<double> values) {
    for (const double value : values) *out++ = static_cast<float>(value);
  };
  const Quat& q = state.orientation;
  put(imu.quaternion, {q.w, q.x, q.y, q.z});
  put(imu.rpy, {q.roll(), q.pitch(), q.yaw()});
  put(imu.gyroscope, {state.gyro.x, state.gyro.y, state.gyro.z});
  put(imu.accelerometer, {state.accelerometer.x, state.accelerometer.y, state.accelerometer.z});
}

void put_motors(const MotorCommand& command, int joints, auto* motors) {
  for (int j = 0; j < joints; ++j) {
    motors[j].mode = kMotorActive;
    motors[j].q = static_cast<float>(command.q[j]);
    motors[j].dq = static_cast<float>(command.dq[j]);
    motors[j].tau = static_cast<float>(command.torque[j]);
    motors[j].kp = static_cast<float>(command.kp[j]);
    motors[j].kd = static_cast<float>(command.kd[j]);
  }
}

/// Nothing if a number is not finite.
std::optional<MotorCommand> read_motors(int joints, const auto* motors) {
  // As `q` and `dq`, these switch the position and the velocity term off.
  constexpr float kPositionStop = 2.146e9F, kVelocityStop = 16000.0F;
  MotorCommand command;
  for (int j = 0; j < joints; ++j) {
    const auto& motor = motors[j];
    if (!all_finite(std::array{motor.q, motor.dq, motor.tau, motor.kp, motor.kd})) return std::nullopt;
    if (motor.mode == 0) continue;
    command.q[j] = motor.q;
    command.dq[j] = motor.dq;
    command.torque[j] = motor.tau;
    command.kp[j] = motor.q == kPositionStop ? 0 : motor.kp;
    command.kd[j] = motor.dq == kVelocityStop ? 0 : motor.kd;
  }
  return command;
}

}  // namespace go2::sdk2
