// One direction of the cable between the controller and the robot, with its delay and its losses.
#pragma once

#include <deque>
#include <optional>

#include "robots/state.hpp"
#include "sim/random.hpp"

namespace go2 {

template <class Message>
class Link {
 public:
  Link(double delay_s, double lost_share, uint64_t seed)
      : delay_steps_(std::lround(delay_s / kStepS)), lost_share_(lost_share), random_(seed) {}

  /// Call once a step. Returns what arrives in that step.
  std::optional<Message> pass(const Message& message) {
    in_transit_.push_back(message);
    if (in_transit_.size() <= delay_steps_) return std::nullopt;
    const Message oldest = in_transit_.front();
    in_transit_.pop_front();
    return random_.chance(lost_share_) ? std::nullopt : std::optional(oldest);
  }

 private:
  size_t delay_steps_;
  double lost_share_;
  Random random_;
  std::deque<Message> in_transit_;
};

}  // namespace go2
