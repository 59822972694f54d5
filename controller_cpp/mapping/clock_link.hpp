// Relates a sensor's clock to ours, from arrival times alone.
#pragma once

#include <algorithm>
#include <cmath>

namespace go2 {

/// Delays only ever add, so the message that seems quickest tells the offset best.
class ClockLink {
 public:
  /// False for a stamp that repeats or steps back a little, which is no news.
  bool observe(double stamp_s, double arrival_s) {
    const double offset_s = arrival_s - stamp_s;
    const bool jumped_back = stamp_s < stamp_s_ - kJumpS;
    if (stamp_s <= stamp_s_ && !jumped_back) return false;
    offset_s_ =
        jumped_back ? offset_s : std::min(offset_s, offset_s_ + kMostDrift * std::max(arrival_s - arrival_s_, 0.0));
    stamp_s_ = stamp_s;
    arrival_s_ = arrival_s;
    return true;
  }
  double host_time_s(double stamp_s) const { return stamp_s + offset_s_; }

 private:
  /// A backlog looks like a clock that has fallen behind, so only stamps that run backward start anew.
  static constexpr double kJumpS = 1;
  static constexpr double kMostDrift = 1e-3;  // robots have shown 300 ppm

  double offset_s_ = HUGE_VAL, stamp_s_ = -HUGE_VAL, arrival_s_ = 0;
};

}  // namespace go2
