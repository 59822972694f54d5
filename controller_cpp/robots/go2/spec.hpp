// The Unitree Go2, as the supervisor and the live loop see it.
#pragma once

#include "robots/robot_spec.hpp"

namespace go2 {

const RobotSpec& go2_robot();
/// SDK2's `unitree_go` messages.
const Codec* go2_codec();

}  // namespace go2
