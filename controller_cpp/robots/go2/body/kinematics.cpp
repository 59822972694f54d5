#include "robots/go2/body/kinematics.hpp"

#include "robots/go2/body/skeleton.hpp"

namespace go2 {

LegKinematics::LegKinematics(int leg, const Joints& q) {
  const double front = leg < 2 ? 1 : -1;
  const double left = leg % 2 == 1 ? 1 : -1;
  const Vec3 angles = of_leg(leg, q);
  const Quat roll = Quat::about({1, 0, 0}, angles.x);
  frames = {roll, roll * Quat::about({0, 1, 0}, angles.y), roll * Quat::about({0, 1, 0}, angles.y + angles.z)};
  pitch_axis = roll.rotate({0, 1, 0});
  hip = {front * kHipXM, left * kHipYM, 0};
  shoulder = hip + pitch_axis * (left * kShoulderM);
  knee = shoulder + frames[1].rotate(kThighM);
  foot = knee + frames[2].rotate(kCalfM);
  jacobian = {cross({1, 0, 0}, foot - hip), cross(pitch_axis, foot - shoulder), cross(pitch_axis, foot - knee)};
}

Vec3 LegKinematics::foot_velocity(int leg, const Joints& dq) const {
  const Vec3 speed = of_leg(leg, dq);
  return jacobian[0] * speed.x + jacobian[1] * speed.y + jacobian[2] * speed.z;
}

Vec3 LegKinematics::calf_spin(int leg, const Joints& dq) const {
  const Vec3 speed = of_leg(leg, dq);
  return Vec3{speed.x, 0, 0} + pitch_axis * (speed.y + speed.z);
}

Vec3 LegKinematics::load_per_torque(const Vec3& direction) const {
  // Solves J^T f = -torque by Cramer's rule.
  const auto& [a, b, c] = jacobian;
  const double determinant = dot(a, cross(b, c));
  if (std::abs(determinant) < 1e-5) return {};
  return Vec3{dot(cross(b, c), direction), dot(cross(c, a), direction), dot(cross(a, b), direction)} *
         (-1 / determinant);
}

Vec3 angles_for(int leg, const Vec3& foot) {
  const double front = leg < 2 ? 1 : -1;
  const double left = leg % 2 == 1 ? 1 : -1;
  const Vec3 reach = foot - Vec3{front * kHipXM, left * kHipYM, 0};
  const double depth_m = std::sqrt(std::max(reach.y * reach.y + reach.z * reach.z - kShoulderM * kShoulderM, 0.0));
  const double hip_rad = std::atan2(reach.y, -reach.z) - std::atan2(left * kShoulderM, depth_m);
  const double thigh_m = norm(kThighM);
  const double calf_m = norm(kCalfM);
  const double length2 = reach.x * reach.x + depth_m * depth_m;
  const double bend_cos = (length2 - thigh_m * thigh_m - calf_m * calf_m) / (2 * thigh_m * calf_m);
  const double bend_rad = -std::acos(std::clamp(bend_cos, -1.0, 1.0));
  const double knee_ahead_rad = std::atan2(calf_m * std::sin(bend_rad), thigh_m + calf_m * std::cos(bend_rad));
  return {hip_rad, std::atan2(-reach.x, depth_m) - knee_ahead_rad, bend_rad - std::atan2(-kCalfM.x, -kCalfM.z)};
}

}  // namespace go2
