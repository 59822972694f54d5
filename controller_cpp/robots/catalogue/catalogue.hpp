// The robots that ship.
#pragma once

#include "robots/g1/spec.hpp"
#include "robots/go2/spec.hpp"

namespace go2 {

inline const RobotSpec& robot_of(RobotKind kind) { return kind == RobotKind::g1 ? g1_robot() : go2_robot(); }

}  // namespace go2
