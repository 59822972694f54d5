#include "live/direct_link.hpp"

#include <utility>

#include "live/ticker.hpp"

namespace go2 {

std::optional<RobotState> DirectStates::take() {
  while (const Message* message = endpoint_.receive(0))
    if (const auto* state = std::get_if<RobotState>(message)) return codec_.as_received(*state);
  return std::nullopt;
}

void DirectStates::wait(double timeout_s) {
  constexpr double kRenewS = 0.05;
  if (const double host_s = monotonic_s(); host_s > subscribed_s_ + kRenewS) {
    subscribed_s_ = host_s;
    endpoint_.send(port_, Subscribe{});
  }
  endpoint_.wait(timeout_s);
}

bool DirectBus::write(const MotorCommand& motors) {
  endpoint_.send(port_, motors);
  return true;
}

void DirectRobotSide::publish(const RobotState& state) {
  endpoint_.publish(monotonic_s(), state);
  dds_->publish(state);
}

bool DirectRobotSide::receive() {
  while (const Message* message = endpoint_.receive(monotonic_s()))
    if (const auto* motors = std::get_if<MotorCommand>(message)) received_ = *motors;
  return received_.has_value();
}

const MotorCommand& DirectRobotSide::command() {
  if (!received_) receive();
  if (received_) {
    const std::optional<MotorCommand> sound = codec_.as_received(*received_);
    ++(sound ? accepted : rejected);
    command_ = sound.value_or(command_);
    received_.reset();
    direct_ = true;
  }
  // Last, so that the guardian's damping wins over what a dying controller has left.
  const MotorCommand& other = dds_->command();
  if (dds_->accepted > 0) {
    command_ = other;
    direct_ = false;
  }
  accepted += std::exchange(dds_->accepted, 0);
  rejected += std::exchange(dds_->rejected, 0);
  return command_;
}

/// It sleeps on the way that the last command came, and looks at the other one in between.
bool DirectRobotSide::await_command(double timeout_s) {
  const double deadline_s = monotonic_s() + timeout_s;
  while (!receive()) {
    if (dds_->await_command(direct_ ? 0 : kStepS)) return true;
    if (monotonic_s() > deadline_s) return false;
    if (direct_) endpoint_.wait(kStepS);
  }
  return true;
}

}  // namespace go2
