// Whether the robot is on the level, and will be for as long as it needs to rise from a crouch.
#pragma once

#include "common/twist.hpp"
#include "estimation/odometry.hpp"
#include "mapping/ground.hpp"

namespace go2 {

class LevelWatch {
 public:
  /// `map` may be null. `ahead` is what the map says for the driver's own abilities.
  void update(double dt_s, const Odometry& odometry, const Twist& command, const MapView* map, const Ahead& ahead);
  bool level() const { return uneven_for_s_ == 0; }
  void each_state(auto& visit) { visit(uneven_for_s_, unlooked_s_); }

 private:
  double uneven_for_s_ = 0;
  double unlooked_s_ = 0;
};

}  // namespace go2
