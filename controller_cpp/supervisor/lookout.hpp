// Keeps the latest map, and looks at it in the direction that the robot is asked to go.
#pragma once

#include "common/twist.hpp"
#include "estimation/odometry.hpp"
#include "mapping/ground.hpp"
#include "supervisor/perception_gate.hpp"

namespace go2 {

class Lookout {
 public:
  explicit Lookout(const CoreSettings& settings) : gate_(settings) {}

  void take(double now_s, const Grid& grid);
  void forget();
  /// Call at every step. `wish` is where the robot is asked to go, even while it is not allowed to.
  void update(double now_s, const Odometry& odometry, const Twist& wish, const Abilities& abilities);

  const Grid& grid() const { return grid_; }
  MapView view(double now_s, const Odometry& odometry) const;
  const PerceptionGate& gate() const { return gate_; }
  const Ahead& ahead() const { return ahead_; }
  void each_state(auto& visit) {
    gate_.each_state(visit);
    visit(grid_, ahead_, grid_time_s_, looked_s_, bearing_rad_, walked_since_m_, wall_seen_s_, wall_heading_rad_);
  }

 private:
  void remember_a_wall(double now_s, double heading_rad);

  PerceptionGate gate_;
  Grid grid_;
  Ahead ahead_;
  double grid_time_s_ = -HUGE_VAL, looked_s_ = -HUGE_VAL;
  double bearing_rad_ = 0;
  double wall_seen_s_ = -HUGE_VAL, wall_heading_rad_ = 0;  ///< Of one that the robot has reached.
  double walked_since_m_ = 0;                              ///< Since the grid came.
};

}  // namespace go2
