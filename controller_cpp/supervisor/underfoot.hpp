// Keeps what the ground was like when the robot last stood, since neither the odometry nor the map outlasts a fall.
#pragma once

#include "estimation/odometry.hpp"
#include "mapping/ground.hpp"

namespace go2 {

enum class Underfoot : uint8_t {
  unknown = 0,
  level = 1,
  beside_an_edge = 2,  ///< Level, but within a roll of stairs, a ledge or a wall.
  uneven = 3,
};
GO2_NAMES(Underfoot, unknown, level, beside_an_edge, uneven);

class GroundMemory {
 public:
  /// Call at every step while the robot is on its feet. `map` may be null.
  void stand(double dt_s, const Odometry& odometry, const MapView* map, bool shoved);
  /// Call at every step while it is not.
  void lie(double dt_s, const Odometry& odometry, const RobotState& state);
  Underfoot underfoot() const { return underfoot_; }
  void each_state(auto& visit) { visit(underfoot_, around_, span_m_, unsurveyed_s_, down_s_, settled_s_); }

 private:
  Underfoot underfoot_ = Underfoot::unknown;
  Surroundings around_;
  double span_m_ = 0;  ///< Of the soles' heights, smoothed.
  double unsurveyed_s_ = HUGE_VAL, down_s_ = HUGE_VAL, settled_s_ = 0;
};

}  // namespace go2
