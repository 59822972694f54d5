// Wakes every 2 ms on absolute deadlines, and keeps account of how late it was.
#pragma once

#include <array>
#include <cstdint>

#include "transport/udp/messages.hpp"

namespace go2 {

/// The same clock as Python's `time.monotonic`.
double monotonic_s();

class Ticker {
 public:
  /// Sleeps until the next deadline and returns its time. Deadlines already missed are skipped.
  double wait();
  /// For a step that something else has timed.
  void count() { ++stats_.ticks; }

  const LoopStats& stats() const { return stats_; }
  double lateness_quantile_s(double quantile) const;

 private:
  static constexpr int64_t kBinNs = 5000;

  int64_t deadline_ns_ = 0;
  LoopStats stats_;
  std::array<uint64_t, 4000> histogram_{};
};

}  // namespace go2
