#include "mapping/trajectory.hpp"

namespace go2 {
namespace {

constexpr double kKeptS = 3;
/// Over a longer gap in the reports, a straight line says little of a trotting robot.
constexpr double kLongestGapS = 0.15;

}  // namespace

void Trajectory::add(const Sample& sample) {
  if (!(sample.time_s > newest().time_s) || !std::isfinite(sample.time_s) || !finite(sample.base)) return;
  samples_.push_back(sample);
  while (samples_.front().time_s < sample.time_s - kKeptS) samples_.pop_front();
}

std::optional<Trajectory::Sample> Trajectory::at(double time_s) const {
  const auto after = std::ranges::lower_bound(samples_, time_s, {}, &Sample::time_s);
  if (after == samples_.begin() || after == samples_.end()) return std::nullopt;
  const Sample& a = *(after - 1);
  const Sample& b = *after;
  if (b.time_s - a.time_s > kLongestGapS) return std::nullopt;
  const double t = (time_s - a.time_s) / (b.time_s - a.time_s);
  const Quat turn = a.base.orientation.inverse() * b.base.orientation;
  const double share = std::copysign(t, turn.w);  // the short way round
  const Quat part{1 - t + share * turn.w, share * turn.x, share * turn.y, share * turn.z};
  Sample sample{time_s,
                {a.base.position + (b.base.position - a.base.position) * t, (a.base.orientation * part).normalized()}};
  for (int j = 0; j < kMaxJoints; ++j) sample.q[j] = std::lerp(a.q[j], b.q[j], t);
  return sample;
}

}  // namespace go2
