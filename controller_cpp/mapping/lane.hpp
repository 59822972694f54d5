// Follows a straight line over the map, to find how far a foot could walk along it. Every judgement of the ground
// rests on this.
#pragma once

#include "mapping/window.hpp"

namespace go2 {

/// The most that a controller can take at one edge.
struct Abilities {
  double step_m = 0.25, drop_m = 0.28, gap_m = 0.1;
};
GO2_FIELDS(Abilities, step_m, drop_m, gap_m);

enum class Finding : uint8_t { clear = 0, too_high = 1, too_deep = 2, too_wide = 3, unseen = 4 };
GO2_NAMES(Finding, clear, too_high, too_deep, too_wide, unseen);

/// Ground that can bear a foot. Distances are along the lane, from the base.
struct Tread {
  double z = 0, at_m = 0;
};

struct Lane {
  static constexpr double kLengthM = 1.6;

  Finding barrier = Finding::clear;  ///< What the map is sure that the controller cannot take.
  double barrier_m = HUGE_VAL;
  double ends_m = HUGE_VAL;   ///< Beyond this the map has nothing to step on, within a stride.
  bool falls_away = false;    ///< There the lidar has seen deeper than a step. It may yet be stairs.
  bool over_a_crest = false;  ///< There the ground is too high for the lidar to see over.
};

/// The line runs toward `heading_rad` in the map's frame, `left_m` to the left of the base, and begins at `start`.
Lane follow_lane(const MapView& view, double heading_rad, double left_m, const Tread& start,
                 const Abilities& abilities);

}  // namespace go2
