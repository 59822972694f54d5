// Watches what the robot says of itself: its motors' faults and heat, and its battery.
#pragma once

#include "supervisor/guards.hpp"

namespace go2 {

enum class Concern : uint8_t {
  none = 0,
  warning = 1,
  must_rest = 2,  ///< Until the reading is back under the warning's level.
};
GO2_NAMES(Concern, none, warning, must_rest);

class HealthGuards {
 public:
  HealthGuards(int joints, const CoreSettings& settings) : joints_(joints), settings_(settings) {}

  /// Call at every step, with the latest health. `commanding` is whether the robot should be getting our LowCmd.
  void update(const Health& health, bool commanding, const Damage& excused = {});
  Trip fault() const { return fault_; }
  Concern heat() const { return heat_; }
  Concern battery() const { return battery_; }
  bool must_rest() const { return std::max(heat_, battery_) == Concern::must_rest; }
  void each_state(auto& visit) {
    visit(fault_, heat_, battery_, hot_s_, empty_s_, unheard_s_, counting_, lost_frames_, losses_);
  }

 private:
  int joints_;
  CoreSettings settings_;
  Trip fault_ = Trip::none;
  Concern heat_ = Concern::none, battery_ = Concern::none;
  double hot_s_ = 0, empty_s_ = 0, unheard_s_ = 0;
  bool counting_ = false;
  PerJoint<uint32_t> lost_frames_{};
  Joints losses_{};
};

}  // namespace go2
