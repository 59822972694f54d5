// The Unitree G1 with 29 joints.
#pragma once

#include "robots/robot_spec.hpp"

namespace go2 {

const RobotSpec& g1_robot();
const Codec* g1_codec();

}  // namespace go2
