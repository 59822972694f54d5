#include "common/twist.hpp"

namespace go2 {
namespace {

/// The factor that brings `value` into range. An axis that is shut altogether holds no other back.
double fitting(double value, const Interval& range) {
  const double allowed = range.clamp(value);
  return allowed == 0 ? 1 : allowed / value;
}

}  // namespace

Twist CommandRanges::clamp(const Twist& twist) const {
  const Twist t = twist.scaled(std::min({fitting(twist.vx, vx), fitting(twist.vy, vy), fitting(twist.wz, wz)}));
  return {vx.clamp(t.vx), vy.clamp(t.vy), wz.clamp(t.wz)};
}

CommandRanges CommandRanges::within(double speed) const {
  const auto cut = [](const Interval& range, double most) {
    return Interval{std::clamp(range.low, -most, most), std::clamp(range.high, -most, most)};
  };
  return {cut(vx, speed), cut(vy, speed), cut(wz, 2 * speed), swing_height_m, default_swing_height_m, uneven_speed};
}

Twist within_speed(const Twist& twist, double speed) { return CommandRanges{}.within(speed).clamp(twist); }

}  // namespace go2
