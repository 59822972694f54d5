#include "robots/go2/serialised.hpp"

#include <cstring>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace go2::sdk2 {
namespace {

/// CDR aligns each number and no struct, so a message's bytes are not those of its C struct.
class Reader {
 public:
  explicit Reader(std::span<const std::byte> bytes) {
    constexpr size_t kHeaderBytes = 4;
    const bool little_endian = bytes.size() > kHeaderBytes && (bytes[1] & std::byte{1}) != std::byte{0};
    if (!little_endian) throw std::invalid_argument("it is not in little-endian CDR");
    body_ = bytes.subspan(kHeaderBytes);
  }

  void operator()(auto&... fields) { (read(fields), ...); }
  void finish() const {
    if (body_.size() >= at_ + kMostPaddingBytes) refuse();
  }

 private:
  static constexpr size_t kMostPaddingBytes = 4;

  template <class Field>
  void read(Field& field) {
    constexpr size_t kAlignment = sizeof(std::remove_all_extents_t<Field>);
    at_ = (at_ + kAlignment - 1) / kAlignment * kAlignment;
    if (at_ + sizeof field > body_.size()) refuse();
    std::memcpy(&field, body_.data() + at_, sizeof field);
    at_ += sizeof field;
  }
  [[noreturn]] void refuse() const {
    throw std::invalid_argument("it has " + std::to_string(body_.size()) + " bytes, which is not the Go2's layout");
  }

  std::span<const std::byte> body_;
  size_t at_ = 0;
};

}  // namespace

RobotState read_low_state(std::span<const std::byte> bytes) {
  Reader read(bytes);
  LowState_ state{};
  read(state.head, state.level_flag, state.frame_reserve, state.sn, state.version, state.bandwidth);
  IMUState_& imu = state.imu_state;
  read(imu.quaternion, imu.gyroscope, imu.accelerometer, imu.rpy, imu.temperature);
  for (MotorState_& motor : state.motor_state) {
    read(motor.mode, motor.q, motor.dq, motor.ddq, motor.tau_est, motor.q_raw, motor.dq_raw, motor.ddq_raw);
    read(motor.temperature, motor.lost, motor.reserve);
  }
  BmsState_& bms = state.bms_state;
  read(bms.version_high, bms.version_low, bms.status, bms.soc, bms.current, bms.cycle);
  read(bms.bq_ntc, bms.mcu_ntc, bms.cell_vol);
  read(state.foot_force, state.foot_force_est, state.tick, state.wireless_remote, state.bit_flag, state.adc_reel);
  read(state.temperature_ntc1, state.temperature_ntc2, state.power_v, state.power_a, state.fan_frequency);
  read(state.reserve, state.crc);
  read.finish();
  return decode(state);
}

std::optional<MotorCommand> read_low_command(std::span<const std::byte> bytes) {
  Reader read(bytes);
  LowCmd_ command{};
  read(command.head, command.level_flag, command.frame_reserve, command.sn, command.version, command.bandwidth);
  for (MotorCmd_& motor : command.motor_cmd)
    read(motor.mode, motor.q, motor.dq, motor.tau, motor.kp, motor.kd, motor.reserve);
  read(command.bms_cmd.off, command.bms_cmd.reserve, command.wireless_remote, command.led, command.fan, command.gpio);
  read(command.reserve, command.crc);
  read.finish();
  if (command.crc == 0) command.crc = crc(command);
  return decode(command);
}

}  // namespace go2::sdk2
