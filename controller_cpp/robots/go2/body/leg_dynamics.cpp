#include "robots/go2/body/leg_dynamics.hpp"

#include "robots/go2/body/skeleton.hpp"

namespace go2 {

Vec3 link_torques_nm(int leg, const LegKinematics& limb, const RobotState& state, const Vec3& joint_acceleration) {
  const std::array origins{limb.hip, limb.shoulder, limb.knee};
  const std::array axes{Vec3{1, 0, 0}, limb.pitch_axis, limb.pitch_axis};
  const Vec3 speeds = of_leg(leg, state.dq);
  Vec3 spin = state.gyro, spin_rate, origin = kImuPositionM, acceleration = state.accelerometer;
  const auto acceleration_at = [&](const Vec3& point) {
    return acceleration + cross(spin_rate, point - origin) + cross(spin, cross(spin, point - origin));
  };
  std::array<double, 3> torques{};
  for (int k = 0; k < 3; ++k) {
    acceleration = acceleration_at(origins[k]);
    origin = origins[k];
    spin_rate += axes[k] * joint_acceleration[k] + cross(spin, axes[k] * speeds[k]);
    spin += axes[k] * speeds[k];

    const Quat& frame = limb.frames[k];
    const Vec3 mirror{k == 0 && leg >= 2 ? -1.0 : 1.0, leg % 2 == 1 ? 1.0 : -1.0, 1};
    const Vec3 centre = origin + frame.rotate(times(kLinks[k].centre_m, mirror));
    const auto inertia_times = [&](const Vec3& v) { return frame.rotate(times(kLinks[k].moments, frame.unrotate(v))); };
    const Vec3 force = acceleration_at(centre) * kLinks[k].mass_kg;
    const Vec3 moment = inertia_times(spin_rate) + cross(spin, inertia_times(spin));
    for (int j = 0; j <= k; ++j) torques[j] += dot(axes[j], moment + cross(centre - origins[j], force));
  }
  return vec3_at(torques.data());
}

}  // namespace go2
