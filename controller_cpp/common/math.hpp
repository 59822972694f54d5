// The little linear algebra that the core needs.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "common/fields.hpp"

namespace go2 {

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kGravity = 9.81;

struct Vec3 {
  double x = 0, y = 0, z = 0;

  constexpr Vec3 operator+(const Vec3& o) const { return {x + o.x, y + o.y, z + o.z}; }
  constexpr Vec3 operator-(const Vec3& o) const { return {x - o.x, y - o.y, z - o.z}; }
  constexpr Vec3 operator*(double s) const { return {x * s, y * s, z * s}; }
  constexpr Vec3& operator+=(const Vec3& o) { return *this = *this + o; }
  constexpr double operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
};
GO2_FIELDS(Vec3, x, y, z);

constexpr double dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double norm(const Vec3& v) { return std::sqrt(dot(v, v)); }
inline bool finite(const Vec3& v) { return std::isfinite(v.x + v.y + v.z); }

template <class Range>
bool all_finite(const Range& values) {
  return std::all_of(std::begin(values), std::end(values), [](auto v) { return std::isfinite(v); });
}

template <class T>
constexpr Vec3 vec3_at(const T* p) {
  return {p[0], p[1], p[2]};
}

/// A rotation from a body's frame to its parent's, in SDK2's and MuJoCo's order.
struct Quat {
  double w = 1, x = 0, y = 0, z = 0;

  static Quat about(const Vec3& unit_axis, double angle_rad) {
    const Vec3 v = unit_axis * std::sin(angle_rad / 2);
    return {std::cos(angle_rad / 2), v.x, v.y, v.z};
  }
  static Quat from_yaw(double yaw_rad) { return about({0, 0, 1}, yaw_rad); }
  static Quat from_angles(double roll_rad, double pitch_rad, double yaw_rad) {
    return from_yaw(yaw_rad) * about({0, 1, 0}, pitch_rad) * about({1, 0, 0}, roll_rad);
  }

  constexpr Quat operator*(const Quat& o) const {
    return {w * o.w - x * o.x - y * o.y - z * o.z, w * o.x + x * o.w + y * o.z - z * o.y,
            w * o.y - x * o.z + y * o.w + z * o.x, w * o.z + x * o.y - y * o.x + z * o.w};
  }
  constexpr Quat inverse() const { return {w, -x, -y, -z}; }
  constexpr Vec3 rotate(const Vec3& v) const {
    const Vec3 axis{x, y, z};
    const Vec3 t = cross(axis, v) * 2;
    return v + t * w + cross(axis, t);
  }
  constexpr Vec3 unrotate(const Vec3& v) const { return inverse().rotate(v); }

  double length() const { return std::sqrt(w * w + x * x + y * y + z * z); }
  Quat normalized() const {
    const double n = length();
    return {w / n, x / n, y / n, z / n};
  }
  double roll() const { return std::atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)); }
  double pitch() const { return std::asin(std::clamp(2 * (w * y - z * x), -1.0, 1.0)); }
  double yaw() const { return std::atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)); }
  /// The angle between the body's z axis and the vertical.
  double tilt() const { return std::acos(std::clamp(1 - 2 * (x * x + y * y), -1.0, 1.0)); }
};
GO2_FIELDS(Quat, w, x, y, z);

template <class T>
constexpr Quat quat_at(const T* p) {
  return {p[0], p[1], p[2], p[3]};
}

struct Pose {
  Vec3 position;
  Quat orientation;

  constexpr Vec3 apply(const Vec3& point) const { return position + orientation.rotate(point); }
  constexpr Vec3 unapply(const Vec3& point) const { return orientation.unrotate(point - position); }
};
GO2_FIELDS(Pose, position, orientation);

inline bool finite(const Pose& pose) { return finite(pose.position) && std::abs(pose.orientation.length() - 1) < 0.1; }

struct Interval {
  double low = -HUGE_VAL, high = HUGE_VAL;

  constexpr double clamp(double value) const { return std::clamp(value, low, high); }
};
GO2_FIELDS(Interval, low, high);

constexpr double radians(double degrees) { return degrees * kPi / 180; }

}  // namespace go2
