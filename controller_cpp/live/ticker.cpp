#include "live/ticker.hpp"

#include <cerrno>
#include <ctime>

namespace go2 {
namespace {

constexpr int64_t kNsPerS = 1'000'000'000;
constexpr auto kPeriodNs = static_cast<int64_t>(kStepS * kNsPerS);

int64_t monotonic_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * kNsPerS + now.tv_nsec;
}

double seconds(int64_t ns) { return static_cast<double>(ns) / kNsPerS; }

}  // namespace

double monotonic_s() { return seconds(monotonic_ns()); }

double Ticker::wait() {
  deadline_ns_ = (deadline_ns_ == 0 ? monotonic_ns() : deadline_ns_) + kPeriodNs;
  const timespec deadline{deadline_ns_ / kNsPerS, deadline_ns_ % kNsPerS};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr) == EINTR) {
  }
  const int64_t late_ns = monotonic_ns() - deadline_ns_;
  ++stats_.ticks;
  stats_.late_ticks += late_ns > kPeriodNs / 2 ? 1 : 0;
  stats_.worst_lateness_s = std::max(stats_.worst_lateness_s, seconds(late_ns));
  ++histogram_[std::min<size_t>(late_ns / kBinNs, histogram_.size() - 1)];
  deadline_ns_ += late_ns / kPeriodNs * kPeriodNs;
  return seconds(deadline_ns_);
}

double Ticker::lateness_quantile_s(double quantile) const {
  uint64_t seen = 0;
  for (int64_t bin = 0; bin + 1 < std::ssize(histogram_); ++bin) {
    seen += histogram_[bin];
    if (static_cast<double>(seen) >= quantile * static_cast<double>(stats_.ticks))
      return std::min(seconds((bin + 1) * kBinNs), stats_.worst_lateness_s);
  }
  return stats_.worst_lateness_s;
}

}  // namespace go2
