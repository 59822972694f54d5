#include "estimation/estimator.hpp"

#include "common/archive.hpp"

namespace go2 {
namespace {

// Contact.
constexpr double kLandedN = 16, kLeftN = 7, kFullLoadN = 30;
/// A sole that is slower than this may be standing, and is forgiven a moment without load.
constexpr double kStillSpeed = 0.5, kForgivenS = 0.02;
/// After these times on the ground a foot has stopped skidding, and has found the ground's height.
constexpr double kSkidS = 0.03, kPrintS = 0.06;
/// Beyond this, a foot rolls by the attitude's change. The gyro is smoother, but its bias would add 2 mm a minute.
constexpr double kLongStandS = 5;

// A real leg is a spring between the rotors and the ground.
/// It takes this long to give under a torque.
constexpr double kWindingS = 0.015;
/// It rings at about 25 Hz, and its speeds ripple and read high. So a slip is told from the angles, over a period.
constexpr double kRingingS = 0.03;

// Variances, or what they gain in a second. Those "per" something are multiplied by its square.
constexpr double kKinematicsVariance = 3e-6;
constexpr double kVelocityNoise = 0.003, kVelocityNoisePerJolt = 3e-5, kVelocityNoisePerSoleSpeed = 6;
constexpr double kCreepNoise = 3e-5, kHeaveNoise = 1e-6, kLightFootNoise = 3e-4;
constexpr double kCreepNoisePerSoleSpeed = 0.06, kHeaveNoisePerSoleSpeed = 0.04;
constexpr double kLandingNoise = 3e-3, kLandingSinkNoise = 0.015, kLandingS = 0.01;
/// A foot sinks as it lands, and springs back through most of its stance. Taken for the body's fall, that is 5 cm/s.
constexpr double kSinkVariance = 1e-3, kSpringBackS = 0.04;
/// Of a speed that is taken for zero, times the step.
constexpr double kLyingVarianceS = 1e-6, kCarriedVarianceS = 0.05;
/// A folded robot that feels more or less than gravity by this is being put down, and that is no bias to be learned.
constexpr double kRestingFelt = 2;

// Gaps. A state speaks for one step, and the rest of the time since the last one is unseen.
/// The acceleration at a gap's two ends says little about the middle of one that is longer than this.
constexpr double kAccelerationLastsS = 0.04;
/// The variance of the unseen acceleration, and what a standing foot's place gains in a second of a gap.
constexpr double kUnseenAcceleration = 10, kUnseenAccelerationPerChange = 0.3, kCreepNoisePerGap = 3;
/// In a longer gap, a foot may have taken a step.
constexpr double kShortestSwingS = 0.06;
/// A longer gap is a jump of the robot's clock.
constexpr double kLongestGapS = 0.25;

// Footing.
/// One state does not decide it, however long it was awaited.
constexpr double kLongestSampleS = 0.02;
constexpr double kSupportedN = 8, kSupportSmoothingS = 0.1;
/// No jump lasts this long.
constexpr double kLongestFlightS = 0.3;
constexpr double kFoldedCalfRad = -2.2, kLyingTurnRate = 0.1;
constexpr double kSlidingSpeed = 0.09, kSlipSmoothingS = 0.25, kSlidingLingersS = 0.5;
constexpr double kSureSpeed = 0.1;

/// Like the heading's drift it adds up in one direction, which a filter's random noise cannot stand for.
constexpr double kSlipPerM = 0.01;

double square(double value) { return value * value; }
double level_norm(const Vec3& v) { return std::hypot(v.x, v.y); }
double unseen_part_s(double dt_s) { return dt_s > kStepS + kTimeSlackS ? dt_s - kStepS : 0; }
Vec3 spin_between(const Quat& before, const Quat& after, double dt_s) {
  const Quat turn = before.inverse() * after;
  return Vec3{turn.x, turn.y, turn.z} * std::copysign(2 / dt_s, turn.w);
}
Vec3 sole_under(const Vec3& centre) { return centre - Vec3{0, 0, kFootRadiusM}; }

}  // namespace

bool Odometry::sure() const {
  return footing == Footing::firm && std::max(velocity_covariance[0], velocity_covariance[4]) < square(kSureSpeed);
}

void QuadrupedEstimator::each_state(Archive& visit) {
  filter_.each_state(visit);
  prints_.each_state(visit);
  for (Foot& foot : feet_) {
    foot.load.each_state(visit);
    visit(foot.load_n, foot.down_s, foot.light_s, foot.sole, foot.sole_velocity, foot.winding_nm, foot.offset,
          foot.slip);
  }
  visit(odometry_, started_, imu_to_odometry_, felt_, time_s_, support_n_, unloaded_s_, slip_speed_, sliding_s_,
        walked_m_, timed_travel_ms_);
}

FeetDown QuadrupedEstimator::feet_down() const {
  FeetDown down{};
  for (int leg = 0; leg < kLegs; ++leg) down[leg] = feet_[leg].down_s > 0;
  return down;
}

Joints QuadrupedEstimator::given_rad() const {
  Joints given{};
  for (int j = 0; j < kJoints; ++j)
    if (feet_[j / 3].down_s > 0) given[j] = feet_[j / 3].winding_nm[j % 3] * filter_.flex_rad_per_nm();
  return given;
}

bool QuadrupedEstimator::unloaded() const { return unloaded_s_ > kLongestFlightS; }

/// If even the slowest loaded sole seems to move, the IMU may have missed a blow.
double QuadrupedEstimator::velocity_noise(const Vec3& acceleration) const {
  double slowest = HUGE_VAL;
  for (const Foot& foot : feet_)
    if (foot.down_s > kSkidS) slowest = std::min(slowest, level_norm(foot.slip));
  return kVelocityNoise + kVelocityNoisePerJolt * dot(acceleration, acceleration) +
         (std::isfinite(slowest) ? kVelocityNoisePerSoleSpeed * square(slowest) : 0);
}

/// A landing's blow lasts a step or two, so a reading that was held through a gap would throw the velocity far off.
void QuadrupedEstimator::predict(double dt_s, const Quat& attitude, const Vec3& accelerometer) {
  const Vec3 felt = attitude.rotate(accelerometer), gravity{0, 0, kGravity};
  const double unseen_s = unseen_part_s(dt_s);
  if (unseen_s > 0) {
    const Vec3 coasting = gravity + attitude.rotate(filter_.bias());
    const Vec3 guess =
        coasting + ((felt + felt_) * 0.5 - coasting) * (1 / (1 + square(unseen_s / kAccelerationLastsS)));
    const double variance = kUnseenAcceleration + kUnseenAccelerationPerChange * square(norm(felt - felt_));
    filter_.predict(unseen_s, attitude, attitude.unrotate(guess), variance * unseen_s);
  }
  filter_.predict(dt_s - unseen_s, attitude, accelerometer, velocity_noise(felt - gravity));
  felt_ = felt;
}

/// The foot is a ball: its centre moves as it rolls, and only the sole stands still.
Vec3 QuadrupedEstimator::rolling_velocity(int leg, const LegKinematics& limb, const RobotState& state,
                                          const Quat& attitude, double dt_s) const {
  const bool stood_long = feet_[leg].down_s > kLongStandS;
  const Vec3 spin = stood_long ? spin_between(odometry_.pose.orientation, attitude, dt_s) : state.gyro;
  const Vec3 normal = Vec3{0, 0, 1} - prints_.slope_under(leg);
  // What a tape has shown the legs to miss, as if each foot crept along with the body.
  const Vec3 missed = Vec3{filter_.velocity().x, filter_.velocity().y, 0} * (1 - 1 / travel_scale_);
  return cross(attitude.rotate(spin + limb.calf_spin(leg, state.dq)), normal * (kFootRadiusM / norm(normal))) + missed;
}

QuadrupedEstimator::Reading QuadrupedEstimator::read_leg(double dt_s, int leg, const RobotState& state,
                                                         const Quat& attitude) {
  constexpr double kSmoothing = 0.3;
  const LegKinematics limb(leg, state.q);
  Foot& foot = feet_[leg];
  foot.load.update(dt_s, leg, limb, state, attitude.unrotate({0, 0, 1}));
  foot.winding_nm += (of_leg(leg, state.torque) - foot.winding_nm) * (dt_s / (dt_s + kWindingS));
  const auto& [hip, thigh, calf] = limb.jacobian;
  const Vec3 give = hip * foot.winding_nm.x + thigh * foot.winding_nm.y + calf * foot.winding_nm.z;
  const Reach reach{attitude.rotate(limb.foot - kImuPositionM), attitude.rotate(give)};
  const Vec3 offset = reach.offset - reach.give * filter_.flex_rad_per_nm();
  const Vec3 rolling = rolling_velocity(leg, limb, state, attitude, dt_s);

  const Vec3 centre = limb.foot_velocity(leg, state.dq) + cross(state.gyro, limb.foot - kImuPositionM);
  const Vec3 sole_velocity = filter_.velocity() + attitude.rotate(centre) - rolling;
  foot.sole_velocity += (sole_velocity - foot.sole_velocity) * (foot.down_s > 0 ? kSmoothing : 1);
  const Vec3 slip = filter_.velocity() + (offset - foot.offset) * (1 / dt_s) - rolling;
  foot.slip = foot.down_s > kSkidS ? foot.slip + (slip - foot.slip) * (dt_s / (dt_s + kRingingS)) : Vec3{};
  foot.offset = offset;
  return {reach, offset, rolling};
}

void QuadrupedEstimator::judge_contact(double dt_s, int leg) {
  Foot& foot = feet_[leg];
  const bool still = norm(foot.sole_velocity) < kStillSpeed;
  foot.load_n = std::max(still ? foot.load.least_n() : foot.load.borne_n(), 0.0);
  foot.light_s = foot.load_n > kLeftN ? 0 : foot.light_s + dt_s;
  const bool stays = foot.light_s == 0 || (still && foot.light_s < kForgivenS);
  const bool down = trusts(leg) && !unloaded() && (foot.down_s > 0 ? stays : foot.load_n > kLandedN);
  if (!down && foot.down_s > kPrintS) {
    const double raised_m = prints_.add(leg, foot.sole);
    filter_.shift_height(raised_m);
    for (Foot& each : feet_) each.sole.z += each.down_s > 0 ? raised_m : 0;
  }
  foot.down_s = down ? foot.down_s + dt_s : 0;
}

void QuadrupedEstimator::judge_footing(double dt_s, const RobotState& state) {
  double borne_n = 0;
  double settled_n = 0;
  double slip_power_w = 0;
  double straightest_rad = -HUGE_VAL;
  for (int leg = 0; leg < kLegs; ++leg) {
    if (!trusts(leg)) continue;
    const Foot& foot = feet_[leg];
    straightest_rad = std::max(straightest_rad, state.q[3 * leg + 2]);
    borne_n += std::max(foot.load.propped_n(), 0.0);
    if (foot.down_s <= kSkidS) continue;
    settled_n += foot.load_n;
    slip_power_w += foot.load_n * level_norm(foot.slip);
  }
  support_n_ += (borne_n - support_n_) * dt_s / (dt_s + kSupportSmoothingS);
  unloaded_s_ = support_n_ > kSupportedN ? 0 : unloaded_s_ + dt_s;
  if (settled_n > 0)
    slip_speed_ += (std::min(slip_power_w / settled_n, 1.0) - slip_speed_) * dt_s / (dt_s + kSlipSmoothingS);
  if (unloaded()) slip_speed_ = 0;
  sliding_s_ = slip_speed_ > kSlidingSpeed ? kSlidingLingersS : std::max(0.0, sliding_s_ - dt_s);

  const bool lying = straightest_rad < kFoldedCalfRad && norm(state.gyro) < kLyingTurnRate;
  // A simulator that leaves the torques at zero says nothing of its feet.
  if (unloaded() && state.torque != Joints{}) {
    odometry_.footing = lying ? Footing::lying : Footing::lifted;
  } else {
    odometry_.footing = sliding_s_ > 0 ? Footing::sliding : Footing::firm;
  }
}

void QuadrupedEstimator::stand_on(double dt_s, int leg, const Reading& reading) {
  Foot& foot = feet_[leg];
  if (foot.down_s <= dt_s) {
    filter_.place_foot(leg, reading.reach, kKinematicsVariance, kSinkVariance);
    return;
  }
  // A light foot that stands still is sound, as on a robot that leans.
  const double lightness =
      square(std::max(0.0, 1 - foot.load_n / kFullLoadN)) * std::min(1.0, 3 * norm(foot.sole_velocity) / kStillSpeed);
  const double landing = std::exp(-foot.down_s / kLandingS);
  const double sliding = square(level_norm(foot.slip));
  const double unseen = kCreepNoisePerGap * square(unseen_part_s(dt_s));
  const double unsure = kLightFootNoise * lightness + unseen;
  const double creep = kCreepNoise + kCreepNoisePerSoleSpeed * sliding + kLandingNoise * landing + unsure;
  const double heave = kHeaveNoise + kHeaveNoisePerSoleSpeed * sliding + unsure;
  filter_.move_foot(leg, reading.rolling * dt_s, Vec3{creep, creep, heave} * dt_s, std::exp(-dt_s / kSpringBackS),
                    kLandingSinkNoise * landing * dt_s);
  filter_.measure_foot(leg, reading.reach, kKinematicsVariance);
  if (foot.down_s > kSkidS && (foot.down_s <= kPrintS || lightness < 0.25)) foot.sole = sole_under(filter_.foot(leg));
}

void QuadrupedEstimator::report(const RobotState& state, const Quat& attitude, const Readings& readings) {
  Interval soles{HUGE_VAL, -HUGE_VAL};
  double sole_sum_z = 0;
  int trusted = 0;
  for (int leg = 0; leg < kLegs; ++leg) {
    if (!trusts(leg)) continue;
    ++trusted;
    soles = {std::min(soles.low, readings[leg].offset.z), std::max(soles.high, readings[leg].offset.z)};
    sole_sum_z += feet_[leg].sole.z;
  }
  if (trusted > 0) odometry_.ground_z = sole_sum_z / trusted;
  for (int leg = 0; leg < kLegs; ++leg) {
    const Vec3 foot = filter_.position() + readings[leg].offset;
    odometry_.soles[leg] = trusts(leg) ? feet_[leg].sole : Vec3{foot.x, foot.y, odometry_.ground_z};
  }
  if (trusted > 0) odometry_.lowest_sole_z = filter_.position().z + soles.low - kFootRadiusM;
  odometry_.unevenness_m = std::max(soles.high - soles.low, 0.0);
  odometry_.pose = {filter_.position() - attitude.rotate(kImuPositionM), attitude};
  odometry_.velocity = attitude.unrotate(filter_.velocity()) - cross(state.gyro, kImuPositionM);
  odometry_.velocity_covariance = filter_.velocity_covariance(attitude);
  odometry_.heading_variance = square(kHeadingDriftRadPerS * time_s_);

  Covariance& position = odometry_.position_covariance = filter_.position_covariance();
  const Vec3 astray = cross({0, 0, kHeadingDriftRadPerS}, timed_travel_ms_);
  for (int row = 0; row < 2; ++row) {
    for (int column = 0; column < 2; ++column)
      position[3 * row + column] += astray[row] * astray[column] + (row == column ? square(kSlipPerM * walked_m_) : 0);
  }
}

void QuadrupedEstimator::update(double dt_s, const RobotState& state) {
  dt_s = std::clamp(dt_s, kStepS / 4, started_ ? kLongestGapS : kStepS);
  if (!started_) imu_to_odometry_ = Quat::from_yaw(-state.orientation.normalized().yaw());
  const Quat attitude = imu_to_odometry_ * state.orientation.normalized();
  if (!started_) filter_ = OdometryFilter(attitude.rotate(kImuPositionM));
  started_ = true;
  fallen_ = attitude.tilt() > kFallenRad;

  predict(dt_s, attitude, state.accelerometer);
  if (dt_s > kShortestSwingS)
    for (Foot& foot : feet_) foot.down_s = 0;
  Readings readings;
  for (int leg = 0; leg < kLegs; ++leg) {
    readings[leg] = read_leg(dt_s, leg, state, attitude);
    judge_contact(dt_s, leg);
  }
  judge_footing(std::min(dt_s, kLongestSampleS), state);
  for (int leg = 0; leg < kLegs; ++leg) {
    if (feet_[leg].down_s > 0) stand_on(dt_s, leg, readings[leg]);
    if (unloaded()) feet_[leg].sole = sole_under(filter_.position() + readings[leg].offset);
  }
  // With no foot to go by, the accelerometer alone would run away.
  const bool rests =
      odometry_.footing == Footing::lying && std::abs(norm(state.accelerometer) - kGravity) < kRestingFelt;
  if (unloaded()) filter_.measure_rest((rests ? kLyingVarianceS : kCarriedVarianceS) / dt_s);

  const Vec3 travel = filter_.velocity() * dt_s;
  time_s_ += dt_s;
  walked_m_ += level_norm(filter_.velocity()) > kSureSpeed / 4 ? level_norm(travel) : 0;
  timed_travel_ms_ += travel * time_s_;
  report(state, attitude, readings);
}

}  // namespace go2
