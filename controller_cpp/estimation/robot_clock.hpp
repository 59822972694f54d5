// How much of the robot's own time lies between two of its states. When they arrived says little about that.
#pragma once

#include "robots/state.hpp"

namespace go2 {

/// By the tick. Some simulators have none: then it is the time that the joints needed for their travel at the speeds
/// that they report, and `waited_s`, the time between the arrivals, counts only as far as the joints do not tell.
double robot_time_s(const RobotState& before, const RobotState& after, double waited_s);

}  // namespace go2
