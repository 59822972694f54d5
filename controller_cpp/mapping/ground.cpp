#include "mapping/ground.hpp"

namespace go2 {
namespace {

/// From the base to where a foot may land as the robot stops.
constexpr double kReachAheadM = 0.42, kReachAsideM = 0.32, kReachBehindM = 0.38;
/// The head sticks out, and from any nearer the lidar could not tell a wall from a step.
constexpr double kHeadRoomM = 0.06;
/// Lanes to the left of the base, for a robot that walks along its length. The outer two lie beside the feet, so that
/// an edge which it nears at a slant is found in time.
constexpr std::array kLanesM{-0.25, -0.15, -0.05, 0.05, 0.15, 0.25};
constexpr double kSidewaysWidening = 1.4;
/// The lidar sees well ahead and abeam. Behind the tail it sees only a few centimetres of ground.
constexpr double kAbeamCos = -0.3, kBehindCos = -0.7;
/// A tread that is too high to be seen is taken to be this deep.
constexpr double kHiddenTreadM = 0.25;
/// Beyond this, a single lane of a running robot often has no point.
constexpr double kSparseM = 0.9;

constexpr double kRollM = 0.8, kStanceM = 0.33, kLowerM = 0.11;
constexpr Abilities kRolling{.step_m = 0.09, .drop_m = 0.09, .gap_m = 0.1};

/// The sole that leads in a lane.
Tread start_of_lane(const MapView& view, const Soles& soles, double heading_rad, double left_m) {
  const Quat travel = Quat::from_yaw(heading_rad);
  Tread start{view.ground_z, 0};
  double best_m = -HUGE_VAL;
  for (const Vec3& sole : soles) {
    const Vec3 offset = travel.unrotate(sole - view.base.position);
    const double lead_m = offset.x - std::abs(offset.y - left_m);
    // A sole that is farther than a leg can reach is from before a fall.
    if (!(lead_m > best_m) || norm(offset) > 1) continue;
    best_m = lead_m;
    start = {sole.z, offset.x};
  }
  return start;
}

double level_ahead_m(const MapView& view, double heading_rad) {
  // Far from a running robot few cells have a point, but a strip of 0.2 by 0.6 m nearly always has one.
  constexpr int kStrips = 8, kAlong = 4, kAcross = 12;
  constexpr double kStripM = kAlong * Grid::kCellM, kLevelMm = 40;
  const Quat travel = Quat::from_yaw(heading_rad);
  const Vec3 ahead = travel.rotate({Grid::kCellM, 0, 0});
  const Vec3 left = travel.rotate({0, Grid::kCellM, 0});
  Interval heights_mm{HUGE_VAL, -HUGE_VAL};
  for (int strip = 0; strip < kStrips; ++strip) {
    bool seen = false;
    for (int along = strip * kAlong; along < (strip + 1) * kAlong; ++along) {
      for (int across = -kAcross / 2; across < kAcross / 2; ++across) {
        const Vec3 p = view.base.position + ahead * (along + 0.5) + left * (across + 0.5);
        const GridCell cell = view.grid->at(p.x, p.y);
        if (!cell.measured()) continue;
        seen = true;
        heights_mm = {std::min<double>(heights_mm.low, cell.mean_mm), std::max<double>(heights_mm.high, cell.mean_mm)};
      }
    }
    // The body hides the ground under it from a robot that has not moved yet.
    if ((!seen && strip > 1) || heights_mm.high - heights_mm.low > kLevelMm) return strip * kStripM;
  }
  return kStrips * kStripM;
}

double nearest_pit_m(const MapView& view, const Vec3& along, double floor_z) {
  for (int sample = 0; sample * Grid::kCellM < kRollM; ++sample) {
    const Vec3 point = view.base.position + along * (sample * Grid::kCellM);
    const GridCell cell = view.grid->at(point.x, point.y);
    if (cell.informed() && view.grid->height(cell.measured() ? cell.mean_mm : cell.bound_mm) < floor_z - kLowerM)
      return sample * Grid::kCellM;
  }
  return HUGE_VAL;
}

/// Anything real that is so near lies across two directions, and noise hardly ever does.
bool any_within(const std::array<bool, Surroundings::kBearings>& found,
                const std::array<Vec3, Surroundings::kBearings>& places, const Vec3& position, double radius_m) {
  const size_t count = found.size();
  for (size_t i = 0; i < count; ++i) {
    const bool confirmed = found[i] && (found[(i + 1) % count] || found[(i + count - 1) % count]);
    if (confirmed && std::hypot(places[i].x - position.x, places[i].y - position.y) < radius_m) return true;
  }
  return false;
}

void keep_least(double& least, double value) { least = std::min(least, value); }

void keep_nearest_barrier(Ahead& ahead, Finding barrier, double room_m) {
  if (room_m >= ahead.barrier_room_m) return;
  ahead.barrier = barrier;
  ahead.barrier_room_m = room_m;
}

}  // namespace

Lane lane_from_the_feet(const MapView& view, const Soles& soles, double heading_rad, double left_m,
                        const Abilities& abilities) {
  return follow_lane(view, heading_rad, left_m, start_of_lane(view, soles, heading_rad, left_m), abilities);
}

Ahead look_ahead(const MapView& view, const Soles& soles, double bearing_rad, const Abilities& abilities) {
  const double heading_rad = view.base.orientation.yaw() + bearing_rad;
  const double forward = std::cos(bearing_rad);
  const double reach_m = std::lerp(kReachAsideM, forward > 0 ? kReachAheadM : kReachBehindM, std::abs(forward));
  const double widening = std::lerp(kSidewaysWidening, 1.0, std::abs(forward));

  Ahead ahead{.level_m = level_ahead_m(view, heading_rad)};
  std::array<double, kLanesM.size()> walls_m{};
  for (size_t i = 0; i < kLanesM.size(); ++i) {
    const Lane lane = lane_from_the_feet(view, soles, heading_rad, kLanesM[i] * widening, abilities);
    const bool outer = i == 0 || i + 1 == kLanesM.size();
    walls_m[i] = lane.barrier == Finding::too_high && !outer ? lane.barrier_m : HUGE_VAL;
    if (lane.barrier != Finding::too_high) keep_nearest_barrier(ahead, lane.barrier, lane.barrier_m - reach_m);

    const bool only_sparse = lane.ends_m > kSparseM && lane.ends_m < ahead.level_m;
    if (only_sparse && !lane.falls_away) continue;
    const double room_m = lane.ends_m - reach_m;
    keep_least(ahead.unseen_room_m, lane.over_a_crest ? room_m + kHiddenTreadM : room_m);
    if (lane.over_a_crest) continue;
    if (lane.falls_away && forward > kBehindCos) keep_least(ahead.brink_room_m, room_m);
    if (forward > kAbeamCos) keep_least(ahead.void_room_m, room_m);
  }
  // One lane alone may have met a stray point of a leg.
  std::ranges::sort(walls_m);
  keep_nearest_barrier(ahead, Finding::too_high, walls_m[1] - reach_m - kHeadRoomM * std::max(forward, 0.0));
  return ahead;
}

Surroundings look_around(const MapView& view, const Soles& soles) {
  Surroundings around;
  for (size_t i = 0; i < Surroundings::kBearings; ++i) {
    const double heading_rad = 2 * kPi * static_cast<double>(i) / Surroundings::kBearings;
    const Lane lane = lane_from_the_feet(view, soles, heading_rad, 0, kRolling);
    const double edge_m = lane.falls_away ? std::min(lane.barrier_m, lane.ends_m) : lane.barrier_m;
    around.found[i] = std::isfinite(edge_m);
    const Vec3 along = Quat::from_yaw(heading_rad).rotate({1, 0, 0});
    if (around.found[i]) around.edges[i] = view.base.position + along * edge_m;
    const double pit_m = nearest_pit_m(view, along, view.ground_z);
    around.found_pit[i] = std::isfinite(pit_m);
    if (around.found_pit[i]) around.pits[i] = view.base.position + along * pit_m;
  }
  return around;
}

bool Surroundings::edge_within_a_roll(const Vec3& position) const { return any_within(found, edges, position, kRollM); }

bool Surroundings::pit_within_a_stance(const Vec3& position) const {
  return any_within(found_pit, pits, position, kStanceM);
}

double height_span_m(const Soles& soles) {
  const auto [lowest, highest] = std::ranges::minmax(soles, {}, &Vec3::z);
  return highest.z - lowest.z;
}

}  // namespace go2
