#include "supervisor/commands.hpp"

namespace go2 {
namespace {

/// The map reaches too short a way for a gentle stop. It plans on less braking than it may use, to allow for delay.
constexpr double kPlannedBraking = 3, kHardestBraking = 4;
constexpr double kFrontFeetM = 0.4;
/// A policy is slow to follow a falling command, so a ledge gets a gentle approach.
constexpr double kLedgeBraking = 0.5;
/// A robot that has stopped at a ledge does not set off again because it sways back.
constexpr double kSwayM = 0.1;

/// From this speed the robot can still slow to `uneven_speed` before its feet leave the level ground.
double safe_speed(double uneven_speed, double level_ahead_m) {
  if (uneven_speed == 0) return HUGE_VAL;
  return std::sqrt(uneven_speed * uneven_speed + 2 * kPlannedBraking * std::max(level_ahead_m - kFrontFeetM, 0.0));
}

}  // namespace

CommandFilter::CommandFilter(const CoreSettings& settings, const CommandRanges& ranges)
    : settings_(settings), ranges_(ranges.within(settings.max_speed)) {
  applied_.swing_height_m = ranges.default_swing_height_m;
}

void CommandFilter::receive(double now_s, const VelocityCommand& command) {
  if (!command.valid()) return;
  slots_[static_cast<size_t>(command.source)] = {command,
                                                 now_s + std::min(command.lifetime_s, settings_.command_timeout_s)};
}

void CommandFilter::update(double now_s, double dt_s, Limit imposed, const Outlook& ahead) {
  const VelocityCommand* chosen = nullptr;
  for (const Slot& slot : slots_)
    if (now_s < slot.expires_s) chosen = &slot.command;

  applied_.requested = chosen != nullptr ? chosen->twist : Twist{};
  applied_.allowed = within_speed(applied_.requested, settings_.max_speed);
  Twist goal = ranges_.clamp(applied_.requested);
  Limit limit = goal == applied_.requested ? Limit::none : Limit::clamped;
  if (chosen == nullptr) {
    limit = Limit::timed_out;
  } else {
    applied_.source = chosen->source;
    applied_.swing_height_m = chosen->swing_height_m > 0 ? ranges_.swing_height_m.clamp(chosen->swing_height_m)
                                                         : ranges_.default_swing_height_m;
  }
  const bool slowed = imposed == Limit::degraded || imposed == Limit::limping;
  if (imposed != Limit::none && !slowed) {
    goal = {};
    limit = imposed;
  } else if (const double speed = std::hypot(goal.vx, goal.vy); slowed && speed > settings_.degraded_speed) {
    goal = goal.scaled(settings_.degraded_speed / speed);
    limit = imposed;
  }
  const double safe = safe_speed(ranges_.uneven_speed, ahead.level_m);
  if (const double speed = std::hypot(goal.vx, goal.vy); speed > safe) {
    goal = goal.scaled(safe / speed);
    limit = Limit::uneven_ground;
  }
  // The turn is kept, so that the robot can turn away.
  const bool at_ledge = ahead.before_ledge_m <= (applied_.limit == Limit::ledge ? kSwayM : 0);
  const double approach = at_ledge ? 0 : std::sqrt(2 * kLedgeBraking * ahead.before_ledge_m);
  if (const double speed = std::hypot(goal.vx, goal.vy); speed > approach) {
    goal = {goal.vx * approach / speed, goal.vy * approach / speed, goal.wz};
    limit = at_ledge ? Limit::ledge : Limit::uneven_ground;
  }

  Twist& now = applied_.twist;
  const double acceleration =
      std::max(settings_.max_acceleration, std::hypot(now.vx, now.vy) > safe ? kHardestBraking : 0);
  const Twist gap{goal.vx - now.vx, goal.vy - now.vy, goal.wz - now.wz};
  const double needed_s =
      std::max(std::hypot(gap.vx, gap.vy) / acceleration, std::abs(gap.wz) / settings_.max_yaw_acceleration);
  if (needed_s <= dt_s || imposed == Limit::not_walking) {
    now = goal;
  } else {
    const Twist step = gap.scaled(dt_s / needed_s);
    now = {now.vx + step.vx, now.vy + step.vy, now.wz + step.wz};
    limit = std::max(limit, Limit::accelerating);
  }
  applied_.limit = limit;
}

}  // namespace go2
