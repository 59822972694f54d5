// `rt/lowcmd` and UDP in memory, so that the guardian and the motor link run on simulated time.
#pragma once

#include <deque>
#include <map>
#include <utility>

#include "live/motor_bus.hpp"
#include "robots/go2/body/body.hpp"
#include "transport/udp/udp.hpp"

namespace go2::testing {

inline bool is_damping(const MotorCommand& motors) {
  return motors.kp == Joints{} && motors.torque == Joints{} && motors.dq == Joints{} && motors.kd == all_joints(3);
}

/// The robot holds the last command for ever, which is the worst case.
struct Wire {
  MotorCommand held = MotorCommand::damping(kJoints, 3);
  uint64_t writes = 0;
};

class FakeBus final : public MotorBus {
 public:
  explicit FakeBus(Wire& wire) : wire_(wire), known_(wire.writes) {}

  bool write(const MotorCommand& motors) override {
    if (failing) return false;
    wire_ = {motors, wire_.writes + 1};
    ++known_;
    ++written;
    return true;
  }
  bool heard_another() override { return std::exchange(known_, wire_.writes) != wire_.writes; }

  bool failing = false;
  uint64_t written = 0;

 private:
  Wire& wire_;
  uint64_t known_;
};

class FakeChannel;
using Ports = std::map<uint16_t, FakeChannel*>;

class FakeChannel final : public Channel {
 public:
  FakeChannel(Ports& ports, uint16_t port) : ports_(ports), port_(port) { ports_[port] = this; }
  ~FakeChannel() override { ports_.erase(port_); }
  FakeChannel(const FakeChannel&) = delete;
  FakeChannel& operator=(const FakeChannel&) = delete;

  void send(uint16_t port, const Message& message) override {
    const auto found = ports_.find(port);
    if (found == ports_.end() || found->second->queue_.size() == kSocketDatagrams) return;
    if (const auto* heartbeat = std::get_if<Heartbeat>(&message)) {
      found->second->queue_.push_back({port_, *heartbeat});
    } else {
      found->second->queue_.push_back({port_, std::get<GuardianAnswer>(message)});
    }
  }
  const Message* receive(double /*now_s*/) override {
    if (queue_.empty()) return nullptr;
    sender_ = queue_.front().sender;
    std::visit([&](auto body) { message_ = body; }, queue_.front().body);
    queue_.pop_front();
    return &message_;
  }
  uint16_t sender_port() const override { return sender_; }
  uint64_t sender_boot_id() const override { return sender_; }

 private:
  static constexpr size_t kSocketDatagrams = 256;
  struct Datagram {
    uint16_t sender;
    std::variant<Heartbeat, GuardianAnswer> body;
  };

  Ports& ports_;
  uint16_t port_, sender_ = 0;
  std::deque<Datagram> queue_;
  Message message_;
};

}  // namespace go2::testing
