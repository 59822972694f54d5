#include "sim/sensors.hpp"

#include <utility>

#include "robots/motor.hpp"

namespace go2 {
namespace {

/// What is left of the ripple after a step, and the joint's speed from which it is full. Both are a real robot's.
constexpr double kRippleKept = 0.73, kFullRippleSpeed = 0.7;

}  // namespace

void Sensors::read_joints(RobotState& state) {
  const double fresh = spec_.speed_ripple * std::sqrt(1 - kRippleKept * kRippleKept);
  for (int j = 0; j < joints_; ++j) {
    const double turning = std::min(std::abs(state.dq[j]) / kFullRippleSpeed, 1.0);
    ripple_[j] = ripple_[j] * kRippleKept + random_.normal(fresh * turning);
    state.q[j] += random_.normal(spec_.angle_noise_rad);
    state.dq[j] = state.dq[j] * spec_.speed_scale + ripple_[j] + random_.normal(spec_.speed_noise[j]);
    state.torque[j] += random_.normal(spec_.torque_noise_nm[j]);
  }
}

void Sensors::read_imu(const Truth& truth, const Vec3& acceleration, RobotState& state) {
  const Quat drift = Quat::from_yaw(spec_.heading_drift_rad_per_s * truth.sim_time_s);
  state.orientation = drift * truth.base.orientation * spec_.imu_mounting;

  double speeds2 = 0;
  for (int j = 0; j < joints_; ++j) speeds2 += state.dq[j] * state.dq[j] / joints_;
  const double noise = spec_.gyro_noise + spec_.gyro_vibration * std::sqrt(speeds2);
  const Vec3 gyro = spec_.imu_mounting.unrotate(truth.gyro) + spec_.gyro_bias + random_.normal3(noise);
  const double step = spec_.gyro_step;
  state.gyro = {quantised(gyro.x, step), quantised(gyro.y, step), quantised(gyro.z, step)};

  // A real sensor filters before it samples, so that a blow between two readings is not lost.
  unread_acceleration_ += acceleration;
  ++unread_steps_;
  if (truth.sim_time_s + kTimeSlackS >= next_reading_s_) {
    next_reading_s_ = std::max(next_reading_s_ + spec_.accelerometer_period_s, truth.sim_time_s);
    const Vec3 mean = std::exchange(unread_acceleration_, {}) * (1.0 / std::exchange(unread_steps_, 0));
    held_acceleration_ = spec_.imu_mounting.unrotate(mean) * spec_.accelerometer_scale + spec_.accelerometer_bias +
                         random_.normal3(spec_.accelerometer_noise);
  }
  state.accelerometer = held_acceleration_;
}

void Sensors::read(const Truth& truth, const Vec3& acceleration, RobotState& state) {
  read_imu(truth, acceleration, state);
  read_joints(state);
}

}  // namespace go2
