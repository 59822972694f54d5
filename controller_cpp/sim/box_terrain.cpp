#include "sim/box_terrain.hpp"

#include <utility>

namespace go2 {
namespace {

constexpr double kMiss = 1e9;
constexpr double kSkyHeightM = 100;

double hit_sphere(const Vec3& from_centre, const Vec3& direction, double radius) {
  const double b = dot(from_centre, direction);
  const double h = b * b - dot(from_centre, from_centre) + radius * radius;
  return h < 0 || b > 0 ? kMiss : -b - std::sqrt(h);
}

double hit_capsule(const Capsule& capsule, const Vec3& origin, const Vec3& direction) {
  const Vec3 axis = capsule.b - capsule.a;
  const Vec3 from_a = origin - capsule.a;
  const double length2 = dot(axis, axis);
  if (length2 < 1e-12) return hit_sphere(from_a, direction, capsule.radius);
  const double along_direction = dot(axis, direction);
  const double along_origin = dot(axis, from_a);
  const double a = length2 - along_direction * along_direction;
  const double b = length2 * dot(from_a, direction) - along_origin * along_direction;
  const double c = length2 * (dot(from_a, from_a) - capsule.radius * capsule.radius) - along_origin * along_origin;
  const double h = b * b - a * c;
  if (h < 0) return kMiss;
  const double t = (-b - std::sqrt(h)) / std::max(a, 1e-12);
  const double along = along_origin + t * along_direction;
  if (along > 0 && along < length2) return t > 0 ? t : kMiss;
  return hit_sphere(along <= 0 ? from_a : origin - capsule.b, direction, capsule.radius);
}

}  // namespace

double BoxTerrain::Entry::distance(const Vec3& point) const {
  const Vec3 p = to_local(point - box.pose.position);
  return norm({std::max(std::abs(p.x) - box.half_size.x, 0.0), std::max(std::abs(p.y) - box.half_size.y, 0.0),
               std::max(std::abs(p.z) - box.half_size.z, 0.0)});
}

double BoxTerrain::Entry::gap(const Capsule& capsule) const {
  // Points along the axis, no further apart than the radius, stand for the capsule.
  const int pieces = static_cast<int>(std::ceil(norm(capsule.b - capsule.a) / capsule.radius));
  double least = distance(capsule.a);
  for (int i = 1; i <= pieces; ++i)
    least = std::min(least, distance(capsule.a + (capsule.b - capsule.a) * (static_cast<double>(i) / pieces)));
  return least - capsule.radius;
}

double BoxTerrain::Entry::hit(const Vec3& origin, const Vec3& direction) const {
  const Vec3 p = to_local(origin - box.pose.position);
  const Vec3 d = to_local(direction);
  double enter = 0;
  double leave = kMiss;
  for (int axis = 0; axis < 3; ++axis) {
    const double inverse = 1 / (std::abs(d[axis]) < 1e-12 ? 1e-12 : d[axis]);
    const double centre = -p[axis] * inverse;
    const double half = box.half_size[axis] * std::abs(inverse);
    enter = std::max(enter, centre - half);
    leave = std::min(leave, centre + half);
  }
  return enter <= leave ? enter : kMiss;
}

void BoxTerrain::assign(std::span<const Box> boxes) {
  entries_.clear();
  for (const Box& box : boxes) {
    const Quat& q = box.pose.orientation;
    Entry entry{box, {q.rotate({1, 0, 0}), q.rotate({0, 1, 0}), q.rotate({0, 0, 1})}, {}};
    for (int i = 0; i < 3; ++i) {
      const Vec3 edge = entry.axes[i] * box.half_size[i];
      entry.reach += {std::abs(edge.x), std::abs(edge.y), std::abs(edge.z)};
    }
    entries_.push_back(entry);
  }
}

void BoxTerrain::heights(std::span<const double> xy, std::span<double> out) const {
  std::ranges::fill(out, 0.0);
  for (const Entry& entry : entries_) {
    const Vec3& centre = entry.box.pose.position;
    if (!entry.box.solid) continue;
    for (size_t i = 0; i < out.size(); ++i) {
      const Vec3 sky{xy[2 * i], xy[2 * i + 1], kSkyHeightM};
      if (std::abs(sky.x - centre.x) > entry.reach.x || std::abs(sky.y - centre.y) > entry.reach.y) continue;
      out[i] = std::max(out[i], kSkyHeightM - entry.hit(sky, {0, 0, -1}));
    }
  }
}

double BoxTerrain::gap(const Capsule& capsule, double most_m) const {
  const Vec3 centre = (capsule.a + capsule.b) * 0.5;
  const double reach = norm(capsule.b - centre) + capsule.radius;
  double least = std::min(most_m, std::min(capsule.a.z, capsule.b.z) - capsule.radius);
  for (const Entry& entry : entries_) {
    if (!entry.box.solid || std::abs(centre.x - entry.box.pose.position.x) > entry.reach.x + reach + least) continue;
    if (entry.distance(centre) < reach + least) least = std::min(least, entry.gap(capsule));
  }
  return least;
}

void BoxTerrain::nearest(std::span<const Capsule> capsules, std::span<const Box*> chosen,
                         std::span<int32_t> masks) const {
  constexpr double kRobotReachM = 0.9;
  struct Candidate {
    double gap;
    const Box* box;
    uint32_t touched;
  };
  std::vector<Candidate> candidates;
  for (const Entry& entry : entries_) {
    if (!entry.box.solid || entry.distance(capsules[0].a) > kRobotReachM) continue;
    Candidate candidate{kMiss, &entry.box, 0};
    for (size_t g = 0; g < capsules.size(); ++g) {
      const double gap = entry.gap(capsules[g]);
      candidate.gap = std::min(candidate.gap, gap);
      if (gap < 0) candidate.touched |= 1U << g;
    }
    if (candidate.touched != 0) candidates.push_back(candidate);
  }
  std::ranges::sort(candidates, {}, &Candidate::gap);
  std::ranges::fill(chosen, nullptr);
  std::ranges::fill(masks, 0);
  for (size_t k = 0; k < std::min(chosen.size(), candidates.size()); ++k) {
    chosen[k] = candidates[k].box;
    for (size_t g = 0; g < masks.size(); ++g)
      if ((candidates[k].touched >> g & 1U) != 0) masks[g] |= 1 << k;
  }
}

void BoxTerrain::cast(const Vec3& origin, std::span<const Vec3> directions, std::span<const Capsule> robot,
                      double max_range_m, std::span<double> ranges) const {
  // Nearest first, so that a ray stops looking once it has a hit closer than the next box.
  std::vector<std::pair<double, const Entry*>> in_range;
  for (const Entry& entry : entries_)
    if (const double d = entry.distance(origin); d < max_range_m) in_range.emplace_back(d, &entry);
  std::ranges::sort(in_range);
  for (size_t i = 0; i < directions.size(); ++i) {
    const Vec3& direction = directions[i];
    double range = direction.z < 0 ? -origin.z / direction.z : kMiss;
    for (const Capsule& capsule : robot) range = std::min(range, hit_capsule(capsule, origin, direction));
    for (const auto& [distance, entry] : in_range) {
      if (distance >= range) break;
      range = std::min(range, entry->hit(origin, direction));
    }
    ranges[i] = range < max_range_m ? range : -1;
  }
}

}  // namespace go2
