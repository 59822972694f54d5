// The Go2's `rt/lowstate` and `rt/lowcmd`.
#include "transport/dds/codec.hpp"

#include "robots/go2/sdk2.hpp"
#include "robots/go2/spec.hpp"
#include "transport/dds/dds.hpp"

namespace go2 {
namespace {

class LowStates final : public StateSource {
 public:
  LowStates(Participant& participant, int depth) : reader_(participant, sdk2::kLowStateTopic, {.depth = depth}) {}

  std::optional<RobotState> take() override {
    const sdk2::LowState_* message = reader_.take();
    return message != nullptr ? std::optional(sdk2::decode(*message)) : std::nullopt;
  }
  void wait(double timeout_s) override { reader_.wait(timeout_s); }

 private:
  Participant::Reader<sdk2::LowState_> reader_;
};

class LowCmdBus final : public MotorBus {
 public:
  LowCmdBus(Participant& participant, bool writing) : others_(participant, sdk2::kLowCmdTopic) {
    if (writing) writer_.emplace(participant, sdk2::kLowCmdTopic);
  }

  bool write(const MotorCommand& motors) override { return writer_ && writer_->write(sdk2::encode(motors)); }
  bool heard_another() override { return others_.take() != nullptr; }

 private:
  Participant::Reader<sdk2::LowCmd_> others_;
  std::optional<Participant::Writer<sdk2::LowCmd_>> writer_;
};

class Go2Codec final : public Codec {
 public:
  std::unique_ptr<StateSource> open_states(Participant& participant, int depth) const override {
    return std::make_unique<LowStates>(participant, depth);
  }
  std::unique_ptr<MotorBus> open_bus(Participant& participant, bool writing) const override {
    return std::make_unique<LowCmdBus>(participant, writing);
  }
  RobotState as_received(const RobotState& state) const override { return sdk2::as_received(state); }
  std::optional<MotorCommand> as_received(const MotorCommand& command) const override {
    return sdk2::as_received(command);
  }
};

}  // namespace

const Codec* go2_codec() {
  static const Go2Codec kCodec;
  return &kCodec;
}

}  // namespace go2
