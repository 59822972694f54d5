// Integral action on the `velocity_command` term: asks the policy for what the robot's own sensors say is missing.
#pragma once

#include "controllers/policy/policy_spec.hpp"

namespace go2 {

class CommandTrim {
 public:
  /// The command to show the policy, within `ranges`. `velocity` is estimated, in the base frame. With a `dt_s` of
  /// zero, what has been added is held.
  Twist apply(const TermSpec& term, const CommandRanges& ranges, double dt_s, const Twist& command,
              const RobotState& state, const Vec3& velocity);
  void each_state(auto& visit) { visit(added_); }

 private:
  Twist added_;
};

}  // namespace go2
