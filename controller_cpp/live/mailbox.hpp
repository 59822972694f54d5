// The controller's UDP side: gathers one step's inputs, and answers the requests among them.
#pragma once

#include <vector>

#include "transport/udp/udp.hpp"

namespace go2 {

class Mailbox {
 public:
  explicit Mailbox(uint16_t port);

  /// What has arrived, with `own` after the other requests. Valid until the next call.
  Inputs collect(double host_s, std::optional<Request> own);
  void answer(const Outputs& outputs);
  double command_arrived_unix_s() const { return command_arrived_unix_s_; }
  uint64_t odometry_frame() const { return endpoint_.boot_id() + odometry_resets_; }
  Endpoint& endpoint() { return endpoint_; }

 private:
  struct Asker {
    uint64_t boot_id = 0;
    uint16_t port = 0;
    ModeAnswer answer;
  };
  void take(const ModeRequest& request);
  void take(const VelocityCommand& velocity);

  Endpoint endpoint_;
  std::vector<VelocityCommand> velocities_;
  std::vector<Request> requests_;
  std::vector<Asker> waiting_;
  /// A retry gets the first answer again: a repeated reset must not undo a later stop.
  std::array<Asker, 32> answered_{};
  size_t answers_ = 0, odometry_resets_ = 0;
  Grid grid_;
  Posture posture_;
  Twist last_twist_;
  double command_arrived_unix_s_ = 0;
};

}  // namespace go2
