// A velocity in the plane, and the range of those that a controller can follow.
#pragma once

#include "common/math.hpp"

namespace go2 {

struct Twist {
  double vx = 0, vy = 0, wz = 0;

  double magnitude() const { return norm({vx, vy, wz}); }
  Twist scaled(double factor) const { return {vx * factor, vy * factor, wz * factor}; }
  bool operator==(const Twist&) const = default;
};
GO2_FIELDS(Twist, vx, vy, wz);

struct CommandRanges {
  Interval vx, vy, wz;
  Interval swing_height_m{0, 0};
  double default_swing_height_m = 0;
  double uneven_speed = 0;  ///< Any faster needs level ground on the map. Zero is off.

  /// Scales all axes together, so that the path keeps its curvature.
  Twist clamp(const Twist& twist) const;
  /// With no axis beyond `speed`, and turning at twice that in rad/s.
  CommandRanges within(double speed) const;
};
GO2_FIELDS(CommandRanges, vx, vy, wz, swing_height_m, default_swing_height_m, uneven_speed);

/// What the setting `max_speed` leaves of a twist, whatever controller is to follow it.
Twist within_speed(const Twist& twist, double speed);

}  // namespace go2
