// The robots that ship.
#pragma once

#include <stdexcept>

#include "robots/g1/spec.hpp"
#include "robots/go2/spec.hpp"

namespace go2 {

inline const RobotSpec& robot_of(RobotKind kind) {
  switch (kind) {
    case RobotKind::go2:
      return go2_robot();
    case RobotKind::g1:
      return g1_robot();
  }
  throw std::invalid_argument("no robot has this kind");
}

}  // namespace go2
