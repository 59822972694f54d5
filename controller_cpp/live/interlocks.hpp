// The stop button and the operator's heartbeat. The controller keeps them, so that they outlast their sender.
#pragma once

#include <cmath>
#include <utility>

namespace go2 {

/// Held from a press until its release, or until its sender has been silent for a second.
class StopHold {
 public:
  void hear(double host_s, bool pressed) { until_s_ = pressed ? host_s + kSilenceS : -HUGE_VAL; }
  bool held(double host_s) const { return host_s < until_s_; }

 private:
  static constexpr double kSilenceS = 1;

  double until_s_ = -HUGE_VAL;
};

class HeartbeatWatch {
 public:
  /// With a timeout of zero, no heartbeat is required.
  explicit HeartbeatWatch(double timeout_s) : timeout_s_(timeout_s) {}

  void hear(double now_s) { heard_s_ = now_s; }
  /// Call in each step. True once for each loss, and so never for a heartbeat that has yet to come.
  bool just_lost(double now_s) {
    const bool was_alive = std::exchange(alive_, now_s - heard_s_ <= timeout_s_);
    return was_alive && missing();
  }
  bool required() const { return timeout_s_ > 0; }
  bool missing() const { return required() && !alive_; }

 private:
  double timeout_s_, heard_s_ = -HUGE_VAL;
  bool alive_ = false;
};

}  // namespace go2
