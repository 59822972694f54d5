// Turns the plan's loads and the swinging feet's paths into a command for each motor.
#pragma once

#include "controllers/mpc/problem.hpp"
#include "controllers/mpc/swing_path.hpp"
#include "robots/multibody.hpp"

namespace go2 {

/// In the odometry frame.
struct WholeBodyTask {
  struct Foot {
    bool stands = true;
    Spatial load;       ///< From the ground. A swinging foot that feels for the ground pushes with it too.
    FootMotion motion;  ///< Of a swinging foot.
  };
  Spatial acceleration;  ///< Of the base.
  Spatial unknown_load;
  std::array<Foot, kMaxFeet> feet{};
  Joints targets_rad{};  ///< For the joints that are not in a leg.
};

struct WholeBodyResult {
  MotorCommand motors;
  Spatial load;  ///< Of all the standing feet, about the centre of mass.
};

/// It never allocates.
WholeBodyResult control_whole_body(const MpcSpec& spec, const Multibody& body, const RobotState& state,
                                   const WholeBodyTask& task);

}  // namespace go2
