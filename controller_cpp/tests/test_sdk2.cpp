#include <doctest/doctest.h>

#include <cstring>
#include <numeric>

#include "robots/go2/body/body.hpp"
#include "robots/go2/sdk2.hpp"

namespace go2::sdk2 {

// The expected values come from unitree_sdk2py's own routine.
TEST_CASE("the CRC is SDK2's") {
  CHECK(crc(std::array{0x00000000U}) == 0xC704DD7B);
  CHECK(crc(std::array{0x12345678U}) == 0xDF8A8A2B);
  CHECK(crc(LowCmd_{}) == 0x4B5A4880);

  LowCmd_ command;
  std::memset(&command, 0xAB, sizeof command);  // padding must not count
  command.head[0] = 0xFE;
  command.head[1] = 0xEF;
  command.level_flag = 0xFF;
  command.frame_reserve = 1;
  std::iota(command.sn, command.sn + 2, 2);
  std::iota(command.version, command.version + 2, 4);
  command.bandwidth = 0x0607;
  for (uint32_t i = 0; i < 20; ++i) {
    const auto f = static_cast<float>(i);
    command.motor_cmd[i] = {static_cast<uint8_t>(i + 1), 0.25F * f - 2,        0.5F * f, -0.125F * (f + 1), 20 + f,
                            0.5F + 0.0625F * f,          {i, 100 + i, 200 + i}};
  }
  command.bms_cmd = {8, {9, 10, 11}};
  std::iota(command.wireless_remote, command.wireless_remote + 40, 0);
  std::iota(command.led, command.led + 12, 100);
  std::iota(command.fan, command.fan + 2, 12);
  command.gpio = 14;
  command.reserve = 0x0F101112;
  CHECK(crc(command) == 0x31C4D98B);
}

TEST_CASE("every byte of a LowState counts in its CRC, but for the 130 of padding and the CRC itself") {
  int ignored = 0;
  for (size_t i = 0; i < sizeof(LowState_); ++i) {
    LowState_ state{};
    reinterpret_cast<unsigned char*>(&state)[i] = 1;
    ignored += crc(state) == crc(LowState_{}) ? 1 : 0;
  }
  CHECK(ignored == 130 + 4);
}

TEST_CASE("our LowCmd has the robot's header, and never touches its power") {
  const LowCmd_ message = encode(MotorCommand::damping(kJoints, 3));
  CHECK((message.head[0] == 0xFE && message.head[1] == 0xEF && message.level_flag == 0xFF));
  CHECK((message.gpio == 0 && message.bms_cmd.off == 0));
  CHECK((message.motor_cmd[11].mode == 1 && message.motor_cmd[11].kd == 3 && message.motor_cmd[12].kd == 0));
}

TEST_CASE("a wrong CRC is seen in both directions, and a zero one counts as absent") {
  LowCmd_ command = encode(MotorCommand{.q = all_joints(0.5)});
  CHECK(decode(command).value_or(MotorCommand{}).q == all_joints(0.5));
  command.motor_cmd[3].q = 0.6F;
  CHECK_FALSE(decode(command).has_value());

  LowState_ state = encode(RobotState{.tick_ms = 5, .health = {{70}, 28.5, -3.5, 63}});
  CHECK(decode(state).checksum == Checksum::good);
  const Health health = decode(state).health;
  CHECK((health.temperature_c[0] == 70 && health.battery_v == 28.5 && health.battery_a == -3.5 &&
         health.battery_percent == 63));
  state.tick = 6;
  CHECK(decode(state).checksum == Checksum::bad);
  state.crc = 0;
  CHECK(decode(state).checksum == Checksum::absent);
}

}  // namespace go2::sdk2
