// Binds a constructor whose first argument is the robot, which Python names by its kind.
#pragma once

#include <memory>

#include "robots/catalogue/catalogue.hpp"

namespace go2::bindings {

template <class T, class... Argument>
std::unique_ptr<T> make_for(RobotKind kind, Argument... arguments) {
  return std::make_unique<T>(robot_of(kind), arguments...);
}

}  // namespace go2::bindings
