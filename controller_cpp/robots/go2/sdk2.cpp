#include "robots/go2/sdk2.hpp"

#include <bit>
#include <cstring>

#include "robots/go2/body/body.hpp"

namespace go2::sdk2 {
namespace {

static_assert(kLegs == kMaxFeet);
static_assert(sizeof(LowCmd_) == 812 && sizeof(LowState_) == 1180);

constexpr uint8_t kLowLevel = 0xFF;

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

}  // namespace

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
  put_motors(command, kJoints, message.motor_cmd);
  return message;
}

std::optional<MotorCommand> content_of(const LowCmd_& message) { return read_motors(kJoints, message.motor_cmd); }

LowState_ message_of(const RobotState& state) {
  LowState_ message{.head = {0xFE, 0xEF}, .tick = state.tick_ms};
  put_imu(state, message.imu_state);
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
