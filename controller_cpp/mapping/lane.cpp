#include "mapping/lane.hpp"

namespace go2 {
namespace {

constexpr double kSampleM = Grid::kCellM / 2;
/// Cells on an edge mix the heights on both sides, so a step is measured across them.
constexpr size_t kEdgeSamples = 4;
/// The map's error in the height of a step that is near.
constexpr double kHeightErrorM = 0.02;
/// Ground that is hidden may rise or fall this steeply and still be stairs.
constexpr double kStairsSlope = 0.8;
constexpr double kStrideM = 0.4, kLastStretchM = 0.2;
/// A ray that passed this far below the ground on both sides has gone into a gap.
constexpr double kIntoGapM = 0.05;
/// Points this far down are the floor or the far wall of a gap, if the ground comes up again within a stride.
constexpr double kPitM = 0.15;
constexpr Vec3 kLidarM{0.3, 0, -0.09};
/// Ground that is less than this below the lidar gets too few of its rays.
constexpr double kGrazingM = 0.14;
/// The lidar has only just risen above ground that is this far over the feet, and its points are still on their way.
constexpr double kClimbingM = 0.2;

/// A cell and the two beside it, since few cells have a point.
struct Strip {
  double middle = NAN;  ///< The top of the middle one.
  double top = NAN;     ///< The highest that is not too high.
  double low = NAN;     ///< The lowest point or ray.
};

Strip strip_at(const Grid& grid, const Vec3& point, const Vec3& aside, double highest_z) {
  Strip strip;
  for (int side = -1; side <= 1; ++side) {
    const GridCell cell = grid.at(point.x + side * aside.x, point.y + side * aside.y);
    if (!cell.informed()) continue;
    const double low = grid.height(cell.measured() ? cell.mean_mm : cell.bound_mm);
    if (!(strip.low <= low)) strip.low = low;
    if (!cell.measured()) continue;
    const double top = grid.height(cell.top_mm);
    if (side == 0) strip.middle = top;
    if (top <= highest_z && !(strip.top >= top)) strip.top = top;
  }
  return strip;
}

/// Takes one sample after another, and keeps the last ground that a foot could have reached.
class Walk {
 public:
  Walk(const MapView& view, double heading_rad, double left_m, const Tread& start, const Abilities& abilities)
      : grid_(*view.grid),
        along_{std::cos(heading_rad), std::sin(heading_rad), 0},
        aside_(Vec3{-along_.y, along_.x, 0} * Grid::kCellM),
        origin_(view.base.position + aside_ * (left_m / Grid::kCellM)),
        crest_z_(std::min(view.base.apply(kLidarM).z - kGrazingM, view.ground_z + kClimbingM)),
        abilities_(abilities),
        last_(start) {
    earlier_.fill(start);
  }

  Lane follow() {
    double at_m = last_.at_m;
    for (size_t count = 0; at_m + kSampleM < Lane::kLengthM; ++count) {
      at_m += kSampleM;
      Tread& before = earlier_[count % kEdgeSamples];
      take(at_m, before);
      if (lane_.barrier != Finding::clear) return lane_;
      if (at_m - last_.at_m > kStrideM) end_ground();
      before = last_;
    }
    if (last_.at_m < Lane::kLengthM - kLastStretchM) end_ground();
    return lane_;
  }

 private:
  Strip strip(double at_m, double highest_z) const {
    return strip_at(grid_, origin_ + along_ * at_m, aside_, highest_z);
  }

  /// `before` is the ground from just before any edge that is here.
  void take(double at_m, const Tread& before) {
    const double hidden_m = in_gap_ ? 0 : std::max(at_m - before.at_m - kEdgeSamples * kSampleM, 0.0);
    const double highest_z = before.z + abilities_.step_m + kHeightErrorM + kStairsSlope * hidden_m;
    const Strip here = strip(at_m, highest_z);
    if (here.middle > highest_z) return bar(Finding::too_high, at_m);

    const double lowest_z = std::max(last_.z, before.z) - abilities_.drop_m - kHeightErrorM;
    const bool in_pit = here.top < last_.z - kPitM && comes_up_to(last_.z - kPitM / 2, at_m);
    if (here.top >= lowest_z && !in_pit) return step_onto({here.top, at_m});

    if (!(deepest_z_ <= here.low) && std::isfinite(here.low)) deepest_z_ = here.low;
    if (!(here.low < std::max(lowest_z, last_.z - kPitM))) return;
    in_gap_ = in_gap_ || in_pit || comes_up_to(lowest_z, at_m);
    if (in_gap_ || here.low >= lowest_z) return;
    const bool no_stairs = here.low < lowest_z - kStairsSlope * (at_m - last_.at_m);
    if (no_stairs || std::isfinite(here.top)) end_ground();
    if (no_stairs) return bar(Finding::too_deep, last_.at_m);
    if (std::isfinite(here.top)) step_onto({here.top, at_m});  // what lies beyond may still bar the way
  }

  bool comes_up_to(double z, double from_m) const {
    double at_m = from_m + kSampleM;
    while (at_m <= last_.at_m + kStrideM) {
      if (strip(at_m, HUGE_VAL).top >= z) return true;
      at_m += kSampleM;
    }
    return false;
  }

  void step_onto(const Tread& next) {
    // Rays pass through open stairs: in the shadow of a step down, and under treads that are seen only from below.
    const double shadow_m = std::max(last_.z - next.z, 0.0) / kStairsSlope;
    const double width_m = next.at_m - last_.at_m - kSampleM - shadow_m;
    const bool is_gap = deepest_z_ < std::min(last_.z, next.z) - kIntoGapM && last_.z <= crest_z_;
    if (is_gap && width_m > abilities_.gap_m + kSampleM / 2) return bar(Finding::too_wide, last_.at_m);
    last_ = next;
    deepest_z_ = NAN;
    in_gap_ = false;
  }

  void end_ground() {
    if (std::isfinite(lane_.ends_m)) return;
    lane_.ends_m = last_.at_m;
    lane_.falls_away = deepest_z_ < last_.z - abilities_.drop_m - kHeightErrorM;
    lane_.over_a_crest = last_.z > crest_z_;
  }

  void bar(Finding barrier, double at_m) {
    lane_.barrier = barrier;
    lane_.barrier_m = at_m;
  }

  const Grid& grid_;
  Vec3 along_, aside_, origin_;
  double crest_z_;
  Abilities abilities_;
  Lane lane_;
  Tread last_;
  std::array<Tread, kEdgeSamples> earlier_{};
  double deepest_z_ = NAN;  ///< Since `last_`.
  bool in_gap_ = false;
};

}  // namespace

Lane follow_lane(const MapView& view, double heading_rad, double left_m, const Tread& start,
                 const Abilities& abilities) {
  return Walk(view, heading_rad, left_m, start, abilities).follow();
}

}  // namespace go2
