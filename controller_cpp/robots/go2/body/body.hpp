// The Go2's motors, joint ranges and sensors, as published.
#pragma once

#include "robots/state.hpp"

namespace go2 {

inline constexpr int kLegs = 4;  // FR, FL, RR, RL, as in SDK2
inline constexpr int kJoints = 12;

constexpr Joints each_leg(double hip, double thigh, double calf) {
  return {hip, thigh, calf, hip, thigh, calf, hip, thigh, calf, hip, thigh, calf};
}

constexpr JointSet leg_joints(int leg) { return 7 * only(3 * leg); }

constexpr Joints all_joints(double value) { return same_for_each(kJoints, value); }

inline constexpr Joints kMotorTorqueNm = each_leg(23.7, 23.7, 45.43);
/// What a real motor gives when it drives, which is less than its rating.
inline constexpr Joints kDrivingTorqueNm = each_leg(20.2, 20.2, 38.7);
/// A real motor cannot drive its joint faster, rad/s.
inline constexpr Joints kNoLoadSpeed = each_leg(30, 30, 15.65);
inline constexpr Vec3 kImuPositionM{-0.02557, 0, 0.04232};
inline constexpr double kFootRadiusM = 0.022;

/// How the lidar is mounted. Both ways it is under the chin, looking down and 15 degrees forward. They differ by
/// 123 degrees about that axis.
enum class Mounting : uint8_t {
  a = 0,  ///< The URDF's `radar_joint`.
  b = 1,  ///< Fitted between `cloud` and `cloud_base` on some robots.
};
GO2_NAMES(Mounting, a, b);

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

}  // namespace go2
