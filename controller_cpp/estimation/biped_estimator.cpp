#include "estimation/biped_estimator.hpp"

#include "common/archive.hpp"

namespace go2 {
namespace {

/// A sole bears weight from the first of these loads, and until the second.
constexpr double kSoleLandsN = 60, kSoleLeavesN = 30, kSoleFullN = 140;
constexpr double kWeighingS = 0.01;
/// The rotors of the legs' joints have from 0.007 to 0.025 kg m^2, which is little beside the links.
constexpr double kRotorInertia = 0.015;
constexpr double kStraightKneeM = 0.01;
// Variances, or what they gain in a second.
constexpr double kSoleVariance = 4e-6, kSoleSinkVariance = 2e-5, kSoleSpringsBackS = 0.06;
constexpr double kSoleNoise = 1e-5, kLightSoleNoise = 1e-2, kLandingSoleNoise = 1e-2, kSoleLandsS = 0.02;
constexpr double kImuNoise = 0.01, kImuNoisePerJolt = 3e-5, kFallenVarianceS = 0.01;
constexpr double kLongestBipedGapS = 0.1;

}  // namespace

void BipedEstimator::each_state(Archive& visit) {
  filter_.each_state(visit);
  for (Foot& foot : feet_) visit(foot.load, foot.down_s);
  visit(odometry_, started_, imu_to_odometry_, speeds_, spin_, time_s_);
}

FeetDown BipedEstimator::feet_down() const {
  FeetDown down{};
  for (int leg = 0; leg < skeleton_->legs; ++leg) down[leg] = feet_[leg].down_s > 0;
  return down;
}

/// The load on a foot is what its leg's own motion leaves unexplained of the torques.
void BipedEstimator::weigh_feet(double dt_s, const Multibody& body, const RobotState& state) {
  const Vec3& spin = body.base_velocity().angular;
  const double per_s = started_ ? 1 / dt_s : 0;
  Joints accelerations{};
  for (int j = 0; j < skeleton_->joints; ++j) accelerations[j] = (state.dq[j] - speeds_[j]) * per_s;
  const Spatial at_imu{body.base().orientation.rotate(state.accelerometer) - Vec3{0, 0, kGravity},
                       (spin - spin_) * per_s};
  const Joints needed_nm = body.effort(at_imu.at(body.base().position), accelerations).torque_nm;
  speeds_ = state.dq;
  spin_ = spin;

  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    Spatial unexplained;
    for (int k = 0, j = skeleton_->first_joint(leg); k < skeleton_->joints_per_leg; ++k, ++j)
      unexplained += Spatial::unit(k) * (needed_nm[j] + kRotorInertia * accelerations[j] - state.torque[j]);
    const Spatial load = body.foot(leg).jacobian.damped_inverse(kStraightKneeM).transposed_times(unexplained);
    Foot& foot = feet_[leg];
    foot.load += (load - foot.load) * (dt_s / (dt_s + kWeighingS));
    const bool upright = body.base().orientation.tilt() < kFallenRad;
    const bool down = upright && foot.load.linear.z > (foot.down_s > 0 ? kSoleLeavesN : kSoleLandsN);
    foot.down_s = down ? foot.down_s + dt_s : 0;
  }
}

void BipedEstimator::stand_on(double dt_s, int leg, const Multibody::Foot& seen) {
  const Foot& foot = feet_[leg];
  if (foot.down_s <= dt_s)
    return filter_.place_foot(leg, {.offset = seen.pose.position}, kSoleVariance, kSoleSinkVariance);

  // A foot may rock on its heel or its toes, and then only its centre of pressure stands still.
  const FootShape& shape = skeleton_->foot;
  const Vec3 lever = seen.pose.orientation.unrotate(foot.load.angular) * (1 / foot.load.linear.z);
  const Vec3 pressed{std::clamp(-lever.y, -shape.half_length_m, shape.half_length_m),
                     std::clamp(lever.x, -shape.half_width_m, shape.half_width_m), 0};
  const Vec3 rocking = cross(seen.pose.orientation.rotate(pressed), seen.velocity.angular);

  const double lightness = std::max(0.0, 1 - foot.load.linear.z / kSoleFullN);
  const double landing = kLandingSoleNoise * std::exp(-foot.down_s / kSoleLandsS);
  const double noise = (kSoleNoise + kLightSoleNoise * lightness * lightness + landing) * dt_s;
  filter_.move_foot(leg, rocking * dt_s, {noise, noise, noise}, std::exp(-dt_s / kSoleSpringsBackS), 0);
  filter_.measure_foot(leg, {.offset = seen.pose.position}, kSoleVariance);
}

void BipedEstimator::report(const Multibody& body, const RobotState& state) {
  Interval soles{HUGE_VAL, -HUGE_VAL};
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    const double z = filter_.position().z + body.foot(leg).pose.position.z;
    soles = {std::min(soles.low, z), std::max(soles.high, z)};
  }
  const Quat& attitude = body.base().orientation;
  odometry_.ground_z = soles.low;
  odometry_.unevenness_m = soles.high - soles.low;
  odometry_.pose = {filter_.position() + body.base().position, attitude};
  odometry_.velocity = attitude.unrotate(filter_.velocity()) - cross(state.gyro, skeleton_->imu_m);
  odometry_.velocity_covariance = filter_.velocity_covariance(attitude);
  odometry_.position_covariance = filter_.position_covariance();
  odometry_.heading_variance = std::pow(kHeadingDriftRadPerS * time_s_, 2);
}

void BipedEstimator::update(double dt_s, const RobotState& state) {
  dt_s = std::clamp(dt_s, kStepS / 4, started_ ? kLongestBipedGapS : kStepS);
  if (!started_) imu_to_odometry_ = Quat::from_yaw(-state.orientation.normalized().yaw());
  const Quat attitude = imu_to_odometry_ * state.orientation.normalized();
  const Vec3 imu = attitude.rotate(skeleton_->imu_m),
             jolt = attitude.rotate(state.accelerometer) - Vec3{0, 0, kGravity};
  if (!started_) filter_ = OdometryFilter(imu);
  filter_.predict(dt_s, attitude, state.accelerometer, kImuNoise + kImuNoisePerJolt * dot(jolt, jolt));

  // With the IMU at the origin.
  const Multibody body(*skeleton_, {imu * -1, attitude}, {{}, attitude.rotate(state.gyro)}, state.q, state.dq);
  weigh_feet(dt_s, body, state);
  for (int leg = 0; leg < skeleton_->legs; ++leg)
    if (feet_[leg].down_s > 0) stand_on(dt_s, leg, body.foot(leg));
  // On the ground the accelerometer alone would run away.
  if (attitude.tilt() > kFallenRad) filter_.measure_rest(kFallenVarianceS / dt_s);
  started_ = true;
  time_s_ += dt_s;
  report(body, state);
}

}  // namespace go2
