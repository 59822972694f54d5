// On simulated time, states and commands pass between our simulator and our controller over UDP. DDS would wake three
// more threads for each step, and cost more than the physics. Both are rounded as SDK2's messages round them.
#pragma once

#include "transport/dds/codec.hpp"
#include "transport/udp/udp.hpp"

namespace go2 {

/// `wait` keeps up its subscription.
class DirectStates final : public StateSource {
 public:
  DirectStates(const Codec& codec, uint16_t port) : codec_(codec), port_(port) {}

  std::optional<RobotState> take() override;
  void wait(double timeout_s) override;

 private:
  const Codec& codec_;
  uint16_t port_;
  Endpoint endpoint_{0};
  double subscribed_s_ = -HUGE_VAL;
};

/// It still hears the other writers of `rt/lowcmd`.
class DirectBus final : public MotorBus {
 public:
  DirectBus(const Codec& codec, Participant& participant, uint16_t port)
      : others_(codec.open_bus(participant, false)), port_(port) {}

  bool write(const MotorCommand& motors) override;
  bool heard_another() override { return others_->heard_another(); }

 private:
  std::unique_ptr<MotorBus> others_;
  uint16_t port_;
  Endpoint endpoint_{0};
};

/// It serves DDS too, for the guardian and for other people's programs.
class DirectRobotSide final : public RobotSide {
 public:
  DirectRobotSide(const Codec& codec, Participant& participant, uint16_t port)
      : codec_(codec), dds_(codec.open_robot_side(participant)), endpoint_(port) {}

  void publish(const RobotState& state) override;
  const MotorCommand& command() override;
  bool await_command(double timeout_s) override;

 private:
  bool receive();

  const Codec& codec_;
  std::unique_ptr<RobotSide> dds_;
  Endpoint endpoint_;
  std::optional<MotorCommand> received_;
  MotorCommand command_;
  bool direct_ = false;  ///< The last command came over UDP.
};

}  // namespace go2
