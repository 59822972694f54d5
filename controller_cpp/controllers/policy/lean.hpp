// Lets a policy that knows only its own posture crouch and lean. It is shown an upright trunk over the same feet, and
// the real legs give the feet the forces that it asks of the upright ones.
#pragma once

#include "controllers/controller.hpp"

namespace go2 {

/// The robot as it would be without its `posture`.
Situation seen_upright(const Situation& real, const Posture& posture);

/// `command` is for the legs of `upright`, and has no speeds or torques.
MotorCommand for_the_real_legs(const MotorCommand& command, const RobotState& upright, const RobotState& real,
                               const Posture& posture);

/// Moves the posture that is held towards the one that is asked for, as far as the legs can reach that.
class Lean {
 public:
  /// Call at every step. `attitude` is the real trunk's.
  const Posture& follow(const Posture& asked, const Quat& attitude);
  void each_state(auto& visit) { visit(held_, own_roll_rad_, own_pitch_rad_); }

 private:
  Posture held_;
  /// A policy carries its trunk at a tilt of its own, which is taken off, so that a posture's is from the level.
  double own_roll_rad_ = 0;
  double own_pitch_rad_ = 0;
};

}  // namespace go2
