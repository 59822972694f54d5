// The torques that move a leg's own links.
#pragma once

#include "robots/go2/body/kinematics.hpp"

namespace go2 {

struct LinkInertia {
  double mass_kg;
  Vec3 centre_m, moments;
};
GO2_FIELDS(LinkInertia, mass_kg, centre_m, moments);

/// The hip, thigh and calf of the front left leg, which a test holds equal to those of the MuJoCo model. The products
/// of inertia are too small to matter.
inline constexpr std::array<LinkInertia, 3> kLinks{{
    {0.678, {-0.0054, 0.00194, -0.000105}, {0.00048, 0.000884, 0.000596}},
    {1.152, {-0.00374, -0.0223, -0.0327}, {0.00584, 0.0058, 0.00103}},
    {0.241352, {0.0062959, -0.00062212, -0.14142}, {0.001464, 0.00149, 5.327e-05}},
}};

/// By Newton and Euler, for a leg in the air, without its rotors or friction. The base's motion is the IMU's.
Vec3 link_torques_nm(int leg, const LegKinematics& limb, const RobotState& state, const Vec3& joint_acceleration);

}  // namespace go2
