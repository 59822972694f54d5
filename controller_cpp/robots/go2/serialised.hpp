// The Go2's low-level messages as a rosbag stores them, in little-endian CDR.
#pragma once

#include <span>

#include "robots/go2/sdk2.hpp"

namespace go2::sdk2 {

/// Both throw `std::invalid_argument` if the bytes are not such a message.
RobotState read_low_state(std::span<const std::byte> bytes);
/// Nothing, if the robot would have refused it. A converter may have left the checksum at zero.
std::optional<MotorCommand> read_low_command(std::span<const std::byte> bytes);

}  // namespace go2::sdk2
