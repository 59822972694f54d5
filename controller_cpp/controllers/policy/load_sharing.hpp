// Keeps a standing robot's motors cool. A policy stops with its feet pressing against each other, or with most of the
// weight on one leg. Forces that cancel among the four feet undo that, and move nothing.
#pragma once

#include "controllers/controller.hpp"

namespace go2 {

class LoadSharing {
 public:
  using ForEachFoot = std::array<Vec3, kMaxFeet>;

  /// Call at every step. Adds its torques to `motors`.
  void step(const Situation& situation, MotorCommand& motors);
  void each_state(auto& visit) { visit(added_n_, began_m_, torque_nm_, still_s_, gave_way_); }

 private:
  ForEachFoot added_n_{};  ///< To the ground's force on each foot, in the base frame.
  ForEachFoot began_m_{};  ///< Where the feet were when it began.
  Joints torque_nm_{};     ///< Smoothed.
  double still_s_ = 0;
  bool gave_way_ = false;  ///< A foot or the trunk has, so nothing is added until the robot has moved again.
};

}  // namespace go2
