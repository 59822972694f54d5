// What goes to a robot's motors, and what comes back from the robot.
#pragma once

#include <array>
#include <cstdint>

#include "common/joints.hpp"
#include "common/timing.hpp"

namespace go2 {

inline constexpr int kMaxFeet = 4;
/// Beyond this tilt a robot has fallen, and its odometry slips as it rolls.
inline constexpr double kFallenRad = radians(65);
/// Whether each foot is on the ground.
using FeetDown = std::array<bool, kMaxFeet>;

enum class RobotKind : uint8_t { go2 = 0, g1 = 1 };
GO2_NAMES(RobotKind, go2, g1);

enum class Checksum : uint8_t { absent = 0, good = 1, bad = 2 };
GO2_NAMES(Checksum, absent, good, bad);

/// What a simulator leaves at zero is "not reported".
struct Health {
  PerJoint<int8_t> temperature_c{};
  double battery_v = 0, battery_a = 0;  ///< The current is negative while discharging.
  uint8_t battery_percent = 0;
  PerJoint<uint32_t> motor_errors{};
  PerJoint<uint32_t> lost_frames{};  ///< A running count; a healthy motor loses a few.
  bool motor_timeout = false, command_timeout = false;

  bool reported() const { return battery_v > 0 || battery_percent > 0; }
};
GO2_FIELDS(Health, temperature_c, battery_v, battery_a, battery_percent, motor_errors, lost_frames, motor_timeout,
           command_timeout);

/// The hand-held remote. Sticks run from -1 to 1, and forward and right are positive.
struct Remote {
  static constexpr uint16_t kL1 = 1U << 1U, kStart = 1U << 2U, kSelect = 1U << 3U, kL2 = 1U << 5U, kB = 1U << 9U,
                            kX = 1U << 10U;

  bool connected = false;
  uint16_t keys = 0;
  double left_x = 0, left_y = 0, right_x = 0;

  bool holds(uint16_t chord) const { return (keys & chord) == chord; }
};
GO2_FIELDS(Remote, connected, keys, left_x, left_y, right_x);

struct RobotState {
  Joints q{}, dq{}, torque{};
  Quat orientation;
  Vec3 gyro, accelerometer;
  std::array<double, kMaxFeet> foot_force{};  ///< Reported, never relied on: the robot's is uncalibrated.
  uint32_t tick_ms = 0;
  Checksum checksum = Checksum::absent;
  Health health;
  Remote remote;
};
GO2_FIELDS(RobotState, q, dq, torque, orientation, gyro, accelerometer, foot_force, tick_ms, checksum, health, remote);

/// The joints that are known not to work.
struct Damage {
  JointSet lost = 0;    ///< Nothing is left for them to move, and their readings mean nothing.
  JointSet failed = 0;  ///< Their motors give no torque.

  JointSet all() const { return lost | failed; }
};
GO2_FIELDS(Damage, lost, failed);

/// Each motor applies `torque + kp (q - measured q) + kd (dq - measured dq)`.
struct MotorCommand {
  Joints q{}, dq{}, torque{}, kp{}, kd{};

  static MotorCommand damping(int joints, double kd) { return {.kd = same_for_each(joints, kd)}; }
};
GO2_FIELDS(MotorCommand, q, dq, torque, kp, kd);

}  // namespace go2
