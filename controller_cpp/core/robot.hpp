// The Go2's joints, and what goes to and comes from its motors. Joints are in SDK2's order.
#pragma once

#include <array>
#include <cstdint>

#include "core/math.hpp"

namespace go2 {

inline constexpr int kLegs = 4;  // FR, FL, RR, RL
inline constexpr int kJoints = 12;
inline constexpr double kStepS = 0.002;
/// Absorbs rounding when two times on the 2 ms grid are compared.
inline constexpr double kTimeSlackS = 1e-6;

using Joints = std::array<double, kJoints>;

constexpr Joints each_leg(double hip, double thigh, double calf) {
  return {hip, thigh, calf, hip, thigh, calf, hip, thigh, calf, hip, thigh, calf};
}

constexpr Joints all_joints(double value) { return each_leg(value, value, value); }

inline constexpr Joints kMotorTorqueNm = each_leg(23.7, 23.7, 45.43);
inline constexpr Vec3 kImuPositionM{-0.02557, 0, 0.04232};
inline constexpr double kFootRadiusM = 0.022;

/// The URDF's `radar_joint`: under the chin, looking down and 15 degrees forward.
inline Pose lidar_mounting() { return {{0.28945, 0, -0.046825}, Quat::about({0, 1, 0}, 2.8782)}; }

constexpr Interval joint_range_rad(int joint) {
  if (joint % 3 == 0) return {-1.0472, 1.0472};
  if (joint % 3 == 2) return {-2.7227, -0.83776};
  return joint < kJoints / 2 ? Interval{-1.5708, 3.4907} : Interval{-0.5236, 4.5379};
}

enum class Checksum : uint8_t { absent, good, bad };

/// Simulators leave all of this at zero, which means "not reported".
struct Health {
  std::array<int8_t, kJoints> temperature_c{};
  double battery_v = 0, battery_a = 0;  ///< The current is negative while discharging.
  uint8_t battery_percent = 0;
};

struct RobotState {
  Joints q{}, dq{}, torque{};
  Quat orientation;
  Vec3 gyro, accelerometer;
  std::array<double, kLegs> foot_force{};  ///< Reported, never relied on: the robot's is uncalibrated.
  uint32_t tick_ms = 0;
  Checksum checksum = Checksum::absent;
  Health health;
};

/// Each motor applies `torque + kp (q - measured q) + kd (dq - measured dq)`.
struct MotorCommand {
  Joints q{}, dq{}, torque{}, kp{}, kd{};

  static MotorCommand damping(double kd) { return {.kd = all_joints(kd)}; }
};

}  // namespace go2
