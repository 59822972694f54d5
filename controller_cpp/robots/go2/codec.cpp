// The Go2's `rt/lowstate` and `rt/lowcmd`.
#include "robots/go2/sdk2.hpp"
#include "robots/go2/spec.hpp"
#include "transport/dds/sdk2_codec.hpp"

namespace go2 {
namespace {

struct Go2Wire {
  using State = sdk2::LowState_;
  using Command = sdk2::LowCmd_;

  static State encode(const RobotState& state) { return sdk2::encode(state); }
  static auto decode(const auto& message) { return sdk2::decode(message); }
  static auto as_received(const auto& content) { return sdk2::as_received(content); }

  struct Writer {
    explicit Writer(Participant& /*participant*/) {}
    static Command encode(const MotorCommand& motors) { return sdk2::encode(motors); }
  };
};

}  // namespace

const Codec* go2_codec() {
  static const Sdk2Codec<Go2Wire> kCodec;
  return &kCodec;
}

}  // namespace go2
