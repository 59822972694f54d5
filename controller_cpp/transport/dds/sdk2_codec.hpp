// `rt/lowstate` and `rt/lowcmd`, for any pair of messages.
#pragma once

#include "transport/dds/codec.hpp"
#include "transport/dds/dds.hpp"
#include "transport/dds/low_level.hpp"

namespace go2 {

/// `Wire` has the types `State` and `Command`, the functions `encode`, `decode` and `as_received` for both, and a
/// `Writer`, which is made for a participant and encodes its commands.
template <class Wire>
class Sdk2Codec final : public Codec {
 public:
  std::unique_ptr<StateSource> open_states(Participant& participant, int depth) const override {
    return std::make_unique<States>(participant, depth);
  }
  std::unique_ptr<MotorBus> open_bus(Participant& participant, bool writing) const override {
    return std::make_unique<Bus>(participant, writing);
  }
  std::unique_ptr<RobotSide> open_robot_side(Participant& participant) const override {
    return std::make_unique<Robot>(participant);
  }
  RobotState as_received(const RobotState& state) const override { return Wire::as_received(state); }
  std::optional<MotorCommand> as_received(const MotorCommand& command) const override {
    return Wire::as_received(command);
  }

 private:
  using State = typename Wire::State;
  using Command = typename Wire::Command;

  class States final : public StateSource {
   public:
    States(Participant& participant, int depth) : reader_(participant, sdk2::kLowStateTopic, {.depth = depth}) {}
    std::optional<RobotState> take() override {
      const State* message = reader_.take();
      return message != nullptr ? std::optional(Wire::decode(*message)) : std::nullopt;
    }
    void wait(double timeout_s) override { reader_.wait(timeout_s); }

   private:
    Participant::Reader<State> reader_;
  };

  class Bus final : public MotorBus {
   public:
    Bus(Participant& participant, bool writing) : others_(participant, sdk2::kLowCmdTopic), encoder_(participant) {
      if (writing) writer_.emplace(participant, sdk2::kLowCmdTopic);
    }
    bool write(const MotorCommand& motors) override { return writer_ && writer_->write(encoder_.encode(motors)); }
    bool heard_another() override { return others_.take() != nullptr; }

   private:
    Participant::Reader<Command> others_;
    typename Wire::Writer encoder_;
    std::optional<Participant::Writer<Command>> writer_;
  };

  class Robot final : public RobotSide {
   public:
    explicit Robot(Participant& participant)
        : states_(participant, sdk2::kLowStateTopic), commands_(participant, sdk2::kLowCmdTopic) {}
    void publish(const RobotState& state) override {
      // With no reader, each write would still wake the thread that collects Cyclone's garbage.
      if (states_.has_readers()) states_.write(Wire::encode(state));
    }
    const MotorCommand& command() override {
      if (const Command* message = commands_.take()) {
        const std::optional<MotorCommand> decoded = Wire::decode(*message);
        ++(decoded ? accepted : rejected);
        command_ = decoded.value_or(command_);
      }
      return command_;
    }
    bool await_command(double timeout_s) override { return commands_.wait(timeout_s); }

   private:
    Participant::Writer<State> states_;
    Participant::Reader<Command> commands_;
    MotorCommand command_;
  };
};

}  // namespace go2
