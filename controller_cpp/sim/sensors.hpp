// What a robot's own sensors make of its true motion.
#pragma once

#include "robots/state.hpp"
#include "sim/messages/truth.hpp"
#include "sim/random.hpp"

namespace go2 {

/// With its defaults the sensors are exact. Each noise is a standard deviation.
struct SensorSpec {
  double angle_noise_rad = 0;
  Joints speed_noise{}, torque_noise_nm{};
  double speed_scale = 1;
  double speed_ripple = 0;  ///< Of a joint that turns, in rad/s.

  Quat imu_mounting;
  double heading_drift_rad_per_s = 0;
  double gyro_noise = 0, gyro_step = 0;
  double gyro_vibration = 0;  ///< More noise, as a share of the joints' speeds.
  Vec3 gyro_bias;
  double accelerometer_noise = 0, accelerometer_scale = 1;
  double accelerometer_period_s = 0;  ///< It holds each reading this long.
  Vec3 accelerometer_bias;
};

class Sensors {
 public:
  Sensors(int joints, const SensorSpec& spec, uint64_t seed) : joints_(joints), spec_(spec), random_(seed) {}

  /// Call once a step. `state` comes with the motors' true angles, speeds and torques.
  void read(const Truth& truth, const Vec3& acceleration, RobotState& state);

 private:
  void read_joints(RobotState& state);
  void read_imu(const Truth& truth, const Vec3& acceleration, RobotState& state);

  int joints_;
  SensorSpec spec_;
  Random random_;
  Joints ripple_{};
  Vec3 held_acceleration_, unread_acceleration_;
  int unread_steps_ = 0;
  double next_reading_s_ = 0;
};

}  // namespace go2
