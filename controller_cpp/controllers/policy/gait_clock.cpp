#include "controllers/policy/gait_clock.hpp"

#include <utility>

#include "robots/go2/body/kinematics.hpp"

namespace go2 {
namespace {

constexpr double kRounding = 1e-6;
constexpr double kWokenPeriods = 2;
constexpr double kQuickestAtSpeed = 3;
constexpr double kSettlesS = 5, kCreptRad = 0.05;

double end_of_the_step_s(const TermSpec& term, double time_s) {
  const double step_s = term.period_s / 2;
  return (std::floor(time_s / step_s + kRounding) + 1) * step_s;
}

/// On stairs the base's x axis points upward, where the steps' own bobbing would count as speed.
double level_speed(const RobotState& state, const Vec3& in_base) {
  const Vec3 level = state.orientation.normalized().rotate(in_base);
  return std::hypot(level.x, level.y);
}

/// With all four feet down, they show a sudden push well before the estimator believes it.
Vec3 velocity_of_feet(const RobotState& state) {
  Vec3 sum;
  for (int leg = 0; leg < kLegs; ++leg) sum += LegKinematics(leg, state.q).foot_velocity(leg, state.dq);
  return sum * (1.0 / kLegs);
}

}  // namespace

double GaitClock::quickened_s(const TermSpec& term, double time_s, double dt_s, const Twist& command,
                              const RobotState& state, const Vec3& velocity) {
  const double quickened_s = time_s + gained_s_;
  // A push quickens the steps as a command does.
  const double pace = std::max(std::hypot(command.vx, command.vy), level_speed(state, velocity));
  gained_s_ += dt_s * term.quickening_s_per_m * std::min(pace, kQuickestAtSpeed);
  return quickened_s;
}

void GaitClock::wake_if_crept(const TermSpec& term, double time_s, const Joints& q, JointSet broken) {
  if (time_s < runs_until_s_ + kSettlesS) stood_rad_ = q;
  for (int j = 0; j < kJoints; ++j)
    if (!has(broken, j) && std::abs(q[j] - stood_rad_[j]) > kCreptRad)
      runs_until_s_ = end_of_the_step_s(term, time_s) + kWokenPeriods * term.period_s;
}

std::array<double, 2> GaitClock::read(const TermSpec& term, double time_s, const Twist& command,
                                      const RobotState& state, const Vec3& velocity) {
  bool running = command.magnitude() >= term.still_below;
  if (term.wake_speed > 0) {
    // It stops only between steps, when all the feet are down.
    const double step_s = term.period_s / 2;
    const double step_ends_s = end_of_the_step_s(term, time_s);
    const auto fast = [&](const Vec3& in_base) { return level_speed(state, in_base) > term.wake_speed; };
    if (running) {
      runs_until_s_ = std::max(runs_until_s_, step_ends_s);
    } else if (fast(velocity) || (time_s > runs_until_s_ + step_s && fast(velocity_of_feet(state)))) {
      runs_until_s_ = step_ends_s + kWokenPeriods * term.period_s;
    }
    running = time_s + kRounding < runs_until_s_;
  }
  if (!running) return {};
  const double angle = 2 * kPi * time_s / term.period_s;
  return {std::sin(angle), std::cos(angle)};
}

std::array<double, kMaxFeet> GaitClock::of_legs(const TermSpec& term, double time_s, const Twist& command) {
  std::array<double, kMaxFeet> values{};
  values.fill(term.still_value);
  const bool was_still = std::exchange(still_, command.magnitude() < term.still_below);
  if (still_) return values;
  if (was_still && term.restarts) gained_s_ = -time_s;
  for (int leg = 0; leg < kMaxFeet; ++leg) {
    const double periods = (time_s + gained_s_) / term.period_s + term.phases[leg];
    const double phase = std::max(periods - std::floor(periods + kRounding), 0.0);
    values[leg] = term.sawtooth ? phase : std::sin(2 * kPi * periods);
  }
  return values;
}

}  // namespace go2
