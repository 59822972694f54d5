#include "core/estimator.hpp"

#include "core/kinematics.hpp"

namespace go2 {
namespace {

constexpr double kLightLoadN = 15, kFullLoadN = 60;
/// A foot slides just after it lands, and sinks and springs back for longer.
constexpr double kSettleS = 0.04, kReboundS = 0.11;
/// A foot that disagrees with the IMU by this much is probably slipping.
constexpr double kSlipSpeed = 0.15;
constexpr double kVelocityGain = 12;  // 1/s, for each foot that is fully trusted
constexpr double kBiasGain = 0.6;     // 1/s
constexpr double kMaxBias = 1.0;      // m/s^2
/// No jump lasts this long, so the robot is lying or hung, and the accelerometer only drifts.
constexpr double kLongestFlightS = 0.4;
/// Over about this distance, height follows the ground's slope instead of the legs' speed.
constexpr double kSlopeTrustM = 1.5;
constexpr double kMinStanceAreaM2 = 0.05;

}  // namespace

Vec3 Estimator::ground_slope() const {
  const Vec3 a = footholds_[0] - footholds_[3];
  const Vec3 b = footholds_[1] - footholds_[2];
  const Vec3 normal = cross(a, b);
  return std::abs(normal.z) > kMinStanceAreaM2 ? Vec3{normal.x, normal.y, 0} * (-1 / normal.z) : Vec3{};
}

/// Feet sink and spring back at every step, which costs several centimetres of height for each
/// metre. Diagonal feet stand at the same time, so the slope between them is free of that.
void Estimator::cancel_height_drift(const Vec3& travel_m) {
  const double ground_z = (footholds_[0].z + footholds_[1].z + footholds_[2].z + footholds_[3].z) / kLegs;
  climbed_z_ = airborne_s_ > kLongestFlightS ? ground_z : climbed_z_ + dot(ground_slope(), travel_m);
  imu_position_.z += (climbed_z_ - ground_z) * std::hypot(travel_m.x, travel_m.y) / kSlopeTrustM;
  odometry_.ground_z = ground_z;
}

void Estimator::update(double dt_s, const RobotState& state) {
  if (!started_) imu_to_odometry_ = Quat::from_yaw(-state.orientation.normalized().yaw());
  const Quat rotation = imu_to_odometry_ * state.orientation.normalized();
  if (!started_) imu_position_ = rotation.rotate(kImuPositionM);
  started_ = true;

  imu_velocity_ += (rotation.rotate(state.accelerometer - accelerometer_bias_) - Vec3{0, 0, kGravity}) * dt_s;

  Vec3 correction;
  double total_trust = 0;
  double support = 0;
  Interval soles{HUGE_VAL, -HUGE_VAL};
  for (int leg = 0; leg < kLegs; ++leg) {
    const LegKinematics limb(leg, state.q);
    const double load_n = rotation.rotate(limb.ground_force(leg, state.torque)).z;
    const Vec3 sole = imu_position_ + rotation.rotate(limb.foot - kImuPositionM) - Vec3{0, 0, kFootRadiusM};
    soles = {std::min(soles.low, sole.z), std::max(soles.high, sole.z)};
    loaded_s_[leg] = load_n > kLightLoadN ? loaded_s_[leg] + dt_s : 0;
    const double contact = std::clamp((load_n - kLightLoadN) / (kFullLoadN - kLightLoadN), 0.0, 1.0) *
                           std::clamp(loaded_s_[leg] / kSettleS - 0.5, 0.0, 1.0);
    // The foot is a ball: its centre moves as it rolls, and only the sole stands still.
    const Vec3 spin = rotation.rotate(state.gyro + limb.calf_spin(leg, state.dq));
    const Vec3 centre = limb.foot_velocity(leg, state.dq) + cross(state.gyro, limb.foot - kImuPositionM);
    const Vec3 error = cross(spin, {0, 0, kFootRadiusM}) - rotation.rotate(centre) - imu_velocity_;
    const double trust = contact / (1 + norm(error) / kSlipSpeed);
    const double steady = std::clamp(loaded_s_[leg] / kReboundS * 3 - 2, 0.0, 1.0) * contact;
    if (steady > 0.5 || airborne_s_ > kLongestFlightS) footholds_[leg] = sole;
    correction += Vec3{error.x, error.y, error.z * steady} * trust;
    total_trust += trust;
    support += contact;
  }
  correction = correction * (kVelocityGain * dt_s / (1 + kVelocityGain * dt_s * total_trust));
  imu_velocity_ += correction;
  accelerometer_bias_ += rotation.unrotate(correction) * -kBiasGain;
  accelerometer_bias_ = accelerometer_bias_ * (kMaxBias / std::max(kMaxBias, norm(accelerometer_bias_)));
  airborne_s_ = support > 0 ? 0 : airborne_s_ + dt_s;
  if (airborne_s_ > kLongestFlightS) imu_velocity_ = {};
  imu_position_ += imu_velocity_ * dt_s;
  cancel_height_drift(imu_velocity_ * dt_s);

  odometry_.pose = {imu_position_ - rotation.rotate(kImuPositionM), rotation};
  odometry_.velocity = rotation.unrotate(imu_velocity_) - cross(state.gyro, kImuPositionM);
  odometry_.unevenness_m = soles.high - soles.low;
}

}  // namespace go2
