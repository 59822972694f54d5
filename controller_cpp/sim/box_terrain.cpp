#include "sim/box_terrain.hpp"

#include "sim/ray_fan.hpp"

namespace go2 {
namespace {

constexpr double kMiss = 1e9;
constexpr double kSkyHeightM = 100;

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
  Interval x{HUGE_VAL, -HUGE_VAL};
  for (size_t i = 0; i < xy.size(); i += 2) x = {std::min(x.low, xy[i]), std::max(x.high, xy[i])};
  for (const Entry& entry : entries_) {
    const Vec3& centre = entry.box.pose.position;
    if (!entry.box.solid || centre.x + entry.reach.x < x.low || centre.x - entry.reach.x > x.high) continue;
    const bool level = entry.axes[0].x == 1 && entry.axes[2].z == 1;
    for (size_t i = 0; i < out.size(); ++i) {
      const Vec3 sky{xy[2 * i], xy[2 * i + 1], kSkyHeightM};
      if (std::abs(sky.x - centre.x) > entry.reach.x || std::abs(sky.y - centre.y) > entry.reach.y) continue;
      out[i] = std::max(out[i], level ? centre.z + entry.reach.z : kSkyHeightM - entry.hit(sky, {0, 0, -1}));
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
      const Capsule& capsule = capsules[g];
      if (entry.distance((capsule.a + capsule.b) * 0.5) > norm(capsule.b - capsule.a) / 2 + capsule.radius) continue;
      const double gap = entry.gap(capsule);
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
  RayFan fan(origin, directions);
  for (const Capsule& capsule : robot) fan.stop_at_capsule(capsule.a, capsule.b, capsule.radius);
  for (const Entry& entry : entries_)
    if (entry.distance(origin) < max_range_m) fan.stop_at_box(entry.box.pose.position, entry.axes, entry.box.half_size);
  std::ranges::transform(fan.ranges(), ranges.begin(), [&](double range) { return range < max_range_m ? range : -1; });
}

}  // namespace go2
