// The real `rt/lowcmd`.
#pragma once

#include "live/motor_bus.hpp"
#include "transport/dds/dds.hpp"
#include "transport/dds/sdk2.hpp"

namespace go2 {

class DdsMotorBus final : public MotorBus {
 public:
  /// Unless it is `writing`, not even a writer is made.
  DdsMotorBus(Participant& participant, bool writing) : others_(participant, sdk2::kLowCmdTopic) {
    if (writing) writer_.emplace(participant, sdk2::kLowCmdTopic);
  }

  bool write(const MotorCommand& motors) override { return writer_ && writer_->write(sdk2::encode(motors)); }
  bool heard_another() override { return others_.take() != nullptr; }

 private:
  Participant::Reader<sdk2::LowCmd_> others_;
  std::optional<Participant::Writer<sdk2::LowCmd_>> writer_;
};

}  // namespace go2
