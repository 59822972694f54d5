#include "supervisor/health_guards.hpp"

#include <span>

namespace go2 {
namespace {

/// A motor that has dropped out loses 500 frames a second, and a healthy one about ten in all.
constexpr double kMostLosses = 12, kLossesForgottenPerS = 50;
/// One wild reading does not lay the robot down.
constexpr double kSureAfterS = 0.5;
/// The robot's flag for missing commands must stay up this long, since it may date from before our first one.
constexpr double kUnheardS = 0.03;

void judge(Concern& concern, double& severe_s, bool worrying, bool severe) {
  severe_s = severe ? severe_s + kStepS : 0;
  if (severe_s > kSureAfterS) {
    concern = Concern::must_rest;
  } else {
    concern = worrying || severe ? std::max(concern, Concern::warning) : Concern::none;
  }
}

}  // namespace

void HealthGuards::update(const Health& health, bool commanding, const Damage& excused) {
  const double hottest_c = std::ranges::max(std::span(health.temperature_c).first(joints_));
  judge(heat_, hot_s_, hottest_c >= settings_.warm_c, hottest_c >= settings_.hot_c);
  const double percent = health.reported() ? health.battery_percent : 100;
  judge(battery_, empty_s_, percent <= settings_.low_battery_percent, percent <= settings_.empty_battery_percent);

  unheard_s_ = commanding && health.command_timeout ? unheard_s_ + kStepS : 0;
  fault_ = unheard_s_ > kUnheardS ? Trip::command_timeout : Trip::none;
  if (health.motor_timeout && excused.lost == 0) fault_ = Trip::motor_lost;
  for (int j = 0; j < joints_; ++j) {
    if (has(excused.all(), j)) continue;
    const double lost = counting_ ? std::max(1.0 * health.lost_frames[j] - lost_frames_[j], 0.0) : 0;
    losses_[j] = std::clamp(losses_[j] + lost - kLossesForgottenPerS * kStepS, 0.0, 2 * kMostLosses);
    if (losses_[j] > kMostLosses) fault_ = Trip::motor_lost;
    if (health.motor_errors[j] != 0) fault_ = Trip::motor_error;
  }
  lost_frames_ = health.lost_frames;
  counting_ = true;
}

}  // namespace go2
