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

}  // namespace go2
