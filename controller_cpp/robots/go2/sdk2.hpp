// Between SDK2's messages and the core's types, with SDK2's checksum.
#pragma once

#include <optional>
#include <span>

#include "transport/dds/checksum.hpp"
#include "transport/dds/low_level.hpp"
#include "transport/dds/unitree_go.hpp"

namespace go2::sdk2 {

inline constexpr const char* kSportModeStateTopic = "rt/sportmodestate";

uint32_t crc(const LowCmd_& message);
uint32_t crc(const LowState_& message);

LowCmd_ encode(const MotorCommand& command);
/// With a wrong checksum, if the state says that it has one.
LowState_ encode(const RobotState& state);
/// Nothing if the checksum is wrong or a number is not finite.
std::optional<MotorCommand> decode(const LowCmd_& message);
RobotState decode(const LowState_& message);

/// `decode(encode(...))`, without the cost of working out a checksum and checking it.
std::optional<MotorCommand> as_received(const MotorCommand& command);
RobotState as_received(const RobotState& state);

}  // namespace go2::sdk2
