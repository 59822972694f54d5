// Passes a robot that is at rest from one policy to another, with no step in any joint's torque.
#pragma once

#include "controllers/controller.hpp"

namespace go2 {

/// The legs are held where they are, with the torque that they last had, and the next command fades in over that.
/// Torques are mixed, and not targets, since the two may differ in their gains, or have none.
class Crossfade {
 public:
  /// `leaving` gave the `last` command.
  void begin(const MotorCommand& last, const RobotState& state, const ControllerTraits& leaving, double duration_s);
  /// Held legs cannot step, so it hurries for a robot that is knocked.
  void advance(double dt_s, bool knocked);
  void end() { progress_ = 1; }
  bool active() const { return progress_ < 1; }
  MotorCommand mix(const MotorCommand& next) const;
  void each_state(auto& visit) { visit(held_, duration_s_, progress_); }

 private:
  MotorCommand held_;
  double duration_s_ = 1, progress_ = 1;
};

/// The trunk moves faster than a change of pose would move it.
bool is_knocked(const Vec3& velocity, const Vec3& gyro);

}  // namespace go2
