// The controller's UDP side: gathers one step's inputs, and answers the requests among them.
#pragma once

#include <vector>

#include "live/interlocks.hpp"
#include "transport/udp/udp.hpp"

namespace go2 {

class Mailbox {
 public:
  Mailbox(uint16_t port, double heartbeat_timeout_s);

  /// What has arrived, with `own` and the interlocks' after the other requests. Valid until the next call.
  Inputs collect(double now_s, double host_s, std::optional<Request> own);
  void answer(const Outputs& outputs);
  bool stop_held() const { return stop_held_; }
  const HeartbeatWatch& heartbeat() const { return heartbeat_; }
  double command_arrived_unix_s() const { return command_arrived_unix_s_; }
  uint64_t odometry_frame() const { return endpoint_.boot_id() + odometry_resets_; }
  Endpoint& endpoint() { return endpoint_; }

 private:
  struct Asker {
    uint64_t boot_id = 0;
    uint16_t port = 0;
    ModeAnswer answer;

    bool operator==(const Asker& other) const { return boot_id == other.boot_id && answer.id == other.answer.id; }
  };
  /// Of the latest message.
  Asker asker(uint32_t id) const { return {endpoint_.sender_boot_id(), endpoint_.sender_port(), {id}}; }
  bool answered_again(const Asker& asker);
  void reply(Asker asker, Verdict verdict);
  void take(const ModeRequest& request);
  void take(const PolicyRequest& request);
  void take(const VelocityCommand& velocity);

  Endpoint endpoint_;
  HeartbeatWatch heartbeat_;
  StopHold stop_;
  bool stop_held_ = false;
  std::vector<VelocityCommand> velocities_;
  std::vector<Request> requests_;
  std::vector<Asker> waiting_;
  std::optional<uint8_t> policy_;
  Asker chooser_;  ///< Of that policy.
  /// A retry gets the first answer again: a repeated reset must not undo a later stop.
  std::array<Asker, 32> answered_{};
  size_t answers_ = 0, odometry_resets_ = 0;
  Grid grid_;
  Posture posture_;
  Twist last_twist_;
  double command_arrived_unix_s_ = 0;
};

}  // namespace go2
