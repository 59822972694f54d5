// The simulator's time, as its messages tell it.
#pragma once

#include <cmath>

#include "common/timing.hpp"

namespace go2 {

/// It never goes back, even if the simulator is restarted. Once the simulator has been silent for too long, it goes on
/// by the host's clock, so that the watchdogs still act and every process can still end.
class SimClock {
 public:
  static constexpr double kPatienceS = 5;

  void hear(double sim_s, double host_s) {
    if (sim_s + offset_s_ <= now_s_) offset_s_ = now_s_ + kStepS - sim_s;
    if (sim_s > now_s_) offset_s_ = 0;
    now_s_ = sim_s + offset_s_;
    heard_s_ = read_s_ = host_s;
  }
  bool abandoned(double host_s) const { return std::isfinite(heard_s_) && host_s - heard_s_ > kPatienceS; }
  double read(double host_s) {
    if (abandoned(read_s_)) now_s_ += host_s - read_s_;
    read_s_ = host_s;
    return now_s_;
  }

 private:
  double now_s_ = 0, offset_s_ = 0, heard_s_ = -HUGE_VAL, read_s_ = 0;
};

}  // namespace go2
