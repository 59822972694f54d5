// Keeps what the ground was like when the robot last stood, since neither the odometry nor the map outlasts a fall.
#pragma once

#include "estimation/odometry.hpp"
#include "mapping/ground.hpp"

namespace go2 {

enum class Underfoot : uint8_t {
  unknown = 0,
  level = 1,
  beside_an_edge = 2,  ///< Level, but within a roll of stairs, a ledge or a wall.
  uneven = 3,          ///< On stairs, or lying at a brink.
};
GO2_NAMES(Underfoot, unknown, level, beside_an_edge, uneven);

class GroundMemory {
 public:
  /// Call at every step while the robot is on its feet. `map` may be null.
  void stand(double dt_s, const Odometry& odometry, const MapView* map, bool shoved);
  /// Call at every step while it is not.
  void lie(double dt_s, const Odometry& odometry, const RobotState& state);
  Underfoot underfoot() const { return underfoot_; }
  void each_state(auto& visit) {
    for (Survey* survey : {&now_, &lately_, &earlier_}) visit(survey->around, survey->span_m);
    visit(underfoot_, on_its_feet_, unsurveyed_s_, unkept_s_, settled_s_, has_settled_, carried_);
  }

 private:
  struct Survey {
    Surroundings around;
    double span_m = 0;  ///< Of the soles' heights, smoothed.
  };

  void survey(double dt_s, const Odometry& odometry, const MapView* map);

  Underfoot underfoot_ = Underfoot::unknown;
  Survey now_, lately_, earlier_;
  bool on_its_feet_ = false, has_settled_ = false, carried_ = false;
  double unsurveyed_s_ = HUGE_VAL, unkept_s_ = 0, settled_s_ = 0;
};

}  // namespace go2
