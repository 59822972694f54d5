// Where the core believed the robot and its legs to be, over the last few seconds.
#pragma once

#include <deque>
#include <optional>

#include "robots/state.hpp"

namespace go2 {

class Trajectory {
 public:
  struct Sample {
    double time_s = 0;
    Pose base;
    Joints q{};
  };

  void add(const Sample& sample);
  /// Nothing outside the time that it covers.
  std::optional<Sample> at(double time_s) const;
  Sample newest() const { return samples_.empty() ? Sample{-HUGE_VAL} : samples_.back(); }

 private:
  std::deque<Sample> samples_;
};

}  // namespace go2
