// Where a leg is, in the base frame.
#pragma once

#include "core/robot.hpp"

namespace go2 {

struct LegKinematics {
  Vec3 shoulder, knee, foot;
  std::array<Vec3, 3> jacobian;  ///< The foot centre's velocity per unit speed of each joint.
  Vec3 pitch_axis;               ///< Of the thigh and the calf.

  LegKinematics(int leg, const Joints& q);

  Vec3 foot_velocity(int leg, const Joints& dq) const;
  Vec3 calf_spin(int leg, const Joints& dq) const;
  /// The force on the foot that the joint torques would hold still.
  Vec3 ground_force(int leg, const Joints& torque) const;
};

}  // namespace go2
