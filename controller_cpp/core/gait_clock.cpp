#include "core/gait_clock.hpp"

namespace go2 {

std::array<double, 2> GaitClock::read(const TermSpec& term, double time_s, const Twist& command, const Vec3& velocity) {
  constexpr double kRounding = 1e-6;
  bool running = command.magnitude() >= term.still_below;
  if (term.wake_speed > 0) {
    // It stops only between steps, when all the feet are down.
    const double step_s = term.period_s / 2;
    const double step_ends_s = (std::floor(time_s / step_s + kRounding) + 1) * step_s;
    if (running) runs_until_s_ = std::max(runs_until_s_, step_ends_s);
    if (std::hypot(velocity.x, velocity.y) > term.wake_speed) runs_until_s_ = step_ends_s + term.period_s;
    running = time_s + kRounding < runs_until_s_;
  }
  if (!running) return {};
  const double angle = 2 * kPi * time_s / term.period_s;
  return {std::sin(angle), std::cos(angle)};
}

}  // namespace go2
