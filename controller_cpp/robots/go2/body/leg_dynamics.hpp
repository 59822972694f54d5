// The torques that move a leg's own links.
#pragma once

#include "robots/go2/body/kinematics.hpp"

namespace go2 {

/// By Newton and Euler, for a leg in the air, without its rotors or friction. The base's motion is the IMU's.
/// It does less work than `Multibody`, and leaves out the products of inertia.
Vec3 link_torques_nm(int leg, const LegKinematics& limb, const RobotState& state, const Vec3& joint_acceleration);

}  // namespace go2
