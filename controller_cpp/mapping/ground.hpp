// What the map and the feet say of the ground: in the direction of travel, and around the robot.
#pragma once

#include "mapping/lane.hpp"
#include "robots/state.hpp"

namespace go2 {

/// Where each foot last bore weight, in the map's frame.
using Soles = std::array<Vec3, kMaxFeet>;

/// The lane that begins at the sole which leads in it.
Lane lane_from_the_feet(const MapView& view, const Soles& soles, double heading_rad, double left_m,
                        const Abilities& abilities);

/// Each room is how far the base may go before a foot could reach the place.
struct Ahead {
  Finding barrier = Finding::clear;
  double barrier_room_m = HUGE_VAL;
  double brink_room_m = HUGE_VAL;   ///< The ground falls away. Only from nearer can the lidar tell if that is stairs.
  double unseen_room_m = HUGE_VAL;  ///< The map has nothing to step on, for whatever reason.
  double void_room_m = HUGE_VAL;  ///< The same, where the lidar should have seen ground. A deep drop returns no points.
  double level_m = 0;             ///< From the base to where the ground is no longer known to be level.
};
GO2_FIELDS(Ahead, barrier, barrier_room_m, brink_room_m, unseen_room_m, void_room_m, level_m);

/// `bearing_rad` is the direction of travel, from the heading.
Ahead look_ahead(const MapView& view, const Soles& soles, double bearing_rad, const Abilities& abilities);

/// The nearest edge of stairs, of a ledge or of a wall, in each of several directions. Unseen ground has none.
struct Surroundings {
  static constexpr size_t kBearings = 12;

  std::array<bool, kBearings> found{};
  std::array<Vec3, kBearings> edges{};
  /// The nearest place that is lower than the feet, which may be under the body.
  std::array<bool, kBearings> found_pit{};
  std::array<Vec3, kBearings> pits{};

  /// Whether a robot that rolled over at `position` could meet one.
  bool edge_within_a_roll(const Vec3& position) const;
  /// Whether one that stood up there could put a foot over a brink.
  bool pit_within_a_stance(const Vec3& position) const;
};
GO2_FIELDS(Surroundings, found, edges, found_pit, pits);

Surroundings look_around(const MapView& view, const Soles& soles);

/// The highest sole above the lowest.
double height_span_m(const Soles& soles);

}  // namespace go2
