#include "controllers/mpc/swing_path.hpp"

namespace go2 {
namespace {

/// A step this high delays the way over it by the whole of `kWaitShare`.
constexpr double kHighStepM = 0.12;

constexpr double kWaitShare = 0.3, kWaitToDropShare = 0.7;
/// Over a high step it clears the ground by this much less, or the leg would fold up.
constexpr double kLessLiftShare = 0.3;
/// The foot is over its foothold by this share of the swing.
constexpr double kArrivalShare = 0.92;
constexpr double kSinkEarlyS = 0.02, kSinkSpeed = 0.4;
/// A share that goes from 0 to 1 in half a cosine, with its first two derivatives.
struct Eased {
  double share = 0, rate = 0, acceleration = 0;

  Eased(double time_s, double from_s, double to_s) {
    const double frequency = kPi / (to_s - from_s), angle = (time_s - from_s) * frequency;
    share = (1 - std::cos(std::clamp(angle, 0.0, kPi))) / 2;
    if (angle < 0 || angle > kPi) return;
    rate = frequency * std::sin(angle) / 2;
    acceleration = frequency * frequency * std::cos(angle) / 2;
  }
};

}  // namespace

FootMotion SwingPath::at(double time_s, double duration_s, double lift_m) const {
  const double top_z = std::max({crest_z, from.position.z, to.position.z});
  const double rise_m = top_z - from.position.z, drop_m = top_z - to.position.z;
  const auto wait_s = [&](double step_m) { return duration_s * kWaitShare * std::min(step_m / kHighStepM, 1.0); };
  lift_m *= 1 - kLessLiftShare * std::min(rise_m / kHighStepM, 1.0);
  const double up_m = rise_m + lift_m, down_m = drop_m + lift_m;
  const double apex_s = duration_s * std::sqrt(up_m) / (std::sqrt(up_m) + std::sqrt(down_m));
  const double ahead_s = duration_s * kArrivalShare;

  FootMotion motion{from};
  const auto add = [&](const Eased& eased, const Spatial& way) {
    motion.pose.position += way.linear * eased.share;
    if (const double angle = norm(way.angular); angle > 0)
      motion.pose.orientation = Quat::about(way.angular * (1 / angle), angle * eased.share) * motion.pose.orientation;
    motion.velocity += way * eased.rate;
    motion.acceleration += way * eased.acceleration;
  };
  add({time_s, wait_s(rise_m), ahead_s - wait_s(drop_m) * kWaitToDropShare},
      {times(to.position - from.position, {1, 1, 0}), rotation_vector(to.orientation * from.orientation.inverse())});
  add({time_s, 0, apex_s}, {{0, 0, up_m}, {}});
  add({time_s, apex_s, duration_s}, {{0, 0, -down_m}, {}});
  if (const double reached_s = time_s - duration_s + kSinkEarlyS; reached_s > 0) {
    motion.pose.position.z -= kSinkSpeed * reached_s;
    motion.velocity.linear.z -= kSinkSpeed;
  }
  return motion;
}

}  // namespace go2
