#include "robots/go2/sdk2.hpp"

#include <bit>
#include <cstring>

#include "robots/go2/body/body.hpp"

namespace go2::sdk2 {
namespace {

static_assert(kLegs == kMaxFeet);
static_assert(sizeof(LowCmd_) == 812 && sizeof(LowState_) == 1180);

constexpr uint8_t kMotorActive = 0x01, kLowLevel = 0xFF;
/// As `q` and `dq`, these switch the position and the velocity term off.
constexpr float kPositionStop = 2.146e9F, kVelocityStop = 16000.0F;

// In LowState's `bit_flag`. A healthy robot is not charging, so that flag is normally set.
constexpr uint8_t kCommandTimeout = 0x01, kNotCharging = 0x04, kRemoteTimeout = 0x20, kMotorTimeout = 0x80;
constexpr uint8_t kDischarging = 8;

struct RemoteBlock {
  std::array<uint8_t, 2> head;
  uint16_t keys;
  float lx, rx, ry, l2, ly;
  std::array<uint8_t, 16> unused;
};
static_assert(sizeof(RemoteBlock) == sizeof(LowState_::wireless_remote));

void put(const Remote& remote, LowState_& message) {
  const RemoteBlock block{.head = {0x55, 0x51},
                          .keys = remote.keys,
                          .lx = static_cast<float>(remote.left_x),
                          .rx = static_cast<float>(remote.right_x),
                          .ly = static_cast<float>(remote.left_y)};
  std::memcpy(message.wireless_remote, &block, sizeof block);
}

Remote remote_of(const LowState_& message) {
  const auto block = std::bit_cast<RemoteBlock>(message.wireless_remote);
  const bool blank = std::ranges::all_of(message.wireless_remote, [](uint8_t byte) { return byte == 0; });
  const auto stick = [](float value) { return std::abs(value) <= 1.5F ? value : 0.0; };
  return {!blank && (message.bit_flag & kRemoteTimeout) == 0, block.keys, stick(block.lx), stick(block.ly),
          stick(block.rx)};
}

/// Table b holds the remainder of each value in byte b of a word.
constexpr auto kCrcTables = [] {
  std::array<std::array<uint32_t, 256>, 4> tables{};
  for (uint32_t byte = 0; byte < 4; ++byte) {
    for (uint32_t value = 0; value < 256; ++value) {
      uint32_t remainder = value << (8 * byte);
      for (int bit = 0; bit < 32; ++bit) remainder = (remainder << 1U) ^ ((remainder >> 31U) * 0x04C11DB7U);
      tables[byte][value] = remainder;
    }
  }
  return tables;
}();

/// A message's bytes. GCC's `__builtin_clear_padding` is no help here: version 12 clears the wrong ones.
template <class Message>
class Image {
 public:
  explicit Image(const Message& message) : start_(reinterpret_cast<const char*>(&message)) {
    std::memcpy(words_.data(), &message, sizeof words_);
  }

  /// Zeroes what follows each of the message's `fields` in its word.
  template <class... Field>
  void clear_padding_after(const Field&... fields) {
    for (const ptrdiff_t end : {reinterpret_cast<const char*>(&fields + 1) - start_...})
      words_[end / 4] &= (1U << (end % 4 * 8U)) - 1;
  }
  std::span<const uint32_t> words() const { return words_; }

