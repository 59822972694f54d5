// The kinematics and dynamics of any `Skeleton` on a floating base. Every vector is in the world's axes.
#pragma once

#include "robots/skeleton.hpp"

namespace go2 {

/// A robot at one instant. It never allocates.
class Multibody {
 public:
  struct Foot {
    Pose pose;  ///< Of its centre.
    Spatial velocity;
    Mat6 jacobian;  ///< A column for each joint of its leg. A ball's has no angular part.
  };
  /// What a motion takes, if nothing touches the feet.
  struct Effort {
    Spatial load;  ///< From outside, about the centre of mass. It includes holding up the weight.
    Joints torque_nm{};
    std::array<Spatial, kMaxFeet> foot_acceleration{};
  };

  /// `velocity` is that of the base's origin.
  Multibody(const Skeleton& skeleton, const Pose& base, const Spatial& velocity, const Joints& q, const Joints& dq);

  const Skeleton& skeleton() const { return *skeleton_; }
  const Pose& base() const { return links_[0].frame; }
  const Spatial& base_velocity() const { return links_[0].velocity; }
  const Foot& foot(int leg) const { return feet_[leg]; }
  double mass_kg() const { return mass_kg_; }
  const Vec3& centre() const { return centre_; }
  /// This and the inertia are about the centre of mass.
  const Spatial& momentum() const { return momentum_; }
  Vec3 centre_velocity() const { return momentum_.linear * (1 / mass_kg_); }
  Mat3 inertia() const;

  /// By Newton and Euler, without the rotors or friction.
  Effort effort(const Spatial& base_acceleration, const Joints& joint_acceleration) const;

 private:
  struct Link {
    Pose frame;
    Spatial velocity;  ///< Of the frame's origin.
    Vec3 axis, centre;
    Vec3 swept;  ///< How fast the parent's spin turns the joint's own.
    double mass_kg = 0;
    Mat3 inertia;
  };

  const Skeleton* skeleton_;
  std::array<Link, kMaxJoints + 1> links_;  ///< The base, and then one for each joint.
  std::array<Foot, kMaxFeet> feet_;
  double mass_kg_ = 0;
  Vec3 centre_;
  Spatial momentum_;
};

}  // namespace go2
