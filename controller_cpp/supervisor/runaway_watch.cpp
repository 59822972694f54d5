#include "supervisor/runaway_watch.hpp"

#include "mapping/ground.hpp"

namespace go2 {
namespace {

constexpr double kQuickS = 0.06, kVelocityS = 0.3, kCommandS = 0.5, kEnergyS = 0.4, kMomentS = 0.5;
/// Joint motion that is quicker than this is no part of a stride.
constexpr double kStrideS = 0.02;

/// A limit that grows with the command. Each lies above what sound policies reach, ours and published ones.
struct Bound {
  double at_rest, per_speed;

  bool exceeded(double value, double speed) const { return value > at_rest + per_speed * speed; }
};
constexpr Bound kSpeeding{0.15, 1.2}, kShaking{2.7, 0.4};
constexpr double kSpeedingS = 0.6, kStrain = 0.5;
/// A shoved robot is at its fastest within this time. One that gains speed after it, and not by dropping from a step,
/// is soon too fast to catch.
constexpr double kShovePeaksS = 0.15, kGainingCounts = 5;

// Rates of rolling and pitching. A robot that has been restless for a moment is judged by its next lurch.
constexpr Bound kUneasy{1.0, 0.1}, kRestless{1.15, 0.2}, kWild{1.45, 0.2}, kLongRocking{1.45, 0.3}, kLurching{1.8, 0.4};
constexpr Bound kTippingRad{radians(19), radians(3)};
constexpr double kRockingOnStairs = 4.5;
/// A controller that has just taken over a standing robot has had no time to stumble over anything.
constexpr double kFirstStepsS = 0.8;
constexpr Bound kRockingAtFirst{1.4, 0.2};
/// Nor can it turn the body this fast before it has been found to rock.
constexpr double kKnockedTurnRate = 8;

constexpr double kLevelSolesM = 0.05, kUnevenLingersS = 1;

constexpr double kShoveInCalm = 0.28, kShoveInUnrest = 0.42, kShoveLastsS = 1.5, kSuddenly = 1.7;
/// A policy seldom jolts the body this hard, so it is a shove even if the robot was rocking.
constexpr double kSurelyShoved = 0.55;
/// A jolt in the direction in which the command has just grown is the policy's own.
constexpr double kAlongCos = 0.8, kLeastChange = 0.03;
/// A wild policy can shove itself, so excuses run out.
constexpr double kMostExcusesS = 4;
/// A shoved robot soon loses this share of its top speed. One that drives itself does not.
constexpr double kBrakedShare = 0.35;

/// A policy that takes over in the middle of a lurch often falls, so it waits a little for the body to swing level.
constexpr double kGoodTiltRad = radians(10), kGoodTurnRate = 2, kLongestWaitS = 0.5;
/// It waits only one step for a crossed leg, since a robot that bolts crosses each in turn.
constexpr double kUncrossesS = 0.12;

template <class T>
void smooth(T& mean, const T& value, double dt_s, double over_s) {
  mean = mean + (value - mean) * std::min(dt_s / over_s, 1.0);
}

/// It rises at once, and falls as slowly as what it excuses.
void follow_down(double& held, double value, double dt_s, double over_s) {
  smooth(held, value, dt_s, over_s);
  held = std::max(held, value);
}

/// The forward speed that stirs a robot as much as this command does. Going backward or sideways is far rougher.
double pace_of(const Twist& command) {
  constexpr double kAwkwardFactor = 4, kMostAwkward = 2.5, kTurningRadiusM = 0.4;
  const double awkward = std::hypot(std::min(command.vx, 0.0), command.vy);
  return std::max(command.vx, 0.0) + std::min(kAwkwardFactor * awkward, kMostAwkward) +
         kTurningRadiusM * std::abs(command.wz);
}

/// A robot trips sideways over a foot that stands across its middle. The right legs have the even numbers.
bool crosses_a_leg(const Odometry& odometry) {
  const Quat heading = Quat::from_yaw(odometry.pose.orientation.yaw());
  for (int leg = 0; leg < kMaxFeet; ++leg) {
    const double left_m = heading.unrotate(odometry.soles[leg] - odometry.pose.position).y;
    if (leg % 2 == 0 ? left_m > 0 : left_m < 0) return true;
  }
  return false;
}

}  // namespace

void RunawayWatch::measure_speeds(double dt_s, const Odometry& odometry, const Twist& command) {
  const Quat& attitude = odometry.pose.orientation;
  Vec3 velocity = Quat::from_yaw(attitude.yaw()).unrotate(attitude.rotate(odometry.velocity));
  velocity.z = 0;
  smooth(quick_velocity_, velocity, dt_s, kQuickS);
  smooth(velocity_, velocity, dt_s, kVelocityS);
  const Vec3 asked{command.vx, command.vy, 0};
  smooth(quick_command_, asked, dt_s, kQuickS);
  smooth(command_, asked, dt_s, kVelocityS);
  follow_down(commanded_speed_, norm(asked), dt_s, kCommandS);
  follow_down(pace_, pace_of(command), dt_s, kEnergyS + kMomentS);
}

void RunawayWatch::measure_unrest(double dt_s, const RobotState& state) {
  double shaking2 = 0;
  for (int j = 0; j < joints_; ++j) {
    smooth(joint_speeds_[j], state.dq[j], dt_s, kStrideS);
    const double quick = state.dq[j] - joint_speeds_[j];
    shaking2 += quick * quick / joints_;
  }
  smooth(shaking2_, shaking2, dt_s, kEnergyS);
  smooth(rocking2_, state.gyro.x * state.gyro.x + state.gyro.y * state.gyro.y, dt_s, kEnergyS);
  smooth(rocked2_, rocking2_, dt_s, kMomentS);
}

/// A robot that is wild already misjudges its footprints, so uneven ground cannot begin then.
void RunawayWatch::follow_ground(double dt_s, const Odometry& odometry, bool stalled) {
  const bool steps_down = odometry.lowest_sole_z < odometry.ground_z - kLevelSolesM;
  const bool seems_uneven = stalled || steps_down || height_span_m(odometry.soles) > kLevelSolesM;
  const bool believable = uneven_s_ > 0 || !kWild.exceeded(std::sqrt(rocked2_), pace_);
  uneven_s_ = seems_uneven && believable ? kUnevenLingersS : std::max(uneven_s_ - dt_s, 0.0);
}

/// A shove comes out of calm. A robot that was already speeding gets no excuse, and one that was rocking seldom does.
void RunawayWatch::follow_shoves(double dt_s, const Vec3& gyro) {
  excused_s_ = std::max(excused_s_ - dt_s, 0.0);
  excuses_s_ = std::max(excuses_s_ + (shoved() ? dt_s : -dt_s), 0.0);
  peak_speed_ = shoved() || speeding_s_ > 0 ? std::max(peak_speed_, norm(quick_velocity_)) : 0;
  const double rocked = std::sqrt(rocked2_);
  const Vec3 change = quick_velocity_ - velocity_;
  const Vec3 asked_change = quick_command_ - command_;
  const double jolt = std::min(norm(change), norm(change - asked_change));
  const bool speeds_up = dot(asked_change, command_) >= 0 && norm(quick_command_) > norm(command_);
  const bool bolts =
      speeds_up && dot(change, asked_change) > kAlongCos * norm(change) * std::max(norm(asked_change), kLeastChange);
  const bool jolted = !bolts && jolt > (kUneasy.exceeded(rocked, pace_) ? kShoveInUnrest : kShoveInCalm);
  const bool restless = uneven_s_ == 0 && kRestless.exceeded(rocked, pace_);
  const bool calm = speeding_s_ < kSpeedingS / 2 && (!restless || jolt > kSurelyShoved);
  // A shove from the side tips the robot before the estimator sees it move.
  const bool tipped = driven_s_ > kFirstStepsS ? std::sqrt(rocking2_) > kSuddenly * std::max(rocked, 1.0)
                                               : std::hypot(gyro.x, gyro.y) > kKnockedTurnRate;
  if ((jolted || tipped) && (calm || shoved()) && excuses_s_ < kMostExcusesS) excused_s_ = kShoveLastsS;
}

void RunawayWatch::excuse() { excused_s_ = kShoveLastsS; }

bool RunawayWatch::recovers() const { return shoved() && norm(quick_velocity_) < (1 - kBrakedShare) * peak_speed_; }

bool RunawayWatch::rocks(double tilt_rad) const {
  const double rocking = std::sqrt(rocking2_);
  const double rocked = std::sqrt(rocked2_);
  if (driven_s_ < kFirstStepsS) return kRockingAtFirst.exceeded(rocking, pace_);
  const bool dying_down = rocking < rocked;
  if (dying_down || !kRestless.exceeded(rocked, pace_)) return false;
  if (uneven_s_ > 0) return rocking > kRockingOnStairs;
  return kLongRocking.exceeded(rocked, pace_) || kLurching.exceeded(rocking, pace_) ||
         kTippingRad.exceeded(tilt_rad, pace_);
}

Runaway RunawayWatch::judge(double dt_s, const Odometry& odometry, const Demands& demands) {
  const bool speeding = !recovers() && kSpeeding.exceeded(norm(velocity_), commanded_speed_);
  const bool gaining = uneven_s_ == 0 && speeding_s_ > kShovePeaksS && norm(quick_velocity_) >= peak_speed_;
  const double counted_s = gaining ? kGainingCounts * dt_s : dt_s;
  speeding_s_ = std::max(speeding_s_ + (speeding ? counted_s : -dt_s / 2), 0.0);
  if (demands.strain > kStrain) return Runaway::straining;
  if (speeding_s_ > kSpeedingS && !recovers()) return Runaway::speeding;
  if (shoved()) return Runaway::none;
  if (kShaking.exceeded(std::sqrt(shaking2_), pace_)) return Runaway::shaking;
  return rocks(odometry.pose.orientation.tilt() - demands.leaning_rad) ? Runaway::rocking : Runaway::none;
}

Runaway RunawayWatch::update(double dt_s, const RobotState& state, const Odometry& odometry, const Demands& demands) {
  driven_s_ += dt_s;
  measure_speeds(dt_s, odometry, demands.command);
  measure_unrest(dt_s, state);
  follow_ground(dt_s, odometry, demands.stalled);
  follow_shoves(dt_s, state.gyro);
  const Runaway now = judge(dt_s, odometry, demands);
  if (found_ == Runaway::none) found_ = now;
  if (found_ == Runaway::none) return found_;

  found_for_s_ += dt_s;
  const bool level = odometry.pose.orientation.tilt() < kGoodTiltRad;
  const bool steady = std::hypot(state.gyro.x, state.gyro.y) < kGoodTurnRate;
  const bool astride = found_for_s_ > kUncrossesS || !crosses_a_leg(odometry);
  const bool good_moment = level && steady && astride;
  const bool urgent = driven_s_ < kFirstStepsS || found_ == Runaway::straining;
  return good_moment || urgent || found_for_s_ > kLongestWaitS ? found_ : Runaway::none;
}

}  // namespace go2
