// Turns the remote's keys and sticks into requests and velocities.
#pragma once

#include <optional>

#include "supervisor/commands.hpp"
#include "supervisor/modes.hpp"

namespace go2 {

class RemotePilot {
 public:
  explicit RemotePilot(const CoreSettings& settings)
      : timeout_s_(settings.remote_timeout_s), expected_(settings.require_remote) {}

  /// Call at every step, with the latest remote.
  void update(const Remote& remote);
  /// It was there, or must be, and is not.
  bool lost() const { return expected_ && absent_s_ > timeout_s_; }
  /// The stop keys ask for as long as they are held; the others as they go down.
  std::optional<Request> request() const;
  /// Full travel of a stick is the end of its range. Once let go, the sticks hold the robot for a moment.
  std::optional<VelocityCommand> velocity(const CommandRanges& ranges) const;
  void each_state(auto& visit) { visit(expected_, absent_s_, centred_s_, remote_, keys_before_); }

 private:
  double timeout_s_;
  bool expected_;
  double absent_s_ = HUGE_VAL, centred_s_ = HUGE_VAL;
  Remote remote_;
  uint16_t keys_before_ = 0;
};

}  // namespace go2
