#include "estimation/robot_clock.hpp"

namespace go2 {
namespace {

/// Joints that are slower than this, all together, tell less than the arrivals do.
constexpr double kTellingSpeed = 0.5;
constexpr double kArrivalJitterS = 0.005;

}  // namespace

double robot_time_s(const RobotState& before, const RobotState& after, double waited_s) {
  if (const uint32_t ticks_ms = after.tick_ms - before.tick_ms; ticks_ms != 0) return ticks_ms * 1e-3;
  // Least squares, with `waited_s` as one more measurement. It gains weight with the travel that no time explains.
  double travel2 = 0, speed2 = 1e-9, travel_speed = 0;
  for (int j = 0; j < kMaxJoints; ++j) {
    const double travel = after.q[j] - before.q[j], speed = (before.dq[j] + after.dq[j]) / 2;
    travel2 += travel * travel;
    speed2 += speed * speed;
    travel_speed += travel * speed;
  }
  const double unexplained2 = std::max(0.0, travel2 - travel_speed * travel_speed / speed2);
  const double weight = kTellingSpeed * kTellingSpeed + unexplained2 / (kArrivalJitterS * kArrivalJitterS);
  return (travel_speed + weight * waited_s) / (speed2 + weight);
}

}  // namespace go2
