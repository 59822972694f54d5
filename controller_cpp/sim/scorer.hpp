// Keeps a trial's tally, from the simulated robot's forces and the controller's status.
#pragma once

#include "sim/messages/tally.hpp"
#include "sim/plant.hpp"
#include "supervisor/core.hpp"

namespace go2 {

class Scorer {
 public:
  /// Call after every step. Saturation is judged against `torque_limit_nm`.
  void add(const Plant& plant, const Status& status, const Joints& torque_limit_nm);
  const Tally& tally() const { return tally_; }

 private:
  struct Foot {
    double mean_lift_m = 0;
    int footsteps = 0;
    double kicked_at_s = -HUGE_VAL;
    double ground_z = HUGE_VAL, lift_m = 0;
  };
  void add_foot(const Plant& plant, int leg);
  void add_motors(const Plant& plant, const Joints& torque_limit_nm);

  Tally tally_;
  std::array<Foot, kMaxFeet> feet_{};
  std::optional<Joints> targets_rad_;
};

}  // namespace go2
