#include "sim/tally.hpp"

namespace go2 {
namespace {

constexpr double kTouchN = 1;
/// A foot that bounces or scrapes along a face has kicked it once.
constexpr double kSameKickS = 0.1;
constexpr double kSaturatedShare = 0.98;

double square(double value) { return value * value; }

}  // namespace

void Tally::add(const Plant& plant, const Status& status, const Joints& torque_limit_nm) {
  const Truth truth = plant.truth();
  const Touches& touches = plant.touches();
  time_s += kStepS;
  path_m += std::hypot(truth.velocity.x, truth.velocity.y) * kStepS;
  max_tilt_rad = std::max(max_tilt_rad, truth.base.orientation.tilt());
  body_contact_s += touches.other_n > kTouchN ? kStepS : 0;
  for (int leg = 0; leg < kLegs; ++leg) {
    slip_m += touches.slip_speed[leg] * kStepS;
    if (touches.face_n[leg] <= kTouchN) continue;
    kicks += time_s - kicked_at_s[leg] > kSameKickS ? 1 : 0;
    kicked_at_s[leg] = time_s;
  }

  const Joints speeds = plant.joint_speeds();
  for (int j = 0; j < kJoints; ++j) {
    const double torque_nm = plant.torque_nm()[j];
    work_j += std::max(torque_nm * speeds[j], 0.0) * kStepS;
    torque2 += square(torque_nm) / kJoints * kStepS;
    saturated_s[j] += std::abs(torque_nm) >= kSaturatedShare * torque_limit_nm[j] ? kStepS : 0;
    max_joint_speed = std::max(max_joint_speed, std::abs(speeds[j]));
  }

  const Quat& orientation = truth.base.orientation;
  const Vec3 velocity = Quat::from_yaw(orientation.yaw()).unrotate(truth.velocity);
  const Twist& asked = status.command.requested;
  tracking_error2 += (square(velocity.x - asked.vx) + square(velocity.y - asked.vy)) * kStepS;
  yaw_rate_error2 += square(orientation.rotate(truth.gyro).z - asked.wz) * kStepS;
  estimator_error2 += square(norm(status.odometry.velocity - orientation.unrotate(truth.velocity))) * kStepS;

  degraded_s += status.degraded ? kStepS : 0;
  if (status.map != MapState::unused && std::isfinite(status.map_age_s)) {
    mapped_s += kStepS;
    map_age_s2 += status.map_age_s * kStepS;
    map_coverage_s += status.map_coverage * kStepS;
  }
}

}  // namespace go2
