// Keeps a trial's tally, from the simulated robot's forces and the controller's status.
#pragma once

#include <map>
#include <set>

#include "sim/messages/tally.hpp"
#include "sim/plant.hpp"
#include "supervisor/core.hpp"

namespace go2 {

class Scorer {
 public:
  /// Call after every step. Saturation is judged against `torque_limit_nm`.
  void add(const Plant& plant, const Status& status, const Joints& torque_limit_nm);
  Tally tally() const;

 private:
  struct Foot {
    double mean_lift_m = 0;
    int footsteps = 0;
    double kicked_at_s = -HUGE_VAL;
    double ground_z = HUGE_VAL, lift_m = 0;
  };
  void add_foot(const Plant& plant, int leg);
  void add_motors(const Plant& plant, const Joints& torque_limit_nm);
  void add_touches(const Touches& touches);
  void add_clearances(const RobotShape& robot);

  Tally tally_;
  double wall_touched_s_ = -HUGE_VAL, person_touched_s_ = -HUGE_VAL, measured_s_ = -HUGE_VAL;
  /// By geom, since one that the robot later treads on was a stair or a ramp, and no wall.
  std::map<int, double> wall_clearances_m_;
  std::set<int> trodden_;
  std::array<Foot, kMaxFeet> feet_{};
  std::optional<Joints> targets_rad_;
};

}  // namespace go2
