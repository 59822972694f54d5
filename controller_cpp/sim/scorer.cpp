#include "sim/scorer.hpp"

namespace go2 {
namespace {

constexpr double kTouchN = 1;
/// A foot that bounces or scrapes along a face has kicked it once.
constexpr double kSameKickS = 0.1;
/// Less is a foot that only unloads.
constexpr double kFootstepM = 0.01;
constexpr double kSaturatedShare = 0.98;
constexpr double kSameTouchS = 0.5;
constexpr double kClearancePeriodS = 0.04, kFarthestWallM = 1, kFarthestPersonM = 5;

double square(double value) { return value * value; }

}  // namespace

void Scorer::add_foot(const Plant& plant, int leg) {
  const Touches& touches = plant.touches();
  Foot& foot = feet_[leg];
  tally_.slip_m += touches.slip_speed[leg] * kStepS;
  if (touches.face_n[leg] > kTouchN) {
    tally_.kicks += tally_.time_s - foot.kicked_at_s > kSameKickS ? 1 : 0;
    foot.kicked_at_s = tally_.time_s;
  }
  foot.lift_m = std::max(foot.lift_m, plant.foot_z(leg) - foot.ground_z);
  if (touches.foot_normal_n[leg] - touches.face_n[leg] <= kTouchN) return;
  trodden_.insert(touches.trodden[leg]);
  if (foot.lift_m > kFootstepM) {
    ++tally_.footsteps;
    tally_.lift_m += foot.lift_m;
    foot.mean_lift_m += (foot.lift_m - foot.mean_lift_m) / ++foot.footsteps;
  }
  foot.ground_z = plant.foot_z(leg);
  foot.lift_m = 0;
}

void Scorer::add_motors(const Plant& plant, const Joints& torque_limit_nm) {
  const Joints speeds = plant.joint_speeds();
  const Joints& targets_rad = plant.command().q;
  const Joints before_rad = targets_rad_.value_or(targets_rad);
  targets_rad_ = targets_rad;
  const RobotSpec& robot = plant.robot();
  for (int j = 0; j < robot.joints; ++j) {
    const double torque_nm = plant.torque_nm()[j];
    tally_.work_j += std::max(torque_nm * speeds[j], 0.0) * kStepS;
    tally_.torque2 += square(torque_nm) / robot.joints * kStepS;
    tally_.target_change2 += square(targets_rad[j] - before_rad[j]) / robot.joints;
    tally_.saturated_s[j] += std::abs(torque_nm) >= kSaturatedShare * torque_limit_nm[j] ? kStepS : 0;
    tally_.max_joint_speed = std::max(tally_.max_joint_speed, std::abs(speeds[j]));
    const double wanted_nm = plant.wanted_nm()[j];
    tally_.on_curve_s[j] += std::abs(wanted_nm) > plant.motor(j).available_nm(wanted_nm, speeds[j]) ? kStepS : 0;
    tally_.over_speed_s[j] += std::abs(speeds[j]) > robot.no_load_speed[j] ? kStepS : 0;
    tally_.max_temperature_c = std::max(tally_.max_temperature_c, plant.temperature_c()[j]);
  }
}

void Scorer::add_touches(const Touches& touches) {
  const auto count = [&](double force_n, double& touched_s, uint32_t& total) {
    if (force_n <= kTouchN) return;
    total += tally_.time_s - touched_s > kSameTouchS ? 1 : 0;
    touched_s = tally_.time_s;
  };
  count(touches.wall_n, wall_touched_s_, tally_.wall_touches);
  count(touches.person_n, person_touched_s_, tally_.people_touches);
}

void Scorer::add_clearances(const RobotShape& robot) {
  if (tally_.time_s + kTimeSlackS < measured_s_ + kClearancePeriodS) return;
  measured_s_ = tally_.time_s;
  for (const int geom : robot.others()) {
    if (robot.is_person(geom)) {
      const std::optional<Gap> gap = robot.gap_to(geom, std::min(tally_.people_clearance_m, kFarthestPersonM));
      if (gap) tally_.people_clearance_m = gap->width_m;
    } else if (robot.towers(geom) && !trodden_.contains(geom)) {
      const auto known = wall_clearances_m_.find(geom);
      const std::optional<Gap> gap =
          robot.gap_to(geom, known != wall_clearances_m_.end() ? known->second : kFarthestWallM);
      if (gap) wall_clearances_m_[geom] = gap->width_m;
    }
  }
}

Tally Scorer::tally() const {
  Tally tally = tally_;
  for (const auto& [geom, clearance_m] : wall_clearances_m_)
    if (!trodden_.contains(geom)) tally.wall_clearance_m = std::min(tally.wall_clearance_m, clearance_m);
  if (tally.wall_touches > 0) tally.wall_clearance_m = 0;
  if (tally.people_touches > 0) tally.people_clearance_m = 0;
  return tally;
}

void Scorer::add(const Plant& plant, const Status& status, const Joints& torque_limit_nm) {
  const Truth truth = plant.truth();
  const Quat& orientation = truth.base.orientation;
  tally_.time_s += kStepS;
  tally_.path_m += std::hypot(truth.velocity.x, truth.velocity.y) * kStepS;
  tally_.max_tilt_rad = std::max(tally_.max_tilt_rad, orientation.tilt());
  tally_.body_contact_s += plant.touches().other_n > kTouchN ? kStepS : 0;
  double least_lift_m = HUGE_VAL;
  const Skeleton& skeleton = *plant.robot().skeleton;
  for (int leg = 0; leg < skeleton.legs; ++leg) {
    add_foot(plant, leg);
    if ((plant.broken() & skeleton.leg_joints(leg)) == 0) least_lift_m = std::min(least_lift_m, feet_[leg].mean_lift_m);
  }
  tally_.least_lift_m = std::isfinite(least_lift_m) ? least_lift_m : 0;
  tally_.unnoticed_s += (plant.dead() & ~status.damage.all()) != 0 ? kStepS : 0;
  tally_.wrongly_named |= status.damage.failed & ~plant.dead();
  tally_.limping_s += status.limping ? kStepS : 0;
  add_motors(plant, torque_limit_nm);
  add_touches(plant.touches());
  add_clearances(plant.shape());

  const Vec3 velocity = Quat::from_yaw(orientation.yaw()).unrotate(truth.velocity);
  const Twist& asked = status.command.allowed;
  tally_.tracking_error2 += (square(velocity.x - asked.vx) + square(velocity.y - asked.vy)) * kStepS;
  tally_.yaw_rate_error2 += square(orientation.rotate(truth.gyro).z - asked.wz) * kStepS;
  tally_.estimator_error2 += square(norm(status.odometry.velocity - orientation.unrotate(truth.velocity))) * kStepS;

  tally_.sliding_s += status.odometry.footing == Footing::sliding ? kStepS : 0;
  tally_.lifted_s += status.odometry.footing == Footing::lifted ? kStepS : 0;
  tally_.degraded_s += status.degraded ? kStepS : 0;
  if (status.map != MapState::unused && std::isfinite(status.map_age_s)) {
    tally_.mapped_s += kStepS;
    tally_.map_age_s2 += status.map_age_s * kStepS;
    tally_.map_coverage_s += status.map_coverage * kStepS;
  }
}

}  // namespace go2
