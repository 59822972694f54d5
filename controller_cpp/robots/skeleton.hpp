// A robot's links and feet, as published.
#pragma once

#include "common/spatial.hpp"
#include "robots/state.hpp"

namespace go2 {

struct LinkInertia {
  double mass_kg = 0;
  Vec3 centre_m;
  Vec3 moments, products;  ///< About the centre: xx, yy and zz, and then xy, xz and yz.

  /// Along each axis whose sign is negative.
  constexpr LinkInertia mirrored(double x, double y) const {
    return {mass_kg, times(centre_m, {x, y, 1}), moments, times(products, {x * y, x, y})};
  }
  constexpr Mat3 tensor() const {
    const Vec3& p = products;
    return {{Vec3{moments.x, p.x, p.y}, Vec3{p.x, moments.y, p.z}, Vec3{p.y, p.z, moments.z}}};
  }
};
GO2_FIELDS(LinkInertia, mass_kg, centre_m, moments, products);

/// A joint, and what it moves.
struct Bone {
  int parent = -1;  ///< An earlier joint, or -1 for the base.
  Pose mount;       ///< In the parent's frame.
  Vec3 axis;
  LinkInertia inertia;
};
GO2_FIELDS(Bone, parent, mount, axis, inertia);

/// In the frame of a leg's last link. A ball has a radius, and a flat sole a length and a width.
struct FootShape {
  Vec3 centre_m;
  double radius_m = 0, half_length_m = 0, half_width_m = 0;

  bool flat() const { return half_length_m > 0; }
};
GO2_FIELDS(FootShape, centre_m, radius_m, half_length_m, half_width_m);

/// The legs' joints come first, one leg after the other. Legs 0 and 1 are a pair, and so are 2 and 3.
struct Skeleton {
  int joints = 0, legs = 0, joints_per_leg = 0;
  LinkInertia base;
  std::array<Bone, kMaxJoints> bones{};
  FootShape foot;
  Vec3 imu_m;

  int first_joint(int leg) const { return leg * joints_per_leg; }
  JointSet leg_joints(int leg) const { return (only(joints_per_leg) - 1) * only(first_joint(leg)); }
};
GO2_FIELDS(Skeleton, joints, legs, joints_per_leg, base, bones, foot, imu_m);

}  // namespace go2
