// What a hung robot is asked to do, with too little torque to lift itself: the joint check, and the sweep that
// `go2 identify` is fitted to.
#pragma once

#include "robots/robot_spec.hpp"

namespace go2 {

struct HungMotion {
  Joints targets_rad{};
  double kp = 0, kd = 0, torque_limit_nm = 0;
  int checked_joint = -1;
};

/// Each motion begins by unfolding the legs for this long. Those of a robot on the ground stay folded.
inline constexpr double kUnfoldS = 1.2;
double joint_check_duration_s(int joints);
double sweep_duration_s();

/// Moves each joint a little, in turn.
HungMotion joint_check(const RobotSpec& robot, const Joints& start_rad, double elapsed_s);
/// Swings all the joints, ever faster.
HungMotion sweep(const RobotSpec& robot, const Joints& start_rad, double elapsed_s);

}  // namespace go2