 private:
  const char* start_;
  std::array<uint32_t, sizeof(Message) / 4 - 1> words_;
};

void put(std::span<float> out, std::initializer_list<double> values) {
  std::ranges::transform(values, out.begin(), [](double v) { return static_cast<float>(v); });
}

}  // namespace

uint32_t crc(std::span<const uint32_t> words) {
  uint32_t remainder = 0xFFFFFFFF;
  for (const uint32_t word : words) {
    const uint32_t x = remainder ^ word;
    remainder = kCrcTables[0][x & 0xFFU] ^ kCrcTables[1][x >> 8U & 0xFFU] ^ kCrcTables[2][x >> 16U & 0xFFU] ^
                kCrcTables[3][x >> 24U];
  }
  return remainder;
}

uint32_t crc(const LowCmd_& message) {
  Image image(message);
  image.clear_padding_after(message.bandwidth, message.gpio);
  for (const MotorCmd_& motor : message.motor_cmd) image.clear_padding_after(motor.mode);
  return crc(image.words());
}

uint32_t crc(const LowState_& message) {
  Image image(message);
  image.clear_padding_after(message.bandwidth, message.imu_state.temperature, message.bit_flag,
                            message.temperature_ntc2);
  for (const MotorState_& motor : message.motor_state) image.clear_padding_after(motor.mode, motor.temperature);
  return crc(image.words());
}

namespace {

LowCmd_ message_of(const MotorCommand& command) {
  // Everything else stays zero: `gpio` can cut the motors' power, and `bms_cmd` the battery.
  LowCmd_ message{.head = {0xFE, 0xEF}, .level_flag = kLowLevel};
  for (MotorCmd_& motor : message.motor_cmd) motor.mode = kMotorActive;
  for (int j = 0; j < kJoints; ++j) {
    MotorCmd_& motor = message.motor_cmd[j];
    motor.q = static_cast<float>(command.q[j]);
    motor.dq = static_cast<float>(command.dq[j]);
    motor.tau = static_cast<float>(command.torque[j]);
    motor.kp = static_cast<float>(command.kp[j]);
    motor.kd = static_cast<float>(command.kd[j]);
  }
  return message;
}

std::optional<MotorCommand> content_of(const LowCmd_& message) {
  MotorCommand command;
  for (int j = 0; j < kJoints; ++j) {
    const MotorCmd_& motor = message.motor_cmd[j];
    if (!all_finite(std::array{motor.q, motor.dq, motor.tau, motor.kp, motor.kd})) return std::nullopt;
    if (motor.mode == 0) continue;
    command.q[j] = motor.q;
    command.dq[j] = motor.dq;
    command.torque[j] = motor.tau;
    command.kp[j] = motor.q == kPositionStop ? 0 : motor.kp;
    command.kd[j] = motor.dq == kVelocityStop ? 0 : motor.kd;
  }
  return command;
}

LowState_ message_of(const RobotState& state) {
  LowState_ message{.head = {0xFE, 0xEF}, .tick = state.tick_ms};
  const Quat& q = state.orientation;
  put(message.imu_state.quaternion, {q.w, q.x, q.y, q.z});
  put(message.imu_state.rpy, {q.roll(), q.pitch(), q.yaw()});
  put(message.imu_state.gyroscope, {state.gyro.x, state.gyro.y, state.gyro.z});
  put(message.imu_state.accelerometer, {state.accelerometer.x, state.accelerometer.y, state.accelerometer.z});
  for (int j = 0; j < kJoints; ++j) {
    message.motor_state[j] = {.mode = kMotorActive,
                              .q = static_cast<float>(state.q[j]),
                              .dq = static_cast<float>(state.dq[j]),
                              .tau_est = static_cast<float>(state.torque[j]),
                              .temperature = static_cast<uint8_t>(state.health.temperature_c[j]),
                              .lost = state.health.lost_frames[j],
                              .reserve = {state.health.motor_errors[j]}};
  }
  message.power_v = static_cast<float>(state.health.battery_v);
  message.bms_state = {.soc = state.health.battery_percent,
                       .current = static_cast<int32_t>(std::lround(state.health.battery_a * 1e3))};
  if (state.remote.connected) put(state.remote, message);
  if (state.health.reported()) {
    message.bms_state.status = kDischarging;
    message.bit_flag = kNotCharging | (state.remote.connected ? 0 : kRemoteTimeout) |
                       (state.health.motor_timeout ? kMotorTimeout : 0) |
                       (state.health.command_timeout ? kCommandTimeout : 0);
  }
  for (int leg = 0; leg < kLegs; ++leg)
    message.foot_force[leg] = static_cast<int16_t>(std::lround(std::clamp(state.foot_force[leg], 0.0, 4095.0)));
  return message;
}

RobotState content_of(const LowState_& message) {
  RobotState state{.orientation = quat_at(message.imu_state.quaternion),
                   .gyro = vec3_at(message.imu_state.gyroscope),
                   .accelerometer = vec3_at(message.imu_state.accelerometer),
                   .tick_ms = message.tick,
                   .health = {.battery_v = message.power_v,
                              .battery_a = message.bms_state.current * 1e-3,
                              .battery_percent = message.bms_state.soc,
                              .motor_timeout = (message.bit_flag & kMotorTimeout) != 0,
                              .command_timeout = (message.bit_flag & kCommandTimeout) != 0},
                   .remote = remote_of(message)};
  for (int j = 0; j < kJoints; ++j) {
    state.q[j] = message.motor_state[j].q;
    state.dq[j] = message.motor_state[j].dq;
    state.torque[j] = message.motor_state[j].tau_est;
    state.health.temperature_c[j] = static_cast<int8_t>(message.motor_state[j].temperature);
    state.health.motor_errors[j] = message.motor_state[j].reserve[0];
    state.health.lost_frames[j] = message.motor_state[j].lost;
  }
  std::ranges::copy(message.foot_force, state.foot_force.begin());
  return state;
}

}  // namespace

LowCmd_ encode(const MotorCommand& command) {
  LowCmd_ message = message_of(command);
  message.crc = crc(message);
  return message;
}

LowState_ encode(const RobotState& state) {
  LowState_ message = message_of(state);
  message.crc = crc(message) ^ (state.checksum == Checksum::bad ? 1U : 0U);
  return message;
}

std::optional<MotorCommand> decode(const LowCmd_& message) {
  return message.crc == crc(message) ? content_of(message) : std::nullopt;
}

RobotState decode(const LowState_& message) {
  RobotState state = content_of(message);
  if (message.crc != 0) state.checksum = message.crc == crc(message) ? Checksum::good : Checksum::bad;
  return state;
}

std::optional<MotorCommand> as_received(const MotorCommand& command) { return content_of(message_of(command)); }

RobotState as_received(const RobotState& state) {
  RobotState received = content_of(message_of(state));
  received.checksum = state.checksum == Checksum::bad ? Checksum::bad : Checksum::good;
  return received;
}

}  // namespace go2::sdk2
