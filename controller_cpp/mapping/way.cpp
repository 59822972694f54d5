#include "mapping/way.hpp"

namespace go2 {
namespace {

constexpr double kSampleM = Grid::kCellM / 2;
constexpr auto kSamples = static_cast<size_t>(Way::kLengthM / kSampleM);
/// Cells on an edge mix the heights on both sides, so a step is measured across them.
constexpr size_t kEdgeSamples = 4;
/// Ground that is hidden may rise or fall this steeply and still be stairs.
constexpr double kStairsSlope = 0.8;
constexpr double kStrideM = 0.4, kLastStretchM = 0.2;
/// The body hides the ground under it.
constexpr double kHindFeetM = -0.2, kUnderBodyM = 0.3;
constexpr Vec3 kLidarM{0.3, 0, -0.09};
/// Ground that is less than this below the lidar gets too few of its rays.
constexpr double kGrazingM = 0.14;

/// From the base to where the feet may land as the robot stops.
constexpr double kReachAsideM = 0.26, kReachAheadM = 0.42;
constexpr double kLaneM = 0.1, kInViewCos = 0.7, kWallM = 0.35;

/// How far a roll may take the robot, and the least step that is one of stairs.
constexpr double kRollM = 0.8, kStairM = 0.1;
constexpr int kLeastEdgeCells = 10, kRollBearings = 8, kShadowCells = 6;

struct Tread {
  double z = 0, at_m = 0;
};

/// Of a cell and the two beside it, since few cells have a point.
struct Strip {
  double top = NAN, low = NAN;
};

Strip strip_at(const Grid& grid, const Vec3& point, const Vec3& aside, double highest_z) {
  Strip strip;
  for (const Vec3& each : {point - aside, point, point + aside}) {
    const GridCell cell = grid.at(each.x, each.y);
    if (!cell.informed()) continue;
    strip.low = std::fmin(strip.low, grid.height(cell.measured() ? cell.mean_mm : cell.bound_mm));
    if (cell.measured() && grid.height(cell.top_mm) <= highest_z)
      strip.top = std::fmax(strip.top, grid.height(cell.top_mm));
  }
  return strip;
}

}  // namespace

Way follow_way(const MapView& view, double heading_rad, double left_m, const StepLimits& limits) {
  const Grid& grid = *view.grid;
  const Vec3 along{std::cos(heading_rad), std::sin(heading_rad), 0}, left{-along.y, along.x, 0};
  Way way;
  Tread last{view.ground_z, kHindFeetM};
  std::array<Tread, kEdgeSamples> earlier{};
  earlier.fill(last);
  const auto end_ground = [&] {
    if (std::isfinite(way.ground_ends_m)) return;
    way.ground_ends_m = std::max(last.at_m, 0.0);
    way.over_a_crest = last.z > view.base.apply(kLidarM).z - kGrazingM;
  };
  for (size_t i = 0; i < kSamples; ++i) {
    const double at_m = kSampleM * static_cast<double>(i);
    const Vec3 point = view.base.position + left * left_m + along * at_m;
    Tread& before = earlier[i % kEdgeSamples];
    const double highest_z = before.z + limits.step_m + kStairsSlope * (at_m - before.at_m - kEdgeSamples * kSampleM);
    if (const GridCell cell = grid.at(point.x, point.y); cell.measured() && grid.height(cell.top_mm) > highest_z) {
      way.obstacle_m = at_m;
      return way;
    }
    const Strip strip = strip_at(grid, point, left * Grid::kCellM, highest_z);
    const double lowest_z = last.z - limits.drop_m;
    if (!(strip.top >= lowest_z) && strip.low < lowest_z) {
      const bool deep = strip.low < lowest_z - kStairsSlope * (at_m - last.at_m);
      if (deep || std::isfinite(strip.top)) end_ground();
      way.falls_away = way.falls_away || way.ground_ends_m == std::max(last.at_m, 0.0);
      if (deep) {
        way.obstacle_m = std::max(last.at_m, 0.0);
        way.at_brink = true;
        return way;
      }
    }
    if (std::isfinite(strip.top)) last = {strip.top, at_m};
    if (at_m - std::max(last.at_m, kUnderBodyM) > kStrideM) end_ground();
    before = last;
  }
  if (last.at_m < Way::kLengthM - kLastStretchM) end_ground();
  return way;
}

double room_before_ledge_m(const MapView& view, double bearing_rad, double max_drop_m, bool fresh) {
  const bool in_view = fresh && std::cos(bearing_rad) > kInViewCos;
  // From the head, the lidar never sees the first steps behind the tail. There only a certain brink counts.
  const bool behind = std::cos(bearing_rad) < -kInViewCos;
  double ledge_m = HUGE_VAL;
  for (int lane = -2; lane <= 2; ++lane) {
    const Way way = follow_way(view, view.base.orientation.yaw() + bearing_rad, lane * kLaneM, {kWallM, max_drop_m});
    if (way.at_brink) ledge_m = std::min(ledge_m, way.obstacle_m);
    if (!behind && !way.over_a_crest && (way.falls_away || in_view)) ledge_m = std::min(ledge_m, way.ground_ends_m);
  }
  return ledge_m - std::lerp(kReachAsideM, kReachAheadM, std::abs(std::cos(bearing_rad)));
}

bool edge_beside(const MapView& view, double max_drop_m) {
  for (int bearing = 0; bearing < kRollBearings; ++bearing) {
    const Way way = follow_way(view, 2 * kPi * bearing / kRollBearings, 0, {kWallM, max_drop_m});
    if ((way.at_brink || way.falls_away) && std::min(way.obstacle_m, way.ground_ends_m) < kRollM) return true;
  }
  constexpr int kReach = static_cast<int>(kRollM / Grid::kCellM);
  const auto at = [&](int x, int y) {
    return view.grid->at(view.base.position.x + x * Grid::kCellM, view.base.position.y + y * Grid::kCellM);
  };
  int edge_cells = 0;
  for (int x = -kReach; x <= kReach; ++x) {
    for (int y = -kReach; y <= kReach; ++y) {
      const GridCell here = at(x, y);
      // Across one cell, since that on the edge mixes both heights, and across the shadow of a step down.
      const auto steps_toward = [&](int along_x, int along_y) {
        for (int cells = 2; cells <= kShadowCells; ++cells)
          if (const GridCell there = at(x + cells * along_x, y + cells * along_y); there.measured())
            return std::abs(here.mean_mm - there.mean_mm) > millimetres(kStairM);
        return false;
      };
      if (here.measured() && std::hypot(x, y) <= kReach && (steps_toward(1, 0) || steps_toward(0, 1))) ++edge_cells;
    }
  }
  return edge_cells >= kLeastEdgeCells;
}

}  // namespace go2
