#include "supervisor/commands.hpp"

namespace go2 {
namespace {

/// The map reaches too short a way for a gentle stop. It plans on less braking than it may use, to allow for delay.
constexpr double kPlannedBraking = 3, kHardestBraking = 4, kBrakingForAStop = 6;
constexpr double kFrontFeetM = 0.4, kBeforeADropM = 0.55;
/// A policy is slow to follow a falling command, so a place where it must stand gets a gentle approach.
constexpr double kStopBraking = 1.5, kFollowingLagS = 0.3;
/// It has arrived within the first of these, and does not set off again because it sways back by the second.
constexpr double kArrivedM = 0.03, kSwayM = 0.1;
constexpr double kGropingSpeed = 0.2;

double speed_of(const Twist& twist) { return std::hypot(twist.vx, twist.vy); }

/// From this speed the robot can still slow to `uneven_speed` before its feet leave the level ground. Where it has to
/// stop at a drop, it must be able to do that too, since the level ground may end in one.
double speed_for_level(double uneven_speed, const Leeway& leeway) {
  if (uneven_speed == 0) return HUGE_VAL;
  const auto braked2 = [&](double from_m) { return 2 * kPlannedBraking * std::max(leeway.level_m - from_m, 0.0); };
  if (leeway.stops_at_drops) return std::max(uneven_speed, std::sqrt(braked2(kBeforeADropM)));
  return std::sqrt(uneven_speed * uneven_speed + braked2(kFrontFeetM));
}

double speed_for_room(double room_m) {
  constexpr double kLostToLag = kStopBraking * kFollowingLagS;
  return std::sqrt(kLostToLag * kLostToLag + 2 * kStopBraking * std::max(room_m, 0.0)) - kLostToLag;
}

bool only_slows(Limit imposed) {
  return imposed == Limit::degraded || imposed == Limit::limping || imposed == Limit::rescued;
}

/// A command on its way through the limits, with the last one that changed it.
struct Goal {
  Twist twist;
  Limit limit = Limit::none;

  /// The path keeps its curvature. A negative speed goes back along it.
  void slow_to(double speed, Limit cause) {
    if (speed_of(twist) <= std::max(speed, 0.0)) return;
    twist = twist.scaled(speed / speed_of(twist));
    limit = cause;
  }
  /// The turn is kept, so that the robot can turn away.
  void hold_back_to(double speed, Limit cause) {
    const double turn = twist.wz;
    slow_to(speed, cause);
    twist.wz = turn;
  }
};

}  // namespace

CommandFilter::CommandFilter(const CoreSettings& settings, const CommandRanges& ranges)
    : settings_(settings), ranges_(ranges.within(settings.max_speed)) {
  applied_.swing_height_m = ranges.default_swing_height_m;
}

void CommandFilter::receive(double now_s, const VelocityCommand& command) {
  if (!command.valid()) return;
  const Source priority = is_a_person(command.source) ? command.source : Source::navigation;
  slots_[static_cast<size_t>(priority)] = {command, now_s + std::min(command.lifetime_s, settings_.command_timeout_s)};
}

const VelocityCommand* CommandFilter::live_command(double now_s) const {
  const VelocityCommand* chosen = nullptr;
  for (const Slot& slot : slots_)
    if (now_s < slot.expires_s) chosen = &slot.command;
  return chosen;
}

Source CommandFilter::source(double now_s) const {
  const VelocityCommand* chosen = live_command(now_s);
  return chosen != nullptr ? chosen->source : applied_.source;
}

void CommandFilter::update(double now_s, double dt_s, Limit imposed, const Leeway& leeway) {
  const VelocityCommand* chosen = live_command(now_s);
  applied_.requested = chosen != nullptr ? chosen->twist : Twist{};
  applied_.allowed = within_speed(applied_.requested, settings_.max_speed);
  Goal goal{ranges_.clamp(applied_.requested)};
  if (chosen == nullptr) {
    goal.limit = Limit::timed_out;
  } else {
    goal.limit = goal.twist == applied_.requested ? Limit::none : Limit::clamped;
    applied_.source = chosen->source;
    applied_.swing_height_m = chosen->swing_height_m > 0 ? ranges_.swing_height_m.clamp(chosen->swing_height_m)
                                                         : ranges_.default_swing_height_m;
  }

  if (only_slows(imposed)) {
    goal.slow_to(settings_.degraded_speed, imposed);
  } else if (imposed != Limit::none) {
    goal = {{}, imposed};
  }
  if (leeway.groping) goal.hold_back_to(kGropingSpeed, Limit::unseen_slowly);
  const double level_speed = speed_for_level(ranges_.uneven_speed, leeway);
  goal.slow_to(level_speed, Limit::uneven_ground);
  const bool arrived = leeway.room_m <= (applied_.limit == leeway.stop ? kSwayM : kArrivedM);
  const double room_speed = arrived ? 0 : speed_for_room(leeway.room_m);
  goal.hold_back_to(leeway.backs_off ? -kGropingSpeed : room_speed, arrived ? leeway.stop : Limit::uneven_ground);

  const double speed = speed_of(applied_.twist);
  const double braking = speed > room_speed ? kBrakingForAStop : (speed > level_speed ? kHardestBraking : 0);
  if (imposed == Limit::not_walking) applied_.twist = {};
  approach(dt_s, goal.twist, braking);
  const bool on_its_way = goal.limit == Limit::none && applied_.twist != goal.twist;
  applied_.limit = on_its_way ? Limit::accelerating : goal.limit;
}

void CommandFilter::approach(double dt_s, const Twist& goal, double braking) {
  Twist& now = applied_.twist;
  const double acceleration = std::max(settings_.max_acceleration, braking);
  const Twist gap{goal.vx - now.vx, goal.vy - now.vy, goal.wz - now.wz};
  const double needed_s = std::max(speed_of(gap) / acceleration, std::abs(gap.wz) / settings_.max_yaw_acceleration);
  if (needed_s <= dt_s) {
    now = goal;
    return;
  }
  const Twist step = gap.scaled(dt_s / needed_s);
  now = {now.vx + step.vx, now.vy + step.vy, now.wz + step.wz};
}

}  // namespace go2
