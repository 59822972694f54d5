#include "estimation/foot_load.hpp"

#include "robots/go2/body/leg_dynamics.hpp"

namespace go2 {
namespace {

/// Each is the middle of a range that holds both the ideal robot and the fits to real ones, and half its width.
struct Span {
  double middle, spread;
};
constexpr Span kArmature{0.04, 0.035}, kViscous{0.25, 0.2}, kDryNm{0.6, 0.5};
/// Under this speed, dry friction may pull either way.
constexpr double kCreepSpeed = 0.2;
constexpr double kStopRad = 0.02, kShortestLeverM = 0.1, kLongestLeverM = 0.41;
/// Filtering the differentiated speeds and the torques alike makes this a momentum observer.
constexpr double kSmoothingS = 0.006;

}  // namespace

double FootLoad::doubt_nm(int joint) const {
  return kArmature.spread * std::abs(acceleration_[joint]) + kViscous.spread * std::abs(speeds_[joint]) + kDryNm.spread;
}

double FootLoad::propped_n() const {
  return std::max(borne_n_, std::min(least_n_, (std::abs(unexplained_nm_.y) - doubt_nm(1)) / kLongestLeverM));
}

void FootLoad::update(double dt_s, int leg, const LegKinematics& limb, const RobotState& state, const Vec3& up) {
  const Vec3 speeds = of_leg(leg, state.dq);
  const Vec3 acceleration = started_ ? (speeds - speeds_) * (1 / dt_s) : Vec3{};
  const auto sign = [&](int j) { return std::clamp(speeds[j] / kCreepSpeed, -1.0, 1.0); };
  const Vec3 unexplained = of_leg(leg, state.torque) - link_torques_nm(leg, limb, state, acceleration) -
                           acceleration * kArmature.middle - speeds * kViscous.middle -
                           Vec3{sign(0), sign(1), sign(2)} * kDryNm.middle;
  const double share = started_ ? dt_s / (dt_s + kSmoothingS) : 1;
  unexplained_nm_ += (unexplained - unexplained_nm_) * share;
  acceleration_ += (acceleration - acceleration_) * share;
  speeds_ = speeds;
  started_ = true;

  const Vec3 newtons_per_nm = limb.load_per_torque(up);
  least_n_ = dot(newtons_per_nm, unexplained_nm_);
  for (int j = 0; j < 3; ++j) least_n_ -= std::abs(newtons_per_nm[j]) * doubt_nm(j);
  // A straight knee's stop pushes back just as the ground would, and then the knee cannot tell the two apart.
  borne_n_ = least_n_;
  if (state.q[3 * leg + 2] > joint_range_rad(2).high - kStopRad) {
    const double lever_m = std::max(std::abs(dot(limb.jacobian[0], up)), kShortestLeverM);
    borne_n_ = std::min(least_n_, (std::abs(unexplained_nm_.x) - doubt_nm(0)) / lever_m);
  }
}

}  // namespace go2
