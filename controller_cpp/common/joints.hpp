// A value for each joint of a robot, in the order of its motors.
#pragma once

#include <cstdint>

#include "common/math.hpp"

namespace go2 {

inline constexpr int kMaxJoints = 32;

/// It has room for any robot, so that nothing allocates. Entries beyond the robot's own joints stay zero.
template <class T>
struct PerJoint : std::array<T, kMaxJoints> {};

template <class T>
inline constexpr bool kIsPerJoint = false;
template <class T>
inline constexpr bool kIsPerJoint<PerJoint<T>> = true;

using Joints = PerJoint<double>;

/// A bit for each joint.
using JointSet = uint32_t;
constexpr JointSet only(int joint) { return 1U << static_cast<unsigned>(joint); }
constexpr bool has(JointSet set, int joint) { return (set & only(joint)) != 0; }

constexpr Joints same_for_each(int joints, double value) {
  Joints values{};
  for (int j = 0; j < joints; ++j) values[j] = value;
  return values;
}

/// Eases from one pose to the other, as `progress` goes from 0 to 1.
inline Joints blend(const Joints& from, const Joints& to, double progress) {
  const double t = std::clamp(progress, 0.0, 1.0);
  Joints pose;
  for (int j = 0; j < kMaxJoints; ++j) pose[j] = std::lerp(from[j], to[j], t * t * (3 - 2 * t));
  return pose;
}

}  // namespace go2
