#include "core/kinematics.hpp"

namespace go2 {
namespace {

constexpr double kHipXM = 0.1934, kHipYM = 0.0465, kShoulderM = 0.0955;
constexpr Vec3 kThighM{0, 0, -0.213}, kCalfM{-0.002, 0, -0.213};

Vec3 of_leg(int leg, const Joints& values) { return vec3_at(&values[3 * static_cast<size_t>(leg)]); }

}  // namespace

LegKinematics::LegKinematics(int leg, const Joints& q) {
  const double front = leg < 2 ? 1 : -1;
  const double left = leg % 2 == 1 ? 1 : -1;
  const Vec3 angles = of_leg(leg, q);
  const Vec3 hip{front * kHipXM, left * kHipYM, 0};
  const Quat roll = Quat::about({1, 0, 0}, angles.x);
  pitch_axis = roll.rotate({0, 1, 0});
  shoulder = hip + pitch_axis * (left * kShoulderM);
  knee = shoulder + (roll * Quat::about({0, 1, 0}, angles.y)).rotate(kThighM);
  foot = knee + (roll * Quat::about({0, 1, 0}, angles.y + angles.z)).rotate(kCalfM);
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

Vec3 LegKinematics::ground_force(int leg, const Joints& torque) const {
  // Solves J^T f = -torque by Cramer's rule.
  const auto& [a, b, c] = jacobian;
  const double determinant = dot(a, cross(b, c));
  if (std::abs(determinant) < 1e-5) return {};
  const Vec3 t = of_leg(leg, torque);
  return (cross(b, c) * t.x + cross(c, a) * t.y + cross(a, b) * t.z) * (-1 / determinant);
}

}  // namespace go2
