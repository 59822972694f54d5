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
  /// The delay wanders within `delay_s`.
  Link(const Interval& delay_s, double lost_share, uint64_t seed)
      : delay_s_(delay_s), delay_steps_(std::lround(delay_s.low / kStepS)), lost_share_(lost_share), random_(seed) {}

  /// Call once a step. Returns the newest of what arrives in that step.
  std::optional<Message> pass(const Message& message) {
    if (delay_s_.high > delay_s_.low && random_.chance(kStepS / kSameDelayS))
      delay_steps_ = std::lround(random_.uniform(delay_s_) / kStepS);
    in_transit_.push_back(message);
    std::optional<Message> arrived;
    for (; in_transit_.size() > delay_steps_; in_transit_.pop_front()) arrived = in_transit_.front();
    return arrived && !random_.chance(lost_share_) ? arrived : std::nullopt;
  }

 private:
  /// On average. It is a policy's period, so that each of its commands has a delay of its own.
  static constexpr double kSameDelayS = 0.02;

  Interval delay_s_;
  size_t delay_steps_;
  double lost_share_;
  Random random_;
  std::deque<Message> in_transit_;
};

}  // namespace go2
