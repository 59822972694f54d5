// Notices a motor that gives no torque, from what it was asked for and what LowState says.
#pragma once

#include "robots/robot_spec.hpp"

namespace go2 {

class MotorWatch {
 public:
  /// A `hasty` watch names a motor sooner, for a policy that can take over. Otherwise a mistake would drop the robot.
  MotorWatch(const RobotSpec& robot, bool hasty) : robot_(&robot), hasty_(hasty) {}

  /// Call with each new state, and the command that it answers. Returns the motors that seem dead now.
  JointSet update(const MotorCommand& command, const RobotState& state, bool posing);
  void set_hasty(bool hasty) { hasty_ = hasty; }
  void each_state(auto& visit) { visit(given_nm_, quiet_s_, owed_nm_s_); }

 private:
  const RobotSpec* robot_;
  bool hasty_;
  Joints given_nm_{};               ///< Smoothed.
  Joints quiet_s_{}, owed_nm_s_{};  ///< Since the motor last gave any torque: the time, and the impulse asked of it.
};

}  // namespace go2
