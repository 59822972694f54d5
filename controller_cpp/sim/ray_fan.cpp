#include "sim/ray_fan.hpp"

namespace go2 {
namespace {

constexpr double kMiss = 1e9;
constexpr std::array<Vec3, 3> kLevelAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

std::array<float, 3> floats(const Vec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

double hit_sphere(const Vec3& from_centre, const Vec3& direction, double radius) {
  const double b = dot(from_centre, direction);
  const double h = b * b - dot(from_centre, from_centre) + radius * radius;
  return h < 0 || b > 0 ? kMiss : -b - std::sqrt(h);
}

double hit_capsule(const Vec3& from_a, const Vec3& axis, double radius, const Vec3& direction) {
  const double length2 = dot(axis, axis);
  if (length2 < 1e-12) return hit_sphere(from_a, direction, radius);
  const double along_direction = dot(axis, direction);
  const double along_origin = dot(axis, from_a);
  const double a = length2 - along_direction * along_direction;
  const double b = length2 * dot(from_a, direction) - along_origin * along_direction;
  const double c = length2 * (dot(from_a, from_a) - radius * radius) - along_origin * along_origin;
  const double h = b * b - a * c;
  if (h < 0) return kMiss;
  const double t = (-b - std::sqrt(h)) / std::max(a, 1e-12);
  const double along = along_origin + t * along_direction;
  if (along > 0 && along < length2) return t > 0 ? t : kMiss;
  return hit_sphere(along <= 0 ? from_a : from_a - axis, direction, radius);
}

}  // namespace

RayFan::RayFan(const Vec3& origin, std::span<const Vec3> directions)
    : origin_(origin), directions_(directions), ranges_(directions.size()) {
  for (std::vector<float>& column : columns_) column.resize(directions.size());
  for (size_t i = 0; i < directions.size(); ++i) {
    const std::array<float, 3> direction = floats(directions[i]);
    for (size_t axis = 0; axis < 3; ++axis) columns_[axis][i] = direction[axis];
    ranges_[i] = static_cast<float>(directions[i].z < 0 ? -origin.z / directions[i].z : kMiss);
  }
  invert(kLevelAxes, level_inverses_);
}

void RayFan::invert(const std::array<Vec3, 3>& axes, Columns& inverses) const {
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto [x, y, z] = floats(axes[axis]);
    inverses[axis].resize(ranges_.size());
    for (size_t i = 0; i < ranges_.size(); ++i) {
      const float along = x * columns_[0][i] + y * columns_[1][i] + z * columns_[2][i];
      inverses[axis][i] = 1 / (along + std::copysign(1e-12F, along));
    }
  }
}

void RayFan::stop_at_capsule(const Vec3& a, const Vec3& b, double radius) {
  // Few rays come within its bounding sphere.
  const Vec3 centre = (a + b) * 0.5 - origin_;
  const double reach = norm(b - a) / 2 + radius;
  const double least = norm(centre) > reach ? std::sqrt(dot(centre, centre) - reach * reach) : -kMiss;
  for (size_t i = 0; i < ranges_.size(); ++i)
    if (dot(directions_[i], centre) > least)
      ranges_[i] = std::min(ranges_[i], static_cast<float>(hit_capsule(origin_ - a, b - a, radius, directions_[i])));
}

void RayFan::stop_at_box(const Vec3& centre, const std::array<Vec3, 3>& axes, const Vec3& half_size) {
  const bool level = axes[0].x == 1 && axes[2].z == 1;
  if (!level) invert(axes, tilted_inverses_);
  const Columns& inverses = level ? level_inverses_ : tilted_inverses_;
  const Vec3 offset = centre - origin_;
  const Vec3 middle{dot(axes[0], offset), dot(axes[1], offset), dot(axes[2], offset)};
  const std::array<float, 3> low = floats(middle - half_size);
  const std::array<float, 3> high = floats(middle + half_size);
  for (size_t i = 0; i < ranges_.size(); ++i) {
    const float range = ranges_[i];
    float enter = 0;
    float leave = range;
    for (size_t axis = 0; axis < 3; ++axis) {
      const float to_low = low[axis] * inverses[axis][i];
      const float to_high = high[axis] * inverses[axis][i];
      enter = std::max(enter, std::min(to_low, to_high));
      leave = std::min(leave, std::max(to_low, to_high));
    }
    ranges_[i] = enter <= leave ? enter : range;
  }
}

}  // namespace go2
