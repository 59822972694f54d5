#include "robots/multibody.hpp"

namespace go2 {
namespace {

Spatial acceleration_at(const Spatial& of_origin, const Vec3& spin, const Vec3& lever) {
  return of_origin.at(lever) + Spatial{cross(spin, cross(spin, lever)), {}};
}

}  // namespace

Multibody::Multibody(const Skeleton& skeleton, const Pose& base, const Spatial& velocity, const Joints& q,
                     const Joints& dq)
    : skeleton_(&skeleton) {
  links_[0] = {.frame = base, .velocity = velocity};
  for (int j = 0; j < skeleton.joints; ++j) {
    const Bone& bone = skeleton.bones[j];
    const Link& parent = links_[bone.parent + 1];
    Link& link = links_[j + 1];
    link.frame = {parent.frame.apply(bone.mount.position),
                  parent.frame.orientation * bone.mount.orientation * Quat::about(bone.axis, q[j])};
    link.axis = link.frame.orientation.rotate(bone.axis);
    link.velocity = parent.velocity.at(link.frame.position - parent.frame.position) + Spatial{{}, link.axis * dq[j]};
    link.swept = cross(parent.velocity.angular, link.axis * dq[j]);
  }

  for (int i = 0; i <= skeleton.joints; ++i) {
    const LinkInertia& inertia = i == 0 ? skeleton.base : skeleton.bones[i - 1].inertia;
    Link& link = links_[i];
    link.centre = link.frame.apply(inertia.centre_m);
    link.mass_kg = inertia.mass_kg;
    link.inertia = inertia.tensor().turned(link.frame.orientation);
    mass_kg_ += link.mass_kg;
    centre_ += link.centre * link.mass_kg;
  }
  centre_ = centre_ * (1 / mass_kg_);
  for (int i = 0; i <= skeleton.joints; ++i) {
    const Link& link = links_[i];
    const Spatial moving = link.velocity.at(link.centre - link.frame.position);
    momentum_ += Spatial{moving.linear * link.mass_kg, link.inertia * moving.angular}.from(link.centre - centre_);
  }

  for (int leg = 0; leg < skeleton.legs; ++leg) {
    const Link& last = links_[skeleton.first_joint(leg + 1)];
    Foot& foot = feet_[leg];
    foot.pose = {last.frame.apply(skeleton.foot.centre_m), last.frame.orientation};
    foot.velocity = last.velocity.at(foot.pose.position - last.frame.position);
    for (int k = 0; k < skeleton.joints_per_leg; ++k) {
      const Link& link = links_[skeleton.first_joint(leg) + k + 1];
      foot.jacobian.columns[k] = {cross(link.axis, foot.pose.position - link.frame.position),
                                  skeleton.foot.flat() ? link.axis : Vec3{}};
    }
  }
}

Mat3 Multibody::inertia() const {
  Mat3 sum;
  for (int i = 0; i <= skeleton_->joints; ++i) {
    const Vec3 lever = links_[i].centre - centre_;
    const auto row = [&](const Vec3& axis) { return cross(lever, cross(axis, lever)) * links_[i].mass_kg; };
    sum = sum + links_[i].inertia + Mat3{{row({1, 0, 0}), row({0, 1, 0}), row({0, 0, 1})}};
  }
  return sum;
}

Multibody::Effort Multibody::effort(const Spatial& base_acceleration, const Joints& joint_acceleration) const {
  std::array<Spatial, kMaxJoints + 1> accelerations, loads;
  accelerations[0] = base_acceleration;
  for (int i = 0; i <= skeleton_->joints; ++i) {
    const Link& link = links_[i];
    if (i > 0) {
      const int above = skeleton_->bones[i - 1].parent + 1;
      const Link& parent = links_[above];
      accelerations[i] =
          acceleration_at(accelerations[above], parent.velocity.angular, link.frame.position - parent.frame.position) +
          Spatial{{}, link.axis * joint_acceleration[i - 1] + link.swept};
    }
    const Vec3& spin = link.velocity.angular;
    const Spatial own = acceleration_at(accelerations[i], spin, link.centre - link.frame.position);
    loads[i] = Spatial{(own.linear + Vec3{0, 0, kGravity}) * link.mass_kg,
                       link.inertia * own.angular + cross(spin, link.inertia * spin)}
                   .from(link.centre - centre_);
  }

  Effort effort;
  for (int j = skeleton_->joints - 1; j >= 0; --j) {
    const Link& link = links_[j + 1];
    effort.torque_nm[j] = dot(link.axis, loads[j + 1].from(centre_ - link.frame.position).angular);
    loads[skeleton_->bones[j].parent + 1] += loads[j + 1];
  }
  effort.load = loads[0];
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    const int last = skeleton_->first_joint(leg + 1);
    effort.foot_acceleration[leg] = acceleration_at(accelerations[last], links_[last].velocity.angular,
                                                    feet_[leg].pose.position - links_[last].frame.position);
  }
  return effort;
}

}  // namespace go2
