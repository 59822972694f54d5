// The reasons for an emergency stop.
#pragma once

#include <cstdint>

#include "common/fields.hpp"

namespace go2 {

/// Why the core is in emergency.
enum class Trip : uint8_t {
  none = 0,
  operator_stop = 1,
  stale_state = 2,
  invalid_state = 3,
  tilt = 4,
  joint_limit = 5,
  torque = 6,
  invalid_action = 7,
  late_inference = 8,
  motor_error = 9,
  motor_lost = 10,
  second_writer = 11,
  guardian = 12,
  write_failed = 13,
  command_timeout = 14,  ///< The robot says that it gets no LowCmd.
  still_down = 15,       ///< It tried to get up, and gave up.
  no_plan = 16,          ///< The MPC has had no timely, feasible solve for too long.
  collapsed = 17,
  motor_dead = 18,  ///< It gives no torque, and no policy can make do without it here.
};
GO2_NAMES(Trip, none, operator_stop, stale_state, invalid_state, tilt, joint_limit, torque, invalid_action,
          late_inference, motor_error, motor_lost, second_writer, guardian, write_failed, command_timeout, still_down,
          no_plan, collapsed, motor_dead);

}  // namespace go2
