// The G1's `rt/lowstate` and `rt/lowcmd`, which carry the `unitree_hg` messages.
#include "robots/g1/spec.hpp"
#include "transport/dds/checksum.hpp"
#include "transport/dds/sdk2_codec.hpp"

namespace go2 {
namespace {

struct G1Wire {
  using State = sdk2::HgLowState_;
  using Command = sdk2::HgLowCmd_;
  static_assert(sizeof(Command) == 1004 && sizeof(State) == 2092);

  /// The robot with 29 joints. It ignores a command that names another machine.
  static constexpr uint8_t kMachine = 5;
  /// The ankles and the waist are commanded in pitch and roll, and not by the motors of their linkages.
  static constexpr uint8_t kPitchAndRoll = 0;

  static uint32_t crc(const Command& message) {
    sdk2::Image image(message);
    image.clear_padding_after(message.mode_machine);
    for (const auto& motor : message.motor_cmd) image.clear_padding_after(motor.mode);
    return sdk2::crc(image.words());
  }
  static uint32_t crc(const State& message) {
    sdk2::Image image(message);
    image.clear_padding_after(message.mode_machine, message.imu_state.temperature);
    for (const auto& motor : message.motor_state) image.clear_padding_after(motor.mode);
    return sdk2::crc(image.words());
  }

  static Command message_of(const MotorCommand& command, uint8_t machine) {
    Command message{.mode_pr = kPitchAndRoll, .mode_machine = machine};
    sdk2::put_motors(command, g1_robot().joints, message.motor_cmd);
    return message;
  }
  static State message_of(const RobotState& state) {
    State message{.mode_pr = kPitchAndRoll, .mode_machine = kMachine, .tick = state.tick_ms};
    sdk2::put_imu(state, message.imu_state);
    for (int j = 0; j < g1_robot().joints; ++j) {
      message.motor_state[j] = {.mode = sdk2::kMotorActive,
                                .q = static_cast<float>(state.q[j]),
                                .dq = static_cast<float>(state.dq[j]),
                                .tau_est = static_cast<float>(state.torque[j]),
                                .temperature = {state.health.temperature_c[j], state.health.temperature_c[j]},
                                .motorstate = state.health.motor_errors[j]};
    }
    return message;
  }
  static RobotState content_of(const State& message, Checksum checksum) {
    RobotState state{.orientation = quat_at(message.imu_state.quaternion),
                     .gyro = vec3_at(message.imu_state.gyroscope),
                     .accelerometer = vec3_at(message.imu_state.accelerometer),
                     .tick_ms = message.tick,
                     .checksum = checksum};
    for (int j = 0; j < g1_robot().joints; ++j) {
      const auto& motor = message.motor_state[j];
      state.q[j] = motor.q;
      state.dq[j] = motor.dq;
      state.torque[j] = motor.tau_est;
      state.health.temperature_c[j] = static_cast<int8_t>(std::clamp<int>(motor.temperature[0], -128, 127));
      state.health.motor_errors[j] = motor.motorstate;
    }
    return state;
  }

  static State encode(const RobotState& state) {
    State message = message_of(state);
    message.crc = crc(message);
    return message;
  }
  static RobotState decode(const State& message) {
    if (message.crc == 0) return content_of(message, Checksum::absent);
    return content_of(message, message.crc == crc(message) ? Checksum::good : Checksum::bad);
  }
  static std::optional<MotorCommand> decode(const Command& message) {
    const bool sound =
        message.crc == crc(message) && message.mode_machine == kMachine && message.mode_pr == kPitchAndRoll;
    return sound ? sdk2::read_motors(g1_robot().joints, message.motor_cmd) : std::nullopt;
  }
  static RobotState as_received(const RobotState& state) { return content_of(message_of(state), Checksum::good); }
  static std::optional<MotorCommand> as_received(const MotorCommand& command) {
    return sdk2::read_motors(g1_robot().joints, message_of(command, kMachine).motor_cmd);
  }

  /// A command must name the machine that LowState does.
  class Writer {
   public:
    explicit Writer(Participant& participant) : states_(participant, sdk2::kLowStateTopic) {}
    Command encode(const MotorCommand& motors) {
      if (const State* state = states_.take()) machine_ = state->mode_machine;
      Command message = message_of(motors, machine_);
      message.crc = crc(message);
      return message;
    }

   private:
    Participant::Reader<State> states_;
    uint8_t machine_ = kMachine;
  };
};

}  // namespace

const Codec* g1_codec() {
  static const Sdk2Codec<G1Wire> kCodec;
  return &kCodec;
}

}  // namespace go2
