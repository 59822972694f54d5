// Where a leg is, in the base frame.
#pragma once

#include "robots/go2/body/body.hpp"

namespace go2 {

inline Vec3 of_leg(int leg, const Joints& values) { return vec3_at(&values[3 * static_cast<size_t>(leg)]); }

struct LegKinematics {
  Vec3 hip, shoulder, knee, foot;
  std::array<Quat, 3> frames;    ///< Of the hip, the thigh and the calf.
  std::array<Vec3, 3> jacobian;  ///< The foot centre's velocity per unit speed of each joint.
  Vec3 pitch_axis;               ///< Of the thigh and the calf.

  LegKinematics(int leg, const Joints& q);

  Vec3 foot_velocity(int leg, const Joints& dq) const;
  Vec3 calf_spin(int leg, const Joints& dq) const;
  /// The force on the foot along `direction` that a unit of each joint's torque would hold still.
  Vec3 load_per_torque(const Vec3& direction) const;
};

/// The joints' angles that put the centre of a leg's foot there, or as near as the leg reaches.
Vec3 angles_for(int leg, const Vec3& foot);

}  // namespace go2
