// The one limit on what any controller or pose asks of the motors.
#pragma once

#include "robots/state.hpp"

namespace go2 {

/// False if a value is not finite or a gain is negative.
bool is_sound(const MotorCommand& command, int joints);

/// Changes `command` just so far that each motor's total torque, at `state`, is within its limit. It moves the
/// target, as training does. Where a joint has no stiffness, it changes the feed-forward torque.
void limit_torque(MotorCommand& command, const RobotState& state, const Joints& limit_nm, int joints);

}  // namespace go2
