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

/// Eases from one pose to the other, as `progress` goes from 0 to 1.
inline Joints blend(const Joints& from, const Joints& to, double progress) {
  const double t = std::clamp(progress, 0.0, 1.0);
  Joints pose;
  for (int j = 0; j < kJoints; ++j) pose[j] = std::lerp(from[j], to[j], t * t * (3 - 2 * t));
  return pose;
}

inline constexpr Joints kMotorTorqueNm = each_leg(23.7, 23.7, 45.43);
/// What a real motor gives when it drives, which is less than its rating.
inline constexpr Joints kDrivingTorqueNm = each_leg(20.2, 20.2, 38.7);
/// A real motor cannot drive its joint faster, rad/s.
inline constexpr Joints kNoLoadSpeed = each_leg(30, 30, 15.65);
inline constexpr Vec3 kImuPositionM{-0.02557, 0, 0.04232};
inline constexpr double kFootRadiusM = 0.022;

/// Both are under the chin, looking down and 15 degrees forward. They differ by 123 degrees about that axis.
enum class Mounting : uint8_t {
  a = 0,  ///< The URDF's `radar_joint`.
  b = 1,  ///< Fitted between `cloud` and `cloud_base` on some robots.
};

inline Pose lidar_mounting(Mounting mounting = Mounting::a) {
  if (mounting == Mounting::a) return {{0.28945, 0, -0.046825}, Quat::about({0, 1, 0}, 2.8782)};
  return {{0.28216, 0, 0}, Quat::about({0, 1, 0}, 2.88) * Quat::from_yaw(radians(-123))};
}

/// Where the lidar's rays start, in its own frame.
inline constexpr Vec3 kRayOriginM{0, 0, 0.0445};

constexpr Interval joint_range_rad(int joint) {
  if (joint % 3 == 0) return {-1.0472, 1.0472};
  if (joint % 3 == 2) return {-2.7227, -0.83776};
  return joint < kJoints / 2 ? Interval{-1.5708, 3.4907} : Interval{-0.5236, 4.5379};
}

enum class Checksum : uint8_t { absent = 0, good = 1, bad = 2 };

/// Simulators leave all of this at zero, which means "not reported".
struct Health {
  std::array<int8_t, kJoints> temperature_c{};
  double battery_v = 0, battery_a = 0;  ///< The current is negative while discharging.
  uint8_t battery_percent = 0;
  std::array<uint32_t, kJoints> motor_errors{};
  std::array<uint32_t, kJoints> lost_frames{};  ///< A running count; a healthy motor loses a few.
  bool motor_timeout = false, command_timeout = false;

  bool reported() const { return battery_v > 0 || battery_percent > 0; }
};

/// The hand-held remote. Sticks run from -1 to 1, and forward and right are positive.
struct Remote {
  static constexpr uint16_t kL1 = 1U << 1U, kStart = 1U << 2U, kSelect = 1U << 3U, kL2 = 1U << 5U, kB = 1U << 9U,
                            kX = 1U << 10U;

  bool connected = false;
  uint16_t keys = 0;
  double left_x = 0, left_y = 0, right_x = 0;

  bool holds(uint16_t chord) const { return (keys & chord) == chord; }
};

struct RobotState {
  Joints q{}, dq{}, torque{};
  Quat orientation;
  Vec3 gyro, accelerometer;
  std::array<double, kLegs> foot_force{};  ///< Reported, never relied on: the robot's is uncalibrated.
  uint32_t tick_ms = 0;
  Checksum checksum = Checksum::absent;
  Health health;
  Remote remote;
};

/// Each motor applies `torque + kp (q - measured q) + kd (dq - measured dq)`.
struct MotorCommand {
  Joints q{}, dq{}, torque{}, kp{}, kd{};

  static MotorCommand damping(double kd) { return {.kd = all_joints(kd)}; }
};

}  // namespace go2
