// Matrices, and the pairs of vectors that a rigid body's motion and loads come in.
#pragma once

#include "common/math.hpp"

namespace go2 {

struct Mat3 {
  std::array<Vec3, 3> rows{};

  static constexpr Mat3 of(const Quat& turn) {
    return {{turn.unrotate({1, 0, 0}), turn.unrotate({0, 1, 0}), turn.unrotate({0, 0, 1})}};
  }
  constexpr Vec3 operator*(const Vec3& v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }
  constexpr Vec3 transposed_times(const Vec3& v) const { return rows[0] * v.x + rows[1] * v.y + rows[2] * v.z; }
  constexpr Mat3 operator+(const Mat3& o) const {
    return {{rows[0] + o.rows[0], rows[1] + o.rows[1], rows[2] + o.rows[2]}};
  }
  /// This symmetric matrix, for a body that has been turned.
  constexpr Mat3 turned(const Quat& turn) const {
    const Mat3 r = of(turn);
    return {{r * (*this * r.rows[0]), r * (*this * r.rows[1]), r * (*this * r.rows[2])}};
  }
  constexpr Mat3 inverse() const {
    const auto& [a, b, c] = rows;
    const Vec3 x = cross(b, c), y = cross(c, a), z = cross(a, b);
    const double scale = 1 / dot(a, x);
    return {{Vec3{x.x, y.x, z.x} * scale, Vec3{x.y, y.y, z.y} * scale, Vec3{x.z, y.z, z.z} * scale}};
  }
};
GO2_FIELDS(Mat3, rows);

constexpr Vec3 times(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

/// The axis of a turn, times its angle.
inline Vec3 rotation_vector(const Quat& turn) {
  const Vec3 axis{turn.x, turn.y, turn.z};
  const double sine = norm(axis);
  return axis * std::copysign(sine > 1e-9 ? 2 * std::atan2(sine, std::abs(turn.w)) / sine : 2, turn.w);
}

/// A velocity and a spin, or their rates, or a force and a moment.
struct Spatial {
  Vec3 linear, angular;

  constexpr Spatial operator+(const Spatial& o) const { return {linear + o.linear, angular + o.angular}; }
  constexpr Spatial operator-(const Spatial& o) const { return {linear - o.linear, angular - o.angular}; }
  constexpr Spatial operator*(double s) const { return {linear * s, angular * s}; }
  constexpr Spatial& operator+=(const Spatial& o) { return *this = *this + o; }
  constexpr double operator[](int axis) const { return axis < 3 ? linear[axis] : angular[axis - 3]; }

  static constexpr Spatial unit(int axis) {
    const auto one = [&](int at) { return axis == at ? 1.0 : 0.0; };
    return {{one(0), one(1), one(2)}, {one(3), one(4), one(5)}};
  }
  constexpr Spatial turned(const Quat& turn) const { return {turn.rotate(linear), turn.rotate(angular)}; }
  /// A load that acts at `lever`, as it is felt at the origin.
  constexpr Spatial from(const Vec3& lever) const { return {linear, angular + cross(lever, linear)}; }
  /// The motion of the origin, as it moves the point at `lever`.
  constexpr Spatial at(const Vec3& lever) const { return {linear + cross(angular, lever), angular}; }
};
GO2_FIELDS(Spatial, linear, angular);

constexpr double dot(const Spatial& a, const Spatial& b) { return dot(a.linear, b.linear) + dot(a.angular, b.angular); }
constexpr Spatial times(const Spatial& a, const Spatial& b) {
  return {times(a.linear, b.linear), times(a.angular, b.angular)};
}

struct Mat6 {
  std::array<Spatial, 6> columns{};

  constexpr Spatial operator*(const Spatial& v) const {
    Spatial sum;
    for (int k = 0; k < 6; ++k) sum += columns[k] * v[k];
    return sum;
  }
  constexpr Spatial transposed_times(const Spatial& v) const {
    const auto& c = columns;
    return {{dot(c[0], v), dot(c[1], v), dot(c[2], v)}, {dot(c[3], v), dot(c[4], v), dot(c[5], v)}};
  }
  /// Adds `v` times its own transpose.
  constexpr void add_square(const Spatial& v) {
    for (int k = 0; k < 6; ++k) columns[k] += v * v[k];
  }
  Mat6 inverse() const;
  /// It stays bounded where the matrix is singular, as a straight leg's Jacobian is.
  Mat6 damped_inverse(double damping) const;
};

}  // namespace go2
