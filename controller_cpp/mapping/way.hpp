// Follows a straight line over the map, to find how far the robot could walk along it.
#pragma once

#include "mapping/window.hpp"

namespace go2 {

/// The most that the robot can take at one edge.
struct StepLimits {
  double step_m = 0, drop_m = 0;
};

/// Distances are along the line.
struct Way {
  static constexpr double kLengthM = 1.6;

  double obstacle_m = HUGE_VAL;  ///< A wall, or a brink that is too deep to be the top of stairs.
  bool at_brink = false;
  double ground_ends_m = HUGE_VAL;  ///< Beyond this the map has nothing to step on, within a stride.
  bool falls_away = false;          ///< There the lidar has seen deeper than a step. It may yet be stairs.
  bool over_a_crest = false;        ///< There the ground is too high for the lidar to see over.
};

/// The line runs toward `heading_rad` in the map's frame, and begins `left_m` to the left of the base.
Way follow_way(const MapView& view, double heading_rad, double left_m, const StepLimits& limits);

/// How far the base may go, at `bearing_rad` from its heading, before a foot could step off a ledge. With a `fresh`
/// map, ground that the lidar should have seen and has not is a ledge too, since a deep drop returns no points.
double room_before_ledge_m(const MapView& view, double bearing_rad, double max_drop_m, bool fresh);

/// Whether a robot that rolled over here could go down a step or off a ledge. Ground that is unseen does not count.
bool edge_beside(const MapView& view, double max_drop_m);

}  // namespace go2
