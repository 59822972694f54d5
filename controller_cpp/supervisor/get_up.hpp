// Rolls a fallen robot onto its belly: it folds its legs, pushes with one side, and looks at what came of that.
#pragma once

#include "robots/robot_spec.hpp"

namespace go2 {

class GetUp {
 public:
  enum class Progress : uint8_t { trying, upright, exhausted };

  void start(const Joints& q);
  /// It ends once the robot rests within `upright_rad` of level.
  void update(double dt_s, const RollPoses& poses, const RobotState& state, double upright_rad);
  Progress progress() const { return progress_; }
  const Joints& targets_rad() const { return targets_rad_; }
  void each_state(auto& visit) {
    bool upright = progress_ == Progress::upright, exhausted = progress_ == Progress::exhausted;
    visit(upright, exhausted, pushing_, left_pushes_, pushes_, elapsed_s_, from_rad_, targets_rad_);
    progress_ = upright ? Progress::upright : (exhausted ? Progress::exhausted : Progress::trying);
  }

 private:
  void begin(bool pushing);

  Progress progress_ = Progress::trying;
  bool pushing_ = false, left_pushes_ = false;
  uint32_t pushes_ = 0;
  double elapsed_s_ = 0;
  Joints from_rad_{}, targets_rad_{};
};

}  // namespace go2
