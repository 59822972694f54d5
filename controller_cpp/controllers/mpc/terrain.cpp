#include "controllers/mpc/terrain.hpp"

#include <utility>

namespace go2 {
namespace {

constexpr double kSearchStepM = Grid::kCellM / 2;
constexpr int kSearchAhead = 5, kSearchAside = 2;
/// Smaller differences are the lidar's noise, or a slope. Greater ones than the second are all as bad.
constexpr double kFlatM = 0.02, kEdgeM = 0.08;
constexpr double kFeelShare = 0.2;

/// A place near a foot, and what it costs if the ground there is an edge's height above the foot, or below it. A
/// cost of 1 is worth a detour of `kDetourM`.
struct Probe {
  Vec3 at_m;
  double higher, lower;
};
/// A cell that was not seen costs this much, and one beside the foot this share of a drop.
constexpr double kUnseenCost = 2.5, kUnseenShare = 0.3;
/// A leg should land, and lift again, no straighter than this share of its length.
constexpr double kStraightest = 0.93, kShinRadiusM = 0.02;
constexpr double kShinCostPerM = 30, kReachCostPerM = 30, kAsideCost = 4;
constexpr double kDetourM = 0.1;

double edge_share(double difference_m) { return std::clamp((difference_m - kFlatM) / (kEdgeM - kFlatM), 0.0, 1.0); }

void along(const Vec3& from, const Vec3& to, auto visit) {
  const Vec3 way{to.x - from.x, to.y - from.y, 0};
  const int steps = static_cast<int>(std::min(norm(way), 1.0) / kSearchStepM) + 1;
  for (int i = 0; i <= steps; ++i) visit(from + way * (1.0 * i / steps));
}

}  // namespace

std::optional<double> Terrain::height(const Vec3& at) const {
  const GridCell here = cell(at);
  return here.measured() ? std::optional(grid_->height(here.mean_mm) + too_low_m_) : std::nullopt;
}

void Terrain::feel(const Vec3& sole) {
  const std::optional<double> mapped_z = height(sole);
  const Vec3 along_x{Grid::kCellM, 0, 0}, along_y{0, Grid::kCellM, 0};
  if (mapped_z && std::max(step_m(sole - along_x, sole + along_x), step_m(sole - along_y, sole + along_y)) < 2 * kFlatM)
    too_low_m_ += (sole.z - *mapped_z) * kFeelShare;
}

double Terrain::edge_risk(const Vec3& at, const Quat& heading) const {
  // The shin leans back, so it needs more room behind the foot than the toe does ahead.
  constexpr Probe kProbes[]{{{0.025, 0, 0}, 4, 4}, {{-0.025, 0, 0}, 4, 4},  {{0.05, 0, 0}, 2, 2},
                            {{-0.05, 0, 0}, 2, 2}, {{0.075, 0, 0}, 1, 0.5}, {{-0.075, 0, 0}, 1, 0.5},
                            {{-0.1, 0, 0}, 1, 0},  {{-0.13, 0, 0}, 0.5, 0}, {{0, 0.05, 0}, 2, 2},
                            {{0, -0.05, 0}, 2, 2}};
  const GridCell here = cell(at);
  if (!here.measured()) return kUnseenCost;
  double sum = 4 * edge_share((here.top_mm - here.mean_mm) * 1e-3);
  for (const Probe& probe : kProbes) {
    const GridCell near = cell(at + heading.rotate(probe.at_m));
    if (!near.measured()) {
      const double passed_under = near.informed() ? edge_share((here.mean_mm - near.bound_mm) * 1e-3 + kFlatM) : 0;
      sum += std::max(kUnseenShare, passed_under) * probe.lower;
      continue;
    }
    sum += probe.higher * edge_share((near.top_mm - here.top_mm) * 1e-3) +
           probe.lower * edge_share((here.mean_mm - near.mean_mm) * 1e-3);
  }
  return sum;
}

/// The leg must reach, and its shin must clear the step behind the foot.
double Terrain::leg_risk(const Vec3& at, const LandingLeg& leg) const {
  const std::optional<double> ground_z = height(at);
  if (!ground_z) return 0;
  const Vec3 foot{at.x, at.y, *ground_z + leg.foot_radius_m}, up = leg.heading.unrotate(leg.hip - foot);
  const double length_m = std::hypot(up.x, up.z), straightness = length_m / (2 * leg.link_m);
  const double lean_rad = std::atan2(-up.x, up.z) + std::acos(std::min(straightness, kStraightest));
  const Vec3 shin = leg.heading.rotate({-std::sin(lean_rad), 0, std::cos(lean_rad)}) * leg.link_m;
  double deepest_m = 0;
  for (const double share : {0.4, 0.55, 0.7, 0.85, 1.0}) {
    const Vec3 point = foot + shin * share;
    if (const GridCell under = cell(point); under.measured())
      deepest_m = std::max(deepest_m, grid_->height(under.top_mm) + too_low_m_ + kShinRadiusM - point.z);
  }
  const double last_m = norm(leg.hip + leg.travel - foot);
  return kShinCostPerM * deepest_m + kReachCostPerM * std::max(0.0, last_m - 2 * leg.link_m * kStraightest) +
         kReachCostPerM * std::max(0.0, length_m - 2 * leg.link_m * kStraightest);
}

Vec3 Terrain::safe_place(const Vec3& wanted, const LandingLeg& leg, const Vec3& last) const {
  const Quat& heading = leg.heading;
  const Vec3 reach = heading.rotate({kSearchAhead * kSearchStepM, 0, 0});
  const Vec3 aside = heading.rotate({0, 2 * kSearchAside * kSearchStepM, 0});
  if (std::max(step_m(wanted - reach, wanted + reach), step_m(wanted - aside, wanted + aside)) < kLowestStepM)
    return wanted;
  Vec3 best = wanted;
  double least = HUGE_VAL;
  for (int x = -kSearchAhead; x <= kSearchAhead; ++x) {
    for (int y = -kSearchAside; y <= kSearchAside; ++y) {
      const Vec3 at = wanted + heading.rotate({x * kSearchStepM, y * kSearchStepM, 0});
      const double detour = (x * x + kAsideCost * y * y) * kSearchStepM * kSearchStepM / (kDetourM * kDetourM);
      const double change = std::min(std::hypot(at.x - last.x, at.y - last.y) / kDetourM, 1.0);
      const double cost = edge_risk(at, heading) + leg_risk(at, leg) + detour + change;
      if (cost < least) best = at;
      least = std::min(least, cost);
    }
  }
  return best;
}

double Terrain::crest_z(const Vec3& from, const Vec3& to) const {
  double highest_z = -HUGE_VAL;
  along(from, to, [&](const Vec3& at) {
    const GridCell here = cell(at);
    // The highest point of a cell that is level on the whole is only noise.
    if (here.measured() && grid_->height(here.mean_mm) + too_low_m_ > std::min(from.z, to.z) + 0.75 * kFlatM)
      highest_z = std::max(highest_z, grid_->height(here.top_mm) + too_low_m_ - kFlatM / 2);
  });
  return highest_z;
}

double Terrain::step_m(const Vec3& from, const Vec3& to) const {
  constexpr size_t kSpan = 4;  // an edge is smeared over two cells
  std::array<double, kSpan> recent_z{};
  size_t seen = 0;
  double highest_m = 0;
  along(from, to, [&](const Vec3& at) {
    std::optional<double> z = height(at);
    // Where nothing was hit, a ray that passed lower than the ground before still shows a drop.
    if (const GridCell here = cell(at); !z && here.informed() && seen > 0)
      z = std::min(grid_->height(here.bound_mm) + too_low_m_, recent_z[(seen - 1) % kSpan]);
    if (!z) return;
    if (seen == 0) recent_z.fill(*z);
    highest_m = std::max(highest_m, std::abs(*z - std::exchange(recent_z[seen++ % kSpan], *z)));
  });
  return highest_m;
}

}  // namespace go2
